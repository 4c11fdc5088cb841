"""Compare two aligned quantities, and highlight the target's with its correction."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from segscore.checks.quantities.context import QuantityContext
from segscore.checks.quantities.conversion import is_conversion
from segscore.checks.quantities.equivalence import (
    MAX_CANDIDATES,
    have_conflicting_units,
    have_same_unit,
    have_same_value,
)
from segscore.checks.quantities.formatting import format_scaled_value, format_unit, format_value
from segscore.checks.quantities.modifiers import COMPARATOR_SYMBOLS, count_negations
from segscore.checks.quantities.phrases import (
    COMPARATOR_PHRASES,
    COMPARISON_ROOTS,
    PLUS_MINUS_PHRASES,
)
from segscore.checks.quantities.quantity import Quantity
from segscore.checks.quantities.unit_names import UnitMatch, is_international_symbol
from segscore.checks.quantities.units import CUSTOMARY_NAMES, are_equal_units
from segscore.checks.segment_text import SpanLike
from segscore.results import Highlight, Range

_DIRECTIONS = {"<": "<", "≤": "<", ">": ">", "≥": ">"}
_WORD = re.compile(r"[A-Za-zÀ-ӿ ]{4,}")
# A translator may write the ">" of a menu path as one of these.
_MENU_ARROWS = "→›»▸"
# An abbreviation that the lexicon lacks, or a word in a script whose units it may lack.
_MAY_BE_UNIT = re.compile(r"\W{0,2}(?:[^\W\d]{1,3}(?:/|\. ?\S|$)|[\u0530-\uffff])")
_DASHES = tuple("-‐‑‒–—−－ー(")


@dataclass(frozen=True, slots=True)
class _Edit:
    """A difference, as the range of the target to replace. `text` is None if it is unknown."""

    start: int
    end: int
    text: str | None


@dataclass(frozen=True, slots=True)
class QuantityComparison:
    """`original`, in `source`, and its counterpart `translated`, in `target`."""

    original: Quantity
    source: QuantityContext
    translated: Quantity
    target: QuantityContext

    def check_amount(self) -> Highlight:
        """Highlight a pair whose values or units are known to differ."""
        numeral, original = self.translated.numeral, self.original.numeral
        value_edit = self._compare_values()
        if value_edit and numeral.is_fraction != original.is_fraction:
            span, original_span = map(_get_range_extent, (self.translated, self.original))
            if _split_digits(self.target, span) == _split_digits(self.source, original_span):
                text = self.source.get_text(original_span)
                return self.target.create_change_highlight(span, self.source, original_span, text)
        edits = [*self._compare_units(), *self._compare_qualifiers()]
        if edits or numeral.power != original.power or not value_edit:
            return self._create_highlight([value_edit, *edits] if value_edit else edits)
        return self.target.create_change_highlight(numeral, self.source, original, value_edit.text)

    def check_qualifiers(self) -> Highlight | None:
        """Highlight a pair with one amount if its separators or qualifiers differ."""
        edits = list(self._compare_qualifiers())
        return (
            self._create_highlight(edits)
            if edits
            else self._check_separators() or self._check_lost_unit()
        )

    def _check_lost_unit(self) -> Highlight | None:
        unit, numeral = self.original.unit, self.translated.numeral
        if (
            not unit
            or self.translated.effective_units
            or self.target.language not in COMPARATOR_PHRASES
        ):
            return None
        written = self.source.get_text(unit)
        if (
            not is_international_symbol(written)
            or not self.original.is_measurement
            or any(map(self.target.has_unit_in_prose, unit.units))
            or any(
                have_same_unit(self.original, q) for q in self.target.quantities[:MAX_CANDIDATES]
            )
            or _MAY_BE_UNIT.match(numeral.following_text)
        ):
            return None
        message = f"The unit of {self.source.text.quote_span(self.original)} is missing."
        suffix = self.source.get_text(
            Range(self.original.numeral.multiplier_end, self.original.end)
        )
        has_words = not all(denominator.is_symbol for denominator in self.original.denominators)
        suggestion = (
            None
            if has_words or not suffix or numeral.power
            else self.target.get_text(numeral) + suffix
        )
        return self.target.create_highlight(
            numeral, "major", message, self.original, suggestion, 0.6
        )

    def _create_highlight(self, edits: list[_Edit]) -> Highlight:
        has_comparator_edit = any(self._compare_comparators())
        original, span = (
            _get_extent(quantity, has_comparator_edit)
            for quantity in (self.original, self.translated)
        )
        text, position, parts = self.target.text.text, span.start, []
        for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
            if edit.text is None or edit.start < position:
                return self.target.create_change_highlight(span, self.source, original, None)
            parts += [text[position : edit.start], edit.text]
            position = edit.end
        suggestion = ("".join(parts) + text[position : span.end]).strip()
        return self.target.create_change_highlight(span, self.source, original, suggestion)

    def _check_separators(self) -> Highlight | None:
        """Highlight a "1,500" that was copied into a language where it means 1.5."""
        original, numeral = self.original.numeral, self.translated.numeral
        if numeral.normalized_digits != original.normalized_digits:
            return None
        values = numeral.values
        # If the regions differ, as in Spanish, a measurement is read by the default region.
        is_measurement = self.translated.is_measurement and not self.translated.has_dimension(
            "currency"
        )
        decimal_sign = self.target.vocabulary.decimal_sign
        if is_measurement and decimal_sign and decimal_sign in numeral.written and values:
            values = {min(values)}
        if not values or not original.values or values & original.values:
            return None
        # Without a unit, a copied "2.100" is more often a version or a section.
        if "." in numeral.written and not (self.original.unit or self.source.language != "en"):
            return None
        actual, expected = (f"{max(v).normalize():f}" for v in (values, original.values))
        quoted = self.target.text.quote_span(numeral)
        message = f"In the target language, {quoted} means {actual}. The source has {expected}."
        suggestion = format_value(original, self.source, numeral, self.target)
        return self.target.create_highlight(numeral, "major", message, original, suggestion, 0.7)

    def _compare_values(self) -> _Edit | None:
        original, numeral = self.original.numeral, self.translated.numeral
        if have_same_value(self.original, self.source, self.translated, self.target):
            return None
        if original.power != numeral.power:
            text = format_scaled_value(original, self.target)
            # Include the full stop of "Mio. USD".
            has_period = numeral.power and self.target.text.text.startswith(
                ". ", numeral.multiplier_end
            )
            is_abbreviated = has_period and self.translated.end > numeral.multiplier_end
            return _Edit(numeral.start, numeral.multiplier_end + bool(is_abbreviated), text)
        # An unknown unit beside a customary one may be the result of a conversion.
        units = self.original.effective_units ^ self.translated.effective_units
        is_uncertain = not (self.original.unit and self.translated.unit) and any(
            unit.name in CUSTOMARY_NAMES for unit in units
        )
        text = None if is_uncertain else format_value(original, self.source, numeral, self.target)
        return _Edit(numeral.start, numeral.end, text)

    def _compare_units(self) -> Iterator[_Edit]:
        expected, actual = self.original.unit, self.translated.unit
        if not (expected and actual and have_conflicting_units(self.original, self.translated)):
            return
        if expected.implied_denominators or actual.implied_denominators:
            text = self.source.get_text(Range(expected.start, self.original.end))
            yield _Edit(actual.start, self.translated.end, text if text.isascii() else None)
            return
        count = max(self.original.numeral.scaled_values, default=1)
        name = format_unit(expected, self.source, actual, self.target, count)
        if name and actual.end == self.translated.numeral.start and name[-1].isalpha():
            name += " "
        elif name and actual.start == self.translated.numeral.end and _WORD.fullmatch(name):
            name = f" {name}"
        yield _Edit(actual.start, actual.end, name)

    def _compare_qualifiers(self) -> Iterator[_Edit]:
        yield from self._compare_comparators()
        yield from self._compare_signs()
        yield from self._compare_current_types()
        if not is_conversion(self.original, self.translated):
            yield from self._compare_denominators()

    def _compare_denominators(self) -> Iterator[_Edit]:
        unit, expected_unit = self.translated.unit, self.original.unit
        if (
            not unit
            or not expected_unit
            or not (self.original.denominators or self.translated.denominators)
        ):
            return
        has_implied = unit.implied_denominators or expected_unit.implied_denominators
        # `_compare_units` replaces a symbol such as "mph" whole.
        if not have_same_unit(self.original, self.translated) and (
            has_implied or not have_conflicting_units(self.original, self.translated)
        ):
            return
        missing = _subtract_units(self.original.denominators, self.translated.denominators)
        added = _subtract_units(self.translated.denominators, self.original.denominators)
        missing = [m for m in missing if not _may_be_elsewhere(m, self.translated, self.target)]
        added = [a for a in added if not _may_be_elsewhere(a, self.original, self.source)]
        if (missing or added) and has_implied:
            yield _Edit(unit.start, self.translated.end, None)
            return
        for expected, actual in zip(missing, added, strict=False):
            name = format_unit(expected, self.source, actual, self.target)
            yield _Edit(actual.start, actual.end, name if actual.is_symbol else None)
        for expected in missing[len(added) :]:
            if _is_required(expected, self.target):
                name = format_unit(expected, self.source, unit, self.target)
                is_first = expected is self.original.denominators[0]
                offset = max(unit.end, self.translated.numeral.multiplier_end)
                offset = offset if is_first else self.translated.end
                yield _Edit(offset, offset, name and f"/{name}")
        for actual in added[len(missing) :]:
            if _is_required(actual, self.source):
                has_slash = self.target.text.text[actual.start - 1] == "/"
                yield _Edit(actual.start - 1, actual.end, "" if has_slash else None)

    def _compare_comparators(self) -> Iterator[_Edit]:
        expected, actual = self.original.comparator, self.translated.comparator
        if expected and actual:
            if expected.is_symbol and actual.is_symbol:
                if expected.value != actual.value:
                    yield _Edit(actual.start, actual.end, self.source.get_text(expected))
            elif _DIRECTIONS[expected.value] != _DIRECTIONS[actual.value] and (
                _count_other_negations(self.source) == _count_other_negations(self.target)
            ):
                yield _Edit(actual.start, actual.end, None)
        elif expected and expected.is_symbol and _lacks_comparison(self.target):
            symbol = self.source.get_text(Range(expected.start, expected.end + 1))
            symbol = symbol if symbol[-1].isspace() else symbol[:-1]
            yield _Edit(self.translated.start, self.translated.start, symbol)
        elif actual and actual.is_symbol and _lacks_comparison(self.source):
            yield _Edit(actual.start, actual.end, "")

    def _compare_signs(self) -> Iterator[_Edit]:
        expected, actual = self.original.sign, self.translated.sign
        if expected and actual:
            if expected.value != actual.value:
                yield _Edit(actual.start, actual.end, self.source.get_text(expected))
        elif expected and _lacks_sign(expected.value, self.original, self.translated, self.target):
            comparator = self.translated.comparator
            offset = self.translated.start
            if comparator and comparator.is_symbol:
                offset = self.translated.numeral.start
            yield _Edit(offset, offset, self.source.get_text(expected))
        elif actual and _lacks_sign(actual.value, self.translated, self.original, self.source):
            yield _Edit(actual.start, actual.end, "")

    def _compare_current_types(self) -> Iterator[_Edit]:
        expected, actual = self.original.current_type, self.translated.current_type
        if expected and actual and expected.value != actual.value:
            is_romance = self.target.get_text(actual) in ("CA", "CC")
            text = {"AC": "CA", "DC": "CC"}[expected.value] if is_romance else expected.value
            yield _Edit(actual.start, actual.end, text if actual.is_symbol else None)


def _get_extent(quantity: Quantity, includes_phrase: bool) -> Range:
    """Return the span of `quantity`, with its comparator phrase if `includes_phrase`."""
    modifiers = (quantity.current_type, quantity.comparator if includes_phrase else None)
    spans: list[SpanLike] = [quantity, *filter(None, modifiers)]
    return Range(min(span.start for span in spans), max(span.end for span in spans))


def _get_range_extent(quantity: Quantity) -> Range:
    """Return the span of both numbers of a range such as "1-2", or else of the one number."""
    partner = quantity.range_partner if not quantity.numeral.is_fraction else None
    numerals = [quantity.numeral, (partner or quantity).numeral]
    return Range(min(n.start for n in numerals), max(n.end for n in numerals))


def _split_digits(side: QuantityContext, span: Range) -> list[str]:
    return re.findall(r"\d+", side.get_text(span))


def _subtract_units(matches: list[UnitMatch], others: list[UnitMatch]) -> list[UnitMatch]:
    return [m for m in matches if not any(are_equal_units(m.units, o.units) for o in others)]


def _may_be_elsewhere(denominator: UnitMatch, quantity: Quantity, side: QuantityContext) -> bool:
    """Whether `side` may express `denominator` apart from `quantity`, as "daily" does."""
    return quantity.has_unknown_denominator or any(map(side.has_unit_in_prose, denominator.units))


def _is_required(denominator: UnitMatch, other: QuantityContext) -> bool:
    """Whether `other` would name `denominator` in a way that `_may_be_elsewhere` recognizes."""
    if other.language in COMPARATOR_PHRASES:
        return denominator.is_symbol or denominator.is_reliable
    return denominator.is_symbol and all(u.dimension != "duration" for u in denominator.units)


def _count_other_negations(side: QuantityContext) -> int:
    """Count the negations outside comparators: "do not take more than" means "at most"."""
    negated_count = sum(q.comparator.is_negated for q in side.quantities if q.comparator)
    return count_negations(side.folded, side.language) - negated_count


def _lacks_comparison(side: QuantityContext) -> bool:
    return (
        side.language in COMPARATOR_PHRASES
        and not any(symbol in side.folded_prose for symbol in (*COMPARATOR_SYMBOLS, *_MENU_ARROWS))
        and not side.has_phrase(COMPARISON_ROOTS, in_prose=True)
    )


def _lacks_sign(sign: str, signed: Quantity, unsigned: Quantity, side: QuantityContext) -> bool:
    """Whether nothing in `side` gives `unsigned` the `sign` of `signed`."""
    if sign == "±":
        return not side.has_phrase(f"±|{PLUS_MINUS_PHRASES}", in_prose=True)
    # "-20%" is "20% off".
    return (
        sign == "-"
        and not signed.has_dimension("ratio")
        and not side.get_text_before(unsigned.start).rstrip().endswith(_DASHES)
        and not side.may_have_negative_word()
    )
