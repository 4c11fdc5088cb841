"""`segscore features`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

import typer

from segscore_cli import options, systems
from segscore_cli.inputs import check_outputs_are_not_inputs
from segscore_cli.messages import track_progress


@options.expand_engine_options
def export_features(
    file: Annotated[Path, typer.Argument(help="A CAT file, a table or JSON Lines.")],
    sets: systems.Sets = None,
    corpus: systems.CorpusFiles = None,
    mt_corpus: systems.MtCorpusFiles = None,
    source_corpus: systems.SourceCorpusFiles = None,
    target_corpus: systems.TargetCorpusFiles = None,
    labels: systems.Labels = None,
    format: Annotated[
        Literal["csv", "jsonl"] | None,
        typer.Option("--format", "-f", help="By default csv, or what the name in -o implies."),
    ] = None,
    output: options.Output = None,
    source_lang: options.SourceLang = "",
    target_lang: options.TargetLang = "",
    *,
    engine_options: options.EngineOptions,
) -> None:
    """Export the published systems' features as named columns; QuEst's 17 by default."""
    import numpy as np

    from segscore.engine import iter_chunks
    from segscore_cli.batch import open_output
    from segscore_exporters.numbers import ColumnBlock, write_numbers
    from segscore_models.data.labelled_table import LabelledTable
    from segscore_models.features import Corpus, Pairs, extract
    from segscore_models.features.pairs import get_language_pair
    from segscore_models.features.sets import select_feature_sets

    feature_sets, format = (
        select_feature_sets(sets or ["quest"]),
        format or systems.infer_numbers_format(output),
    )
    corpus_paths = systems.CorpusPaths(corpus, mt_corpus, source_corpus, target_corpus)
    check_outputs_are_not_inputs([output], [file, *corpus_paths.list_files()])
    table = LabelledTable(file, source_lang, target_lang).read_labels(labels or [])
    get_language_pair(table.segments)
    table, (human, machine, monolingual) = systems.load_corpora(table, corpus_paths)
    with (
        systems.open_lazy_engine(engine_options) as engine,
        track_progress("segments", show_bar=bool(output)) as report_progress,
        open_output(output, format) as out,
    ):
        tables = Corpus(human, machine, engine, monolingual) if human else None

        def iter_blocks() -> Iterator[ColumnBlock]:
            done = 0
            for chunk in iter_chunks(table.segments):
                report_progress("Extracting", done, len(table.segments))
                part = table.select_rows(np.arange(done, done := done + len(chunk)))
                pairs = Pairs(chunk, tables, engine, part.references, part.back_translations)
                labelled = {f"label_{name}": values for name, values in part.labels.items()}
                yield chunk, labelled | extract(feature_sets, pairs)

        write_numbers(format, iter_blocks(), out)
