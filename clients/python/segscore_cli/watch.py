"""`segscore watch`."""

import time
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from segscore.results import WEAK_BELOW
from segscore_cli import options
from segscore_cli.batch import ForceOption
from segscore_cli.messages import print_status
from segscore_cli.project import get_active_project

POLL_INTERVAL_SECONDS = 0.5


@options.expand_engine_options
def watch_directory(
    directory: Annotated[
        Path,
        typer.Argument(help="Where the translator's tool saves.", exists=True, file_okay=False),
    ],
    output_directory: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            help="For the report and the copies. By default DIRECTORY-checked, beside DIRECTORY.",
            file_okay=False,
        ),
    ] = None,
    force: ForceOption = False,
    all_segments: Annotated[
        bool, typer.Option("--all", help="Comment on every segment, not only the weak ones.")
    ] = False,
    threshold: Annotated[
        float, typer.Option(help="The score below which a segment gets a comment.")
    ] = WEAK_BELOW,
    source_lang: options.SourceLang = "",
    target_lang: options.TargetLang = "",
    glossary: options.GlossaryFile = None,
    tm: options.MemoryFiles = None,
    *,
    engine_options: options.EngineOptions,
) -> None:
    """Keep a report and annotated copies current while a translator saves."""
    from segscore_cli.watcher import REPORT_NAME, Watcher, WatchOptions, check_output_directory

    output_directory = output_directory or Path(f"{directory.resolve()}-checked")
    check_output_directory(directory, output_directory)
    watch_options = WatchOptions(
        directory,
        output_directory,
        (source_lang, target_lang),
        options.open_glossary(glossary),
        [path for path in (glossary, *(tm or ())) if path],
        threshold,
        all_segments,
        force,
    )
    memory = options.open_memory(tm)
    with (
        options.open_engine_without_project(engine_options, memory=memory) as engine,
        suppress(KeyboardInterrupt),
    ):
        # Fails now if a daemon is unreachable. Later failures are retried.
        engine.info()
        watcher = Watcher(engine, get_active_project(), watch_options)
        report_path = output_directory / REPORT_NAME
        print_status(f"Watching {directory}. The report is {report_path}. Stop with Ctrl+C.")
        while True:
            watcher.poll_directory()
            time.sleep(POLL_INTERVAL_SECONDS)
