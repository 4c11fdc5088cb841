"""Pair each quantity of the source with its counterpart in the target."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations

from segscore.checks.quantities.context import QuantityContext, list_index_keys
from segscore.checks.quantities.conversion import is_conversion
from segscore.checks.quantities.equivalence import (
    MAX_CANDIDATES,
    have_conflicting_units,
    have_same_digits,
    have_same_unit,
    have_same_value,
    is_reworded,
    is_spelled,
)
from segscore.checks.quantities.labels import iter_exchanged_pairs
from segscore.checks.quantities.quantity import Pair, Quantity
from segscore.checks.quantities.units import are_equal_units
from segscore.checks.segment_text import MAX_FINDINGS

# The text before the argument of "chmod(1)", "N+1" or "depth=1".
_CODE_PREFIX = re.compile(r"[A-Za-z][\w.\-]*[(\[=+]$", re.ASCII)


@dataclass(frozen=True, slots=True)
class Alignment:
    # Pairs with the same amount, whose comparators, signs or denominators may still differ.
    equal: list[Pair]
    # Pairs whose values or units differ.
    changed: list[Pair]
    missing: list[Quantity]
    added: list[Quantity]
    # Source quantities whose value the target has too, but fewer times.
    missing_repeats: list[Quantity]


def align_quantities(source: QuantityContext, target: QuantityContext) -> Alignment:
    equal = _select_pairs(
        (_score_equal_pair(original, candidate, source, target), original, candidate)
        for original in source.quantities
        for candidate in _iter_equal_quantities(original, source, target)
    )
    exchanged = _split_off_exchanges(equal) + _split_off_relabeled(equal, source, target)
    missing, added = _remove_paired(source.quantities, target.quantities, equal + exchanged)
    if not missing and not added:
        return Alignment(equal, exchanged, [], [], [])
    equal += _select_pairs((0, m, a) for m in missing for a in added if is_conversion(m, a))
    missing, added = _remove_paired(missing, added, equal)
    reworded = {
        q for q in missing if not _is_code_argument(q, source) and is_reworded(q, source, target)
    }
    reworded |= {q for q in added if is_reworded(q, target, source)}
    # A number that one side repeats is no error, unless the other side has a spare one for it.
    repeated = {q for q in missing if any(_iter_equal_quantities(q, source, target))}
    repeated |= {q for q in added if any(_iter_equal_quantities(q, target, source))}
    explained = reworded | repeated

    def can_pair(original: Quantity, candidate: Quantity) -> bool:
        pair = (original, candidate)
        if original.is_in_identifier:
            return False
        if have_same_digits(original.numeral, candidate.numeral):
            return not reworded.issuperset(pair)
        if _is_same_measure(original, candidate):
            return True
        if _have_same_prefix(original, source, candidate, target):
            return not explained.issuperset(pair)
        if original.is_restatement or candidate.is_restatement or not reworded.isdisjoint(pair):
            return False
        is_balanced = len(missing) == len(added) and not have_conflicting_units(*pair)
        return repeated.isdisjoint(pair) or (is_balanced and not repeated.issuperset(pair))

    changed = _select_pairs(
        (_score_changed_pair(m, a) - abs(i / len(missing) - j / len(added)), m, a)
        for i, m in enumerate(missing)
        for j, a in enumerate(added)
        if can_pair(m, a)
    )
    missing, added = _remove_paired(missing, added, changed)
    missing_repeats = [q for q in missing if q in repeated and _is_lost_repeat(q, source, target)]
    return Alignment(
        equal,
        (exchanged + changed)[:MAX_FINDINGS],
        [quantity for quantity in missing if quantity not in explained][:MAX_FINDINGS],
        [quantity for quantity in added if quantity not in explained][:MAX_FINDINGS],
        missing_repeats[:MAX_FINDINGS],
    )


def _iter_equal_quantities(
    quantity: Quantity, side: QuantityContext, other: QuantityContext
) -> Iterator[Quantity]:
    candidates = {
        candidate: None
        for key in list_index_keys(quantity)
        for candidate in other.index.get(key, ())[:MAX_FINDINGS]
    }
    for candidate in sorted(candidates, key=lambda candidate: candidate.start):
        is_same_value = have_same_value(quantity, side, candidate, other)
        if is_same_value and not have_conflicting_units(quantity, candidate):
            yield candidate


def _select_pairs(scored_pairs: Iterable[tuple[float, Quantity, Quantity]]) -> list[Pair]:
    """Select pairs greedily by descending score, using each quantity once."""
    pairs, paired = [], set[Quantity]()
    for _, original, candidate in sorted(scored_pairs, key=lambda entry: -entry[0]):
        if original not in paired and candidate not in paired:
            pairs.append((original, candidate))
            paired.update((original, candidate))
    return pairs


def _remove_paired(
    originals: Sequence[Quantity], candidates: Sequence[Quantity], pairs: Sequence[Pair]
) -> tuple[list[Quantity], list[Quantity]]:
    paired = {quantity for pair in pairs for quantity in pair}
    return (
        [quantity for quantity in originals if quantity not in paired][:MAX_CANDIDATES],
        [quantity for quantity in candidates if quantity not in paired][:MAX_CANDIDATES],
    )


def _list_modifier_values(quantity: Quantity) -> list[object]:
    modifiers = (quantity.comparator, quantity.sign, quantity.current_type)
    values: list[object] = [modifier and modifier.value for modifier in modifiers]
    return [*values, len(quantity.denominators), quantity.is_in_identifier]


def _score_agreement(original: Quantity, candidate: Quantity) -> float:
    """Score how well everything but the values agrees."""
    modifiers = zip(*map(_list_modifier_values, (original, candidate)), strict=True)
    denominators = zip(original.denominators, candidate.denominators, strict=False)
    return (
        8 * have_same_unit(original, candidate)
        + 2 * (not original.unit and not candidate.unit)
        + sum(first == second for first, second in modifiers)
        + sum(are_equal_units(first.units, second.units) for first, second in denominators)
    )


def _score_equal_pair(
    original: Quantity, candidate: Quantity, source: QuantityContext, target: QuantityContext
) -> float:
    distance = original.start / len(source.text.text) - candidate.start / len(target.text.text)
    is_exact = not original.numeral.scaled_values.isdisjoint(candidate.numeral.scaled_values)
    return _score_agreement(original, candidate) + 4 * is_exact - abs(distance)


def _score_changed_pair(original: Quantity, candidate: Quantity) -> float:
    first, second = original.numeral, candidate.numeral
    return (
        _score_agreement(original, candidate)
        + 6 * have_same_digits(first, second)
        + _measure_similarity(first.normalized_digits, second.normalized_digits)
        + 0.5 * (len(first.written) == len(second.written))
        # A cognate noun follows both.
        + 1.5
        * (
            first.following_text[:4] == second.following_text[:4]
            and " " not in first.following_text[1:4]
        )
    )


def _measure_similarity(first: str, second: str) -> float:
    """Return a value from 0 to 1 that counts shared characters, and those at the same index."""
    shared_count = len(set(first) & set(second))
    aligned_count = sum(a == b for a, b in zip(first, second, strict=False))
    return (shared_count + aligned_count) / (2 * max(len(first), len(second)))


def _is_same_measure(original: Quantity, candidate: Quantity) -> bool:
    """Whether both are fractions or have one unit. A duration may be part of a date."""
    if original.numeral.is_fraction and candidate.numeral.is_fraction:
        return True
    return have_same_unit(original, candidate) and not original.has_dimension("duration")


def _is_code_argument(quantity: Quantity, side: QuantityContext) -> bool:
    """Whether `quantity` is a digit in code, which no word of a translation replaces."""
    has_prefix = _CODE_PREFIX.search(side.get_text_before(quantity.numeral.start))
    return bool(has_prefix) and len(quantity.numeral.written) == 1 and not quantity.unit


def _is_lost_repeat(quantity: Quantity, source: QuantityContext, target: QuantityContext) -> bool:
    """Whether `source` repeats `quantity`, and `target` has no word or other time for it."""
    numeral = quantity.numeral
    return (
        sum(other.written == numeral.written for other in source.numerals) > 1
        and not numeral.is_clock_time
        and (_is_code_argument(quantity, source) or not is_spelled(numeral, target))
    )


def _have_same_prefix(
    original: Quantity, source: QuantityContext, candidate: Quantity, target: QuantityContext
) -> bool:
    """Whether both follow the same untranslated word, as in "chmod(1)" and "chmod(4)"."""
    prefix = _CODE_PREFIX.search(source.get_text_before(original.numeral.start))
    return bool(prefix and target.get_text_before(candidate.numeral.start).endswith(prefix[0]))


def _split_off_relabeled(
    equal: list[Pair], source: QuantityContext, target: QuantityContext
) -> list[Pair]:
    """Remove from `equal`, and return by noun, the pairs whose numbers exchanged their nouns."""
    with_units = [pair for pair in equal[:MAX_CANDIDATES] if have_same_unit(*pair)]
    exchanged = []
    for first, second in iter_exchanged_pairs(with_units, source, target):
        if first in equal and second in equal:
            equal.remove(first)
            equal.remove(second)
            exchanged += [(first[0], second[1]), (second[0], first[1])]
    return exchanged


def _split_off_exchanges(equal: list[Pair]) -> list[Pair]:
    """Remove from `equal`, and return by unit, the pairs whose numbers exchanged their units.

    In "2 capsules every 8 hours" as "8 Kapseln alle 2 Stunden", only one unit need be known.
    """
    unequal = [
        (original, candidate)
        for original, candidate in equal[:MAX_CANDIDATES]
        if (original.unit or candidate.unit)
        and not are_equal_units(original.effective_units, candidate.effective_units)
    ]
    exchanged = []
    for first, second in permutations(unequal, 2):
        unit = first[0].unit
        is_known = unit and (unit.is_reliable or (first[1].unit and second[0].unit))
        is_unused = first in equal and second in equal
        is_other_value = not have_same_digits(first[0].numeral, second[0].numeral)
        if is_known and is_unused and is_other_value and have_same_unit(first[0], second[1]):
            equal.remove(first)
            equal.remove(second)
            exchanged += [(first[0], second[1]), (second[0], first[1])]
    return exchanged
