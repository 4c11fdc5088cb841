"""`segscore merge`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from segscore.errors import InputError
from segscore_cli import options
from segscore_cli.batch import open_output
from segscore_cli.inputs import check_outputs_are_not_inputs
from segscore_cli.messages import EXIT_GATE_FAILED, print_status
from segscore_cli.project import get_active_project
from segscore_cli.route import ReportFormatOption

if TYPE_CHECKING:
    from segscore.documents import Document
    from segscore.memory import TranslationMemory
    from segscore.planning.routing import MergeReport, RoutingJob


@dataclass(frozen=True, slots=True)
class _MultiFileReport:
    files: tuple[MergeReport, ...]


_CONFLICT_REASONS = {
    "edited_twice": "was edited in two files",
    "cut_differently": "was edited in one file, and split or joined in another",
    "deliveries_disagree": "differs between two deliveries of one lane",
    "ambiguous_source": "has a repeated source, and no context, id or position identifies it",
    "wiped": "came back empty, or with its source as the target",
    "wiped_while_locked": "came back locked, but empty or with its source as the target",
    "unknown_source": "has a source that the original does not have",
    "not_propagated": "is a repetition, and cannot take the edit to another occurrence",
    "unwritable": "has an edit that the original's tags or encoding do not allow",
    "comment": "came back with a comment, which this lane cannot put into the original",
}
_CRITICAL_REASONS = {
    "unreviewed": "has a critical highlight, and no editor changed or confirmed it",
    "introduced": "has a critical error that was introduced in editing",
    "untranslated": "is open, and came back untranslated",
}


def _iter_file_lines(report: MergeReport) -> Iterator[str]:
    from segscore.planning.routing.lane_assignment import format_ids

    if report.propagated:
        yield f"Repetitions that followed an edit: {format_ids(report.propagated)}."
    if report.outside_lane:
        yield f"Edited outside their lane, and taken: {format_ids(report.outside_lane)}."
    for lane in report.missing_lanes:
        yield f"Missing lane: {lane}. What has not come back is as it was."
    for lane in report.untouched_lanes:
        yield f"Nothing was changed or confirmed in the {lane} lane."
    listed: set[tuple[str, str, str]] = set()
    for conflict in report.conflicts:
        # Two deliveries that disagree each have a conflict, which names the other.
        if conflict.other_file and (conflict.id, conflict.other_file, conflict.file) in listed:
            continue
        listed.add((conflict.id, conflict.file, conflict.other_file))
        yield f"Conflict: segment {conflict.id!r} {_CONFLICT_REASONS[conflict.reason]}."
        # repr() escapes control characters, which the terminal would interpret.
        yield f"  Source: {conflict.source!r}"
        if conflict.reason == "edited_twice":
            yield f"  Merged, from {conflict.kept_file}: {conflict.kept_target!r}"
        yield f"  Not merged, from {conflict.file}: {conflict.target!r}"
        if conflict.reason == "deliveries_disagree":
            yield f"  Other delivery, {conflict.other_file}: {conflict.other_target!r}"
    for segment in report.critical_segments:
        yield f"Critical: segment {segment.id!r} {_CRITICAL_REASONS[segment.reason]}."
        yield f"  Source: {segment.source!r}"
        yield f"  Target: {segment.target!r}"
        yield from (f"  {message!r}" for message in segment.messages)


def _iter_lane_lines(reports: Sequence[MergeReport]) -> Iterator[str]:
    totals: Counter[str] = Counter()
    reviewed: Counter[str] = Counter()
    for progress in (progress for report in reports for progress in report.lane_progress):
        totals[progress.lane] += progress.segments
        reviewed[progress.lane] += progress.reviewed
    for lane, total in sorted(totals.items()):
        yield f"Lane {lane}: {reviewed[lane]:,} of {total:,} segments changed or confirmed."


def _iter_report_lines(job: RoutingJob, reports: Sequence[MergeReport]) -> Iterator[str]:
    total = f"Edited segments merged: {sum(report.edited for report in reports):,}."
    if not job.files:
        yield from (total, *_iter_file_lines(reports[0]))
        return
    for report in reports:
        yield f"{report.file}: {report.edited:,} edited."
        yield from (f"  {line}" for line in _iter_file_lines(report))
    yield from _iter_lane_lines(reports)
    yield (
        f"Files: {len(reports):,}. {total} "
        f"Repetitions that followed: {sum(len(report.propagated) for report in reports):,}. "
        f"Conflicts: {sum(len(report.conflicts) for report in reports):,}. "
        f"Critical: {sum(len(report.critical_segments) for report in reports):,}."
    )


def _format_report(job: RoutingJob, reports: Sequence[MergeReport], format: str) -> bytes:
    from segscore.planning.routing.job import serialize_json

    if format != "json":
        return "\n".join([*_iter_report_lines(job, reports), ""]).encode(errors="replace")
    return serialize_json(_MultiFileReport(tuple(reports)) if job.files else reports[0])


def _list_output_paths(job: RoutingJob, output: Path) -> list[Path]:
    if not job.files:
        return [output / job.relative_path if output.is_dir() else output]
    if output.exists() and not output.is_dir():
        raise InputError(f"{output} is a file, but this job merges into a directory")
    return [output / file.relative_path for file in job.files]


def _warn_of_memory_findings(memory: TranslationMemory, merged: Document) -> None:
    from segscore.memory.comparison import iter_memory_findings

    for segment, findings in iter_memory_findings(memory, merged.segments()):
        for highlight in get_active_project().filter_highlights(segment, list(findings)):
            if highlight.severity != "minor":
                print_status(
                    f"Warning: {merged.name}, segment {segment.id!r}: {highlight.message!r}"
                )


def merge_lanes(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="DIR [FILES]...",
            help="The job's directory, and lanes that came back elsewhere.",
        ),
    ],
    output: Annotated[
        Path,
        typer.Option(
            "--output", "--out", "-o", help="The merged file, or a directory for several."
        ),
    ],
    allow_missing: Annotated[
        bool, typer.Option("--allow-missing", help="Merge although a lane has not come back.")
    ] = False,
    trust: Annotated[
        bool, typer.Option("--trust", help="Take files that seem to be wiped, or from another job.")
    ] = False,
    allow_critical: Annotated[
        bool,
        typer.Option("--allow-critical", help="Exit with 0 on critical or untranslated segments."),
    ] = False,
    format: ReportFormatOption = "table",
    tm: options.MemoryFiles = None,
) -> None:
    """Bring the edited lanes back together. Exits with 1 on a conflict or critical error."""
    from segscore.documents import Document
    from segscore.planning import routing
    from segscore.planning.routing.job_directory import JOB_FILE

    parents = (parent for path in paths for parent in path.absolute().parents)
    job_directory = routing.JobFolder(
        next((p for p in (*paths, *parents) if (p / JOB_FILE).is_file()), paths[0])
    )
    job = job_directory.job
    outputs = _list_output_paths(job, output)
    lanes = job_directory.documents([path for path in paths if path != job_directory.path])
    other_documents = job_directory.documents(excluded=[Path(lane.name) for lane in lanes])
    memory = options.open_memory(tm)
    check_outputs_are_not_inputs(outputs, memory.paths if memory else [])
    check_outputs_are_not_inputs(
        outputs, [*job_directory.job_files, *(Path(d.name) for d in (*lanes, *other_documents))]
    )
    for index, path in enumerate(outputs):
        job_directory.check_replaceable(path, index)

    settings = routing.MergeOptions(allow_missing, trust, get_active_project())
    merged = routing.merge_documents(
        job_directory.originals, job, lanes, settings, left_behind=other_documents
    )
    reports = [file.report for file in merged]
    # Record conflicting edits first, so that a merged file never exists without that record.
    job_directory.record_report(*reports)
    for index, (file, file_job, path) in enumerate(
        zip(merged, job.file_jobs, outputs, strict=True)
    ):
        if memory:
            languages = file_job.source_lang, file_job.target_lang
            _warn_of_memory_findings(memory, Document(file.content, str(path), *languages))
        if job.files:
            path.parent.mkdir(parents=True, exist_ok=True)
        with job_directory.open_output(path, index) as out:
            out.write(file.content)
    with open_output(None) as stdout:
        stdout.write(_format_report(job, reports, format))
    if any(r.conflicts or (r.critical_segments and not allow_critical) for r in reports):
        raise typer.Exit(EXIT_GATE_FAILED)
