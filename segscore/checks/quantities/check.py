"""Check for quantities, dates and identifiers that were changed, omitted or added.

A changed quantity is critical. A lost unit or part number, and a separator that means another value
in the target's language, are major. A number on one side only is major, or minor if it is a repeat,
if it is in `_IDIOMATIC_NUMBERS` and its unit is gone too, or if CLDR cannot spell the other
language's numbers. An added 0, 1 or 2, the digits of a name such as COVID-19, and a telephone
number that gains its country code pass.
"""

import re

from segscore.checks.quantities.alignment import align_quantities
from segscore.checks.quantities.context import QuantityContext
from segscore.checks.quantities.dates import check_months
from segscore.checks.quantities.differences import QuantityComparison
from segscore.checks.quantities.equivalence import MAX_CANDIDATES, have_same_unit
from segscore.checks.quantities.identifiers import check_current_type_symbols, check_identifiers
from segscore.checks.quantities.number_words import can_spell_numbers
from segscore.checks.quantities.numerals import VULGAR_FRACTIONS
from segscore.checks.quantities.phrases import COMPARATOR_PHRASES, DUAL_ENDINGS, PARAPHRASE_ROOTS
from segscore.checks.quantities.quantity import Quantity
from segscore.checks.quantities.times import check_meridiems
from segscore.checks.segment_text import MAX_FINDINGS, SegmentText
from segscore.results import Highlight, Severity

_DIGIT = re.compile(rf"[\d{VULGAR_FRACTIONS}]")
# Often paraphrased: "both", "a dozen", "a fortnight", "a day", "half", "wholly", "U-turn".
_IDIOMATIC_NUMBERS = {*range(13), 14, 15, 24, 30, 50, 100, 180, 2000}


def check_quantities(source_text: SegmentText, target_text: SegmentText) -> list[Highlight]:
    if not _DIGIT.search(source_text.text) and not _DIGIT.search(target_text.text):
        return check_current_type_symbols(source_text, target_text)
    source, target = QuantityContext(source_text), QuantityContext(target_text)
    highlights = check_identifiers(source, target)
    highlights += check_months(source, target) + check_meridiems(source, target)
    alignment = align_quantities(source, target)
    for original, translated in alignment.changed:
        highlights.append(QuantityComparison(original, source, translated, target).check_amount())
    comparisons = (QuantityComparison(o, source, t, target) for o, t in alignment.equal)
    highlights += [h for c in comparisons if (h := c.check_qualifiers())][:MAX_FINDINGS]
    for quantities, side, other, ending in (
        (alignment.missing, source, target, "is missing from the target"),
        (alignment.missing_repeats, source, target, "occurs fewer times in the target"),
        (alignment.added, target, source, "is not in the source"),
    ):
        for quantity in quantities:
            is_repeat = quantity in alignment.missing_repeats
            if severity := _select_severity(quantity, side, other, is_repeat=is_repeat):
                message = f"The number {side.text.quote_span(quantity.numeral)} {ending}."
                highlights.append(
                    side.create_highlight(quantity.numeral, severity, message, confidence=0.5)
                )
    return _remove_overlaps(highlights + check_current_type_symbols(source_text, target_text))


def _is_significant(quantity: Quantity, other: QuantityContext) -> bool:
    """Whether `other` cannot have paraphrased `quantity` without a number."""
    numeral = quantity.numeral
    has_unit = bool(quantity.unit and quantity.unit.is_reliable) or quantity.has_dimension("tablet")
    if numeral.is_fraction:
        return has_unit
    if numeral.integer not in _IDIOMATIC_NUMBERS or numeral.power:
        return True
    if numeral.integer in (0, 1) or not quantity.unit:
        return False
    # The unit is there, but with another number or none: "8 hours" as "sechs Stunden".
    is_in_prose = (
        other.language in COMPARATOR_PHRASES
        and has_unit
        # The Arabic dual needs no number.
        and (other.language, numeral.integer) != ("ar", 2)
        and any(other.has_unit_name(unit, words_only=True) for unit in quantity.units)
    )
    # A duration in digits is often part of a date.
    return is_in_prose or (
        not quantity.has_dimension("duration")
        and any(have_same_unit(quantity, q) for q in other.quantities[:MAX_CANDIDATES])
    )


def _may_be_paraphrased(quantity: Quantity, side: QuantityContext, other: QuantityContext) -> bool:
    """Whether `other` may express `quantity`, which is in `side`, without a number word."""
    numeral = quantity.numeral
    if numeral.integer is None:
        return False
    # Japanese and Korean write "a" and "both" in digits, and some languages have no article.
    if side.text.side == "target" and numeral.integer <= 2:
        return True
    if numeral.integer == 1 and other.language in DUAL_ENDINGS:
        return numeral.following_text.lstrip()[:1].isalpha()
    patterns = [PARAPHRASE_ROOTS.get(numeral.integer)]
    patterns += [DUAL_ENDINGS.get(other.language)] * (numeral.integer == 2)
    # A word that `side` has too, beside its number, is no paraphrase of it.
    return any(
        len(re.findall(pattern, other.folded)) > len(re.findall(pattern, side.folded))
        for pattern in filter(None, patterns)
    )


def _select_severity(
    quantity: Quantity, side: QuantityContext, other: QuantityContext, *, is_repeat: bool
) -> Severity | None:
    """Rate `quantity`, which is in `side` and has no counterpart in `other`."""
    if quantity.is_in_identifier or quantity.is_restatement:
        return None
    # Otherwise, `other` may contain number words that CLDR lacks.
    can_spell = can_spell_numbers(other.language)
    if not is_repeat and _is_significant(quantity, other):
        return "major" if can_spell else "minor"
    return "minor" if can_spell and not _may_be_paraphrased(quantity, side, other) else None


def _remove_overlaps(highlights: list[Highlight]) -> list[Highlight]:
    """Keep the first of overlapping highlights, so that all suggestions can be applied."""
    kept: list[Highlight] = []
    for new in highlights:
        if not any(h.side == new.side and h.start < new.end and new.start < h.end for h in kept):
            kept.append(new)
    return kept
