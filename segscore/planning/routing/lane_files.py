"""Lane files: a copy or extract of a document per lane, with the other lanes' segments locked."""

import io
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from segscore.documents import Change, Document, edit
from segscore.documents.formats import detect_format, read_segments
from segscore.documents.table_editing import is_table, read_other_cells, write_table_targets
from segscore.documents.units import TranslationUnit, read_units
from segscore.errors import InputError
from segscore.planning.routing.extracts import ExtractRow, build_extract
from segscore.planning.routing.job import LOCKED, RoutedSegment, RoutingJob
from segscore.planning.routing.lane_tables import write_lane_table


@dataclass(frozen=True, slots=True)
class LaneFile:
    lane: str
    # The path relative to the job's directory.
    name: str
    content: bytes
    # The other lanes' segments that a CAT tool may let this lane's editor change.
    unprotected: int
    editor: str = ""


def check_editable(document: Document) -> None:
    """Raise InputError if `document` cannot be edited, before time is spent on scoring it."""
    if is_table(document):
        targets = dict(enumerate(segment.target for segment in document.segments()))
        write_table_targets(document, targets, io.BytesIO())
    else:
        next(read_units(document), None)


def iter_routed_units(
    document: Document, job: RoutingJob
) -> Iterator[tuple[TranslationUnit, list[RoutedSegment]]]:
    segments = iter(job.segments)
    mismatch = InputError(f"the job's record does not fit the segments of {document.name}")
    for unit in read_units(document):
        routed = list(islice(segments, len(unit.segments)))
        if len(routed) < len(unit.segments):
            raise mismatch
        yield unit, routed
    if next(segments, None):
        raise mismatch


def _plan_locks(
    units: Iterable[tuple[TranslationUnit, list[RoutedSegment]]], lanes: list[str]
) -> tuple[dict[str, list[str]], Counter[str]]:
    """Return, for each of `lanes`, the ids to lock and the number of unprotected segments."""
    ids: dict[str, list[str]] = {lane: [] for lane in lanes}
    unprotected: Counter[str] = Counter()
    for unit, routed in units:
        for lane in lanes:
            others = [segment.id for segment in routed if segment.lane_name not in (lane, LOCKED)]
            mixed = any(segment.lane_name == lane for segment in routed)
            if not (mixed and unit.has_single_lock):
                ids[lane] += others
            if unit.lock_granularity == "nothing" or (mixed and unit.lock_granularity == "unit"):
                unprotected[lane] += len(others)
    return ids, unprotected


def _build_lane_file(job: RoutingJob, lane_name: str, content: bytes, unprotected: int) -> LaneFile:
    lane, _, editor = lane_name.partition(".")
    return LaneFile(lane, job.get_lane_file_name(lane_name), content, unprotected, editor)


def _iter_copies(document: Document, job: RoutingJob) -> Iterator[LaneFile]:
    ids, unprotected = _plan_locks(iter_routed_units(document, job), job.used_lanes)
    for lane, locked in ids.items():
        out = io.BytesIO()
        changes = dict.fromkeys(locked, Change(locked=True))
        edit(document, changes, out, job_marker=job.get_marker(lane))
        yield _build_lane_file(job, lane, out.getvalue(), unprotected[lane])


def list_extract_rows(document: Document, job: RoutingJob) -> list[ExtractRow]:
    segments = list(document.segments())
    if len(segments) != len(job.segments):
        raise InputError(f"the job's record does not fit the segments of {document.name}")
    return [
        ExtractRow(str(number), segment, entry.lane == LOCKED)
        for number, (segment, entry) in enumerate(zip(segments, job.segments, strict=True), 1)
    ]


def read_table_contexts(table: Document) -> list[str]:
    return [" | ".join(cells) for cells in read_other_cells(table)]


def _list_visible_indices(
    own_indices: Iterable[int], member_indices: Sequence[int], context: int | None
) -> list[int]:
    """`member_indices` gives each segment's file within a package. Context stays in one file."""
    if context is None:
        return list(range(len(member_indices)))
    visible, end = [], 0
    for own in own_indices:
        for index in range(max(own - context, end), min(own + context + 1, len(member_indices))):
            if member_indices[index] > member_indices[own]:
                break
            if member_indices[index] == member_indices[own]:
                visible.append(index)
                end = index + 1
    return visible


def _iter_extracts(document: Document, job: RoutingJob) -> Iterator[LaneFile]:
    rows, has_table = list_extract_rows(document, job), is_table(document)
    member_indices = [i for i, s in enumerate(document.iter_streams()) for _ in read_segments(s)]
    has_contexts = has_table and job.context is None
    contexts = read_table_contexts(document) if has_contexts else [""] * len(rows)
    can_lock = not has_table or detect_format(document.get_stream()) == "zip"
    for lane in job.used_lanes:
        own_indices = [i for i, entry in enumerate(job.segments) if entry.lane_name == lane]
        indices = _list_visible_indices(own_indices, member_indices, job.context)
        lane_rows = [rows[i]._replace(is_locked=job.segments[i].lane_name != lane) for i in indices]
        if has_table:
            lane_contexts = [contexts[index] for index in indices]
            content = write_lane_table(document, lane_rows, lane_contexts, job.get_marker(lane))
        else:
            content = build_extract(lane_rows, [job.get_marker(lane)])
        yield _build_lane_file(
            job, lane, content, 0 if can_lock else len(indices) - len(own_indices)
        )


def lane_files(document: Document | Sequence[Document], job: RoutingJob) -> Iterator[LaneFile]:
    """Yield a file for each lane that has segments in `document`, or in each of several."""
    originals = job.pair_documents([document] if isinstance(document, Document) else document)
    for original, file_job in zip(originals, job.file_jobs, strict=True):
        is_copy = file_job.context is None and not is_table(original)
        yield from (_iter_copies if is_copy else _iter_extracts)(original, file_job)
