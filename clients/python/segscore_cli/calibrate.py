"""`segscore calibrate`."""

import json
import shlex
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, BinaryIO, Literal

import typer

from segscore.errors import InputError
from segscore.results import as_dict
from segscore_cli import options
from segscore_cli.batch import open_output
from segscore_cli.inputs import check_outputs_are_not_inputs, find_documents
from segscore_cli.messages import print_status, track_progress

if TYPE_CHECKING:
    from segscore.planning.calibrating import CalibrationResult


def _write_table(calibration: CalibrationResult, out: BinaryIO) -> None:
    from segscore_exporters.columns import write_columns

    profile = calibration.profile
    out.write(
        f"Learnt from {profile.segments:,} segments. Left out: {calibration.breaks:,} with a "
        f"break, {calibration.left_to_grid:,} repetitions and matches.\n"
        f"Takes {profile.pace:.2f} times as long as an average editor: "
        f"{profile.words_per_hour:,.0f} words an hour on this work.\n\n".encode()
    )
    errors = {
        "Before": calibration.before,
        "After": calibration.after,
        "Flat rate": calibration.flat,
    }
    rows = [(name, f"{e.total:.1%}", f"{e.segment:.1%}") for name, e in errors.items()]
    write_columns(("Error on held-back rows", ">Of the total", ">Of a segment"), rows, out)


@options.expand_engine_options
def calibrate_profile(
    files: Annotated[
        list[Path],
        typer.Argument(help="The editor's times.jsonl, Phrase or memoQ files, or tables."),
    ],
    name: Annotated[str, typer.Option(help="The editor, team or client.")] = "",
    before: Annotated[
        list[Path] | None, typer.Option(help="The same files, or their directory, before editing.")
    ] = None,
    format: Annotated[Literal["table", "json"], typer.Option("--format", "-f")] = "table",
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", help="Write the profile to this .json file instead.", dir_okay=False
        ),
    ] = None,
    source_lang: options.SourceLang = "",
    target_lang: options.TargetLang = "",
    *,
    engine_options: options.EngineOptions,
) -> None:
    """Learn a profile for `quote` from real editing times."""
    from segscore.planning import calibrating
    from segscore.planning.profiles import resolve_profile_path, write_profile

    if not (name or output):
        raise InputError("name the profile with --name, or give it a file with -o PROFILE.json")
    path = output or resolve_profile_path(name)
    if path.suffix.lower() != ".json":
        raise InputError(f"the name of a profile's file must end in .json, not {path.name}")
    find = partial(find_documents, source_lang=source_lang, target_lang=target_lang)
    unedited_documents = find(before, exclude=[]) if before else []
    documents = find(files, exclude=before or [])
    check_outputs_are_not_inputs([path], (Path(d.name) for d in (*documents, *unedited_documents)))
    timings = [timing for document in documents for timing in calibrating.read_timings(document)]
    calibrate_options = calibrating.CalibrateOptions(name or path.stem, unedited_documents)
    with (
        track_progress("segments") as report_progress,
        options.open_engine(engine_options) as engine,
    ):
        calibration = calibrating.calibrate(
            engine, timings, calibrate_options, partial(report_progress, "Calibrating")
        )
    replaced = path.exists()
    write_profile(calibration.profile, output)
    with open_output(None) as out:
        if format == "json":
            out.write(f"{json.dumps(as_dict(calibration), indent=2)}\n".encode())
        else:
            _write_table(calibration, out)
    for warning in calibration.warnings:
        print_status(f"Warning: {warning}")
    profile_argument = shlex.quote(str(output or name))
    print_status(
        f"{'Replaced' if replaced else 'Saved'} {path}. Quote with --profile {profile_argument}"
    )
