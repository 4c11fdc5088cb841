"""Parse the numbers written in digits in a text, with every possible value of each."""

import re
import unicodedata
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import islice, pairwise

from segscore.checks.quantities.folding import find_unfolded_length
from segscore.checks.quantities.number_words import NumberVocabulary
from segscore.checks.segment_text import fold_text

VULGAR_FRACTIONS = "¼½¾⅓⅔⅛⅜⅝⅞⅕⅖⅗⅘⅙⅚"
_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_SPACE = r"[ \xa0\u202f\u2009'’]"
_NUMERAL = re.compile(
    rf"(?=[\d.{VULGAR_FRACTIONS}])(?:0 · \d{{1,9}}"
    rf"|(?P<fraction>(?:\d{{1,3}}[ \xa0\u202f]?)?[{VULGAR_FRACTIONS}]"
    r"|(?<![\d/])(?:\d{1,2}[ \xa0\-](?=\d/[2348]\b|\d\d?/(?:16|32|64)|\d⁄))?"
    r"(?:1[/⁄]2|[12][/⁄]3|[13][/⁄]4|[1357][/⁄]8|[1-5]?[13579][/⁄](?:16|32|64))(?![/.,]?\d))"
    rf"|(?P<scientific>(?:\d{{1,3}}(?:[.,]\d{{1,9}})? ?[×x·*] ?)?10(?:⁻?[{_SUPERSCRIPTS}]{{1,2}}"
    r"|\^[-−]?\d\d?)|(?<!\w)\d(?:[.,]\d{1,9})?[eE][-−+]?\d\d?(?!\w))"
    rf"|\d{{1,3}}(?:(?:{_SPACE}|, |，|،)\d{{3}}(?!\d)){{1,6}}(?:[.,]\d{{1,30}})?"
    r"|\d{1,30}(?:[.,٫٬．·]\d{1,30}){0,8}"
    r"|(?<![^\s($€£<>=±~\-–])\.\d{1,3}(?![.,]?\d))"
)
# Persian writers use a slash as the decimal sign.
_SLASH_DECIMAL = re.compile(r"(?<![\d/.,،])\d{1,3}/\d{1,3}(?![.,،/]?\d)")
_SLASH_DECIMAL_LANGUAGES = ("fa", "ps")
_SCIENTIFIC = re.compile(r"(?:([\d.,]+?) ?[×x·*] ?10\^?|([\d.,]+)[eE]|10\^?)([-+]?\d+)")
_ASCII_SEPARATORS = str.maketrans("٫．·٬，،", "...,,,")
_DIGIT = re.compile(r"\d")
_DIGITS = re.compile(r"\d+")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:(\D+)\d{2,3}(?:\1\d{2,3})*)?(?<=\d{3})")
_DECIMAL_LIST = re.compile(r"\d+\.\d+(?:,\d+\.\d+)+")
_CLOCK_SUFFIX = re.compile(
    r" ?(?:[:h][0-5]\d|[ap]\.? ?m\b|h\b|o'clock|uhr|uur|heure|hora|час"
    r"|[時时点點시]|gmt|bst|utc|[ecp][sd]?t\b)"
)
_LETTER_POWERS = {"k": 3, "t": 3, "m": 6, "b": 9, "md": 9, "mds": 9, "割": 1, "成": 1}
_LETTER_SUFFIX = re.compile(r" ?((?:[kmb]|mds?)\b|[tkm](?=eur|€|chf|usd)|[割成])")
_CURRENCY = re.compile(r" ?(?:[$€£¥₹]|eur|chf|usd)")
# A bracket or a name between two numbers means that they are not a range.
_RANGE_BREAK = re.compile("[(（]|[,、] ?[A-Z]")
# The maximum character count between the ends of a range, and between the terms of a sum.
RANGE_GAP = 6
_SUM_GAP = 12
_MAX_TERMS = 5
# Later numbers are ignored, which bounds the time for a huge segment.
_MAX_NUMERALS = 1000


@dataclass(slots=True, eq=False)
class Numeral:
    start: int
    end: int
    # With ASCII digits and separators.
    written: str
    # The values by the language's conventions, without the multiplier.
    values: set[Decimal]
    # The folded text that follows: a multiplier, a unit or a month.
    following_text: str
    # The multiplier as a power of ten: 6 for "2.5 million", 4 for "250万".
    power: int = 0
    multiplier_end: int = 0
    # Other possible values, such as its sum or range: "1億2000万", "5 to 10 million".
    implied_values: set[Decimal] = field(default_factory=set)
    # The numbers in "24.12.2020", "15.30" or "5 100", in case they are separate numbers.
    parts: list[int] = field(default_factory=list)
    is_clock_time: bool = False
    is_fraction: bool = False

    @property
    def normalized_digits(self) -> str:
        """The digits with one kind of separator, since writers mix their conventions."""
        return self.written.replace(",", ".")

    @property
    def scaled_values(self) -> set[Decimal]:
        """`values` times the multiplier."""
        return {value.scaleb(self.power) for value in self.values}

    @property
    def possible_values(self) -> set[Decimal]:
        """Every value that the numeral may have, with its multiplier."""
        return self.scaled_values | self.implied_values

    @property
    def integer(self) -> int | None:
        return int(self.written) if self.written.isdecimal() else None

    @property
    def hour(self) -> int:
        """The hour, if the numeral is a time."""
        return (self.parts or [self.integer or 0])[0]


def parse_numerals(text: str, vocabulary: NumberVocabulary) -> list[Numeral]:
    searched = text
    if vocabulary.locale and vocabulary.locale.language in _SLASH_DECIMAL_LANGUAGES:
        searched = _SLASH_DECIMAL.sub(lambda match: match[0].replace("/", "٫"), text)
    matches = islice(_NUMERAL.finditer(searched), _MAX_NUMERALS)
    numerals = [_parse_numeral(text, match, vocabulary) for match in matches]
    terms = numerals[:1]
    for numeral, following in pairwise(numerals):
        gap = following.start - numeral.end
        is_range = gap <= RANGE_GAP and not _RANGE_BREAK.search(text, numeral.end, following.start)
        if following.power and not numeral.power and is_range:
            numeral.implied_values |= {value.scaleb(following.power) for value in numeral.values}
        if numeral.power and gap <= _SUM_GAP and len(terms) < _MAX_TERMS:
            terms.append(following)
            _add_implied_sum(terms)
        else:
            terms = [following]
    return numerals


def _add_implied_sum(terms: list[Numeral]) -> None:
    """Sum the `terms` of "1億2000万". In "3천5백만" the last multiplier applies to both."""
    total = Decimal(0)
    for term in terms:
        myriads = 10 ** (term.power - term.power % 4)
        total += int(total) % 10_000 * (myriads - 1)
        total += max(term.scaled_values, default=0)
    for term in terms:
        term.implied_values.add(total)


def _parse_numeral(text: str, match: re.Match[str], vocabulary: NumberVocabulary) -> Numeral:
    start, end = match.span()
    window = text[end : end + 32]
    numeral = Numeral(start, end, match[0], set(), fold_text(window))
    if match["fraction"]:
        _parse_fraction(numeral)
    elif match["scientific"]:
        _parse_scientific(numeral)
    else:
        _parse_decimal(numeral, vocabulary)
        if "/" in text[start:end]:
            # The two parts are typed in either order, and may also be a fraction or a date.
            numeral.parts = [int(digits) for digits in _DIGITS.findall(numeral.written)]
            first, last = numeral.parts[0], numeral.parts[-1]
            numeral.implied_values = {Decimal(f"{last}.{first}"), Decimal(first) / (last or 1)}
    numeral.is_clock_time = bool(_CLOCK_SUFFIX.match(numeral.following_text)) or (
        len(numeral.parts) == 2
        and numeral.parts[0] <= 24
        and numeral.parts[1] < 60
        and not numeral.is_fraction
    )
    # "mil millones" and "千万" are two multipliers in a row.
    length = 0
    while multiplier := vocabulary.multiplier_pattern.match(numeral.following_text, length):
        numeral.power += vocabulary.multipliers[multiplier[multiplier.lastindex or 0]]
        length = multiplier.end()
    # Beside a currency, a letter is a multiplier and not a unit: "$5m", "5 M€".
    letter = None if length else _LETTER_SUFFIX.match(numeral.following_text)
    if letter and (
        _CURRENCY.match(text, max(0, start - 1), start)
        or _CURRENCY.match(numeral.following_text, letter.end())
    ):
        numeral.power, length = _LETTER_POWERS[letter[1]], letter.end()
    # "5.69 million" is not a time or a date.
    if numeral.power and numeral.values and not numeral.is_fraction:
        numeral.parts, numeral.is_clock_time = [], False
    numeral.multiplier_end = end + find_unfolded_length(window, numeral.following_text, length)
    numeral.implied_values |= _list_implied_values(numeral, text[max(0, start - 5) : start])
    return numeral


def _parse_fraction(numeral: Numeral) -> None:
    spaced = re.sub(f"(?=[{VULGAR_FRACTIONS}])", " ", numeral.written)
    numeral.parts = [int(d) for d in _DIGITS.findall(unicodedata.normalize("NFKC", spaced))]
    *integer, numerator, denominator = numeral.parts
    numeral.written = " ".join([*map(str, integer), f"{numerator}/{denominator}"])
    numeral.values = {sum(integer) + Decimal(numerator) / denominator}
    numeral.implied_values = {round(value, 2) for value in numeral.values}
    numeral.is_fraction = True


def _parse_scientific(numeral: Numeral) -> None:
    flattened = unicodedata.normalize("NFKC", numeral.written).replace("−", "-")
    if match := _SCIENTIFIC.fullmatch(flattened):
        mantissa = (match[1] or match[2] or "1").replace(",", ".")
        numeral.written = f"{mantissa}e{int(match[3])}"
        numeral.values = {Decimal(numeral.written)}
    # Plain text often loses the superscript.
    numeral.parts = [int(digits) for digits in _DIGITS.findall(flattened)]


def _parse_decimal(numeral: Numeral, vocabulary: NumberVocabulary) -> None:
    """Writers often ignore their locale, so `vocabulary` only disambiguates "1,250"."""
    written = "0" * numeral.written.startswith(".") + numeral.written.replace(" · ", ".")
    if not written.isascii():
        written = _DIGIT.sub(lambda digit: str(int(digit[0])), written).translate(_ASCII_SEPARATORS)
    numeral.written = written
    if written.isdecimal():
        numeral.values = {Decimal(written)}
        return
    groups = _DIGITS.findall(written)
    integer, sign = written[: -len(groups[-1]) - 1], written[-len(groups[-1]) - 1]
    if (
        sign in ".,"
        and sign not in integer
        and (integer.isdecimal() or _GROUPED.fullmatch(integer))
    ):
        numeral.values.add(Decimal(f"{''.join(groups[:-1])}.{groups[-1]}"))
    if _GROUPED.fullmatch(written):
        grouped_value = Decimal("".join(groups))
        is_fixed = vocabulary.has_fixed_decimal_sign
        if not numeral.values or (is_fixed and sign == vocabulary.group_sign):
            numeral.values = {grouped_value}
        elif not (is_fixed and sign == vocabulary.decimal_sign):
            numeral.values.add(grouped_value)

    first_sign = written[len(groups[0])]
    is_decimal = len(groups) == 2 and first_sign in ".,"
    # German "am 3.4." is a date, and English "It is 3.4." is not.
    is_date = first_sign == numeral.following_text[:1] == "." and vocabulary.decimal_sign != "."
    # "0.25" does not contain 25, unless it is a time.
    is_below_one = groups[0] == "0" and not _CLOCK_SUFFIX.match(numeral.following_text)
    if not is_decimal or (len(groups[1]) in (2, 4) and not is_below_one) or is_date:
        numeral.parts = [int(group) for group in groups]


def _list_implied_values(numeral: Numeral, preceding_text: str) -> set[Decimal]:
    values, following = numeral.values, numeral.following_text
    if not numeral.power and (letter := _LETTER_SUFFIX.match(following)):
        return {value.scaleb(_LETTER_POWERS[letter[1]]) for value in values}
    # Chinese gives the remaining fraction of the price: "7折" is 30% off, and "85折" 15%.
    if following.lstrip().startswith("折"):
        return {100 - (value * 10 if value < 10 else value) for value in values}
    # Thai counts the evening's hours from six: "2 ทุ่ม" is 8 pm.
    if following.lstrip().startswith("ทุ่ม"):
        return {value + shift for value in values for shift in (6, 18)}
    if _DECIMAL_LIST.fullmatch(numeral.written):
        return set(map(Decimal, numeral.written.split(",")))
    # A calibre is read without its decimal point.
    if following.lstrip(" -").startswith("calib") and numeral.written.startswith("0."):
        return {Decimal(numeral.written[2:].replace(",", "").replace(".", ""))}
    # "halb 8" is 7:30.
    return {value - 1 for value in values if preceding_text.lower() in ("halb ", "halv ", "half ")}
