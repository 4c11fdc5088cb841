"""`segscore route`."""

from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from segscore.errors import InputError
from segscore_cli import options
from segscore_cli.batch import FileBatch, open_output
from segscore_cli.job_inputs import find_job_documents, list_unroutable_files
from segscore_cli.messages import print_status, track_progress

if TYPE_CHECKING:
    from segscore.planning.routing import LaneFile, RoutingJob

ReportFormatOption = Annotated[
    Literal["table", "json"], typer.Option("--format", "-f", help="The report.")
]


def _parse_fraction(text: str | None, option: str) -> float | None:
    if text is None:
        return None
    try:
        value = float(text.strip().removesuffix("%").replace(",", "."))
    except ValueError:
        value = -1
    # "1" is rejected: read as 100%, it would publish a whole job where 1% was meant.
    if "%" in text and 0 <= value <= 100:
        return value / 100
    if 0 <= value < 1:
        return value
    raise InputError(
        f"{option} takes a percentage with its sign, or a fraction: 20% or 0.2, not {text!r}"
    )


def _parse_names(values: list[str] | None) -> tuple[str, ...]:
    return tuple(name.strip() for value in values or () for name in value.split(","))


def _iter_total_lines(job: RoutingJob, files: list[LaneFile]) -> Iterator[str]:
    # A lane file's name, or the directory of a lane's files.
    locations = {(f.lane, f.editor): "".join(f.name.partition("/")[:2]) for f in files}
    totals = [t for lane in job.lanes for t in (lane, *job.editors) if t.lane == lane.lane]
    width = max(8, *(len(total.editor) + 2 for total in totals))
    yield f"{'Lane':{width}}{'Segments':>10}{'Words':>11}{'Hours':>9}{'Expected errors':>17}"
    for t in totals:
        label, location = f"  {t.editor}" if t.editor else t.lane, locations.get((t.lane, t.editor))
        columns = f"{t.segments:10,}{t.words:11,}{t.seconds / 3600:9.2f}{t.expected_errors:17.1f}"
        yield f"{label:{width}}{columns}  {location or ''}".rstrip()


def _format_table(job: RoutingJob, files: list[LaneFile]) -> str:
    lines = list(_iter_total_lines(job, files))
    if job.files:
        lines.append(f"Files: {len(job.files):,}.")
    numbers = [s.repetition for file in job.file_jobs for s in file.segments if s.repetition]
    if numbers:
        lines.append(
            f"Repetitions, each routed with its first occurrence: "
            f"{len(numbers) - len(set(numbers)):,}."
        )
    if published := next(total.segments for total in job.lanes if total.lane == "publish"):
        lines.append(
            f"Expected errors let through: {job.expected_errors_let_through:.1f} "
            f"(segments with a major error, of {published:,} published unread)."
        )
    else:
        lines.append("Expected errors let through: 0. Nothing is published unread.")
    return "\n".join([*lines, *job.warnings, ""])


def _warn_of_unprotected_segments(files: list[LaneFile]) -> None:
    from segscore.planning.routing.lane_assignment import format_ids

    if names := [file.name for file in files if file.unprotected]:
        subject = format_ids(names) if len(names) < 4 else f"{len(names):,} lane files"
        print_status(
            f"{subject}: {sum(file.unprotected for file in files):,} segments of other lanes are "
            "only marked as locked, since the format has no lock for them. "
            "Merging takes and reports any edit to them."
        )


@options.expand_engine_options
def route_file(
    paths: Annotated[
        list[Path], typer.Argument(help="XLIFF, TMX or PO files, tables, packages or directories.")
    ],
    out: Annotated[
        Path | None,
        typer.Option("--out", "-o", metavar="DIR", help="A new directory for the lane files."),
    ] = None,
    publish_risk: Annotated[
        str | None,
        typer.Option(metavar="5%", help="Publish unread up to this risk of a major error."),
    ] = None,
    senior_risk: Annotated[
        str | None,
        typer.Option(metavar="50%", help="Senior from this risk; 50% if there is no budget."),
    ] = None,
    senior_share: Annotated[
        str | None,
        typer.Option(
            metavar="20%", help="A budget: this share of the open, scored segments, rounded down."
        ),
    ] = None,
    senior_hours: Annotated[
        float | None, typer.Option(help="A budget: this much predicted editing time.")
    ] = None,
    profile: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Whose pace the hours are, from `segscore calibrate`."),
    ] = None,
    editors: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME,NAME", help="Share the edit lane in consecutive parts of equal hours."
        ),
    ] = None,
    senior_editors: Annotated[
        list[str] | None, typer.Option(metavar="NAME,NAME", help="The same for the senior lane.")
    ] = None,
    context: Annotated[
        int | None,
        typer.Option(
            min=0, metavar="N", help="Leave out of a lane all text beyond N neighbouring segments."
        ),
    ] = None,
    separate_repetitions: Annotated[
        bool, typer.Option("--separate-repetitions", help="Route and merge each one by itself.")
    ] = False,
    format: ReportFormatOption = "table",
    source_lang: options.SourceLang = "",
    target_lang: options.TargetLang = "",
    glossary: options.GlossaryFile = None,
    tm: options.MemoryFiles = None,
    *,
    engine_options: options.EngineOptions,
) -> None:
    """Sort a job's segments into the lanes senior, edit and publish."""
    from segscore.files import require_empty_directory
    from segscore.planning import routing
    from segscore.planning.profiles import read_profile
    from segscore.planning.routing.job import serialize_json

    settings = routing.RouteOptions(
        _parse_fraction(publish_risk, "--publish-risk"),
        _parse_fraction(senior_risk, "--senior-risk"),
        _parse_fraction(senior_share, "--senior-share"),
        senior_hours,
        options.open_glossary(glossary),
        read_profile(profile) if profile else None,
        _parse_names(editors),
        _parse_names(senior_editors),
        context,
        separate_repetitions,
    )
    if out:
        require_empty_directory(out)
    excluded = glossary, *(tm or ()), *list_unroutable_files(paths, tm or ())
    documents = find_job_documents(paths, source_lang, target_lang, excluded)
    for document in documents if out else ():
        routing.check_editable(document)
    engine_factory = partial(options.open_engine, engine_options, memory=options.open_memory(tm))
    with (
        track_progress("segments") as report_progress,
        closing(FileBatch(engine_factory, report_progress, settings.glossary)) as batch,
    ):
        results = map(batch.score_document, documents)
        if len(paths) == 1 and not paths[0].is_dir():
            job = routing.build_job(documents[0], next(results), settings)
        else:
            root = paths[0] if len(paths) == 1 else None
            job = routing.build_multi_file_job(documents, results, settings, root)
    files = routing.write_folder(documents, job, out) if out else []
    with open_output(None) as stdout:
        stdout.write(
            serialize_json(job)
            if format == "json"
            else _format_table(job, files).encode(errors="replace")
        )
    _warn_of_unprotected_segments(files)
