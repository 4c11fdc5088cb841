"""`segscore annotate`."""

from collections import Counter
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from segscore.errors import InputError
from segscore.overwriting import write_protected
from segscore.results import WEAK_BELOW
from segscore_cli import options
from segscore_cli.batch import FileBatch, ForceOption, open_output
from segscore_cli.inputs import check_outputs_are_not_inputs, find_documents
from segscore_cli.messages import EXIT_BAD_INPUT, print_status, track_progress

_READ_ONLY_SUFFIXES = (".csv", ".tsv", ".xlsx", ".jsonl", ".ndjson")


def _resolve_destinations(
    files: list[Path], paths: list[Path], output_name: str | None
) -> list[Path | None]:
    """Return the output path for each of `paths`; None means standard output.

    A single file goes to `output_name`. Several go into the directory `output_name`, each
    at its path relative to the directory in `files` that contains it.
    """
    if not output_name:
        if len(paths) > 1:
            raise InputError("several files need -o DIRECTORY or --in-place")
        return [None]
    output = Path(output_name)
    if (
        paths == files
        and len(paths) == 1
        and not (output.is_dir() or output_name.endswith(("/", "\\")))
    ):
        return [output]
    destinations: list[Path | None] = []
    for path in paths:
        directory = next((f for f in files if f in path.parents), path.parent)
        destinations.append(output / path.relative_to(directory))
    duplicate, count = Counter(destinations).most_common(1)[0]
    if count > 1:
        raise InputError(
            f"{count} inputs would be written to {duplicate}: annotate them separately"
        )
    return destinations


@options.expand_engine_options
def annotate_files(
    files: Annotated[list[Path], typer.Argument(help="CAT files or directories; - for stdin.")],
    output_name: Annotated[
        str | None,
        typer.Option(
            "--output", "-o", metavar="PATH", help="The new file, or a directory for several."
        ),
    ] = None,
    in_place: Annotated[bool, typer.Option("--in-place", help="Change the files.")] = False,
    force: ForceOption = False,
    all_segments: Annotated[
        bool, typer.Option("--all", help="Comment on every segment, not only the weak ones.")
    ] = False,
    threshold: Annotated[
        float, typer.Option(help="The score below which a segment is weak.")
    ] = WEAK_BELOW,
    remove: Annotated[bool, typer.Option("--remove", help="Take our marks out.")] = False,
    source_lang: options.SourceLang = "",
    target_lang: options.TargetLang = "",
    glossary: options.GlossaryFile = None,
    tm: options.MemoryFiles = None,
    *,
    engine_options: options.EngineOptions,
) -> None:
    """Write scores and highlights into a CAT file, as comments that its own tool shows."""
    from segscore_exporters.annotate import annotate, remove_annotations
    from segscore_exporters.summary import Summary

    if in_place and (output_name or Path("-") in files):
        raise InputError("--in-place goes with files, and without -o")
    output = Path(output_name) if output_name else None
    memory = options.open_memory(tm)
    memory_paths = memory.paths if memory else []
    documents = find_documents(
        files,
        source_lang,
        target_lang,
        exclude=[output, *memory_paths],
        exclude_suffixes=_READ_ONLY_SUFFIXES,
    )
    paths = [Path(document.name) for document in documents]
    destinations = paths if in_place else _resolve_destinations(files, paths, output_name)
    if not in_place:
        check_outputs_are_not_inputs(destinations, [*paths, glossary, *memory_paths])
    engine_factory = partial(options.open_engine, engine_options, memory=memory)
    summary = Summary(weak_below=threshold)

    with (
        track_progress("segments") as report_progress,
        closing(
            FileBatch(engine_factory, report_progress, options.open_glossary(glossary))
        ) as batch,
    ):
        for document, destination in zip(documents, destinations, strict=True):
            if destination and destination != output and not in_place:
                destination.parent.mkdir(parents=True, exist_ok=True)
            output_context = (
                write_protected(destination, force=force, in_place=True)
                if destination and in_place
                else open_output(destination, editable=True, force=force)
            )
            with batch.catch_input_error(), output_context as out:
                if remove:
                    remove_annotations(document, out)
                else:
                    results = summary.count_results(batch.score_document(document))
                    annotate(document, results, out, all_segments=all_segments, threshold=threshold)
    if batch.finished_count and not remove:
        print_status(str(summary))
    if batch.failed_count:
        raise typer.Exit(EXIT_BAD_INPUT)
