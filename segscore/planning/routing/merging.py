"""Merging the returned lane files, and checking the merged documents."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import IO

from segscore.documents import Document
from segscore.documents.stale_comments import has_annotations, remove_stale_comments
from segscore.documents.table_editing import is_table
from segscore.errors import InputError
from segscore.planning.routing.file_matching import FileMatcher
from segscore.planning.routing.file_merge import FileMerge, merge_file
from segscore.planning.routing.job import RoutingJob, compute_checksum
from segscore.planning.routing.lane_assignment import format_ids
from segscore.planning.routing.merge_checks import CriticalSegment, check_merged_segment
from segscore.planning.routing.propagation import propagate_edits
from segscore.planning.routing.reconciliation import Conflict
from segscore.planning.routing.rewriting import rewrite_document
from segscore.project import Project


@dataclass(frozen=True)
class MergeOptions:
    # Keep the original segments of a lane that was not returned.
    allow_missing: bool = False
    # Accept a file that seems to be from another job, or whose targets were wiped.
    trust: bool = False
    # Its rules, check levels and decisions apply to the checks on the merged document.
    project: Project = field(default_factory=Project)


@dataclass(frozen=True, slots=True)
class LaneProgress:
    # The lane and any editor, as in "edit.anna".
    lane: str
    segments: int
    # Changed or confirmed, including the repetitions that followed.
    reviewed: int


@dataclass(frozen=True, slots=True)
class MergeReport:
    edited: int
    # The ids of segments whose edit was made in a lane other than their own.
    outside_lane: tuple[str, ...]
    conflicts: tuple[Conflict, ...]
    missing_lanes: tuple[str, ...]
    # Lanes that need an editor, and were returned with nothing changed, confirmed or propagated.
    untouched_lanes: tuple[str, ...]
    # The merged document's checksum.
    sha256: str
    critical_segments: tuple[CriticalSegment, ...] = ()
    # The ids of the repetitions that took their target from another segment.
    propagated: tuple[str, ...] = ()
    # The document's relative path.
    file: str = ""
    # For each lane that needs an editor.
    lane_progress: tuple[LaneProgress, ...] = ()


@dataclass(frozen=True, slots=True)
class MergedFile:
    content: bytes
    report: MergeReport


def _count_lane_progress(file: FileMerge) -> tuple[LaneProgress, ...]:
    totals = Counter(review.entry.lane_name for review in file.reviews)
    reviewed = Counter(review.entry.lane_name for review in file.reviews if review.is_reviewed)
    lanes = (lane for lane in file.job.used_lanes if lane != "publish")
    return tuple(LaneProgress(lane, totals[lane], reviewed[lane]) for lane in lanes)


def _list_missing_lanes(files: Sequence[FileMerge]) -> list[str]:
    """Describe what is missing from `files`, with one entry for each distinct reason."""
    names_by_reason = defaultdict[str, list[str]](list)
    for file in files:
        for reason in file.missing_lanes.values():
            names_by_reason[reason] += [file.job.file] if file.job.is_member else []
    return [
        f"{reason} of {format_ids(names)}" if names else reason
        for reason, names in names_by_reason.items()
    ]


def _finish_file(file: FileMerge, project: Project) -> MergedFile:
    merged = file.document
    edited_indices = {index for index, review in enumerate(file.reviews) if review.is_edited}
    if edited_indices and not is_table(merged) and has_annotations(merged):
        merged = rewrite_document(merged, partial(remove_stale_comments, merged, edited_indices))
    check_segment = partial(check_merged_segment, project=project)
    report = MergeReport(
        file.edited_count,
        tuple(file.outside_lane),
        tuple(file.conflicts),
        tuple(file.missing_lanes),
        tuple(file.untouched_lanes),
        compute_checksum(merged),
        tuple(filter(None, map(check_segment, merged.segments(), file.reviews, strict=True))),
        tuple(file.propagated),
        file.job.file,
        _count_lane_progress(file),
    )
    return MergedFile(b"".join(merged.get_stream().iter_bytes()), report)


def merge_documents(
    documents: Sequence[Document],
    job: RoutingJob,
    lanes: Sequence[Document],
    options: MergeOptions | None = None,
    *,
    left_behind: Sequence[Document] = (),
) -> list[MergedFile]:
    """Return `documents`, the files that were routed, with the edits in `lanes`.

    The result is in the order of `job.file_jobs`. A lane may be returned in several files.
    Those in `left_behind` are used only if they were changed.
    """
    options = options or MergeOptions()
    originals = job.pair_documents(documents)
    matcher = FileMatcher(job.file_jobs, originals)
    inputs: list[tuple[list[Document], list[Document]]] = [([], []) for _ in originals]
    for kind, returned in enumerate((lanes, left_behind)):
        for lane in returned:
            inputs[matcher.find_file_index(lane)][kind].append(lane)
    files = [
        merge_file(original, file_job, *returned, is_trusted=options.trust)
        for original, file_job, returned in zip(originals, job.file_jobs, inputs, strict=True)
    ]
    if not options.allow_missing and (missing := _list_missing_lanes(files)):
        raise InputError(f"missing lane: {format_ids(missing)}; --allow-missing merges the rest")
    propagate_edits(files)
    options.project.decisions.refresh()
    return [_finish_file(file, options.project) for file in files]


def merge(
    document: Document,
    job: RoutingJob,
    lanes: Sequence[Document],
    out: IO[bytes],
    options: MergeOptions | None = None,
    *,
    left_behind: Sequence[Document] = (),
) -> MergeReport:
    """Like `merge_documents` for a job of one file, which is written to `out` at the end."""
    if len(job.files) > 1:
        raise InputError(f"the job has {len(job.files)} files: merge them together")
    (merged,) = merge_documents([document], job, lanes, options, left_behind=left_behind)
    out.write(merged.content)
    return merged.report
