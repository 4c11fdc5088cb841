"""Match equivalent notations of a date or time, and check for changed months."""

import re

from babel import Locale

from segscore.checks.quantities.context import QuantityContext
from segscore.checks.quantities.numerals import Numeral
from segscore.checks.segment_text import MAX_FINDINGS, fold_text
from segscore.results import Highlight, Range

_WORD_AFTER = re.compile(r"(?:\.|st|nd|rd|th|er|º)?\s(?:of |de )?([^\s\d.,;:)]{3,14})")
_WORD_BEFORE = re.compile(r"([A-Za-z]{3,9})\.?\s$")
_NUMBERED_MONTH = re.compile(r"(\d{1,2}) ?[月월] ?")
_DAY_SUFFIXES = ("日", "号", "일")
# Offsets from the Gregorian year: Buddhist, Minguo, Reiwa, Heisei, Persian and Ethiopian eras.
_ERA_OFFSETS = {
    "th": (543,), "lo": (543,), "km": (543, 544), "zh": (-1911,), "ja": (-2018, -1988),
    "fa": (-621, -622), "ps": (-621, -622), "am": (-7, -8),
}  # fmt: skip
# Languages that count hours from dawn.
_DAWN_CLOCK_LANGUAGES = {"sw", "am", "ti", "om", "rw", "lg", "so"}


def has_equivalent_date_or_time(
    value: int, numeral: Numeral, side: QuantityContext, other: QuantityContext
) -> bool:
    """Whether `other` has the month, hour or year `value` in another form.

    `value` is part of `numeral`, which is in `side`.
    """
    return (
        (1 <= value <= 12 and other.has_month_name(value))
        or (value <= 24 and _is_same_hour(value, numeral, side, other))
        or _is_quarter_hour(value, numeral, side, other)
        or _is_same_year(value, numeral, side, other)
    )


def _is_same_hour(
    value: int, numeral: Numeral, side: QuantityContext, other: QuantityContext
) -> bool:
    shifts = (6, 12, 18) if {side.language, other.language} & _DAWN_CLOCK_LANGUAGES else (12,)
    hours = {value + sign * shift for shift in shifts for sign in (1, -1)} & set(range(25))
    return not hours.isdisjoint(other.clock_hours) or (
        numeral.is_clock_time
        and any(hour in other.values or other.has_spelled_number(hour) for hour in hours)
    )


def _is_quarter_hour(
    value: int, numeral: Numeral, side: QuantityContext, other: QuantityContext
) -> bool:
    """The minutes of "3:30" are a word in "half past three" and "3時半"."""
    is_minutes = side.text.text[numeral.start - 1 : numeral.start] == ":"
    return is_minutes and value in (15, 30, 45) and (not other.clock_hours or "半" in other.folded)


def _is_same_year(
    value: int, numeral: Numeral, side: QuantityContext, other: QuantityContext
) -> bool:
    years = {value + shift for shift in _ERA_OFFSETS.get(other.language, ()) if value > 1000}
    years |= {value - n for n in _ERA_OFFSETS.get(side.language, ()) if value - n > 1900}
    if 1000 <= value < 2100 and numeral.integer:
        # The "1990s" are the "90s" or the "nineties", and the "1800s" the 19th century.
        short_year = value % 100 or value // 100 + 1
        if value % 10 == 0 and other.has_spelled_number(short_year):
            return True
        years.add(short_year)
    elif value < 100:
        years |= {century + value for century in range(1500, 2100, 100)}
        if 10 < value < 22:
            # The "1930s" are the "30s of the 20th century".
            decades = (decade for decade in range(10, 100, 10) if decade in side.values)
            years.update((value - 1) * 100 + decade for decade in (0, *decades))
        # Chinese names the century of a decade: "20世纪90年代".
        if numeral.following_text.lstrip().startswith(("世纪", "世紀")) and "年代" in side.folded:
            return True
    return not other.values.isdisjoint(years)


def check_months(source: QuantityContext, target: QuantityContext) -> list[Highlight]:
    """Highlight dates in `target` with the day of a `source` date but another month."""
    days = {day.integer: day for day in target.numerals if day.integer and day.integer <= 31}
    highlights = []
    for day in [day for day in source.numerals if day.integer in days][:MAX_FINDINGS]:
        source_month, source_date, _ = _parse_date_around(day, source)
        if not source_month:
            continue
        month, date, month_span = _parse_date_around(days[day.integer or 0], target)
        if month and not _has_month(target, source_month) and not _has_month(source, month):
            text, locale = target.text.text, target.vocabulary.locale or Locale("en")
            name = str(source_month)
            if not text[month_span.start].isdecimal():
                name = locale.months["format"]["wide"][source_month]
            suggestion = f"{text[date.start : month_span.start]}{name}"
            suggestion += text[month_span.end : date.end]
            highlights.append(
                target.create_change_highlight(date, source, source_date, suggestion, 0.9)
            )
    return highlights


def _has_month(side: QuantityContext, month: int) -> bool:
    return side.has_month_name(month) or month in map(int, _NUMBERED_MONTH.findall(side.text.text))


def _parse_date_around(day: Numeral, side: QuantityContext) -> tuple[int, Range, Range]:
    """Return the month beside `day`, or 0, with the spans of the date and of the month."""
    text = side.text.text
    numbered = _NUMBERED_MONTH.search(text, max(0, day.start - 5), day.start)
    has_day_suffix = day.following_text.lstrip().startswith(_DAY_SUFFIXES)
    if numbered and numbered.end() == day.start and has_day_suffix:
        month = int(numbered[1])
        return month * (month <= 12), Range(numbered.start(), day.end), Range(*numbered.span(1))
    words = [_WORD_AFTER.match(text, day.end)]
    if side.language == "en":
        words.append(_WORD_BEFORE.search(text, max(0, day.start - 14), day.start))
        # Not the verbs "may" and "march".
        words = [word for word in words if word and word[1][0].isupper()]
    for word in filter(None, words):
        name = fold_text(word[1])
        months = [
            month
            for month, pattern in enumerate(side.vocabulary.month_patterns, 1)
            if (match := pattern.match(name)) and len(name) - match.end() <= 2
        ]
        if len(months) == 1:
            date = Range(min(day.start, word.start(1)), max(day.end, word.end(1)))
            return months[0], date, Range(*word.span(1))
    return 0, Range(day.start, day.end), Range(day.start, day.end)
