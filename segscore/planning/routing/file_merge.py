"""Applying the edits in the returned lane files of one document to its original."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from pathlib import PureWindowsPath

from segscore.documents import Change, Document, edit
from segscore.documents.change import UnitPatch
from segscore.documents.patching import apply_unit_patches
from segscore.documents.table_editing import is_table
from segscore.documents.units import read_units
from segscore.errors import InputError
from segscore.planning.routing.extracts import (
    build_change,
    build_extract,
    decode_text,
    join_unit_segments,
)
from segscore.planning.routing.job import LANES, RoutingJob
from segscore.planning.routing.lane_assignment import format_ids
from segscore.planning.routing.lane_files import list_extract_rows, read_table_contexts
from segscore.planning.routing.lane_tables import convert_lane_table
from segscore.planning.routing.merge_checks import SegmentReview
from segscore.planning.routing.reconciliation import Conflict, ReconciledUnit, UnitVersion
from segscore.planning.routing.returned_files import OriginalDocument, ReturnedFile
from segscore.planning.routing.rewriting import apply_changes, rewrite_document
from segscore.planning.routing.unit_comparison import shares_state
from segscore.segments import Segment


@dataclass
class FileMerge:
    """One document with its lanes merged, before the checks."""

    job: RoutingJob
    original: Document
    document: Document
    # One for each segment of `document`.
    reviews: list[SegmentReview]
    conflicts: list[Conflict]
    edited_count: int
    outside_lane: list[str]
    # Maps a lane's name to a description of what is missing.
    missing_lanes: dict[str, str]
    untouched_lanes: list[str]
    propagated: list[str] = field(default_factory=list)


def _apply_patches(document: Document, patches: Mapping[int, UnitPatch]) -> Document:
    return (
        rewrite_document(document, partial(apply_unit_patches, document, patches))
        if patches
        else document
    )


def _finalize_document(document: Document, expected: Mapping[int, Sequence[Segment]]) -> Document:
    """Verify that `document` has the `expected` targets, and set its states and locks."""
    changes, position = {}, 0
    for unit_index, unit in enumerate(read_units(document)):
        expected_segments = expected.get(unit_index, unit.segments)
        if [s.target for s in expected_segments] != [s.target for s in unit.segments]:
            raise InputError(
                f"{document.name}: segment {expected_segments[0].id} cannot take its edit"
            )
        for segment_index, (found, segment) in enumerate(
            zip(unit.segments, expected_segments, strict=True), position
        ):
            # A unit-level state set by another segment's edit does not confirm this segment.
            state = segment.state or ("draft" if found.state else "")
            if (
                change := Change(state=state, locked=segment.locked).drop_unchanged(found)
            ) != Change():
                changes[segment_index] = change
        position += len(expected_segments)
    if not changes:
        return document
    segments = enumerate(islice(document.segments(), max(changes) + 1))
    by_id = {
        segment.id: changes[segment_index]
        for segment_index, segment in segments
        if segment_index in changes
    }
    return rewrite_document(document, partial(edit, document, by_id))


def _list_deliveries(job: RoutingJob, returned: Sequence[ReturnedFile]) -> list[ReturnedFile]:
    """Drop the `returned` files that are unchanged under their original name, and so unused."""
    names = [PureWindowsPath(file.name).name for file in returned]
    name_counts = Counter(names)
    return [
        file
        for file, name in zip(returned, names, strict=True)
        if file.has_changes
        or name != PureWindowsPath(job.get_lane_file_name(file.lane)).name
        or name_counts[name] > 1
    ]


def _reconcile_units(
    original: OriginalDocument, returned: Sequence[ReturnedFile], is_trusted: bool
) -> dict[int, ReconciledUnit]:
    ranked = sorted(returned, key=lambda file: LANES.index(file.lane.partition(".")[0]))
    found = {}
    for unit_index in sorted({unit_index for file in ranked for unit_index in file.changed_units}):
        base, routed = original.units[unit_index]
        versions, unchanged = [], []
        for file in ranked:
            if unit_index in file.changed_units:
                versions.append(
                    UnitVersion(
                        file.name,
                        file.lane,
                        file.changed_units[unit_index],
                        file.has_bulk_copies,
                        is_trusted,
                    )
                )
            elif unit_index in file.matched_indices and unit_index not in file.withheld_indices:
                unchanged.append(UnitVersion(file.name, file.lane, base))
        found[unit_index] = ReconciledUnit(base, routed, versions, unchanged)
    return found


def _list_reviews(
    original: OriginalDocument, changed: Mapping[int, ReconciledUnit]
) -> Iterator[SegmentReview]:
    """One for each segment of the merged document."""
    for index, (unit, routed) in enumerate(original.units):
        if index in changed:
            yield from changed[index].reviews
        else:
            for entry, segment in zip(routed, unit.segments, strict=True):
                yield SegmentReview(entry, [segment], shares_state=shares_state(unit))


def _list_unmatched(file: ReturnedFile) -> Iterator[Conflict]:
    for reason, units in (
        ("ambiguous_source", file.ambiguous),
        ("unknown_source", file.unmatched_units),
    ):
        for segment in (segment for unit in units for segment in unit.segments):
            if segment.source.strip() or segment.target.strip():
                yield Conflict(segment.id, segment.source, reason, file.name, segment.target)


def _describe_missing(
    original: OriginalDocument, lane: str, returned: Sequence[ReturnedFile]
) -> str:
    if all(file.lane != lane for file in returned):
        return f"no file has come back for {lane}"
    ids = original.list_missing_ids(lane, returned)
    return f"{lane} has come back without the segments {format_ids(ids)}" if ids else ""


def _iter_comments(original: OriginalDocument, file: ReturnedFile) -> Iterator[Conflict]:
    for unit_index, unit in file.changed_units.items():
        base, routed = original.units[unit_index]
        for comment in sorted(map(str, unit.comments - base.comments)):
            yield Conflict(routed[0].id, base.segments[0].source, "comment", file.name, comment)


def _merge_units(
    document: Document,
    job: RoutingJob,
    lanes: Sequence[Document],
    left_behind: Sequence[Document],
    *,
    is_trusted: bool,
    is_extract: bool = False,
) -> FileMerge:
    original = OriginalDocument(document, job)
    receive = partial(original.read_returned_file, trusted=is_trusted)
    returned = [*map(receive, lanes)]
    returned += (file for file in map(receive, left_behind) if file.has_changes)
    required_lanes = [lane for lane in job.used_lanes if lane != "publish"]
    missing = {
        lane: reason
        for lane in required_lanes
        if (reason := _describe_missing(original, lane, returned))
    }
    units = _reconcile_units(original, _list_deliveries(job, returned), is_trusted)
    changed = {unit_index: unit for unit_index, unit in units.items() if unit.changed}
    replacements = {
        index: UnitPatch(replacement=unit.resegmented.unit.serialize())
        for index, unit in changed.items()
        if unit.resegmented
    }
    patches = {index: unit.patch for index, unit in changed.items()}
    merged = _apply_patches(_apply_patches(document, replacements), patches)
    if changed:
        merged = _finalize_document(merged, {i: unit.segments for i, unit in changed.items()})

    conflicts = [conflict for unit in units.values() for conflict in unit.conflicts]
    for file in returned:
        conflicts += _list_unmatched(file)
        conflicts += _iter_comments(original, file) if is_extract else ()
    conflicting = {conflict.file for conflict in conflicts}
    active = {
        file.lane
        for file in returned
        if file.name in conflicting or not changed.keys().isdisjoint(file.changed_units)
    }
    return FileMerge(
        job,
        document,
        merged,
        list(_list_reviews(original, changed)),
        conflicts,
        sum(len(unit.edited) for unit in units.values()),
        [segment_id for unit in units.values() for segment_id in unit.outside_lane],
        missing,
        [lane for lane in required_lanes if lane not in {*active, *missing}],
    )


def _transfer_edits(extract: FileMerge, document: Document) -> FileMerge:
    """Return the merge of `document` that has the edits of its merged `extract`."""
    originals, merged = list(document.segments()), list(extract.document.segments())
    if len(merged) != len(originals):
        raise InputError(f"{document.name}: a lane has split segments; export it as XLIFF 1.2")
    sent = extract.original.segments()
    changes = dict(enumerate(map(build_change, originals, sent, merged, strict=True)))
    written, failed_indices = apply_changes(
        document, {i: change for i, change in changes.items() if change and change != Change()}
    )
    reviews = [r._replace(originals=[s]) for r, s in zip(extract.reviews, originals, strict=True)]
    file = replace(extract, original=document, document=written, reviews=reviews)
    for index, (entry, (original,), is_edited, *_) in enumerate(reviews):
        if index in failed_indices or changes[index] is None:
            name, target = file.job.get_lane_file_name(entry.lane_name), merged[index].target
            file.conflicts.append(Conflict(entry.id, original.source, "unwritable", name, target))
            file.edited_count -= is_edited
            reviews[index] = SegmentReview(entry, [original])
    file.conflicts = [
        replace(conflict, source=decode_text(conflict.source), target=decode_text(conflict.target))
        for conflict in file.conflicts
    ]
    return file


def merge_file(
    document: Document,
    job: RoutingJob,
    lanes: Sequence[Document],
    left_behind: Sequence[Document],
    *,
    is_trusted: bool,
) -> FileMerge:
    """Merge `lanes` into `document`, and those of `left_behind` that were changed."""
    if is_table(document):
        contexts = read_table_contexts(document)
        convert = partial(convert_lane_table, contexts=contexts)
    elif job.context is not None:
        convert = partial(join_unit_segments)
    else:
        return _merge_units(document, job, lanes, left_behind, is_trusted=is_trusted)
    extract = Document(build_extract(list_extract_rows(document, job)), document.name)
    lanes, left_behind = [*map(convert, lanes)], [*map(convert, left_behind)]
    merged = _merge_units(extract, job, lanes, left_behind, is_trusted=is_trusted, is_extract=True)
    return _transfer_edits(merged, document)
