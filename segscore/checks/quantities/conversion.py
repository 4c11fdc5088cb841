"""Recognize one amount in two units: 0.5 g as 500 mg, 20 miles as 32 km."""

import math
from collections.abc import Iterator
from itertools import product

from segscore.checks.quantities.context import QuantityContext
from segscore.checks.quantities.phrases import HALF_ROOTS
from segscore.checks.quantities.quantity import Quantity
from segscore.checks.quantities.units import (
    CUSTOMARY_NAMES,
    TEMPERATURE_OFFSETS,
    UNITS,
    Unit,
    are_equal_units,
)

# Enough for 1,024 as 1,000 twice over, 90 days as three months, and a rounded factor.
_INEXACT_TOLERANCE = 0.05
# The maximum relative error that rounding the result can explain.
_MAX_ROUNDING_ERROR = 0.22
# The units that a customary one is converted to, for a target whose unit name is not known.
_COMMON_METRIC_UNITS = tuple(
    UNITS[name]
    for name in (
        *("gram", "kilogram", "millimeter", "centimeter", "meter", "kilometer", "square-meter"),
        *("hectare", "square-kilometer", "milliliter", "liter", "cubic-meter", "celsius", "bar"),
        *("kilopascal", "kilowatt", "newton-meter"),
    )
)
_CUSTOMARY_UNITS = tuple(unit for unit in UNITS.values() if unit.name in CUSTOMARY_NAMES)
# The units that follow a number in words.
_SPELLED_UNITS = _CUSTOMARY_UNITS + tuple(
    UNITS[name]
    for name in (
        *("minute", "hour", "day", "week", "month", "year"),
        *("kilogram", "tonne", "liter", "meter", "kilometer"),
    )
)
_MAX_SPELLED_COUNT = 12


def is_conversion(first: Quantity, second: Quantity) -> bool:
    """Whether `first` and `second` are the same amount in different units."""
    if not (first.effective_units or second.effective_units):
        return False
    if _is_molar_conversion(first, second) or _is_molar_conversion(second, first):
        return True
    rate_factor = _compute_rate_factor(first, second)
    return any(
        (unit != other_unit or rate_factor != 1 or first.compound_total or second.compound_total)
        and _is_same_amount(count * rate_factor, unit, other_count, other_unit)
        for (unit, count), (other_unit, other_count) in product(
            _iter_amounts(first, second), _iter_amounts(second, first)
        )
    )


def is_conversion_in_words(quantity: Quantity, other: QuantityContext) -> bool:
    """Whether `other` spells out `quantity` in another unit: 60 minutes as "an hour"."""
    units = tuple(quantity.effective_units) or _COMMON_METRIC_UNITS
    candidates = _SPELLED_UNITS if quantity.effective_units else _CUSTOMARY_UNITS
    pairs = [(a, b) for a in units for b in candidates if a.dimension == b.dimension and a != b]
    for (unit, candidate), count in product(pairs, map(float, quantity.numeral.scaled_values)):
        exact_count = count * unit.size / candidate.size
        rounded = round(2 * min(exact_count, 1e6)) / 2
        if (
            0 < rounded <= _MAX_SPELLED_COUNT
            and _is_same_amount(rounded, candidate, count, unit)
            and other.has_unit_in_prose(candidate, words_only=True)
            and (rounded < 2 or other.has_spelled_number(int(rounded)))
            and (rounded.is_integer() or other.has_phrase(HALF_ROOTS))
        ):
            return True
    return False


def _iter_amounts(quantity: Quantity, counterpart: Quantity) -> Iterator[tuple[Unit, float]]:
    if quantity.compound_total:
        yield quantity.compound_total
    units = tuple(quantity.effective_units)
    if not units and any(unit.name in CUSTOMARY_NAMES for unit in counterpart.effective_units):
        units = _COMMON_METRIC_UNITS
    sign = -1 if quantity.sign and quantity.sign.value == "-" else 1
    for unit, value in product(units, quantity.numeral.possible_values):
        yield unit, float(value) * (sign if unit.dimension == "temperature" else 1)


def _compute_rate_factor(first: Quantity, second: Quantity) -> float:
    """Return the factor from the denominators of `first` to those of `second`."""
    factor = 1.0
    for own, other in zip(first.denominators, second.denominators, strict=False):
        if not are_equal_units(own.units, other.units):
            pairs = product(sorted(own.units), sorted(other.units))
            factor *= next((b.size / a.size for a, b in pairs if a.dimension == b.dimension), 1)
    return factor


def _is_same_amount(count: float, unit: Unit, other_count: float, other_unit: Unit) -> bool:
    if unit.dimension != other_unit.dimension:
        return False
    if unit.dimension == "currency" and unit.size == other_unit.size:
        return False
    converted = count * unit.size / other_unit.size
    if unit.dimension == "temperature":
        offset = TEMPERATURE_OFFSETS[unit.name] - TEMPERATURE_OFFSETS[other_unit.name]
        # The sign may be a word, and a difference of temperatures has no offset.
        candidates = (converted, *(c + offset / other_unit.size for c in (converted, -converted)))
        tolerance = 1 + (0.02 * abs(other_count) if other_count % 5 == 0 else 0)
        return unit != other_unit and any(
            abs(abs(candidate) - abs(other_count)) <= tolerance for candidate in candidates
        )
    exponent = math.log10(unit.size / other_unit.size)
    if math.isclose(exponent, round(exponent), abs_tol=1e-9) and unit.dimension != "digital":
        return math.isclose(converted, other_count, rel_tol=1e-9)
    if count == other_count:
        # A round "30 yards" is "30 metres".
        return count % 10 == 0 and {unit.name, other_unit.name} == {"yard", "meter"}
    tolerance = _INEXACT_TOLERANCE
    if not CUSTOMARY_NAMES.isdisjoint((unit.name, other_unit.name)):
        tolerance += max(map(_estimate_rounding_error, (count, other_count)))
    return math.isclose(converted, other_count, rel_tol=min(tolerance, _MAX_ROUNDING_ERROR))


def _estimate_rounding_error(count: float) -> float:
    """Return half of the last significant digit of `count`, relative to `count`."""
    significand = f"{abs(count):.6e}".partition("e")[0].replace(".", "").rstrip("0")
    return 0.5 / int(significand) if significand.isdecimal() else 0


def _is_molar_conversion(mass: Quantity, molar: Quantity) -> bool:
    """Whether these are like mg/dl and mmol/l, whose factor depends on the substance."""
    return (
        mass.has_dimension("mass")
        and molar.has_dimension("substance")
        and bool(mass.denominators and molar.denominators)
        and mass.numeral.values.isdisjoint(molar.numeral.values)
    )
