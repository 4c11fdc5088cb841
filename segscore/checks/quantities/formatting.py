"""Write the source's value or unit in the target's notation, for a suggestion."""

import re
from decimal import Decimal

from babel.numbers import format_compact_decimal, format_decimal

from segscore.checks.quantities.context import QuantityContext
from segscore.checks.quantities.currencies import list_currency_signs
from segscore.checks.quantities.numerals import Numeral
from segscore.checks.quantities.times import parse_day_period
from segscore.checks.quantities.unit_names import (
    UnitMatch,
    is_international_symbol,
    list_cldr_names,
)

_DIGITS = re.compile(r"\d+")
_PLAIN_DECIMAL = re.compile(r"[\d.,\s'’]+")
# Decimal arithmetic in Babel has 28 digits of precision.
_MAX_DIGITS = 20


def format_value(
    original: Numeral, source: QuantityContext, replaced: Numeral, target: QuantityContext
) -> str | None:
    """Return the text to replace the digits of `replaced`, or None if it is uncertain."""
    # Without a day period, a time such as "13.02" is corrected like a decimal number.
    is_clock_time = (original.is_clock_time and replaced.is_clock_time) and (
        original.integer is not None
        or replaced.integer is not None
        or parse_day_period(original, source)
        or parse_day_period(replaced, target)
    )
    is_date = any(not numeral.values for numeral in (original, replaced))
    if is_clock_time or (is_date and not _is_same_shape(original, replaced)):
        return _replace_part(original, source, replaced, target)
    if is_date or original.is_fraction or not _PLAIN_DECIMAL.fullmatch(original.written):
        return source.get_text(original)
    if original.integer is not None and original.power == replaced.power:
        is_grouped = replaced.integer is None and original.integer >= 1000
        if not is_grouped:
            return _transliterate_digits(original.written, target.get_text(replaced))
    value = _get_only_value(original)
    if value is None:
        return None
    text = _format_decimal(value.scaleb(-replaced.power), original, target)
    return text and _transliterate_digits(text, target.get_text(replaced))


def format_scaled_value(original: Numeral, target: QuantityContext) -> str | None:
    """Return `original` with the target's word for its multiplier, if it has one."""
    value, locale = _get_only_value(original), target.vocabulary.locale
    if value is None or locale is None:
        return None
    if not original.power:
        return _format_decimal(value, original, target)
    return format_compact_decimal(value, format_type="long", locale=locale, fraction_digits=12)


def _get_only_value(numeral: Numeral) -> Decimal | None:
    values = numeral.scaled_values
    return values.pop() if len(values) == 1 and len(numeral.written) <= _MAX_DIGITS else None


def _format_decimal(value: Decimal, original: Numeral, target: QuantityContext) -> str | None:
    locale = target.vocabulary.locale
    if locale is None or abs(value.adjusted()) > _MAX_DIGITS:
        return original.written if value in original.values else None
    # Keep the trailing zero of "2.50", and group only what the source groups.
    decimal_count = max(0, -int(value.as_tuple().exponent)) if value in original.values else 0
    is_grouped = len(_DIGITS.findall(original.written)) > 1 + bool(decimal_count) or original.power
    pattern = f"{'#,##0' if is_grouped else '0'}.{'0' * decimal_count or '#'}"
    return format_decimal(value, pattern, locale, decimal_quantization=False)


def _transliterate_digits(text: str, example: str) -> str:
    """Write the digits of `text` in the script of the first digit of `example`."""
    digit = next((character for character in example if character.isdecimal()), "0")
    zero = ord(digit) - int(digit)
    table = {ord("0") + value: zero + value for value in range(10)}
    if "٫" in example or digit in "٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹":
        table |= {ord("."): ord("٫"), ord(","): ord("٬")}
    return text.translate(table)


def _is_same_shape(original: Numeral, replaced: Numeral) -> bool:
    """Whether both are dotted like versions, and neither like a date with a year."""
    return all(
        "." in numeral.written and "," not in numeral.written and max(numeral.parts or [0]) < 1000
        for numeral in (original, replaced)
    )


def _replace_part(
    original: Numeral, source: QuantityContext, replaced: Numeral, target: QuantityContext
) -> str | None:
    """Correct the one part of a date or time that differs."""
    expected = [int(digits) for digits in _DIGITS.findall(original.written)]
    is_hour = original.is_clock_time and not source.get_text_before(original.start).endswith(":")
    if is_hour and expected[0] <= 24:
        if parse_day_period(replaced, target):
            expected[0] = expected[0] % 12 or 12
        elif period := parse_day_period(original, source):
            expected[0] = expected[0] % 12 + 12 * (period == "pm")
    groups = list(_DIGITS.finditer(target.get_text(replaced)))
    missing = [value for value in expected if value not in target.values]
    known_values = {*source.values, *expected}
    wrong = [group for group in groups if int(group[0]) not in known_values]
    if len(missing) != 1 or len(wrong) != 1:
        return None
    (group,) = wrong
    width = 2 if group[0].startswith("0") or (len(group[0]) == 2 and not is_hour) else 1
    digits = _transliterate_digits(f"{missing[0]:0{width}}", group[0])
    return group.string[: group.start()] + digits + group.string[group.end() :]


def format_unit(
    original: UnitMatch,
    source: QuantityContext,
    example: UnitMatch,
    target: QuantityContext,
    count: Decimal | int = 1,
) -> str | None:
    """Write the unit `original` in the style of `example`: as a symbol, abbreviation or word."""
    written = source.get_text(original)
    dimensions = {unit.dimension for unit in example.units}
    units = [unit for unit in original.units if unit.dimension in dimensions] or [*original.units]
    if all(unit.dimension == "currency" for unit in units):
        if written in list_currency_signs() and (written.isascii() or not written.isalpha()):
            return written
        return units[0].name if len(units) == 1 else None
    is_international = is_international_symbol(written)
    example_text = target.get_text(example)
    prefers_symbol = is_international_symbol(example_text)
    if prefers_symbol and is_international:
        return written
    # The word "units" need not mean IU.
    if len(units) > 1 or (units[0].dimension == "activity" and not original.is_symbol):
        return written if is_international else None
    (unit,), locale = units, target.vocabulary.locale
    if locale and not (prefers_symbol and unit.symbols):
        is_abbreviation = any(
            name.rstrip(".") == example_text
            for example_unit in example.units
            for name in list_cldr_names(locale, example_unit, "short")
        )
        width = "short" if is_abbreviation and unit.symbols and example_text < "\u3000" else "long"
        if names := list_cldr_names(locale, unit, width, locale.plural_form(count)):
            return names[0]
    return unit.symbols[0] if unit.symbols else None
