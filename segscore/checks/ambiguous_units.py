"""Compare units that the unit lexicon lacks or distrusts: N, M, rpm, drops, percentage points."""

import re

from segscore.checks.quantities.alignment import align_quantities
from segscore.checks.quantities.context import QuantityContext
from segscore.checks.quantities.quantity import Quantity
from segscore.checks.segment_text import MAX_FINDINGS, SegmentText
from segscore.results import Highlight, Range

_DROP = (
    r"drops?\b|tropfen|gouttes?|gotas?|gocc(?:e|ia)|druppels?|dropp(?:e|ar)|kropl[aei]|kap[ek]\w+"
    r"|кап(?:л[июяі]|ель)|крап(?:л[юяі]|ель)|damla|قطر(?:ة|ات)|滴|방울|gtt"
)
_PERCENTAGE_POINT = (
    r"percentage[ \-]points?|prozentpunkt\w*|points? de pourcentage|puntos? porcentual\w*"
    r"|pontos? percentua\w+|punt[oi] percentual[ei]|procentpunt\w*|procentenhet\w*"
    r"|punkt\w* procentow\w+|procentní\w* bod\w*|процентн\w+ пункт\w*|відсотков\w+ пункт\w*"
    r"|[个個]百分[点點]|(?:パーセント|[%％])ポイント|(?:퍼센트 ?|%)포인트"
)
# Any word or abbreviation for "point", with which a text may paraphrase the unit.
_POINT = re.compile(
    r"(?i)point|pun[kt]|pont|enhet|\bbod|\bpkt|\bp\.? ?[pb]\b|%p"
    r"|пункт|\bп\. ?п|[点點]|ポイント|포인트"
)
_POINT_LANGUAGES = (
    "en", "de", "fr", "es", "pt", "it", "nl", "sv", "pl", "cs", "ru", "uk", "zh", "ja", "ko",
)  # fmt: skip
# The group names are the keys of `_CONFLICTS`.
_UNIT = re.compile(
    rf"(?<=\d)[\s\-]?(?:(?P<drop>(?i:{_DROP}))|(?P<point>(?i:{_PERCENTAGE_POINT}))"
    r"|(?P<newton>[NН](?![\w'’]|[ ·⋅•*.\-]{1,3}[cmм]{1,2}\b))|(?P<molar>M\b)"
    r"|(?P<rpm>(?i:rpm)\b|(?:U|tr|r|об|obr)/(?:min|мин)\b))"
)
# The dimensions of the other side's unit that cannot be a translation.
_CONFLICTS = {
    "drop": ("volume", "mass", "tablet", "activity"),
    "point": ("ratio",),
    "newton": ("torque", "mass", "pressure", "energy", "length"),
    "molar": ("substance",),
    "rpm": ("frequency",),
}


def _find_conflict(
    quantity: Quantity, side: QuantityContext, counterpart: Quantity, other: QuantityContext
) -> Range | None:
    """Return the span of `quantity` if its ambiguous unit conflicts with that of `counterpart`."""
    match = _UNIT.match(side.text.text, quantity.numeral.end)
    if not match or _UNIT.match(other.text.text, counterpart.numeral.end):
        return None
    kind = str(match.lastgroup)
    if not counterpart.has_dimension(*_CONFLICTS[kind]):
        return None
    if kind == "point":
        is_conflict = other.language in _POINT_LANGUAGES and not _POINT.search(other.text.text)
    elif kind == "molar":
        # "mol/l" is the same unit, and "mM" is not.
        is_conflict = all(unit.size < 1 for unit in counterpart.units)
    else:
        is_conflict = counterpart.has_dimension("tablet") or bool(
            counterpart.unit and counterpart.unit.is_reliable
        )
    return Range(quantity.start, match.end()) if is_conflict else None


def check_ambiguous_units(source_text: SegmentText, target_text: SegmentText) -> list[Highlight]:
    if not any(_has_ambiguous_unit(side.text) for side in (source_text, target_text)):
        return []
    source, target = QuantityContext(source_text), QuantityContext(target_text)
    highlights = []
    for original, translated in align_quantities(source, target).equal:
        original_span = _find_conflict(original, source, translated, target)
        span = _find_conflict(translated, target, original, source)
        if original_span or span:
            old, new = original_span or original, span or translated
            symbol = source.get_text(Range(original.numeral.end, old.end))
            # A word would have to be translated.
            is_symbol = re.fullmatch(r"\s?(?:[A-Za-zμµ·%]{1,3})", symbol)
            number = target.get_text(Range(new.start, translated.numeral.end))
            suggestion = number + symbol if is_symbol else None
            highlights.append(target.create_change_highlight(new, source, old, suggestion))
    return highlights[:MAX_FINDINGS]


def _has_ambiguous_unit(text: str) -> bool:
    return any(_UNIT.match(text, number.end()) for number in re.finditer(r"\d+", text))
