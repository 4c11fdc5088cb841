"""`segscore grade`."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, BinaryIO, Literal

import typer

from segscore.errors import InputError
from segscore.files import require_empty_directory
from segscore_cli import options
from segscore_cli.batch import open_output
from segscore_cli.inputs import check_outputs_are_not_inputs, find_bilingual_documents
from segscore_cli.messages import EXIT_BAD_INPUT, print_error, print_status, track_progress
from segscore_cli.plain_text import replace_plain_text_advice

if TYPE_CHECKING:
    from segscore.documents import Document, ParallelText
    from segscore.grading import GradedDocument
    from segscore.segments import Segment

Format = Literal["table", "jsonl", "csv", "xlsx", "html"]
Per = Literal["sentence", "document"]
_FORMAT_BY_SUFFIX: dict[str, Format] = {
    **{".txt": "table", ".jsonl": "jsonl", ".ndjson": "jsonl", ".csv": "csv"},
    **{".xlsx": "xlsx", ".html": "html", ".htm": "html"},
}
# Includes unsupported formats, so that each of those files is reported instead of skipped.
_SUBMISSION_SUFFIXES = (".txt", ".docx", ".doc", ".odt", ".rtf", ".pdf", ".pages", ".md")


def _list_submissions(directory: Path) -> list[Path]:
    return [
        file
        for file in sorted(directory.rglob("*"))
        if file.suffix.lower() in _SUBMISSION_SUFFIXES
        and not any(name.startswith((".", "~$")) for name in file.relative_to(directory).parts)
    ]


def _iter_translation_paths(
    paths: Sequence[Path], excluded_paths: Iterable[Path | None]
) -> Iterator[Path]:
    excluded = {path.resolve() for path in excluded_paths if path}
    for path in paths:
        if not path.is_dir():
            yield path
        elif found := [file for file in _list_submissions(path) if file.resolve() not in excluded]:
            yield from found
        else:
            raise InputError(f"{path}: no translation (TXT or DOCX) in this directory")


def _read_valid_files[File, Content](
    files: Sequence[File], read: Callable[[File], Content]
) -> list[Content]:
    """Return `read(file)` for each of `files`, printing and skipping those with an `InputError`."""
    contents = []
    for file in files:
        try:
            contents.append(read(file))
        except InputError as error:
            print_error(error)
    if not contents:
        raise typer.Exit(EXIT_BAD_INPUT)
    return contents


def _reject_unaligned_texts(paths: Iterable[Path]) -> None:
    """Raise `InputError` if `paths` has a DOCX file or a directory of submissions.

    A directory is in `paths` only if it has no bilingual file. A TXT file may be a table.
    """
    for path in paths:
        if path.suffix.lower() == ".docx" or (path.is_dir() and _list_submissions(path)):
            raise InputError(f"{path}: to grade whole texts, name their source with --source")


def _read_aligned_segments(document: Document | ParallelText) -> tuple[str, list[Segment]]:
    with replace_plain_text_advice("to grade whole texts, name their source with --source"):
        return document.name, list(document.segments())


def _check_output_paths(feedback: Path, output: Path | None) -> None:
    """Validate `feedback` and `output` before writing: a retry would find `feedback` non-empty."""
    require_empty_directory(feedback)
    if output is None:
        return
    directory, output_path = feedback.resolve(), output.resolve()
    if output_path == directory or (
        output_path.parent == directory and output_path.suffix.lower() == ".html"
    ):
        raise InputError(f"{output} could replace the feedback pages: give -o another path")
    if output_path.parent != directory and not output_path.parent.is_dir():
        raise InputError(f"{output}: there is no such directory")


def _write_grades(
    documents: Sequence[GradedDocument], format: Format, by_segment: bool, out: BinaryIO
) -> None:
    if format == "table":
        from segscore_exporters.grades.terminal import write_table

        write_table(documents, out, by_segment)
    elif format == "html":
        from segscore_exporters.grades.pages import write_report

        write_report(documents, out)
    elif format == "xlsx":
        from segscore_exporters.grades.workbook import write_workbook

        write_workbook(documents, out)
    else:
        from segscore_exporters.grades.rows import write_csv, write_json_lines

        (write_csv if format == "csv" else write_json_lines)(documents, out, by_segment)


@options.expand_engine_options
def grade_files(
    files: Annotated[
        list[Path],
        typer.Argument(
            help="What `score` takes or, with --source, TXT and DOCX files or directories."
        ),
    ],
    source: Annotated[
        Path | None,
        typer.Option(help="The text that the files translate.", rich_help_panel="Input"),
    ] = None,
    feedback: Annotated[
        Path | None,
        typer.Option(help="Write a page for each student into this new directory.", metavar="DIR"),
    ] = None,
    format: Annotated[
        Format | None,
        typer.Option("--format", "-f", help="By default a table, or what the name in -o implies."),
    ] = None,
    output: options.Output = None,
    per: Annotated[
        Per | None,
        typer.Option(help="What a row is. By default a sentence in JSON Lines or for one file."),
    ] = None,
    compare: Annotated[
        bool, typer.Option(help="Use the other translations of a sentence as evidence.")
    ] = True,
    target_file: options.TargetFile = None,
    source_lang: options.SourceLang = "",
    target_lang: options.TargetLang = "",
    glossary: options.GlossaryFile = None,
    *,
    engine_options: options.EngineOptions,
) -> None:
    """Grade people's translations on the ATA rubric, by sentence and as a whole."""
    from segscore import grading
    from segscore.documents import Document

    output_format = format or options.infer_format(output, _FORMAT_BY_SUFFIX)
    if output_format is None:
        raise InputError(f"cannot tell the format from the name {output}: give --format")
    if output_format == "xlsx" and output is None and sys.stdout.isatty():
        raise InputError("an XLSX report needs a file: add -o GRADES.xlsx")
    if target_file and (len(files) != 1 or source):
        raise InputError("--target-file goes with exactly one source file, and no --source")
    if feedback:
        _check_output_paths(feedback, output)
    auxiliary_paths = [source, target_file, glossary]
    run: Callable[..., list[GradedDocument]]
    if source:
        paths = list(_iter_translation_paths(files, auxiliary_paths))
        check_outputs_are_not_inputs([output], [*auxiliary_paths, *paths])
        text = grading.read_text(Document(source))
        texts = _read_valid_files(paths, lambda path: grading.read_text(Document(path)))
        failed_count = len(paths) - len(texts)
        run = partial(
            grading.grade_class,
            source=text,
            translations=texts,
            source_lang=source_lang,
            target_lang=target_lang,
        )
    else:
        found = find_bilingual_documents(files, target_file, source_lang, target_lang, glossary)
        paths = [Path(document.name) for document in found]
        _reject_unaligned_texts(paths)
        check_outputs_are_not_inputs([output], [*auxiliary_paths, *files, *paths])
        aligned = _read_valid_files(found, _read_aligned_segments)
        failed_count = len(found) - len(aligned)
        run = partial(grading.grade_documents, documents=aligned)
    grade_options = grading.GradeOptions(compare, options.open_glossary(glossary))

    with (
        options.open_engine(engine_options) as engine,
        track_progress("done") as report_progress,
    ):
        documents = run(engine, options=grade_options, report=report_progress)
    if feedback:
        from segscore_exporters.grades.pages import CLASS_PAGE, write_pages

        write_pages(documents, feedback)
        print_status(f"The class table and feedback pages start at {feedback / CLASS_PAGE}")
    by_segment = (
        per == "sentence" if per else output_format == "jsonl" or len(documents) + failed_count == 1
    )
    with open_output(output, output_format) as out:
        _write_grades(documents, output_format, by_segment, out)
    if output_format in ("jsonl", "csv"):
        for warning in dict.fromkeys(w for document in documents for w in document.warnings):
            print_status(warning)
    if failed_count:
        raise typer.Exit(EXIT_BAD_INPUT)
