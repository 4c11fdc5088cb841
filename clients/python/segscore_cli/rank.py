"""`segscore rank`."""

import io
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from segscore.errors import InputError
from segscore_cli import options
from segscore_cli.batch import ForceOption, open_output
from segscore_cli.inputs import check_outputs_are_not_inputs, find_documents
from segscore_cli.messages import print_status, track_progress
from segscore_cli.plain_text import replace_plain_text_advice

if TYPE_CHECKING:
    from segscore.documents import Document
    from segscore.ranking.readers import RankingInput

Format = Literal["table", "jsonl", "csv"]
_FORMAT_BY_SUFFIX: dict[str, Format] = {".txt": "table", ".jsonl": "jsonl", ".csv": "csv"}


def _normalize_suffix(name: str) -> str:
    suffix = Path(name).suffix.lower()
    return ".xliff" if suffix in (".xlf", ".xlf2", ".xml") else suffix


def _require_editable_document(job: RankingInput, output: str) -> Document:
    """Return `job` if `--best` can write a copy of it to `output`. Runs before the model loads."""
    from segscore.documents import Document, edit

    advice = "for --best, put an XLIFF, TMX or PO file first, or end -o in .jsonl, .csv or .txt"
    if not isinstance(job, Document):
        raise InputError(advice)
    try:
        edit(job, {}, io.BytesIO())
    except InputError:
        raise InputError(advice) from None
    if len({_normalize_suffix(job.name), _normalize_suffix(output)} - {""}) > 1:
        raise InputError(f"--best writes a copy of {job.name}, so -o must end as that name does")
    return job


@options.expand_engine_options
def rank_translations(
    files: Annotated[
        list[Path],
        typer.Argument(help="Copies of one job, or one file that holds candidates; - for stdin."),
    ],
    format: Annotated[
        Format | None,
        typer.Option("--format", "-f", help="By default a table, or what the name in -o implies."),
    ] = None,
    output: options.Output = None,
    best: Annotated[
        bool, typer.Option("--best", help="Write the job with the best candidate in each segment.")
    ] = False,
    replace_confirmed: Annotated[
        bool, typer.Option("--replace-confirmed", help="Let --best replace confirmed targets.")
    ] = False,
    force: ForceOption = False,
    method: Annotated[
        Literal["combined", "score"],
        typer.Option(help="Also weigh the candidates against each other, or go by score alone."),
    ] = "combined",
    source_file: Annotated[
        Path | None,
        typer.Option(help="The source of text files, line by line.", rich_help_panel="Input"),
    ] = None,
    source_lang: options.SourceLang = "",
    target_lang: options.TargetLang = "",
    glossary: options.GlossaryFile = None,
    *,
    engine_options: options.EngineOptions,
) -> None:
    """Rank several translations of each segment, and say which engine or vendor is better."""
    from segscore import ranking
    from segscore.documents import ParallelText
    from segscore.ranking.best import MIN_REPLACEMENT_MARGIN
    from segscore_exporters.ranks import (
        write_best_texts,
        write_rankings,
        write_replacements,
        write_system_comparison,
    )

    output_format = format or options.infer_format(output, _FORMAT_BY_SUFFIX)
    if best and not output:
        raise InputError("--best writes a file: add -o FILE")
    if replace_confirmed and not best:
        raise InputError("--replace-confirmed goes with --best")
    if best and output and format and output.suffix.lower() not in ("", *_FORMAT_BY_SUFFIX):
        raise InputError(f"with --best, the name {output} decides the format: omit --format")
    if output_format is None and not best:
        raise InputError(f"cannot tell the format from the name {output}: give --format or --best")
    jobs: list[RankingInput] = (
        [ParallelText(source_file, file, source_lang, target_lang) for file in files]
        if source_file
        else [*find_documents(files, source_lang, target_lang, exclude=[glossary])]
    )
    check_outputs_are_not_inputs(
        [output], [source_file, glossary, *(Path(job.name) for job in jobs)]
    )
    rank_options = ranking.RankOptions(method, options.open_glossary(glossary))
    with replace_plain_text_advice(
        "give one file for each system, and for plain text add --source-file"
    ):
        contests = ranking.read_contests(jobs)
    edited = None if output_format else _require_editable_document(jobs[0], str(output))
    written = None

    with (
        open_output(output, None if edited else output_format, editable=best, force=force) as out,
        options.open_engine(engine_options) as engine,
    ):
        rankings = []
        with track_progress("segments") as report_progress:
            for each in ranking.rank(engine, contests, rank_options):
                rankings.append(each)
                report_progress("Ranking", len(rankings), len(contests))
        comparison = ranking.compare(rankings)
        if edited:
            ranked = zip(contests, rankings, strict=True)
            written = ranking.write_best(edited, ranked, out, replace_confirmed=replace_confirmed)
        elif best:
            write_best_texts(str(output_format), rankings, out)
        else:
            write_rankings(str(output_format), rankings, out)
        if output_format == "table" and not best:
            out.write(b"\n")
            write_system_comparison(comparison, out)
    if written:
        write_replacements(written.replacements, sys.stderr.buffer)
        print_status(f"Targets replaced: {written.replaced_count:,}.")
        if written.held_back:
            print_status(
                "Best not taken, for a lock, a confirmation, its tags or a lead of under "
                f"{MIN_REPLACEMENT_MARGIN} points: {written.held_back:,}."
            )
    for warning in dict.fromkeys(warning for each in rankings for warning in each.warnings):
        print_status(warning)
    if output or output_format != "table":
        write_system_comparison(comparison, sys.stderr.buffer)
