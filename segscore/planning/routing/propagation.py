"""Applying an editor's work on a segment to the repetitions that they left untouched."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from segscore.documents import Change
from segscore.planning.routing.file_merge import FileMerge
from segscore.planning.routing.job import RoutedSegment
from segscore.planning.routing.merge_checks import SegmentReview
from segscore.planning.routing.reconciliation import Conflict
from segscore.planning.routing.repetitions import get_target_key
from segscore.planning.routing.rewriting import apply_changes
from segscore.planning.routing.unit_comparison import remove_whitespace
from segscore.planning.untranslated import is_source_copy
from segscore.segments import Segment


class _Occurrence(NamedTuple):
    file_index: int
    entry: RoutedSegment
    original: Segment
    # Its index in the merged document, or None if it was split or joined.
    merged_index: int | None
    merged: Segment
    review: SegmentReview
    has_conflict: bool


def _iter_occurrences(file_index: int, file: FileMerge) -> Iterator[_Occurrence]:
    if not any(entry.repetition for entry in file.job.segments):
        return
    merged = list(file.document.segments())
    indices = {review.entry.id: index for index, review in enumerate(file.reviews)}
    conflict_ids, index = {conflict.id for conflict in file.conflicts}, 0
    for entry, original in zip(file.job.segments, file.original.segments(), strict=True):
        # A segment without a review was joined to the previous one.
        index = indices.get(entry.id, index)
        if entry.repetition:
            segment = merged[index]
            is_intact = remove_whitespace(segment.source) == remove_whitespace(original.source)
            yield _Occurrence(
                file_index,
                entry,
                original,
                index if is_intact else None,
                segment,
                file.reviews[index],
                entry.id in conflict_ids,
            )


def _pair_occurrences(group: Sequence[_Occurrence]) -> Iterator[tuple[_Occurrence, _Occurrence]]:
    """Yield each untouched occurrence, after the reviewed one that it follows.

    That is the first edited, or else confirmed, one that had the same target. An empty
    target, or a copy of the source, follows any.
    """
    reviewed = [o for o in group if o.review.is_reviewed and o.merged.target.strip()]
    reviewed.sort(key=lambda o: (not o.review.is_edited, o.merged_index is None))
    by_target = {get_target_key(o.original): o for o in reversed(reviewed)}
    for follower in group if reviewed else ():
        if follower.review.is_reviewed or follower.has_conflict or follower.merged_index is None:
            continue
        is_untranslated = not follower.original.target.strip() or is_source_copy(follower.original)
        default = reviewed[0] if is_untranslated else None
        if leader := by_target.get(get_target_key(follower.original), default):
            yield leader, follower


def _build_change(leader: _Occurrence, follower: _Occurrence) -> Change | None:
    """Return None if the target of `leader` cannot be copied to `follower`."""
    has_own_state = follower.merged.state != follower.original.state
    state = None if has_own_state or follower.review.shares_state else leader.merged.state or None
    if get_target_key(leader.merged) == get_target_key(follower.merged):
        return Change(state=state)
    # Writing the target would remove the comment ranges that an editor added to it.
    if leader.merged_index is None or follower.review.has_new_markup:
        return None
    pairs = [*zip(leader.merged.source_codes, follower.merged.source_codes, strict=False)]
    if get_target_key(leader.original) == get_target_key(follower.original):
        pairs[:0] = zip(leader.original.target_codes, follower.original.target_codes, strict=True)
    counterparts = {(code.kind, code.id): other for code, other in pairs}
    codes = leader.merged.target_codes
    if any((code.kind, code.id) not in counterparts for code in codes):
        return None
    codes = tuple(replace(counterparts[code.kind, code.id], offset=code.offset) for code in codes)
    return Change(leader.merged.target, codes, state)


def _update_file(file: FileMerge, pairs: Sequence[tuple[_Occurrence, _Occurrence, str]]) -> None:
    """`pairs` holds a leader, its follower in `file`, and the name of the leader's file."""
    changes = {
        follower.merged_index: change
        for leader, follower, _ in pairs
        if follower.merged_index is not None and (change := _build_change(leader, follower))
    }
    file.document, failed_indices = apply_changes(file.document, changes)
    for leader, follower, leader_file in pairs:
        entry, index = follower.entry, follower.merged_index
        if index is None or index not in changes or index in failed_indices:
            source, target = follower.original.source, leader.merged.target
            file.conflicts.append(Conflict(entry.id, source, "not_propagated", leader_file, target))
            continue
        is_edited = changes[index].target is not None
        file.reviews[index] = follower.review._replace(is_edited=is_edited, is_confirmed=True)
        file.propagated += [entry.id] if is_edited else []
        if entry.lane_name in file.untouched_lanes:
            file.untouched_lanes.remove(entry.lane_name)


def propagate_edits(files: Sequence[FileMerge]) -> None:
    """Update `files`, the files of one job, in place."""
    groups: dict[int, list[_Occurrence]] = defaultdict(list)
    for file_index, file in enumerate(files):
        for occurrence in _iter_occurrences(file_index, file):
            groups[occurrence.entry.repetition].append(occurrence)
    pairs = defaultdict(list)
    for group in groups.values():
        for leader, follower in _pair_occurrences(group):
            pairs[follower.file_index].append((leader, follower, files[leader.file_index].job.file))
    for file_index, file_pairs in pairs.items():
        _update_file(files[file_index], sorted(file_pairs, key=lambda p: p[1].merged_index or 0))
