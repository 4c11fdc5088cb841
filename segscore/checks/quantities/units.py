"""Units of measurement: their dimensions, sizes and international symbols."""

import math
from collections.abc import Iterator
from typing import NamedTuple


class Unit(NamedTuple):
    # CLDR's name without its category, or an ISO 4217 code.
    name: str
    dimension: str
    # Relative to the other units of `dimension`.
    size: float = 1
    # The preferred symbol is first.
    symbols: tuple[str, ...] = ()


# Symbol: name and power of ten.
SI_PREFIXES = {
    "p": ("pico", -12), "n": ("nano", -9), "μ": ("micro", -6), "m": ("milli", -3),
    "c": ("centi", -2), "d": ("deci", -1), "h": ("hecto", 2), "k": ("kilo", 3), "M": ("mega", 6),
    "G": ("giga", 9), "T": ("tera", 12), "P": ("peta", 15),
}  # fmt: skip
# Name, dimension, size, symbols, and the SI prefixes that are in use with the unit.
_METRIC_UNITS = (
    ("gram", "mass", 1, "g", "pnμmk"),
    ("tonne", "mass", 1e6, "t", ""),
    ("meter", "length", 1, "m", "nμmcdk"),
    ("square-millimeter", "area", 1e-6, "mm²", ""),
    ("square-centimeter", "area", 1e-4, "cm²", ""),
    ("square-meter", "area", 1, "m² qm sqm", ""),
    ("hectare", "area", 1e4, "ha", ""),
    ("square-kilometer", "area", 1e6, "km²", ""),
    ("liter", "volume", 1, "l L", "nμmcdh"),
    ("cubic-millimeter", "volume", 1e-6, "mm³", ""),
    ("cubic-centimeter", "volume", 1e-3, "cm³ cc ccm", ""),
    ("cubic-meter", "volume", 1e3, "m³", ""),
    ("second", "duration", 1, "s", "nμm"),
    ("minute", "duration", 60, "min mins m", ""),
    ("hour", "duration", 3600, "h hr hrs", ""),
    ("day", "duration", 86_400, "d", ""),
    ("week", "duration", 604_800, "", ""),
    ("month", "duration", 2_628_000, "", ""),
    ("year", "duration", 31_536_000, "", ""),
    ("byte", "digital", 1, "B", "kMGTP"),
    ("bit", "digital", 1 / 8, "bit b", "kMGT"),
    ("celsius", "temperature", 1, "°C", ""),
    ("kelvin", "temperature", 1, "K", ""),
    ("degree", "angle", 1, "°", ""),
    ("ampere", "current", 1, "A", "nμmk"),
    ("volt", "voltage", 1, "V", "μmkM"),
    ("ohm", "resistance", 1, "Ω Ohm", "mkM"),
    ("farad", "capacitance", 1, "F", "pnμm"),
    ("henry", "inductance", 1, "H", "nμm"),
    ("ampere-hour", "charge", 1, "Ah", "m"),
    ("watt", "power", 1, "W", "μmkMGT"),
    ("volt-ampere", "apparent power", 1, "VA", "kM"),
    ("joule", "energy", 1, "J", "mkMG"),
    ("watt-hour", "energy", 3600, "Wh", "mkMGT"),
    ("calorie", "energy", 4.184, "cal", "k"),
    ("hertz", "frequency", 1, "Hz", "mkMGT"),
    ("pascal", "pressure", 1, "Pa", "mhkMG"),
    ("bar", "pressure", 1e5, "bar", "m"),
    ("atmosphere", "pressure", 101_325, "atm", ""),
    ("millimeter-ofhg", "pressure", 133.32, "mmHg mm_Hg", ""),
    ("newton", "force", 1, "N", "mkM"),
    ("newton-meter", "torque", 1, "Nm N·m N⋅m N-m N.m N_m", "k"),
    ("newton-centimeter", "torque", 0.01, "Ncm", ""),
    ("mole", "substance", 1, "mol", "pnμm"),
    ("equivalent", "substance", 1, "Eq val", "m"),
    ("international-unit", "activity", 1, "IU I.U IE I.E UI U.I U", "mk"),
    ("gray", "absorbed dose", 1, "Gy", "mc"),
    ("sievert", "equivalent dose", 1, "Sv", "μm"),
    ("becquerel", "radioactivity", 1, "Bq", "kMG"),
    ("lumen", "luminous flux", 1, "lm", ""),
    ("lux", "illuminance", 1, "lx", ""),
    ("decibel", "level", 1, "dB", ""),
    ("percent", "ratio", 1e-2, "% ٪", ""),
    ("permille", "ratio", 1e-3, "‰ ؉", ""),
    ("part-per-1e6", "ratio", 1e-6, "ppm", ""),
    ("part-per-1e9", "ratio", 1e-9, "ppb", ""),
    ("pixel", "typography", 1, "px", ""),
    ("revolution", "revolution", 1, "", ""),
    # Counted things, so that two numbers exchanged in a dosage are detected.
    ("tablet", "tablet", 1, "", ""),
    ("occurrence", "occurrence", 1, "", ""),
)
_CUSTOMARY_UNITS = (
    ("ounce", "mass", 28.35, "oz", ""),
    ("pound", "mass", 453.6, "lb lbs", ""),
    ("stone", "mass", 6350, "", ""),
    ("inch", "length", 0.0254, 'in " ″ ”', ""),
    ("foot", "length", 0.3048, "ft ' ′", ""),
    ("yard", "length", 0.9144, "yd yds", ""),
    ("mile", "length", 1609.3, "mi", ""),
    ("nautical-mile", "length", 1852, "nmi", ""),
    ("square-inch", "area", 6.452e-4, "in² sq_in", ""),
    ("square-foot", "area", 0.0929, "ft² sq_ft sq._ft", ""),
    ("square-mile", "area", 2.59e6, "mi² sq_mi", ""),
    ("acre", "area", 4047, "", ""),
    ("teaspoon", "volume", 0.005, "tsp", ""),
    ("tablespoon", "volume", 0.015, "tbsp", ""),
    ("fluid-ounce", "volume", 0.0296, "fl_oz fl._oz", ""),
    ("cup", "volume", 0.24, "", ""),
    ("pint", "volume", 0.473, "", ""),
    ("pint-imperial", "volume", 0.568, "", ""),
    ("quart", "volume", 0.946, "qt", ""),
    ("gallon", "volume", 3.785, "gal", ""),
    ("gallon-imperial", "volume", 4.546, "gal", ""),
    ("cubic-foot", "volume", 28.32, "ft³ cu_ft", ""),
    ("fahrenheit", "temperature", 5 / 9, "°F F", ""),
    ("horsepower", "power", 745.7, "hp bhp PS CV", ""),
    ("pound-force-per-square-inch", "pressure", 6895, "psi", ""),
    ("pound-force", "force", 4.448, "lbf", ""),
    ("pound-force-foot", "torque", 1.356, "ft-lb", ""),
    ("pound-force-inch", "torque", 0.113, "in-lb", ""),
)
# The base unit and the prefix symbol of each prefixed unit, by its name.
PREFIXED_UNITS = {
    SI_PREFIXES[prefix][0] + name: (name, prefix)
    for name, *_, prefixes in _METRIC_UNITS
    for prefix in prefixes
}
CUSTOMARY_NAMES = frozenset(name for name, *_ in _CUSTOMARY_UNITS)
# The Celsius temperature at the zero of each scale.
TEMPERATURE_OFFSETS = {"celsius": 0, "kelvin": -273.15, "fahrenheit": -160 / 9}
# Horsepower and its metric equivalent differ by 1.4%, and count as one unit.
_SIZE_TOLERANCE = 0.02


def _iter_units() -> Iterator[Unit]:
    for name, dimension, size, symbol_list, prefixes in _METRIC_UNITS + _CUSTOMARY_UNITS:
        symbols = tuple(symbol.replace("_", " ") for symbol in symbol_list.split())
        yield Unit(name, dimension, size, symbols)
        for prefix in prefixes:
            prefix_name, power = SI_PREFIXES[prefix]
            spellings = ("μ", "u") if prefix == "μ" else (prefix,)
            prefixed = tuple(spelling + symbol for spelling in spellings for symbol in symbols)
            yield Unit(prefix_name + name, dimension, size * 10.0**power, prefixed)


UNITS = {unit.name: unit for unit in _iter_units()}


def are_equal_units(first: frozenset[Unit], second: frozenset[Unit]) -> bool:
    """Whether a unit in `first` equals one in `second`, as 1 ml equals 1 cm³."""
    return not first.isdisjoint(second) or any(
        a.dimension == b.dimension
        and a.dimension not in ("currency", "temperature")
        and math.isclose(a.size, b.size, rel_tol=_SIZE_TOLERANCE)
        for a in first
        for b in second
    )
