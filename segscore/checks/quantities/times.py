"""Check for times that moved between morning and evening.

Each side needs a 24-hour time, or CLDR's name of the day period.
"""

import re
from collections import defaultdict
from functools import lru_cache

from segscore.checks.locales import find_locale
from segscore.checks.quantities.context import QuantityContext
from segscore.checks.quantities.numerals import Numeral
from segscore.checks.segment_text import fold_text
from segscore.results import Highlight

# Keyed by CLDR day period. Night periods are omitted because they span midnight.
_MERIDIEM_BY_PERIOD = {
    "am": "am", "morning1": "am", "morning2": "am",
    "pm": "pm", "afternoon1": "pm", "afternoon2": "pm", "evening1": "pm", "evening2": "pm",
}  # fmt: skip
_PERIOD_FIRST_LANGUAGES = {"zh", "yue", "ja", "ko"}
_HOUR_PREFIX = re.compile(r"\d ?[:h] ?$")
# With seconds, it is more often a duration.
_MINUTES_SUFFIX = re.compile(r"[:h][0-5]\d(?![:\d])")
_REST_OF_TIME = r"(?:[:h][0-5]\d)? ?(?:(?:h|heures?|horas?|uhr|uur|o'clock|час\w*) )?"


@lru_cache(maxsize=64)
def _compile_period_pattern(language: str) -> tuple[re.Pattern[str], dict[str, str]]:
    locale = find_locale(language)
    names = locale.day_periods["format"] if locale else {}
    meridiems = {
        fold_text(name): _MERIDIEM_BY_PERIOD[period]
        for width in ("wide", "abbreviated")
        for period, name in names.get(width, {}).items()
        if period in _MERIDIEM_BY_PERIOD
    }
    if language != "en":
        # CLDR falls back on it, but it is a word in German and other languages.
        meridiems.pop("am", None)
    meridiems |= {"a.m": "am", "p.m": "pm", "pm": "pm"}
    words = "|".join(map(re.escape, sorted(meridiems, key=len, reverse=True)))
    is_first = language in _PERIOD_FIRST_LANGUAGES
    pattern = rf"({words}) ?$" if is_first else rf"^{_REST_OF_TIME}({words})(?!\w)"
    return re.compile(pattern), meridiems


@lru_cache(maxsize=64)
def _get_late_period_prefixes(language: str) -> tuple[str, ...]:
    """Return the prefixes of the names of afternoon, evening and night, if CLDR has any."""
    locale = find_locale(language)
    widths = [w for form in locale.day_periods.values() for w in form.items()] if locale else []
    names = {
        word[:5]
        for width, periods in widths
        for period, name in periods.items()
        for word in fold_text(name).split()[-1:]
        if width != "narrow" and period.startswith(("afternoon", "evening", "night"))
    }
    return (*names, "pm", "p.m", "p. m") if names else ()


def _is_padded_morning(numeral: Numeral, side: QuantityContext) -> bool:
    """Whether `numeral` is like "07:30" and `side` names no later day period."""
    is_padded = numeral.written.startswith("0") and _MINUTES_SUFFIX.match(numeral.following_text)
    prefixes = _get_late_period_prefixes(side.language) if is_padded else ()
    return bool(prefixes) and not any(prefix in side.folded for prefix in prefixes)


def parse_day_period(numeral: Numeral, side: QuantityContext) -> str:
    """Return "am" or "pm" if a day period is named beside `numeral`, or else ""."""
    pattern, meridiems = _compile_period_pattern(side.language)
    is_first = side.language in _PERIOD_FIRST_LANGUAGES
    preceding = fold_text(side.get_text_before(numeral.start))
    period = pattern.search(preceding if is_first else numeral.following_text)
    return meridiems[period[1]] if period else ""


def _group_hours(side: QuantityContext) -> dict[int, list[tuple[str, Numeral]]]:
    """Map each hour modulo 12 to the numerals of `side` that may be that hour.

    Each numeral is paired with "am", "pm", or "" if that is unknown.
    """
    hours = defaultdict(list)
    for numeral in side.numerals:
        hour = numeral.hour
        if hour % 12 and hour < 24 and not _HOUR_PREFIX.search(side.get_text_before(numeral.start)):
            is_late = hour > 12 and numeral.is_clock_time
            meridiem = "pm" if is_late else parse_day_period(numeral, side)
            if not meridiem and _is_padded_morning(numeral, side):
                meridiem = "am"
            hours[hour % 12].append((meridiem, numeral))
    return hours


def check_meridiems(source: QuantityContext, target: QuantityContext) -> list[Highlight]:
    if not (source.clock_hours or target.clock_hours):
        return []
    highlights, target_hours = [], _group_hours(target)
    for hour, source_entries in _group_hours(source).items():
        meridiems = [{m for m, _ in entries} for entries in (source_entries, target_hours[hour])]
        if meridiems in ([{"am"}, {"pm"}], [{"pm"}, {"am"}]):
            (meridiem, original), (_, numeral) = source_entries[0], target_hours[hour][0]
            is_24_hour = numeral.integer is not None and not parse_day_period(numeral, target)
            suggestion = str(hour + 12 * (meridiem == "pm")) if is_24_hour else None
            when = "before" if meridiem == "am" else "after"
            message = f"In the source, this time is {when} noon."
            highlights.append(
                target.create_highlight(numeral, "critical", message, original, suggestion)
            )
    return highlights
