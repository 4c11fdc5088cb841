"""Date and time patterns: strftime's, CLDR's (as in Java and Moment.js) and PHP's."""

import re
from collections.abc import Iterator, Mapping
from functools import partial

from segscore.messages.placeholders import Lexer
from segscore.messages.tokens import Token

_DATE_FIELDS, _TIME_FIELDS = ("year", "month", "day", "weekday"), ("hour", "minute", "second")
# A token's key is one field, or one of these groups.
FIELD_GROUPS = {
    "date": _DATE_FIELDS,
    "time": _TIME_FIELDS,
    "timestamp": _DATE_FIELDS + _TIME_FIELDS,
}


def _index_letters(**letters_by_field: str) -> dict[str, str]:
    return {letter: field for field, letters in letters_by_field.items() for letter in letters}


_STRFTIME_FIELDS = _index_letters(
    year="YyGgC",
    month="mbBh",
    day="dej",
    weekday="aAuw",
    hour="HIkl",
    minute="M",
    second="S",
    other="pPZzUVWfLNnt",
    date="DFx",
    time="rRTX",
    timestamp="c",
)
_CLDR_FIELDS = _index_letters(
    year="yY",
    month="ML",
    day="dD",
    weekday="Ec",
    hour="HhkK",
    minute="m",
    second="s",
    other="aAzZSG",
)
_PHP_FIELDS = _index_letters(
    year="Yy",
    month="FMmnNbE",
    day="dj",
    weekday="Dl",
    hour="GgHh",
    minute="i",
    second="s",
    other="aASTe",
    time="Pf",
)
_STRFTIME = re.compile(rf"%[-_0^#]?[EO]?(?P<letter>[{''.join(_STRFTIME_FIELDS)}])")
# Directives that printf lacks or seldom uses, and that start no word.
_STRFTIME_EVIDENCE = re.compile(
    r"(?<![\d%])%[-_0^]?[EO]?[YyBbHIMARTZ](?![A-Za-z]{2}|[a-z]|[\w]%\W)"
)
_NOT_STRFTIME = re.compile(r"%(?:[s@(]|\d\$|l[dlu])|://")
_SEPARATORS = r"[\s,./:\-年月日]"
_CLDR_RUN = r"(?:y{4}|Y{4}|yy?|YY|M{1,4}|L{3,4}|d{1,4}|D[Do]?|E{1,4}|HH?|hh?|mm|ss|SSS|[aAzZ])"
_CLDR_SOURCE = re.compile(rf"(?:{_CLDR_RUN}(?:{_SEPARATORS}+|'[^']*'|\[[^\]]*\]|$)+){{2,12}}")
# "DD/MM/YYYY" and "hh:mm" may be hints to the user, whose letters are translated.
_CLDR_EVIDENCE = re.compile(r"MMM|EEE|LLL|yy.*M|M.*yy|MM.*d|d.*MM|H:mm|h:mm(?::ss)? [aA]")
_CLDR = re.compile(r"'[^']*'|\[[^\]]*\]|Do|(?P<letter>[A-Za-z])(?P=letter)*")
_PHP_SOURCE = re.compile(rf"(?:[{''.join(_PHP_FIELDS)}]S?(?:{_SEPARATORS}+|$)){{2,9}}")
_PHP_EVIDENCE = re.compile(r"[FMN] j|j [FM]|[FM],? Y|[mdn][/.\-]Y|Y[/.\-]m|[gGhH]:i")
_PHP = re.compile(r"\\.|(?P<letter>[A-Za-z])")
_MAX_PATTERN_CHARACTERS = 40


def _find_fields(pattern: re.Pattern[str], fields: Mapping[str, str], text: str) -> Iterator[Token]:
    for match in pattern.finditer(text):
        letter = match["letter"] or ("D" if match[0] == "Do" else "")
        field = fields.get(letter, "other")
        yield Token(*match.span(), "date", field, "" if field == "other" else None, is_numeric=True)


def is_letter_pattern(source: str) -> bool:
    """Whether all of `source` is a date pattern that has no percent signs."""
    return _find_letter_lexer(source) is not None


def _find_letter_lexer(source: str) -> Lexer | None:
    if len(source) > _MAX_PATTERN_CHARACTERS:
        return None
    if _CLDR_EVIDENCE.search(source) and _CLDR_SOURCE.fullmatch(source):
        return partial(_find_fields, _CLDR, _CLDR_FIELDS)
    if _PHP_EVIDENCE.search(source) and _PHP_SOURCE.fullmatch(source):
        return partial(_find_fields, _PHP, _PHP_FIELDS)
    return None


def find_date_lexer(source: str, *, is_declared: bool) -> Lexer | None:
    """Return the lexer for the date pattern in `source`, or None if it has none."""
    has_evidence = _STRFTIME_EVIDENCE.search(source) or re.search(
        r"%m[/.\-]%[de]|%d[/.\-]%m", source
    )
    is_declared = is_declared or source in ("%c", "%x", "%X")
    if is_declared or (has_evidence and not _NOT_STRFTIME.search(source)):
        return partial(_find_fields, _STRFTIME, _STRFTIME_FIELDS)
    return _find_letter_lexer(source)
