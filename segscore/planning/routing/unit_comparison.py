"""Comparing a returned unit with the original's, independently of the tool that saved it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from segscore.documents.renumbering import SideCodes, pair_codes, restore_id
from segscore.documents.units import TranslationUnit
from segscore.documents.xml.unit_serialization import TargetMarkup
from segscore.planning.routing.whitespace import restore_layout, tokenize_side
from segscore.segments import Code, Segment

# Where a segment starts and ends in its unit's source, and which of those with that extent it is.
Extent = tuple[int, int, int]


def remove_whitespace(text: str) -> str:
    """Remove all white space from `text`: tools change it when they resegment or indent."""
    return "".join(text.split())


def is_locked(segment: Segment) -> bool:
    return segment.locked or segment.do_not_translate


def shares_state(unit: TranslationUnit) -> bool:
    """Whether setting the state of one segment of `unit` sets that of others."""
    return len(unit.segments) > 1 and unit.has_single_lock


def get_extents(unit: TranslationUnit) -> dict[Extent, int]:
    """Map each segment's source extent to its index in `unit`. Unlike ids, extents do not
    depend on how other segments were split or joined.
    """
    extents, start, seen = {}, 0, Counter[tuple[int, int]]()
    for index, segment in enumerate(unit.segments):
        end = start + len(remove_whitespace(segment.source))
        seen[start, end] += 1
        extents[start, end, seen[start, end]] = index
        start = end
    return extents


def _get_key(code: Code) -> tuple[str, str]:
    return code.kind, code.id


def get_segmentation(unit: TranslationUnit) -> object:
    return [(remove_whitespace(s.source), [*map(_get_key, s.source_codes)]) for s in unit.segments]


def get_markup(unit: TranslationUnit, index: int) -> TargetMarkup:
    markup = unit.target_markup[index]
    return markup if isinstance(markup, TargetMarkup) else TargetMarkup()


def get_translation(unit: TranslationUnit, index: int) -> object:
    """Equal for two aligned units if their targets at `index` have the same text and codes."""
    segment = unit.segments[index]
    return segment.target, segment.target_codes, get_markup(unit, index).code_contents


def list_translations(unit: TranslationUnit) -> list[object]:
    return [get_translation(unit, index) for index in range(len(unit.segments))]


def _map_ids(old: Sequence[Segment], new: Sequence[Segment]) -> dict[str, str]:
    def list_codes(segments: Sequence[Segment]) -> SideCodes[Code]:
        return SideCodes(
            [code for segment in segments for code in segment.source_codes],
            [code for segment in segments for code in segment.target_codes],
        )

    pairs = pair_codes(list_codes(old), list_codes(new), _get_key)
    return {new_code.id: old_code.id for old_code, new_code in pairs}


def _restore_ids(segment: Segment, original_ids: dict[str, str]) -> Segment:
    if not original_ids:
        return segment
    source_codes, target_codes = (
        tuple(replace(code, id=restore_id(code.id, original_ids)) for code in codes)
        for codes in (segment.source_codes, segment.target_codes)
    )
    return replace(segment, source_codes=source_codes, target_codes=target_codes)


def _filter_codes(codes: Iterable[Code], excluded: set[tuple[str, str]]) -> list[Code]:
    return [code for code in codes if _get_key(code) not in excluded]


def _restore_dropped_codes(old: Segment, new: Segment) -> Segment:
    """A code that a tool removed from both sides, or added to both, is no edit."""
    if old.source_codes == new.source_codes or old.target != new.target:
        return new
    old_keys, new_keys = (set(map(_get_key, segment.source_codes)) for segment in (old, new))
    old_codes = _filter_codes(old.target_codes, old_keys - new_keys)
    is_unchanged = old_codes == _filter_codes(new.target_codes, new_keys - old_keys)
    return replace(new, target_codes=old.target_codes) if is_unchanged else new


def align_unit(base: TranslationUnit, unit: TranslationUnit) -> TranslationUnit:
    """Return `unit` with the code ids of `base`, and its targets in the layout of `base`."""
    unit_ids, base_extents = _map_ids(base.segments, unit.segments), get_extents(base)
    segments = []
    for extent, index in get_extents(unit).items():
        new = unit.segments[index]
        if extent not in base_extents:
            segments.append(_restore_ids(new, unit_ids))
            continue
        old = base.segments[base_extents[extent]]
        original_ids = unit_ids
        if len(unit.segments) > 1:
            # A tool may restart its numbering in each segment.
            original_ids = unit_ids | {
                code.id: code.id for code in new.source_codes if code in old.source_codes
            }
            original_ids |= _map_ids([old], [new])
        new = restore_layout(old, _restore_ids(new, original_ids), is_editable=not is_locked(new))
        segments.append(_restore_dropped_codes(old, new))
    return replace(unit, segments=segments)


def join_sides(unit: TranslationUnit) -> Segment:
    """Return the text of `unit` as one segment, without codes."""
    source = " ".join([segment.source for segment in unit.segments])
    target = " ".join([segment.target for segment in unit.segments])
    return replace(unit.segments[0], source=source, target=target, source_codes=(), target_codes=())


def has_same_wording(base: TranslationUnit, unit: TranslationUnit) -> bool:
    """Compare the whole targets of two units whose segment boundaries or source codes differ."""
    old_keys, new_keys = (
        {_get_key(code) for segment in side.segments for code in segment.source_codes}
        for side in (base, unit)
    )

    def get_wording(side: TranslationUnit) -> object:
        sides = [
            tokenize_side(s.target, _filter_codes(s.target_codes, old_keys ^ new_keys))
            for s in side.segments
        ]
        inner_gaps = (gap for _, gaps in sides for gap in gaps[1:-1])
        wide_gaps = [gap for gap in inner_gaps if gap not in ("", " ") and "\n" not in gap]
        return [token for tokens, _ in sides for token in tokens], wide_gaps

    return get_wording(base) == get_wording(unit)


def is_wiped(old: Segment, new: Segment) -> bool:
    """Whether a translation was deleted, or overwritten with its source."""
    blanks = "", remove_whitespace(old.source)
    return remove_whitespace(new.target) in blanks and remove_whitespace(old.target) not in (
        "",
        remove_whitespace(new.target),
    )
