"""Reconciling several editors' versions of one unit into a patch and a list of conflicts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from segscore.documents.change import TargetReference, UnitPatch
from segscore.documents.units import TranslationUnit
from segscore.planning.routing.job import RoutedSegment
from segscore.planning.routing.merge_checks import SegmentReview
from segscore.planning.routing.source_copies import is_flagged_copy, is_name
from segscore.planning.routing.unit_comparison import (
    Extent,
    get_extents,
    get_markup,
    get_segmentation,
    get_translation,
    has_same_wording,
    is_locked,
    is_wiped,
    join_sides,
    remove_whitespace,
    shares_state,
)
from segscore.segments import Segment

_CONFIRMED_STATES = ("translated", "reviewed", "final")


@dataclass(frozen=True, slots=True)
class Conflict:
    """An edit, `target` in `file`, that is not in the merged document."""

    id: str
    source: str
    # "edited_twice", "deliveries_disagree", "cut_differently", "wiped", "wiped_while_locked",
    # "ambiguous_source", "unknown_source", "not_propagated", "unwritable" or "comment".
    reason: str
    file: str
    target: str
    kept_file: str = ""
    kept_target: str = ""
    # For "deliveries_disagree": another file of the same lane, and its target.
    other_file: str = ""
    other_target: str = ""


class UnitVersion(NamedTuple):
    file: str
    lane: str
    # Aligned with the original's unit.
    unit: TranslationUnit
    # Whether a tool seems to have copied sources over this file's targets.
    has_bulk_copies: bool = False
    # Whether a copy of the source is merged unless the checks flag it.
    is_trusted: bool = False


def _is_confirmed(old: Segment, new: Segment) -> bool:
    return new.state != old.state and new.state in _CONFIRMED_STATES and not is_locked(new)


def _is_accidentally_wiped(old: Segment, new: Segment, version: UnitVersion) -> bool:
    """Return whether `new` is wiped, with no sign that an editor intended it."""
    if not is_wiped(old, new) or _is_confirmed(old, new):
        return False
    if version.has_bulk_copies or is_locked(new) or not new.target.strip():
        return True
    # An editor may restore a name or a code to its source form.
    copy = replace(new, source_lang=old.source_lang, target_lang=old.target_lang)
    return is_flagged_copy(copy) or not (version.is_trusted or is_name(copy))


class ReconciledUnit:
    def __init__(
        self,
        base: TranslationUnit,
        routed: Sequence[RoutedSegment],
        versions: Sequence[UnitVersion],
        unchanged: Sequence[UnitVersion],
    ) -> None:
        """`versions` are in order of precedence. Those in `unchanged` equal `base`."""
        self._base, self._routed, self._versions = base, routed, versions
        self._base_extents = get_extents(base)
        self._version_extents = [get_extents(version.unit) for version in versions]
        self._deliveries = [*zip(versions, self._version_extents, strict=True)]
        self._deliveries += [(version, self._base_extents) for version in unchanged]
        self._modified_versions: set[int] = set()
        self.patch = UnitPatch()
        self.conflicts: list[Conflict] = []
        self.edited: list[str] = []
        self.outside_lane: list[str] = []
        self.reviews: list[SegmentReview] = []
        # A resegmented version replaces the unit, and the other edits are applied to it.
        self.resegmented = next(filter(self._can_replace_unit, versions), None)
        merged_unit = self.resegmented.unit if self.resegmented else base
        extents = get_extents(merged_unit)
        self.segments = [
            self._merge_segment(merged_unit, *extent_and_index)
            for extent_and_index in extents.items()
        ]
        self.conflicts += self._iter_segmentation_conflicts(extents)
        for version_index, version in enumerate(versions):
            is_modified = not self.resegmented and (
                version_index in self._modified_versions or not base.segments
            )
            self.patch.copies.append((version.unit.serialize(), is_modified))
        self.changed = bool(
            self.resegmented or self._modified_versions or self.patch.targets
        ) or any(version.unit.comments - base.comments for version in versions)

    def _is_resegmented(self, unit: TranslationUnit) -> bool:
        """Return whether `unit` was edited and has other segment boundaries or source codes."""
        base = self._base
        if not unit.segments or get_segmentation(base) == get_segmentation(unit):
            return False
        states = [{segment.state for segment in side.segments} for side in (base, unit)]
        return states[0] != states[1] or not has_same_wording(base, unit)

    def _find_other_segmentation(self, version: UnitVersion) -> UnitVersion | None:
        """Another delivery of the same lane whose segment boundaries differ from `version`'s."""
        extents = get_extents(version.unit)
        others = (
            other
            for other, other_extents in self._deliveries
            if other.lane == version.lane and other_extents != extents
        )
        return next(others, None)

    def _has_wiped_target(self, version: UnitVersion) -> bool:
        unit = version.unit
        return _is_accidentally_wiped(join_sides(self._base), join_sides(unit), version) or any(
            _is_accidentally_wiped(
                self._base.segments[self._base_extents[extent]], unit.segments[index], version
            )
            for extent, index in get_extents(unit).items()
            if extent in self._base_extents
        )

    def _can_replace_unit(self, version: UnitVersion) -> bool:
        if not self._is_resegmented(version.unit):
            return False
        return not (self._find_other_segmentation(version) or self._has_wiped_target(version))

    def _list_overlapping(self, extent: Extent) -> list[int]:
        """The indices of the original's segments that share source text with `extent`."""
        if extent in self._base_extents:
            return [self._base_extents[extent]]
        overlapping = (
            i for (a, b, _), i in self._base_extents.items() if b > extent[0] and a < extent[1]
        )
        return list(overlapping) or [-1]

    def _is_edited(self, extent: Extent, unit: TranslationUnit, index: int) -> bool:
        if extent not in self._base_extents:
            return True
        old, new = self._base.segments[self._base_extents[extent]], unit.segments[index]
        if (
            is_locked(new)
            and not old.target
            and remove_whitespace(new.target) == remove_whitespace(new.source)
        ):
            # The tool filled the empty target.
            return False
        return get_translation(self._base, self._base_extents[extent]) != get_translation(
            unit, index
        )

    def _get_translation(self, candidate: TargetReference) -> object:
        return get_translation(self._versions[candidate.copy_index].unit, candidate.segment_index)

    def _find_disagreement(
        self, candidate: TargetReference, extent: Extent, old: Segment
    ) -> tuple[str, str] | None:
        """Return the file name and target of a same-lane delivery that contradicts `candidate`."""
        version, new = self._versions[candidate.copy_index], candidate.segment
        is_edited = self._is_edited(extent, version.unit, candidate.segment_index)
        for other, extents in self._deliveries:
            if other is version or other.lane != version.lane or extent not in extents:
                continue
            index = extents[extent]
            other_segment = other.unit.segments[index]
            if get_translation(other.unit, index) == self._get_translation(candidate):
                new_states = {new.state, other_segment.state} - {old.state, ""}
                if len(new_states) > 1 and not (is_locked(new) or is_locked(other_segment)):
                    return other.file, other_segment.target
            elif is_edited and not self._is_withheld(extent, other, index):
                return other.file, other_segment.target
        return None

    def _is_withheld(self, extent: Extent, version: UnitVersion, index: int) -> bool:
        """Whether a segment was locked in its own lane's file, to share the lane among editors."""
        is_own = self._routed[self._list_overlapping(extent)[0]].lane_name == version.lane
        is_closed = is_own and is_locked(version.unit.segments[index])
        return is_closed and not self._is_edited(extent, version.unit, index)

    def _filter_candidates(
        self, candidates: list[TargetReference], extent: Extent, entry: RoutedSegment, old: Segment
    ) -> Iterator[TargetReference]:
        """Record a conflict for each of `candidates` that cannot be merged, and yield
        the others.
        """
        for candidate in candidates:
            new, version = candidate.segment, self._versions[candidate.copy_index]
            conflict = partial(Conflict, entry.id, old.source, file=version.file, target=new.target)
            if extent in self._base_extents and _is_accidentally_wiped(old, new, version):
                self.conflicts.append(conflict("wiped_while_locked" if is_locked(new) else "wiped"))
            elif other := self._find_disagreement(candidate, extent, old):
                self.conflicts.append(
                    conflict("deliveries_disagree", other_file=other[0], other_target=other[1])
                )
            else:
                yield candidate

    def _merge_segment(self, merged_unit: TranslationUnit, extent: Extent, index: int) -> Segment:
        """Return the merged segment at `index` of `merged_unit`, and record its patch
        and review.
        """
        overlapping, versions = self._list_overlapping(extent), self._versions
        entry = self._routed[overlapping[0]]
        candidates = [
            TargetReference(
                version_index,
                extents[extent],
                versions[version_index].unit.segments[extents[extent]],
            )
            for version_index, extents in enumerate(self._version_extents)
            if extent in extents
        ]
        candidates.sort(
            key=lambda candidate: versions[candidate.copy_index].lane != entry.lane_name
        )
        known = extent in self._base_extents
        old_unit, old_index = (
            (self._base, self._base_extents[extent]) if known else (merged_unit, index)
        )
        old, markers = old_unit.segments[old_index], get_markup(old_unit, old_index).markers
        replacing = [
            candidate
            for candidate in candidates
            if versions[candidate.copy_index] is self.resegmented
        ]
        candidates = list(self._filter_candidates(candidates, extent, entry, old))
        edits = [
            o
            for o in candidates
            if self._is_edited(extent, versions[o.copy_index].unit, o.segment_index)
        ]
        marked = [
            candidate
            for candidate in candidates
            if get_markup(versions[candidate.copy_index].unit, candidate.segment_index).markers
            not in (markers, ())
        ]
        with_new_status = [
            candidate for candidate in candidates if self._has_new_status(old, candidate)
        ]
        self._modified_versions.update(
            candidate.copy_index for candidate in (*edits[:1], *with_new_status)
        )
        if edits:
            self._record_edits(entry, edits)
        merged = merged_unit.segments[index]
        # The replacing unit has the tool's layout until its targets are patched too.
        if chosen := (edits or marked or replacing)[:1]:
            self.patch.targets[index] = [*chosen, *(o for o in marked if o not in chosen)]
            merged = chosen[0].segment
        state = next(
            (candidate.segment.state for candidate in (*edits, *with_new_status)), old.state
        )
        originals = [self._base.segments[i] for i in overlapping]
        is_confirmed = state != old.state and state in _CONFIRMED_STATES
        self.reviews.append(
            SegmentReview(
                entry, originals, bool(edits), is_confirmed, bool(marked), shares_state(merged_unit)
            )
        )
        return replace(merged, id=entry.id, state=state, locked=known and old.locked)

    def _has_new_status(self, old: Segment, candidate: TargetReference) -> bool:
        """A tool may set the state of every segment, but an editor only that of an open one."""
        new = candidate.segment
        is_editable = not is_locked(new) or self._base.lock_granularity == "nothing"
        timed = (new.editing_seconds or 0) > (old.editing_seconds or 0)
        return is_editable and (timed or new.state not in (old.state, ""))

    def _record_edits(self, entry: RoutedSegment, edits: list[TargetReference]) -> None:
        (file, lane, *_), kept = self._versions[edits[0].copy_index], edits[0].segment
        self.edited.append(entry.id)
        self.outside_lane += [entry.id] if lane != entry.lane_name else []
        for candidate in edits[1:]:
            if self._get_translation(candidate) != self._get_translation(edits[0]):
                other_segment = self._versions[candidate.copy_index].file, candidate.segment.target
                conflict = Conflict(
                    entry.id,
                    candidate.segment.source,
                    "edited_twice",
                    *other_segment,
                    file,
                    kept.target,
                )
                self.conflicts.append(conflict)

    def _iter_segmentation_conflicts(self, merged_extents: dict[Extent, int]) -> Iterator[Conflict]:
        for version, extents in zip(self._versions, self._version_extents, strict=True):
            file, unit = version.file, version.unit
            for extent in sorted(extents.keys() - merged_extents.keys()):
                new = unit.segments[extents[extent]]
                is_known = extent in self._base_extents
                if not (
                    self._is_edited(extent, unit, extents[extent])
                    if is_known
                    else self._is_resegmented(unit)
                ):
                    continue
                segment_id = self._routed[self._list_overlapping(extent)[0]].id
                conflict = partial(Conflict, segment_id, new.source, file=file, target=new.target)
                if other := self._find_other_segmentation(version):
                    target = join_sides(other.unit).target
                    yield conflict(
                        "deliveries_disagree", other_file=other.file, other_target=target
                    )
                elif self.resegmented:
                    yield conflict("cut_differently", kept_file=self.resegmented.file)
                else:
                    yield conflict("wiped")
