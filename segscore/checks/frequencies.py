"""Compare frequencies in words: periods such as "daily", and counts such as "twice".

Both sides need a known frequency: one of `frequency_phrases`, or CLDR's "per day". "Every other
day" is not parsed.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from segscore.checks.frequency_phrases import FREQUENCY_PHRASES, PERIODS, FrequencyPhrases
from segscore.checks.language_id import identify_language
from segscore.checks.locales import find_locale
from segscore.checks.quantities.context import QuantityContext
from segscore.checks.quantities.number_words import spell_number
from segscore.checks.quantities.units import UNITS
from segscore.checks.segment_text import MAX_FINDINGS, SegmentText, fold_text
from segscore.results import Highlight

_COUNTS = range(1, 11)
# "Once" is a count only within this many characters of a period. Elsewhere it may mean "after".
_MAX_PERIOD_DISTANCE = 16
_UNSPACED_LANGUAGES = ("zh", "yue", "ja", "ko", "th", "lo", "km", "my")
# Excludes the last digit of a larger number, and an ordinal.
_COUNT_START = r"(?<![\d\-十百千第십])(?<!\d[.,])"


class _Mention(NamedTuple):
    start: int
    end: int
    # One of `PERIODS`, or a count in digits.
    value: str


@lru_cache(maxsize=8192)
def _fold_character(character: str) -> str:
    folded = fold_text(character)
    return folded if len(folded) == 1 else character


def _fold_characters(text: str) -> str:
    """Like `fold_text`, but preserves the offsets of `text`."""
    return text.lower() if text.isascii() else "".join(map(_fold_character, text))


def _get_alternative(alternatives: str, index: int) -> str:
    return "".join(alternatives.split(";")[index : index + 1])


def _iter_period_patterns(language: str, period: str) -> Iterator[str]:
    if locale := find_locale(language):
        unit_patterns = locale._data["unit_patterns"].get(f"duration-{period}", {})
        phrase = unit_patterns.get("long", {}).get("per", "").replace("{0}", "").strip()
        # The quantity check compares denominators after a slash.
        yield "" if "/" in phrase else re.escape(phrase)
    if phrases := FREQUENCY_PHRASES.get(language):
        index = PERIODS.index(period)
        yield _get_alternative(phrases.adverbs, index)
        yield f"(?:{phrases.quantifier}) ?(?:{_get_alternative(phrases.nouns, index)})"


def _iter_count_patterns(language: str, phrases: FrequencyPhrases, count: int) -> Iterator[str]:
    numerals = "|".join(map(re.escape, [str(count), *sorted(spell_number(count, language))]))
    yield rf"(?:{numerals})[ \-]?(?:{phrases.times})"
    yield _get_alternative(phrases.counts, count - 1)


def _build_group(name: str, patterns: Iterable[str]) -> str:
    return f"(?P<_{name}>{_fold_characters('|'.join(filter(None, patterns))) or '(?!)'})"


@lru_cache(maxsize=256)
def _compile_pattern(language: str) -> re.Pattern[str]:
    """Return a pattern whose group names are "_" and the value of a `_Mention`."""
    groups = [_build_group(period, _iter_period_patterns(language, period)) for period in PERIODS]
    if phrases := FREQUENCY_PHRASES.get(language):
        count_groups = [
            _build_group(str(count), _iter_count_patterns(language, phrases, count))
            for count in _COUNTS
        ]
        groups.append(f"{_COUNT_START}(?:{'|'.join(count_groups)})")
    pattern = "|".join(groups)
    is_unspaced = language in _UNSPACED_LANGUAGES
    return re.compile(pattern if is_unspaced else rf"\b(?=\w)(?:{pattern})(?!\w)")


def _find_mentions(side: SegmentText, language: str) -> list[_Mention]:
    matches = _compile_pattern(language).finditer(_fold_characters(side.text))
    mentions = [_Mention(*m.span(), str(m.lastgroup)[1:]) for m in islice(matches, MAX_FINDINGS)]
    periods = [mention for mention in mentions if mention.value in PERIODS]
    return [
        mention
        for mention in mentions
        if mention.value != "1"
        or any(
            max(period.start - mention.end, mention.start - period.end) <= _MAX_PERIOD_DISTANCE
            for period in periods
        )
    ]


def _has_number(side: QuantityContext, number: int) -> bool:
    """Match whole words only: the Italian "settimana" starts like "sette"."""
    end = "" if side.language in _UNSPACED_LANGUAGES else r"\b"
    words = spell_number(number, side.language)
    return number in side.values or any(side.has_phrase(re.escape(word) + end) for word in words)


def _is_paraphrase(
    expected: str, source: QuantityContext, actual: str, target: QuantityContext
) -> bool:
    """Whether the different values `expected` and `actual` may describe one frequency."""
    if expected not in PERIODS:
        # A range, such as "two or three times", may be recognized at either end.
        return _has_number(target, int(expected)) and _has_number(source, int(actual))
    if target.has_unit_in_prose(UNITS[expected]) and source.has_unit_in_prose(UNITS[actual]):
        return True
    # "Seven days a week" is "daily".
    shorter, longer = sorted(UNITS[period].size for period in (expected, actual))
    ratio = round(longer / shorter)
    return _has_number(source, ratio) != _has_number(target, ratio)


def check_frequencies(source: SegmentText, target: SegmentText) -> list[Highlight]:
    """Report a period or a count only if both sides have one that the other side lacks."""
    originals = _find_mentions(source, source.language or "en")
    if not originals:
        return []
    translations = _find_mentions(target, target.language or identify_language(target.text))
    missing = [m for m in originals if all(m.value != other.value for other in translations)]
    added = [m for m in translations if all(m.value != other.value for other in originals)]
    if not missing or not added:
        return []
    contexts = QuantityContext(source), QuantityContext(target)
    return [
        target.create_change_highlight(new, source, old, "critical", "number", 0.8)
        for is_period in (True, False)
        for old, new in zip(
            (m for m in missing if (m.value in PERIODS) == is_period),
            (m for m in added if (m.value in PERIODS) == is_period),
            strict=False,
        )
        if not _is_paraphrase(old.value, contexts[0], new.value, contexts[1])
    ]
