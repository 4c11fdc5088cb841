"""Parse whole quantities: comparator, sign, value, unit or currency, and denominators."""

from dataclasses import dataclass, field, replace
from itertools import pairwise

import regex

from segscore.checks.quantities.folding import find_unfolded_length
from segscore.checks.quantities.modifiers import (
    Modifier,
    find_current_types,
    parse_comparator,
    parse_sign,
)
from segscore.checks.quantities.number_words import load_number_vocabulary
from segscore.checks.quantities.numerals import RANGE_GAP, Numeral, parse_numerals
from segscore.checks.quantities.unit_names import UnitLexicon, UnitMatch, load_unit_lexicon
from segscore.checks.quantities.units import UNITS, Unit
from segscore.checks.segment_text import fold_text

_GAP = regex.compile(r"[\p{Zs}\p{Pd}\p{Cf}]{0,2}")
# "2 Mio. Euro", "2 millions de dollars", "20 de kilometri".
_GAP_AFTER_MULTIPLIER = regex.compile(r"\.?[\p{Zs}\p{Pd}]?(?:(?:de|di|of) |d['’])?")
_SLASH = regex.compile(r"\.?\s?[/／]\s?")
# A currency, or the percent sign of Turkish. This is a reverse search, anchored at the number.
_UNIT_PREFIX = regex.compile(
    r"(?r)((?:\b[A-Z]{1,3})?\p{Sc}|(?<![A-Za-z])(?:[A-Z]{3}|Rs|S?Fr|kr)|[%‰](?!\s))\.?\s?[-−]?$"
)
_HOUR_PREFIX = regex.compile(r"\d:")
_YEAR = regex.compile(r"(?:(?:1\d|20)?\d0['’]?s|(?:1[89]|20)\d\d in)\b")
_RANGE_CONNECTOR = regex.compile(r"\s?(?:[\p{Pd}~〜～±×/,、]|\p{L}{1,4})\s?")
_OPENING_BRACKET = regex.compile(r"\s?[(（]\D{0,14}")
_MAX_DENOMINATORS = 3
_MAX_CURRENT_TYPE_DISTANCE = 24
# The unit of a trailing number that has none: "5 ft 11", "1 h 30".
_SUBUNITS = {"foot": "inch", "hour": "minute", "stone": "pound", "pound": "ounce"}


@dataclass(slots=True, eq=False)
class Quantity:
    numeral: Numeral
    start: int
    end: int
    unit: UnitMatch | None = None
    denominators: list[UnitMatch] = field(default_factory=list)
    # True for "mg/dose", whose denominator is not a known unit.
    has_unknown_denominator: bool = False
    comparator: Modifier | None = None
    sign: Modifier | None = None
    current_type: Modifier | None = None
    # True for the digits of "A320", which `identifiers.py` compares.
    is_in_identifier: bool = False
    # True for the second of "45 miles (72 km)" and "€3 ($4)", which a translator may omit or add.
    is_restatement: bool = False
    # The other end of a range, which may have the unit of both: "5 to 10 mg".
    range_partner: Quantity | None = None
    # The sum of "5 ft 11 in" for each of its terms, as a unit and a count of it.
    compound_total: tuple[Unit, float] | None = None

    @property
    def units(self) -> frozenset[Unit]:
        return self.unit.units if self.unit else frozenset()

    @property
    def effective_units(self) -> frozenset[Unit]:
        """`units`, or else those of the range."""
        return self.units or (self.range_partner.units if self.range_partner else frozenset())

    @property
    def is_measurement(self) -> bool:
        """Whether an unambiguous symbol rules out a date or a time."""
        has_symbol = self.unit is not None and self.unit.is_reliable and self.unit.is_symbol
        return has_symbol and not self.has_dimension("duration")

    def has_dimension(self, *dimensions: str) -> bool:
        return any(unit.dimension in dimensions for unit in self.units)


# A source quantity and a target quantity.
Pair = tuple[Quantity, Quantity]


def parse_quantities(text: str, code: str) -> list[Quantity]:
    """Return one quantity for each number in `text`, whose language code is `code`."""
    numerals = parse_numerals(text, load_number_vocabulary(code))
    if not numerals:
        return []
    lexicon = load_unit_lexicon(code)
    quantities: list[Quantity] = []
    for numeral in numerals:
        previous_end = quantities[-1].end if quantities else 0
        # The 2 of "m2" belongs to the previous quantity's unit.
        if numeral.end > previous_end:
            quantities.append(_parse_quantity(text, numeral, previous_end, lexicon))
    for first, second in pairwise(quantities):
        if second.numeral.start - first.end <= RANGE_GAP:
            _link_neighbors(first, second, text)
        second.is_restatement = _is_restatement(first, second, text)
    _assign_current_types(quantities, text)
    return quantities


def _parse_quantity(text: str, numeral: Numeral, min_start: int, lexicon: UnitLexicon) -> Quantity:
    quantity = Quantity(numeral, numeral.start, numeral.end)
    prefix = _match_unit_prefix(text, numeral, min_start, lexicon)
    # The minutes of "10:30 h" are not hours, "1980s" is not seconds, nor "1980 in" inches.
    is_minutes = _HOUR_PREFIX.match(text, max(0, numeral.start - 2), numeral.start)
    is_year = _YEAR.match(text, numeral.start)
    suffix = None if is_minutes or is_year else _match_unit_suffix(text, numeral, lexicon)
    quantity.end = numeral.multiplier_end
    if prefix:
        quantity.start = prefix.start
        # In "$5 CAD" the suffix is more specific, and in "$5m" it is a multiplier.
        suffix = suffix if suffix and suffix.units < prefix.units else None
    quantity.unit = suffix or prefix
    if suffix:
        quantity.end = suffix.end
    if quantity.unit:
        _parse_denominators(quantity, quantity.unit, text, lexicon)
    # "13.02 mg" is not a time or a date.
    if quantity.is_measurement and any(value % 1 for value in numeral.values if value < 100):
        numeral.is_clock_time = False
        numeral.parts = numeral.parts if numeral.is_fraction else []
    quantity.sign = parse_sign(text, quantity.start, min_start)
    if quantity.sign:
        quantity.start = quantity.sign.start
    elif prefix and text[numeral.start - 1] in "-−":
        quantity.sign = Modifier(numeral.start - 1, numeral.start, "-")
    quantity.comparator = parse_comparator(text, quantity.start, quantity.end, lexicon.language)
    if quantity.comparator and quantity.comparator.is_symbol:
        quantity.start = quantity.comparator.start
    return quantity


def _match_unit_prefix(
    text: str, numeral: Numeral, min_start: int, lexicon: UnitLexicon
) -> UnitMatch | None:
    prefix = _UNIT_PREFIX.search(text, max(min_start, numeral.start - 7), numeral.start)
    if not prefix:
        return None
    # An unknown "XY$" is still a dollar.
    for start in (prefix.start(1), prefix.end(1) - 1):
        match = lexicon.match_unit(text[: prefix.end(1)], start)
        if match and match.end == prefix.end(1):
            units = frozenset(u for u in match.units if u.dimension in ("currency", "ratio"))
            return replace(match, units=units) if units else None
    return None


def _match_unit_suffix(text: str, numeral: Numeral, lexicon: UnitLexicon) -> UnitMatch | None:
    # The 千 of "5千克" and the "milha" of "5 milhas" start the unit instead of a multiplier.
    gap = _GAP.match(text, numeral.end)
    match = lexicon.match_unit(text, gap.end() if gap else numeral.end)
    if not numeral.power:
        return match
    if match and match.end >= numeral.multiplier_end + match.is_symbol:
        numeral.implied_values |= numeral.scaled_values
        numeral.power, numeral.multiplier_end = 0, numeral.end
        return match
    gap = _GAP_AFTER_MULTIPLIER.match(text, numeral.multiplier_end)
    return lexicon.match_unit(text, gap.end() if gap else numeral.multiplier_end)


def _parse_denominators(
    quantity: Quantity, unit: UnitMatch, text: str, lexicon: UnitLexicon
) -> None:
    if unit.implied_denominators:
        quantity.denominators.append(replace(unit, units=unit.implied_denominators))
    while len(quantity.denominators) < _MAX_DENOMINATORS:
        if slash := _SLASH.match(text, quantity.end):
            start = slash.end()
        else:
            window = text[quantity.end : quantity.end + 12]
            folded = fold_text(window)
            if not (word := lexicon.per_word.match(folded)):
                return
            start = quantity.end + find_unfolded_length(window, folded, word.end())
        denominator = lexicon.match_unit(text, start)
        if not denominator or all(u.dimension == "currency" for u in denominator.units):
            quantity.has_unknown_denominator = bool(slash)
            return
        quantity.denominators.append(replace(denominator, is_symbol=bool(slash)))
        quantity.end = denominator.end


def _is_restatement(first: Quantity, second: Quantity, text: str) -> bool:
    return (
        first.units.isdisjoint(second.units)
        and second.has_dimension(*(unit.dimension for unit in first.units))
        and not second.has_dimension("duration")
        and bool(_OPENING_BRACKET.fullmatch(text, first.end, max(first.end, second.start)))
    )


def _link_neighbors(first: Quantity, second: Quantity, text: str) -> None:
    """Record that `first` and `second` form a range or a compound such as "5 ft 11 in"."""
    if _RANGE_CONNECTOR.fullmatch(text, first.end, max(first.end, second.numeral.start)):
        first.range_partner = second
        second.range_partner = first
    if len(first.numeral.values) != 1 or len(second.numeral.values) != 1:
        return
    (major_count,), (minor_count,) = first.numeral.values, second.numeral.values
    for major in first.units:
        subunits = second.units or [UNITS[n] for n in _SUBUNITS.get(major.name, "").split()]
        for minor in subunits:
            fraction = float(minor_count) * minor.size / major.size
            if minor.dimension == major.dimension and minor.size < major.size and fraction < 1:
                total = (major, float(major_count) + fraction)
                first.compound_total = second.compound_total = total


def _assign_current_types(quantities: list[Quantity], text: str) -> None:
    electric = [q for q in quantities if q.has_dimension("voltage", "current")]
    for quantity in electric:
        start = max(0, quantity.start - _MAX_CURRENT_TYPE_DISTANCE)
        window = text[start : quantity.end + _MAX_CURRENT_TYPE_DISTANCE]
        mentions = [
            replace(mention, start=start + mention.start, end=start + mention.end)
            for mention in find_current_types(window)
        ]
        distances = {m: max(m.start - quantity.end, quantity.start - m.end) for m in mentions}
        nearest = min(mentions, key=distances.__getitem__, default=None)
        # A mention further away is used only if no other quantity can claim it.
        if nearest and (distances[nearest] <= 1 or len(electric) == len(mentions) == 1):
            quantity.current_type = nearest
