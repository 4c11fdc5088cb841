"""Compare identifiers that mix letters and digits: part numbers, models and standards."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import islice

from segscore.checks.quantities.context import QuantityContext
from segscore.checks.quantities.equivalence import MAX_CANDIDATES
from segscore.checks.segment_text import MAX_FINDINGS, SegmentText
from segscore.results import Highlight, Range

# One character to one, so that offsets are preserved: full width, dashes and look-alike letters.
_TO_ASCII = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans(
    "‐‑‒–АВЕКМНОРСТХΑΒΕΚΜΝΟΡΤΧ", "----ABEKMHOPCTXABEKMNOPTX"
)
_CHUNK = r"(?:[A-Za-z]{0,20}[0-9][A-Za-z0-9]{0,30}|[A-Z](?:[A-Za-z]{0,10}[A-Z])?(?![a-zÀ-ɏА-я]))"
_TOKEN = re.compile(
    rf"(?<![0-9A-Za-zÀ-ɏА-я])(?:(?i:covid|corona)[\- ]{{1,3}}19"
    rf"|{_CHUNK}(?:(?:[\-_]|(?:\.|(?<=x\d),)(?=[0-9])){_CHUNK}){{0,8}}(?:/[A-Z](?![\w/]))?)"
)
_HAS_IDENTIFIER = re.compile(r"[^\W\d][\-‐‑‒–_ ]{0,3}\d|\d[^\W\d]")
# Not "16h30" or "2x4", which are numbers.
_LETTER_BEFORE_DIGIT = re.compile(r"[A-Za-z].*\d|\d.*[A-Z].*\d")
_LETTER_SUFFIX = re.compile(r"\d+(?:[A-JL-Z]|[a-d])(?<![MT])|\d[\d\-]{2,}[A-Z]{1,3}")
_CURRENT_TYPE = re.compile(r"(?<![A-Za-z])[AD]C(?![A-Za-z])")
_SEPARATORS = re.compile(r"[\-_., ]")
_DIGITS = re.compile(r"\d+")
# The letter of a quarter, half-year, week or day is translated: "Q1" as "T1", "D28" as "J28".
_PERIOD = re.compile(r"[QHTSK][1-4]|[1-4][QHTSK]|[DJW]\d\d?")
# With fewer digits, the letters may be a translated abbreviation, as in HIV-1 and VIH-1.
_MIN_PART_NUMBER_DIGITS = 3


@dataclass(frozen=True, slots=True)
class Identifier:
    start: int
    end: int
    # In upper case, without separators.
    key: str
    numbers: tuple[str, ...]

    @property
    def letters(self) -> str:
        return _DIGITS.sub("", self.key)

    @property
    def is_part_number(self) -> bool:
        return sum(map(len, self.numbers)) >= _MIN_PART_NUMBER_DIGITS


def parse_identifiers(side: QuantityContext) -> list[Identifier]:
    """Return the identifiers in `side`, and set `is_in_identifier` on the quantities in them."""
    if not side.quantities or not _HAS_IDENTIFIER.search(side.text.text):
        return []
    identifiers = []
    matches = (
        m for m in _TOKEN.finditer(side.text.text.translate(_TO_ASCII)) if not m[0].isdigit()
    )
    for match in islice(filter(lambda m: _DIGITS.search(m[0]), matches), MAX_CANDIDATES):
        has_prefix = bool(_LETTER_BEFORE_DIGIT.match(match[0]))
        if not has_prefix and not _LETTER_SUFFIX.fullmatch(match[0]):
            continue
        inner = [q for q in side.quantities if match.start() <= q.numeral.start < match.end()]
        # "USD500" and "12V" are quantities.
        if any(q.unit and q.unit.is_reliable and q.start <= match.start() for q in inner):
            continue
        for quantity in inner:
            quantity.is_in_identifier = has_prefix
        key = _SEPARATORS.sub("", match[0]).upper()
        identifiers.append(Identifier(*match.span(), key, tuple(_DIGITS.findall(match[0]))))
    return identifiers


def check_identifiers(source: QuantityContext, target: QuantityContext) -> list[Highlight]:
    source_identifiers, target_identifiers = parse_identifiers(source), parse_identifiers(target)
    missing = _find_absent(source_identifiers, target, target_identifiers)
    added = _find_absent(target_identifiers, source, source_identifiers)
    # In "A1 and A2" as "A2 and A2", one of the repeats is the changed one.
    surplus = Counter(i.key for i in target_identifiers) - Counter(
        i.key for i in source_identifiers
    )
    added += [i for i in target_identifiers if i.key in surplus and i not in added][:MAX_FINDINGS]
    scale = len(source.text.text) / max(1, len(target.text.text))
    pairs = [
        (
            -SequenceMatcher(None, original.key, changed.key).ratio(),
            abs(original.start - scale * changed.start),
            i,
            j,
        )
        for i, original in enumerate(missing)
        for j, changed in enumerate(added)
        if _is_changed(original, source, changed, target)
    ]
    highlights, paired = [], set[Identifier]()
    for *_, i, j in sorted(pairs):
        original, changed = missing[i], added[j]
        if paired.isdisjoint((original, changed)):
            paired.update((original, changed))
            suggestion = source.get_text(original)
            highlights.append(target.create_change_highlight(changed, source, original, suggestion))
    for original in missing:
        is_lost = original.is_part_number and not _has_numbers(target, original)
        if is_lost and original not in paired and not original.key[0].isdecimal():
            message = f"{source.text.quote_span(original)} is missing from the target."
            highlights.append(source.create_highlight(original, "major", message, confidence=0.5))
    return highlights


def check_current_type_symbols(source: SegmentText, target: SegmentText) -> list[Highlight]:
    """Highlight AC as DC, or the reverse, where no number is beside it."""
    if "AC" not in source.text and "DC" not in source.text:
        return []
    expected, actual = (list(_CURRENT_TYPE.finditer(side.text)) for side in (source, target))
    if len(expected) != 1 or len(actual) != 1 or expected[0][0] == actual[0][0]:
        return []
    original, changed = Range(*expected[0].span()), Range(*actual[0].span())
    highlight = target.create_change_highlight(changed, source, original, "critical", "number", 0.8)
    return [replace(highlight, suggestion=expected[0][0])]


def _find_absent(
    identifiers: list[Identifier], other: QuantityContext, other_identifiers: list[Identifier]
) -> list[Identifier]:
    """Return the `identifiers` that `other` lacks, whatever their separators and case."""
    keys = {identifier.key for identifier in other_identifiers}
    absent = [identifier for identifier in identifiers if identifier.key not in keys]
    text = other.text.text.translate(_TO_ASCII).upper() if absent else ""
    return [
        identifier
        for identifier in absent
        if not re.search(rf"(?<![A-Z0-9]){'[-_.,/ ]{0,3}'.join(identifier.key)}(?![A-Z0-9])", text)
    ][:MAX_FINDINGS]


def _has_numbers(side: QuantityContext, identifier: Identifier) -> bool:
    return side.digit_groups.issuperset(map(int, identifier.numbers))


def _is_changed(
    original: Identifier, source: QuantityContext, changed: Identifier, target: QuantityContext
) -> bool:
    """Whether `changed` is a corruption of `original`, rather than its translation."""
    matcher = SequenceMatcher(None, original.key, changed.key)
    edit_count = sum(
        max(i2 - i1, j2 - j1) for tag, i1, i2, j1, j2 in matcher.get_opcodes() if tag != "equal"
    )
    if original.numbers != changed.numbers:
        if not _LETTER_BEFORE_DIGIT.match(original.key):
            return False
        is_unexplained = not (_has_numbers(target, original) or _has_numbers(source, changed))
        return original.letters == changed.letters or (is_unexplained and matcher.ratio() >= 0.5)
    if _PERIOD.fullmatch(original.key):
        return False
    # A lower-case affix is an inflection: "A320s", "yiF125".
    texts = source.get_text(original), target.get_text(changed)
    if any(texts[0][i].islower() != texts[1][i].islower() for i in (0, -1)):
        return False
    return edit_count <= (2 if original.is_part_number else 1)
