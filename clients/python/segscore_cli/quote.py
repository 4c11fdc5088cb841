"""`segscore quote`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from segscore.errors import InputError
from segscore_cli import options
from segscore_cli.batch import open_output
from segscore_cli.inputs import check_outputs_are_not_inputs, find_documents
from segscore_cli.messages import print_status, track_progress

if TYPE_CHECKING:
    from segscore.documents import Document

Format = Literal["table", "json", "xlsx", "html"]
_FORMAT_BY_SUFFIX: dict[str, Format] = {
    ".txt": "table",
    ".json": "json",
    ".xlsx": "xlsx",
    ".html": "html",
    ".htm": "html",
}
# Files that may belong to a job, but that directory traversal skips.
_SKIPPED_SUFFIXES = (
    ".txt",
    ".doc",
    ".docx",
    ".odt",
    ".rtf",
    ".pdf",
    ".pptx",
    ".xls",
    ".idml",
    ".zip",
)


def _check_input_directory(directory: Path, named: list[Path | None]) -> None:
    from segscore.planning.routing.job_directory import JOB_FILE, ORIGINAL_DIRECTORY
    from segscore.planning.routing.lane_assignment import format_ids

    if (directory / JOB_FILE).is_file() and (directory / ORIGINAL_DIRECTORY).is_dir():
        raise InputError(
            f"{directory} holds a routed job once for each lane: name one of its files"
        )
    known = {path.resolve() for path in named if path}
    skipped_paths = [
        str(path)
        for path in sorted(directory.rglob("[!.~]*"))
        if path.suffix.lower() in _SKIPPED_SUFFIXES and path.resolve() not in known
    ]
    if skipped_paths:
        print_status(
            f"Warning: not in the quote: {format_ids(skipped_paths)}. "
            "Name a .txt file to include it."
        )


def _find_job_documents(
    files: list[Path], source_lang: str, target_lang: str, memories: list[Path], output: Path | None
) -> list[Document]:
    from segscore.planning.quoting.job_files import find_job_files, is_finished_tmx

    named, paths, excluded = {path.resolve() for path in files}, list(files), list(memories)
    for directory in filter(Path.is_dir, files):
        job_files = find_job_files(directory, memories)
        _check_input_directory(directory, [*files, *job_files.word_files, output])
        if job_files.work == job_files.word_files:
            paths.remove(directory)
        paths += job_files.word_files
        for path in job_files.undeclared_memories:
            excluded.append(path)
            if path.resolve() not in named:
                print_status(
                    f"Warning: {path} is not in the quote, since it looks like a translation "
                    "memory. Give it with --tm to find matches, or name it to quote it."
                )
    found = find_documents(paths, source_lang, target_lang, exclude=excluded)
    # Count a file once, even if it is named twice or also found in a directory.
    documents = list({Path(document.name).resolve(): document for document in found}.values())
    # The shell expands "--tm *.tmx" to one memory and several inputs.
    for document in documents if memories else ():
        if is_finished_tmx(Path(document.name)):
            print_status(
                f"Warning: {document.name} is quoted as work. Each memory needs its own --tm."
            )
    return documents


def _choose_format(requested_format: Format | None, output: Path | None) -> Format:
    output_format = requested_format or options.infer_format(output, _FORMAT_BY_SUFFIX)
    if output_format is None:
        raise InputError(f"cannot tell the format from the name {output}: give --format")
    if output_format == "xlsx" and output is None and sys.stdout.isatty():
        raise InputError("a workbook needs a file: add -o QUOTE.xlsx")
    return output_format


@options.expand_engine_options
def quote_job(
    files: Annotated[
        list[Path],
        typer.Argument(help="CAT files, tables, Word or text files, or directories; - for stdin."),
    ],
    rate: Annotated[
        str | None, typer.Option(help="The price of one hour.", metavar="AMOUNT")
    ] = None,
    currency: Annotated[str, typer.Option(help="Such as EUR or USD.", metavar="CODE")] = "",
    profile: Annotated[
        str | None,
        typer.Option(help="From `segscore calibrate`: a name or a file.", metavar="NAME"),
    ] = None,
    grid: Annotated[
        str,
        typer.Option(
            envvar="SEGSCORE_GRID", help="Percentages of a new word: repetition=20,100=20,95=50."
        ),
    ] = "",
    words_per_hour: Annotated[
        float | None, typer.Option(help="For the flat estimate; the profile's, or 700.")
    ] = None,
    expect_mt: Annotated[
        bool, typer.Option("--expect-mt", help="Empty targets will be machine-translated first.")
    ] = False,
    tm: options.MemoryFiles = None,
    internal_matches: Annotated[
        bool, typer.Option(help="Price near repetitions within the job as fuzzy matches.")
    ] = True,
    segments: Annotated[
        bool, typer.Option("--segments", help="List each segment's time and difficulty.")
    ] = False,
    format: Annotated[
        Format | None,
        typer.Option("--format", "-f", help="By default a table, or what the name in -o implies."),
    ] = None,
    output: options.Output = None,
    source_lang: options.SourceLang = "",
    target_lang: options.TargetLang = "",
    *,
    engine_options: options.EngineOptions,
) -> None:
    """Estimate a job's hours, price and difficulty."""
    from segscore.planning import quoting
    from segscore.planning.discount_schedule import parse_grid
    from segscore.planning.inputs import iter_job_segments
    from segscore.planning.profiles import read_profile, resolve_profile_path
    from segscore_exporters.quotes import write_quote

    output_format = _choose_format(format, output)
    editor_profile = read_profile(profile) if profile else None
    memory = options.open_memory(tm)
    memory_paths = memory.paths if memory else []
    quote_options = quoting.QuoteOptions(
        rate,
        currency,
        editor_profile,
        parse_grid(grid),
        words_per_hour,
        expect_mt,
        segments,
        memory,
        internal_matches,
    )
    documents = _find_job_documents(files, source_lang, target_lang, memory_paths, output)
    input_paths = [
        *(Path(d.name) for d in documents),
        *memory_paths,
        resolve_profile_path(profile) if profile else None,
    ]
    check_outputs_are_not_inputs([output], input_paths)
    # Parse every file before the model loads: skipping an invalid one would understate the quote.
    total = sum(bool(segment.source.strip()) for segment in iter_job_segments(documents))
    with open_output(output) as out:
        with (
            track_progress("segments") as report_progress,
            options.open_engine(engine_options) as engine,
        ):
            quoted = quoting.quote(
                engine, documents, quote_options, lambda n: report_progress("Quoting", n, total)
            )
        write_quote(output_format, quoted, out)
    if output:
        price = "" if quoted.price is None else f", {quoted.price:,} {quoted.currency}".rstrip()
        print_status(
            f"{quoted.hours:,} hours (80%: {quoted.hours_low:,} to {quoted.hours_high:,}){price}."
        )
        for warning in quoted.warnings:
            print_status(f"Warning: {warning}")
