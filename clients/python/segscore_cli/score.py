"""`segscore score`."""

import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from segscore.engine import Engine
from segscore.errors import InputError
from segscore.results import Result
from segscore_cli import options
from segscore_cli.batch import FileBatch, ForceOption, open_output
from segscore_cli.inputs import check_outputs_are_not_inputs, find_bilingual_documents
from segscore_cli.messages import EXIT_BAD_INPUT, EXIT_GATE_FAILED, print_status, track_progress
from segscore_cli.project import wrap_in_project

if TYPE_CHECKING:
    from segscore.documents import Document
    from segscore_exporters.summary import Summary

Format = Literal["table", "jsonl", "csv", "xlsx", "html", "sarif", "junit", "lines", "tmx"]
_FORMAT_BY_SUFFIX: dict[str, Format] = {
    ".txt": "table",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".csv": "csv",
    ".xlsx": "xlsx",
    ".html": "html",
    ".htm": "html",
    ".sarif": "sarif",
    ".tmx": "tmx",
}


def _choose_format(
    requested_format: Format | None, output: Path | None, min_score: float | None
) -> Format:
    output_format = requested_format or options.infer_format(output, _FORMAT_BY_SUFFIX)
    if output_format is None:
        raise InputError(
            f"cannot tell the format from the name {output}: give --format, "
            "or use `segscore annotate` to write scores into a CAT file"
        )
    if output_format == "xlsx" and output is None and sys.stdout.isatty():
        raise InputError("an XLSX report needs a file: add -o REPORT.xlsx")
    if (output_format == "tmx") != (min_score is not None):
        raise InputError("to clean a translation memory, give both --min-score N and -o CLEAN.tmx")
    return output_format


def _choose_removed_path(requested_path: Path | None, output: Path | None, memory: Path) -> Path:
    """Return `requested_path`, or a path beside `output`, or beside `memory` for a stream."""
    is_stream = output is None or (output.exists() and not output.is_file())
    if not requested_path and is_stream and not memory.is_file():
        raise InputError("name a file for the removed units: add --removed REMOVED.tmx")
    base = output if output and not is_stream else memory
    path = requested_path or base.with_stem(f"{base.stem}.removed")
    if output and path.resolve() == output.resolve():
        raise InputError(f"--removed and -o both name {path}: give two files")
    return path


def _clean_memory(
    memory: Document,
    results: Iterator[Result],
    min_score: float,
    output: Path | None,
    removed: Path,
    force: bool,
) -> None:
    from segscore_exporters.memory import write_cleaned

    # The inner file is committed first, so no cleaned memory exists without its removed units.
    with (
        open_output(output, editable=True, force=force) as out,
        open_output(removed, editable=True, force=force) as removed_out,
    ):
        counts = write_cleaned(memory, results, out, min_score, removed_out)
        out.flush()
    print_status(
        f"Units removed: {counts.removed_count:,}. They are in {removed}, with the reasons."
    )
    if counts.unreliable_count:
        print_status(
            f"Units kept because their low score is unreliable: {counts.unreliable_count:,}."
        )


def _describe_gate(summary: Summary) -> str:
    reasons = ["with a critical highlight"] if summary.fail_on_critical else []
    if summary.gate:
        empty_kind = "delivered empty" if summary.allow_untranslated else "not translated"
        reasons.append(f"below {summary.gate:g}, invalid or {empty_kind}")
    return ", ".join(reasons)


def _report_skipped_resources(paths: list[Path]) -> None:
    from segscore.documents.discovery import list_resource_files

    if skipped := list_resource_files(paths):
        print_status(
            f"Key-based files skipped: {len(skipped):,}, such as {skipped[0]}. "
            "To score one, name its source file, and give it with --target-file."
        )


@options.expand_engine_options
def score_files(
    files: Annotated[
        list[Path],
        typer.Argument(help="CAT files, tables, JSON Lines or directories; - for stdin."),
    ],
    format: Annotated[
        Format | None,
        typer.Option("--format", "-f", help="By default a table, or what the name in -o implies."),
    ] = None,
    output: options.Output = None,
    fail_under: Annotated[
        float | None,
        typer.Option(
            help="Exit with 1 if any segment scores below this, is invalid or is untranslated. "
            "0 disables the gate."
        ),
    ] = None,
    allow_untranslated: Annotated[
        bool,
        typer.Option(
            "--allow-untranslated",
            help="Let an empty target pass --fail-under, unless it is marked as translated.",
        ),
    ] = False,
    fail_on_critical: Annotated[
        bool,
        typer.Option("--fail-on-critical", help="Exit with 1 if any highlight is critical."),
    ] = False,
    min_score: Annotated[
        float | None, typer.Option(help="Clean a TMX: remove the units that score below this.")
    ] = None,
    removed: Annotated[
        Path | None,
        typer.Option(
            help="The TMX for the removed units. For -o NAME.tmx, NAME.removed.tmx by default.",
            dir_okay=False,
        ),
    ] = None,
    force: ForceOption = False,
    attention: Annotated[
        bool, typer.Option("--attention", help="Add each word's attention to JSON Lines.")
    ] = False,
    target_file: options.TargetFile = None,
    source_lang: options.SourceLang = "",
    target_lang: options.TargetLang = "",
    glossary: options.GlossaryFile = None,
    tm: options.MemoryFiles = None,
    *,
    engine_options: options.EngineOptions,
    ray: Annotated[
        str | None,
        typer.Option(
            help="Score on this Ray cluster.", rich_help_panel="Model or daemon", metavar="ADDRESS"
        ),
    ] = None,
) -> None:
    """Score every segment, and highlight likely errors."""
    from segscore.documents import Document
    from segscore_exporters.formats import write_results
    from segscore_exporters.summary import Summary

    output_format = _choose_format(format, output, min_score)
    if min_score is not None:
        from segscore_exporters.memory import check_min_score

        check_min_score(min_score)
    elif removed:
        raise InputError("--removed goes with --min-score")
    if ray is not None and (engine_options.server or engine_options.has_hardware_options):
        raise InputError("--ray uses the cluster's cores: leave out --server, --device, --threads")
    reference_memory = options.open_memory(tm)
    references = [glossary, *(reference_memory.paths if reference_memory else ())]
    _report_skipped_resources(files)
    documents = find_bilingual_documents(files, target_file, source_lang, target_lang, *references)
    memory = None
    if min_score is not None:
        if len(documents) > 1 or not isinstance(documents[0], Document):
            raise InputError("--min-score cleans one TMX file at a time")
        memory = documents[0]
        removed = _choose_removed_path(removed, output, Path(memory.name))
    check_outputs_are_not_inputs(
        [output, removed], [*files, target_file, *references, *(Path(d.name) for d in documents)]
    )

    def create_engine() -> Engine:
        if ray is None:
            return options.open_engine(engine_options, memory=reference_memory)
        from segscore.cluster import ClusterScorer

        cluster = ClusterScorer(ray, engine_options.model)
        return wrap_in_project(options.apply_memory(cluster, reference_memory))

    summary = Summary(
        gate=fail_under, allow_untranslated=allow_untranslated, fail_on_critical=fail_on_critical
    )

    with (
        # No progress bar while results are printed to the terminal.
        track_progress(
            "segments", show_bar=bool(output) or not sys.stdout.isatty()
        ) as report_progress,
        closing(
            FileBatch(create_engine, report_progress, options.open_glossary(glossary), attention)
        ) as batch,
    ):

        def iter_results() -> Iterator[Result]:
            for document in documents:
                with batch.catch_input_error():
                    try:
                        yield from summary.count_results(batch.score_document(document))
                    except InputError as error:
                        summary.file_errors.append((document.name, str(error)))
                        raise
            reports_errors = output_format in ("sarif", "junit")
            if batch.failed_count and not (batch.finished_count or reports_errors):
                raise typer.Exit(EXIT_BAD_INPUT)

        if memory and removed and min_score is not None:
            scored = summary.count_results(batch.score_document(memory))
            _clean_memory(memory, scored, min_score, output, removed, force)
        else:
            with open_output(output, output_format, force=force) as out:
                write_results(output_format, iter_results(), out, summary)
                if output_format == "table":
                    out.write(f"{summary}\n".encode())
    if output or (output_format != "table" and sys.stderr.isatty()):
        print_status(str(summary))
    if batch.failed_count:
        raise typer.Exit(EXIT_BAD_INPUT)
    if summary.gate_failure_count:
        print_status(f"segscore: {_describe_gate(summary)}: {summary.gate_failure_count:,}")
        raise typer.Exit(EXIT_GATE_FAILED)
