"""Parsing durations in the notations that people and spreadsheets use."""

import re
import unicodedata
from collections.abc import Iterable

from segscore.errors import InputError

_SECONDS_PER_UNIT = {
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1.0),
    **dict.fromkeys(("ms", "msec", "milliseconds"), 0.001),
    **dict.fromkeys(("min", "mins", "minute", "minutes"), 60.0),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), 3600.0),
}
_TIME_WORDS = {"time", "duration"}
_IGNORED_WORDS = {"post", "editing", "edit", "pe", "in", "spent", "taken", "hh", "mm", "ss"}
_CLOCK = re.compile(r"(?:([0-9]{1,3}):)?([0-9]{1,4}):([0-5][0-9](?:[.,][0-9]+)?)")
_NUMBER = re.compile(r"([0-9]{1,12}(?:[.,][0-9]*)?|[.,][0-9]+)(e[-+]?[0-9]{1,2})?\s*([a-z]*)")
_WITH_UNITS = re.compile(
    r"(?:([0-9]{1,3}) ?h ?)?([0-9]{1,4}) ?m(?:in)? ?(?:([0-9]{1,2}) ?s(?:ec)?)?"
)
_AMBIGUOUS_THOUSANDS = re.compile(r"[1-9][0-9]{0,2},[0-9]{3}")
_MISSING_VALUES = ("", "-", "–", "n/a", "na")


def parse_time_unit(heading: str) -> float | None:
    """Return the seconds per unit for a `heading` such as "Editing time (ms)", else None."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).lower()
    words = set(re.findall(r"[^\W_]+", re.sub(r"\bh+:mm?(:ss?)?\b", "", spaced)))
    units = [_SECONDS_PER_UNIT[word] for word in words if word in _SECONDS_PER_UNIT]
    # Alone, "ms" is Malay.
    named = words & _TIME_WORDS or any(len(word) > 2 for word in words & _SECONDS_PER_UNIT.keys())
    if (
        not named
        or len(units) > 1
        or words - _SECONDS_PER_UNIT.keys() - _TIME_WORDS - _IGNORED_WORDS
    ):
        return None
    return units[0] if units else 1.0


def _remove_thousands_separators(text: str) -> str:
    """Remove the thousands separators from `text`, if they are unambiguous."""
    grouped = re.fullmatch(r"[0-9]{1,3}(?:([ ,.'])[0-9]{3})+(?:([.,])[0-9]+)?", text)
    if grouped and grouped[1] != grouped[2] and (grouped[2] or grouped[1] in " '"):
        return text.replace(grouped[1], "")
    return text


class DurationParser:
    def __init__(self, heading: str, cells: Iterable[str]) -> None:
        self._unit = parse_time_unit(heading) or 1.0
        self._no_seconds = bool(re.search(r"(?i)\bh+:mm?\b(?!:)", heading)) or self._unit == 3600
        self._decimal_comma = any(re.search(r",[0-9]{1,2}\b|,[0-9]{4}|^0,", c) for c in cells)

    def parse_seconds(self, cell: str) -> float | None:
        text = _remove_thousands_separators(unicodedata.normalize("NFKC", cell).strip().lower())
        if text in _MISSING_VALUES:
            return None
        if self._no_seconds and text.count(":") == 1:
            text += ":00"
        if clock := _CLOCK.fullmatch(text) or _WITH_UNITS.fullmatch(text):
            hours, minutes, seconds = (float(p.replace(",", ".")) for p in clock.groups("0"))
            return 3600 * hours + 60 * minutes + seconds
        number = _NUMBER.fullmatch(text)
        if not number or (number[3] and number[3] not in _SECONDS_PER_UNIT):
            raise InputError("cannot read the time: write seconds, as in 42.5, or 1:05 or 0:01:05")
        if _AMBIGUOUS_THOUSANDS.fullmatch(number[1]) and not self._decimal_comma:
            raise InputError(
                f"{number[1]} may be thousands or a fraction: write it without a comma"
            )
        value = float(number[1].replace(",", ".") + (number[2] or ""))
        return value * _SECONDS_PER_UNIT.get(number[3], self._unit)
