"""Decide whether two quantities have the same value and unit, in any notation."""

import re

from segscore.checks.quantities.context import QuantityContext
from segscore.checks.quantities.conversion import is_conversion, is_conversion_in_words
from segscore.checks.quantities.dates import has_equivalent_date_or_time
from segscore.checks.quantities.numerals import Numeral
from segscore.checks.quantities.phrases import COMPARATOR_PHRASES, HALF_ROOTS
from segscore.checks.quantities.quantity import Quantity
from segscore.checks.quantities.units import are_equal_units

# The limit on pairwise comparisons for one quantity.
MAX_CANDIDATES = 40
_DIGIT = re.compile(r"\d")
# A version, section or IP address, which cannot be a date.
_VERSION = re.compile(r"(?:\d{1,3}\.){2}(?:\d|\d{1,3}\.\d{1,3})")
# What may be a multiplier that CLDR lacks: "mill.", "milj", "bln".
_UNKNOWN_MULTIPLIER = re.compile(r"\W{0,2}(?:[mbkм]\w{0,3}\b|[mb]il|[мб][иі]л|tr?il|тр)")
_SPATIAL_DIMENSIONS = {"length", "area", "volume"}


def have_same_digits(first: Numeral, second: Numeral) -> bool:
    return first.normalized_digits == second.normalized_digits or not first.values.isdisjoint(
        second.values
    )


def have_same_value(
    first: Quantity, side: QuantityContext, second: Quantity, other: QuantityContext
) -> bool:
    """Compare the values of `first`, in `side`, and `second`, in `other`, but not their units."""
    numeral, other_numeral = first.numeral, second.numeral
    if not numeral.possible_values.isdisjoint(other_numeral.possible_values):
        return True
    if not have_same_digits(numeral, other_numeral):
        return False
    if numeral.power and other_numeral.power:
        return numeral.power == other_numeral.power
    if numeral.power:
        return _may_have_multiplier(second, other)
    return not other_numeral.power or _may_have_multiplier(first, side)


def _may_have_multiplier(quantity: Quantity, side: QuantityContext) -> bool:
    """Whether `quantity` may have a multiplier that the parser did not attach to it."""
    vocabulary, following = side.vocabulary, quantity.numeral.following_text
    if not vocabulary.has_multipliers or vocabulary.multiplier_pattern.search(side.folded_prose):
        return True
    if quantity.end > quantity.numeral.end:
        return False
    # Other scripts transliterate "million" in many ways.
    is_next_word_known = side.language in COMPARATOR_PHRASES or following.lstrip()[:1] < "\u0530"
    return not is_next_word_known or bool(_UNKNOWN_MULTIPLIER.match(following))


def have_same_unit(first: Quantity, second: Quantity) -> bool:
    return are_equal_units(first.units, second.units)


def have_conflicting_units(first: Quantity, second: Quantity) -> bool:
    """Whether both quantities have a unit, and no reading of the two is the same."""
    if not first.unit or not second.unit or have_same_unit(first, second):
        return False
    # The "m" of "5m" is not a unit if the other side has "5 million".
    if first.numeral.power != second.numeral.power and any(
        quantity.numeral.implied_values for quantity in (first, second)
    ):
        return False
    dimensions, other_dimensions = ({u.dimension for u in q.units} for q in (first, second))
    if dimensions & other_dimensions:
        # The ambiguous names of lengths are quotation marks and "in".
        return "length" not in dimensions or first.unit.is_reliable or second.unit.is_reliable
    # An inflected "square" or "cubic" after a unit's full name is not parsed.
    is_spatial = dimensions & _SPATIAL_DIMENSIONS and other_dimensions & _SPATIAL_DIMENSIONS
    if is_spatial and not (first.unit.is_symbol and second.unit.is_symbol):
        return False
    return first.unit.is_reliable and second.unit.is_reliable


def is_reworded(quantity: Quantity, side: QuantityContext, other: QuantityContext) -> bool:
    """Whether `other` has `quantity`, which is in `side`, in words or in another notation."""
    numeral = quantity.numeral
    if numeral.written == "00" or _has_date_or_time(quantity, side, other):
        return True
    # Telephone numbers are grouped in every way, with or without their country code.
    digits = "".join(_DIGIT.findall(numeral.written))
    if any(
        digits in all_digits and other.has_long_number(national_number, country)
        for national_number, (country, all_digits) in side.long_numbers.items()
    ):
        return True
    return (
        is_spelled(numeral, other)
        or _has_unknown_multiplier(numeral, side, other)
        or _is_converted(quantity, other)
        or any(
            _is_inclusive_bound(quantity, candidate) or _is_inclusive_bound(candidate, quantity)
            for candidate in other.quantities[:MAX_CANDIDATES]
        )
    )


def _has_date_or_time(quantity: Quantity, side: QuantityContext, other: QuantityContext) -> bool:
    numeral = quantity.numeral
    if quantity.is_measurement:
        return False
    if numeral.integer is not None:
        return has_equivalent_date_or_time(numeral.integer, numeral, side, other) or any(
            numeral.integer in candidate.parts and not _has_fixed_parts(candidate, side)
            for candidate in other.numerals[:MAX_CANDIDATES]
        )
    # "15.00" is "3 pm", but "2 000" is not "2".
    parts = [part for part in numeral.parts if part or not numeral.is_clock_time]
    return (
        bool(parts)
        and not _has_fixed_parts(numeral, other)
        and all(
            part in other.values or has_equivalent_date_or_time(part, numeral, side, other)
            for part in parts
        )
    )


def _has_fixed_parts(numeral: Numeral, other: QuantityContext) -> bool:
    """Whether `numeral` must be compared whole: 4.2.1 is not 4.1.2, and 1/2 is not 1-2."""
    if numeral.is_fraction:
        return any(
            candidate.numeral.is_fraction
            or (candidate.numeral.integer == numeral.parts[0] and _starts_range(candidate))
            for candidate in other.quantities[:MAX_CANDIDATES]
        )
    return bool(_VERSION.fullmatch(numeral.written)) and any(
        _VERSION.fullmatch(candidate.written) for candidate in other.numerals[:MAX_CANDIDATES]
    )


def _starts_range(quantity: Quantity) -> bool:
    return quantity.numeral.following_text.lstrip().startswith(("-", "–"))


def is_spelled(numeral: Numeral, other: QuantityContext) -> bool:
    for value in numeral.possible_values | numeral.values:
        if 0 <= value < 10**15 and value == int(value) and other.has_spelled_number(int(value)):
            return True
        # "half a million".
        if value >= 500 and (2 * value).log10() % 1 == 0 and other.has_phrase(HALF_ROOTS):
            return True
        # "half", "anderthalb", "two and a quarter".
        is_quarters = 0 < value < 100 and value % 1 and not value * 4 % 1
        if is_quarters and other.has_phrase(HALF_ROOTS):
            integer = int(value)
            if integer < 2 or integer in other.values or other.has_spelled_number(integer):
                return True
    return False


def _has_unknown_multiplier(
    numeral: Numeral, side: QuantityContext, other: QuantityContext
) -> bool:
    """Whether `other` has `numeral` scaled by a multiplier word that CLDR lacks."""
    powers = [*range(3, 10)] * (not side.vocabulary.has_multipliers and not numeral.power)
    powers += [*range(-9, -2)] * (not other.vocabulary.has_multipliers)
    return any(
        value.scaleb(power) in other.values for value in numeral.possible_values for power in powers
    )


def _is_inclusive_bound(inclusive: Quantity, strict: Quantity) -> bool:
    """Whether the two are like "2 or more" and "more than 1"."""
    bound, other_bound = inclusive.comparator, strict.comparator
    if not bound or not other_bound or strict.numeral.integer is None:
        return False
    return (
        bound.start >= inclusive.end
        and other_bound.end <= strict.numeral.start
        and bound.value == other_bound.value
        and inclusive.numeral.integer == strict.numeral.integer + (1 if bound.value == ">" else -1)
    )


def _is_converted(quantity: Quantity, other: QuantityContext) -> bool:
    """One side may give both units, "45 miles (72 km)", and the other only one of them."""
    return any(
        is_conversion(quantity, candidate) for candidate in other.quantities[:MAX_CANDIDATES]
    ) or is_conversion_in_words(quantity, other)
