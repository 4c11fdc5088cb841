"""Find numbers that were exchanged between two nouns, such as two drugs or width and height.

Each number needs a noun beside it: a cognate (morphine, Morphin), or length, width, height or depth
in de, en, es, fr, it, ja, nl, pl, pt, ru or zh.
"""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import combinations

import regex

from segscore.checks.quantities.context import QuantityContext
from segscore.checks.quantities.equivalence import have_same_digits, have_same_unit
from segscore.checks.quantities.phrases import DIMENSION_ROOTS, LABEL_LINKS
from segscore.checks.quantities.quantity import Pair, Quantity
from segscore.checks.segment_text import fold_text

_WINDOW_CHARACTERS = 40
_LINK = rf"(?:(?:{LABEL_LINKS}) |d')?"
_FOLLOWING_WORD = regex.compile(rf" ?{_LINK}(\p{{L}}+)")
_PRECEDING_WORD = regex.compile(rf"(?r)(\p{{L}}+)(?: ?[:=(] ?| {_LINK})?")
# Spellings that differ between cognates, and Cyrillic.
_SPELLINGS = str.maketrans(
    dict(zip("cyzабвгдезиіклмнопрстуфхцыэ", "kisabvgdesiiklmnoprstufkkie", strict=True))
)
_MIN_COGNATE_LETTERS, _MIN_COGNATE_RATIO = 4, 0.75


def iter_exchanged_pairs(
    pairs: Sequence[Pair], source: QuantityContext, target: QuantityContext
) -> Iterator[tuple[Pair, Pair]]:
    """Yield two of `pairs` whose target numbers each stand beside the other's noun."""
    if len(pairs) < 2:
        return
    labels = {
        pair: (_list_labels(pair[0], source), _list_labels(pair[1], target)) for pair in pairs
    }
    for first, second in combinations(pairs, 2):
        if not have_same_unit(first[0], second[0]) or have_same_digits(
            first[0].numeral, second[0].numeral
        ):
            continue
        (first_source, first_target), (second_source, second_target) = labels[first], labels[second]
        if (
            _have_cognate(first_source, second_target)
            and _have_cognate(second_source, first_target)
            and not _have_cognate(first_source, first_target)
            and not _have_cognate(second_source, second_target)
        ):
            yield first, second


def _list_labels(quantity: Quantity, side: QuantityContext) -> list[str]:
    """Return the words on both sides of `quantity`, with dimensions under their English names."""
    text = side.text.text
    before = fold_text(text[max(0, quantity.start - _WINDOW_CHARACTERS) : quantity.start])
    after = fold_text(text[quantity.end : quantity.end + _WINDOW_CHARACTERS])
    matches = (_PRECEDING_WORD.match(before), _FOLLOWING_WORD.match(after))
    return [_normalize_label(match[1], side.language) for match in matches if match]


def _normalize_label(word: str, language: str) -> str:
    for dimension, roots in DIMENSION_ROOTS.get(language, {}).items():
        if regex.search(roots, word):
            return dimension
    return word.replace("ph", "f").replace("th", "t").replace("ch", "k").translate(_SPELLINGS)


def _have_cognate(labels: list[str], other_labels: list[str]) -> bool:
    return any(
        SequenceMatcher(None, label, other).ratio() >= _MIN_COGNATE_RATIO
        for label in labels
        for other in other_labels
        if min(len(label), len(other)) >= _MIN_COGNATE_LETTERS
    )
