"""`segscore compare`."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Literal

import typer

from segscore.errors import InputError
from segscore_cli import options
from segscore_cli.batch import open_output
from segscore_cli.inputs import check_outputs_are_not_inputs
from segscore_cli.job_inputs import find_job_documents
from segscore_cli.messages import track_progress

Format = Literal["table", "json", "html"]
_FORMAT_BY_SUFFIX: dict[str, Format] = {
    ".txt": "table",
    ".json": "json",
    ".html": "html",
    ".htm": "html",
}


def _choose_format(output: Path | None, format: Format | None) -> Format:
    if not (output_format := format or options.infer_format(output, _FORMAT_BY_SUFFIX)):
        raise InputError(f"cannot tell the format from the name {output}: give --format")
    return output_format


@options.expand_engine_options
def compare_versions(
    before: Annotated[Path, typer.Argument(help="A file, package or directory before editing.")],
    after: Annotated[Path, typer.Argument(help="The same after editing.")],
    output: Annotated[
        list[Path] | None,
        typer.Option("--output", "-o", help="Write to this file. Repeatable.", dir_okay=False),
    ] = None,
    format: Annotated[
        Format | None, typer.Option("--format", "-f", help="By default from the output's name.")
    ] = None,
    source_lang: options.SourceLang = "",
    target_lang: options.TargetLang = "",
    glossary: options.GlossaryFile = None,
    tm: options.MemoryFiles = None,
    *,
    engine_options: options.EngineOptions,
) -> None:
    """Show what was edited between two versions, with scores and errors before and after."""
    from segscore.comparing import compare_documents
    from segscore_exporters.comparisons import write_comparison

    formats = {path: _choose_format(path, format) for path in output or (None,)}
    for path in (before, after):
        if str(path) != "-" and not path.exists():
            raise InputError(f"{path}: no such file or directory")
    # One version may lie inside the other's directory.
    old, new = (
        find_job_documents([path], source_lang, target_lang, [other, glossary, *(tm or ())])
        for path, other in ((before, after), (after, before))
    )
    check_outputs_are_not_inputs([*formats], [glossary, *(Path(d.name) for d in (*old, *new))])
    roots = before if before.is_dir() else None, after if after.is_dir() else None
    terms = options.open_glossary(glossary)
    with ExitStack() as stack:
        streams = {path: stack.enter_context(open_output(path)) for path in formats}
        with (
            options.open_engine(engine_options, memory=options.open_memory(tm)) as engine,
            track_progress("segments") as report_progress,
        ):
            comparison = compare_documents(
                engine, old, new, glossary=terms, roots=roots, report_progress=report_progress
            )
        for output_path, stream in streams.items():
            write_comparison(formats[output_path], comparison, stream)
