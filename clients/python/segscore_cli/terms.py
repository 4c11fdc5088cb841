"""`segscore terms`."""

from collections.abc import Iterator
from contextlib import nullcontext
from itertools import groupby, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from segscore.errors import InputError
from segscore.segments import Segment
from segscore_cli import options
from segscore_cli.batch import ForceOption, open_output
from segscore_cli.inputs import check_outputs_are_not_inputs, find_bilingual_documents
from segscore_cli.messages import print_status, track_progress
from segscore_cli.plain_text import replace_plain_text_advice
from segscore_cli.train import require_torch

if TYPE_CHECKING:
    from segscore.terms import FoundTerm

Format = Literal["table", "jsonl", "csv", "tbx"]
_FORMAT_BY_SUFFIX: dict[str, Format] = {
    ".txt": "table",
    ".jsonl": "jsonl",
    ".csv": "csv",
    ".tbx": "tbx",
}
_FILTER_PANEL, _FOREST_PANEL = "Which terms", "Your own forest"


def _read_lines(path: Path) -> list[str]:
    from segscore.documents import open_documents
    from segscore.documents.formats import detect_format

    (stream,) = (document.get_stream() for document in open_documents([path]))
    # Markup would be extracted as terms.
    if path.suffix.lower() != ".txt" and detect_format(stream) != "csv":
        raise stream.make_error(
            "not plain text: omit --monolingual for a CAT file, or save it as TXT"
        )
    return [line.strip() for line in stream.iter_stripped_lines()]


def _iter_plain_text_segments(files: list[Path], language: str) -> Iterator[Segment]:
    for path in files:
        if path.is_dir():
            raise InputError(f"{path} is a directory: with --monolingual, name the text files")
        for number, line in enumerate(_read_lines(path), 1):
            yield Segment(line, "", language, id=str(number), file=str(path))


def _truncate_per_language_pair(found: list[FoundTerm], limit: int | None) -> list[FoundTerm]:
    pairs = groupby(found, lambda term: (term.source_lang, term.target_lang))
    return [term for _, pair_terms in pairs for term in islice(pair_terms, limit)]


def _read_term_list(path: Path) -> list[str]:
    from segscore.checks.glossary import read_glossary

    if path.suffix.lower() == ".txt":
        return [line.partition("\t")[0] for line in _read_lines(path)]
    return [term.source for term in read_glossary(path).terms]


def _train_and_write_forest(
    jobs: list[list[Segment]], term_list: Path, output: Path, force: bool
) -> None:
    require_torch()
    from segscore.terms.candidates import TermCandidates
    from segscore_models.terms.training import label_candidates, train_forest

    listed = _read_term_list(term_list)
    found = (TermCandidates((s.source for s in job), job[0].source_lang) for job in jobs)
    corpora = [label_candidates(candidates, listed) for candidates in found if len(candidates)]
    forest = train_forest(corpora)
    with open_output(output, force=force) as out:
        out.write(forest.to_bytes())
    term_count = sum(corpus.is_term.sum() for corpus in corpora)
    print_status(f"Learned from {term_count:,} terms. Use it with --forest {output}")


@options.expand_engine_options
def extract_terms(
    files: Annotated[
        list[Path], typer.Argument(help="The job: CAT files, tables or directories; - for stdin.")
    ],
    format: Annotated[
        Format | None,
        typer.Option("--format", "-f", help="By default a table, or what the name in -o implies."),
    ] = None,
    output: options.Output = None,
    force: ForceOption = False,
    inconsistent: Annotated[
        bool,
        typer.Option(
            "--inconsistent",
            help="Only those translated in several ways.",
            rich_help_panel=_FILTER_PANEL,
        ),
    ] = False,
    min_count: Annotated[
        int, typer.Option(min=1, help="Only those used this often.", rich_help_panel=_FILTER_PANEL)
    ] = 1,
    min_score: Annotated[
        float, typer.Option(help="0 to 1; lower finds more.", rich_help_panel=_FILTER_PANEL)
    ] = 0.5,
    limit: Annotated[
        int | None,
        typer.Option(
            min=1, help="Only the first N of each language pair.", rich_help_panel=_FILTER_PANEL
        ),
    ] = None,
    learn: Annotated[
        Path | None,
        typer.Option(help="Train on this list of the job's terms.", rich_help_panel=_FOREST_PANEL),
    ] = None,
    forest: Annotated[
        Path | None,
        typer.Option(help="Judge with what --learn wrote.", rich_help_panel=_FOREST_PANEL),
    ] = None,
    monolingual: Annotated[
        bool,
        typer.Option("--monolingual", help="The files are plain text.", rich_help_panel="Input"),
    ] = False,
    target_file: options.TargetFile = None,
    source_lang: options.SourceLang = "",
    target_lang: options.TargetLang = "",
    *,
    engine_options: options.EngineOptions,
) -> None:
    """Find a job's terms, their translations, and those translated in more than one way."""
    from segscore.terms import Forest, TermOptions
    from segscore.terms.pipeline import find_terms_in_jobs, group_by_language_pair, is_translated
    from segscore_exporters.terms import write_terms

    output_format = format or options.infer_format(output, _FORMAT_BY_SUFFIX)
    if learn and (not output or forest):
        raise InputError("--learn writes a new forest: give -o FOREST, and no --forest")
    if output_format is None and not learn:
        raise InputError(f"cannot tell the format from the name {output}: give --format")
    if target_file and (len(files) != 1 or monolingual):
        raise InputError("--target-file goes with exactly one source file, and no --monolingual")
    inputs = [*files, target_file, learn, forest]
    if monolingual:
        segments = _iter_plain_text_segments(files, source_lang)
    else:
        documents = find_bilingual_documents(files, target_file, source_lang, target_lang, learn)
        inputs += [Path(document.name) for document in documents]
        segments = (segment for document in documents for segment in document.segments())
    check_outputs_are_not_inputs([output], inputs)
    classifier = Forest.from_bytes(forest.read_bytes(), str(forest)) if forest else None
    term_options = TermOptions(min_score, min_count, None if inconsistent else limit, classifier)
    with replace_plain_text_advice("for plain text, add --monolingual or --target-file"):
        jobs = group_by_language_pair(segments)
    if learn and output:
        _train_and_write_forest(jobs, learn, output, force)
        return

    # An untranslated job needs no model, and a translated one only the typing model's alignment.
    translated = any(is_translated(segment) for job in jobs for segment in job)
    with (
        open_output(
            output, output_format, editable=output_format in ("csv", "tbx"), force=force
        ) as out,
        options.open_engine(engine_options, typing=True) if translated else nullcontext() as engine,
    ):
        with track_progress("segments") as report_progress:
            found = find_terms_in_jobs(engine, jobs, term_options, report_progress)
        inconsistent_terms = [term for term in found if term.inconsistent]
        shown = _truncate_per_language_pair(inconsistent_terms, limit) if inconsistent else found
        write_terms(str(output_format), shown, out)
    for warning in dict.fromkeys(warning for term in found for warning in term.warnings):
        print_status(warning)
    translated_count = sum(bool(term.target) for term in found)
    print_status(
        f"Terms: {len(found):,}. With a translation: {translated_count:,}. "
        f"With several: {len(inconsistent_terms):,}."
    )
