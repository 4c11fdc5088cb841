"""The entry point: registers the commands, and maps errors to a message and an exit status."""

import gc
import os
import signal
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from segscore import __version__
from segscore.errors import SegscoreError
from segscore_cli import cache, model, omegat
from segscore_cli.adapt import adapt_model
from segscore_cli.annotate import annotate_files
from segscore_cli.calibrate import calibrate_profile
from segscore_cli.compare import compare_versions
from segscore_cli.decisions import (
    accept_segments,
    dismiss_highlights,
    list_decisions,
    undo_decisions,
)
from segscore_cli.edit import edit_file
from segscore_cli.evaluate import evaluate_model
from segscore_cli.features import export_features
from segscore_cli.grade import grade_files
from segscore_cli.init import init_project
from segscore_cli.merge import merge_lanes
from segscore_cli.messages import EXIT_BAD_INPUT, EXIT_TERMINATED, print_error
from segscore_cli.project import apply_project
from segscore_cli.quote import quote_job
from segscore_cli.rank import rank_translations
from segscore_cli.route import route_file
from segscore_cli.score import score_files
from segscore_cli.serve import run_daemon
from segscore_cli.terms import extract_terms
from segscore_cli.train import train_model
from segscore_cli.watch import watch_directory

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    # A pretty traceback could show local variables, and so the user's text.
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
_COMMANDS: dict[str, Callable[..., None]] = {
    "score": apply_project(score_files),
    "annotate": apply_project(annotate_files),
    "edit": apply_project(edit_file),
    "watch": apply_project(watch_directory),
    "serve": run_daemon,
    "route": apply_project(route_file),
    "merge": apply_project(merge_lanes, search_names=["output"]),
    "compare": apply_project(compare_versions),
    "quote": apply_project(quote_job),
    "init": init_project,
    "dismiss": apply_project(dismiss_highlights),
    "accept": apply_project(accept_segments),
    "decisions": apply_project(list_decisions),
    "undo": apply_project(undo_decisions),
    "calibrate": apply_project(calibrate_profile, ignored_names=["profile", "words_per_hour"]),
    "rank": apply_project(rank_translations),
    "terms": extract_terms,
    "grade": grade_files,
    "features": export_features,
    "train": train_model,
    "adapt": apply_project(adapt_model),
    "evaluate": evaluate_model,
}
for name, command in _COMMANDS.items():
    app.command(name)(command)
app.add_typer(model.app, name="model")
app.add_typer(cache.app, name="cache")
app.add_typer(omegat.app, name="omegat")


def _print_version(is_requested: bool) -> None:
    if is_requested:
        print(f"segscore {__version__}")
        raise typer.Exit


@app.callback()
def _handle_global_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """Translation quality estimation on your own machine."""


def main() -> None:
    # Few objects form reference cycles, and collection at the default threshold takes 2% of a job.
    gc.set_threshold(20_000)
    # gRPC's core would print its own version of errors that we report.
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    # SystemExit unwinds the stack, which removes partial output files.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(EXIT_TERMINATED))
    if sys.platform == "win32":
        from segscore_cli.windows_console import configure_windows_console

        configure_windows_console()
    try:
        app()
    except (SegscoreError, OSError) as error:
        print_error(error)
        sys.exit(EXIT_BAD_INPUT)
