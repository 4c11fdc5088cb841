"""Parse what qualifies a quantity: its comparator, its sign, and AC or DC."""

from dataclasses import dataclass
from functools import lru_cache

import regex

from segscore.checks.quantities.folding import find_unfolded_length
from segscore.checks.quantities.phrases import COMPARATOR_PHRASES, CURRENT_TYPE_PHRASES
from segscore.checks.segment_text import fold_text

COMPARATOR_SYMBOLS = {
    "<": "<", "＜": "<", ">": ">", "＞": ">", "≤": "≤", "≦": "≤", "⩽": "≤", "<=": "≤", "≥": "≥",
    "≧": "≥", "⩾": "≥", ">=": "≥", "< o =": "≤", "> o =": "≥", "< or =": "≤", "> or =": "≥",
}  # fmt: skip
# Reverse searches, anchored at the quantity. Arrows and the ends of tags are not comparators.
_COMPARATOR_SYMBOL = regex.compile(
    rf"(?r)(?<![<>=\-–]|<[^<>\s]{{1,30}})({'|'.join(map(regex.escape, COMPARATOR_SYMBOLS))})\s?$"
)
_DASH = r"[\p{Pd}−ー]"
_PLUS_MINUS = regex.compile(rf"(?r)(±|\+ ?/ ?{_DASH}|\+{_DASH})\s?$")
# Not the dash of a range or of a name.
_SIGN = regex.compile(rf"(?r)(?:(?<=[(:=<>≤≥]\s*|\p{{L}} +)(\+|{_DASH})|(?<=\s)(\+))$")
_CURRENT_TYPE = regex.compile(
    "|".join(f"(?P<{name}>{pattern})" for name, pattern in CURRENT_TYPE_PHRASES.items())
)
_MAX_PHRASE_LENGTH = 32


@dataclass(frozen=True, slots=True)
class Modifier:
    start: int
    end: int
    # One of < ≤ > ≥, one of + - ±, or AC or DC. A phrase has only the direction, < or >.
    value: str
    is_symbol: bool = True
    # True for "no more than", whose `value` is <.
    is_negated: bool = False


@dataclass(frozen=True, slots=True)
class _ComparatorPatterns:
    prefix: regex.Pattern[str]
    suffix: regex.Pattern[str]
    negation: regex.Pattern[str]


@lru_cache(maxsize=32)
def _compile_comparator_patterns(language: str) -> _ComparatorPatterns:
    phrases = COMPARATOR_PHRASES[language]
    boundary = "" if language in ("zh", "ja", "ko") else r"\b"
    # A counter word may precede the phrase: "2つ以上".
    counter = "" if boundary else r"\p{L}{0,2}?"
    return _ComparatorPatterns(
        regex.compile(
            rf"(?r){boundary}(?:(?P<negation>{phrases.negation}) ?)?"
            rf"(?:(?P<less>{phrases.less})|{phrases.greater})\.? ?$"
        ),
        regex.compile(
            rf"{counter} ?(?:({phrases.less_suffix})|({phrases.greater_suffix}))"
            rf"{boundary}(?! than| als| de\b| que| чем| \d)"
        ),
        regex.compile(rf"{boundary}(?:{phrases.negation}){boundary}"),
    )


def parse_sign(text: str, offset: int, previous_end: int) -> Modifier | None:
    """Return the sign before `offset`. The previous quantity in `text` ends at `previous_end`."""
    start = max(previous_end, offset - 12)
    preceding = text[start:offset]
    if match := _PLUS_MINUS.search(preceding):
        return Modifier(start + match.start(), offset, "±")
    # The start of the text counts as an opening bracket.
    if match := _SIGN.search(preceding if start else f"({preceding}"):
        return Modifier(offset - 1, offset, "+" if match[0] == "+" else "-")
    return None


def parse_comparator(text: str, start: int, end: int, language: str) -> Modifier | None:
    """Return the comparator of the quantity `text[start:end]`."""
    window_start = max(0, start - _MAX_PHRASE_LENGTH)
    preceding = text[window_start:start]
    if match := _COMPARATOR_SYMBOL.search(preceding):
        value = COMPARATOR_SYMBOLS[match[1]]
        return Modifier(window_start + match.start(1), window_start + match.end(1), value)
    if language not in COMPARATOR_PHRASES:
        return None
    patterns = _compile_comparator_patterns(language)
    folded = fold_text(preceding)
    if match := patterns.prefix.search(folded):
        phrase_start = window_start + find_unfolded_length(preceding, folded, match.start())
        is_negated = bool(match["negation"])
        value = "<" if bool(match["less"]) != is_negated else ">"
        return Modifier(phrase_start, start, value, is_symbol=False, is_negated=is_negated)
    following = text[end : end + _MAX_PHRASE_LENGTH]
    folded = fold_text(following)
    if match := patterns.suffix.match(folded):
        phrase_end = end + find_unfolded_length(following, folded, match.end())
        return Modifier(end, phrase_end, "<" if match[1] else ">", is_symbol=False)
    return None


def count_negations(folded_text: str, language: str) -> int:
    """Count the negations in `folded_text`, each of which may reverse a comparator."""
    if language not in COMPARATOR_PHRASES:
        return 0
    return len(_compile_comparator_patterns(language).negation.findall(folded_text))


def find_current_types(text: str) -> list[Modifier]:
    """Return each mention of alternating or direct current in `text`."""
    modifiers = []
    for match in _CURRENT_TYPE.finditer(text):
        is_symbol = len(match[0]) <= 3 and match[0].isascii()
        start = match.end() - 2 if is_symbol else match.start()
        modifiers.append(Modifier(start, match.end(), match.lastgroup or "", is_symbol))
    return modifiers
