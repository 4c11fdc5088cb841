"""`segscore evaluate`."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from segscore.errors import InputError
from segscore.scoring.loading.registry import get_chosen_model, resolve_model_directory
from segscore_cli import options, systems
from segscore_cli.inputs import check_outputs_are_not_inputs
from segscore_cli.messages import track_progress
from segscore_cli.train import require_torch

if TYPE_CHECKING:
    from segscore_models.evaluation.table import MetricTable

Format = Literal["table", "json"]
Split = Literal["test", "dev"]


def evaluate_model(
    data: options.DataOrTable,
    suite: Annotated[
        list[str] | None,
        typer.Option(help="mlqe-pe (the default), unseen, spans, planted, clean, or all."),
    ] = None,
    split: Annotated[Split, typer.Option(help="Choose between models on dev only.")] = "test",
    format: Annotated[Format, typer.Option("--format", "-f")] = "table",
    torch: Annotated[
        bool, typer.Option("--torch", help="Run the torch network instead of the ONNX bundle.")
    ] = False,
    system: Annotated[
        str | None,
        typer.Option(
            help=f"A trained system's directory, or one to cross-validate: {systems.SYSTEM_NAMES}.",
            rich_help_panel=systems.HELP_PANEL,
        ),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            *("--output", "-o"),
            help="Write each row's predictions, as CSV or JSON Lines.",
            dir_okay=False,
            rich_help_panel=systems.HELP_PANEL,
        ),
    ] = None,
    labels: systems.Labels = None,
    corpus: systems.CorpusFiles = None,
    mt_corpus: systems.MtCorpusFiles = None,
    source_corpus: systems.SourceCorpusFiles = None,
    target_corpus: systems.TargetCorpusFiles = None,
    sets: systems.Sets = None,
    learner: systems.Learner = "",
    selection: systems.Selection = "",
    source_lang: options.SourceLang = "",
    target_lang: options.TargetLang = "",
    model: options.Model = None,
    device: options.Device = "auto",
    threads: options.Threads = None,
) -> None:
    """Measure the model, or a published system, against human labels."""
    corpus_paths = systems.CorpusPaths(corpus, mt_corpus, source_corpus, target_corpus)
    has_training_options = any((*corpus_paths, sets, learner, selection))
    if data.is_dir():
        if system or output or labels or has_training_options:
            raise InputError("--system and its options need a labelled table as --data")
        _run_suites(data, suite or ["mlqe-pe"], split, format, torch, model, device, threads)
        return
    if suite or torch or split != "test":
        raise InputError("--suite, --split and --torch need the dataset directory as --data")
    import numpy as np

    from segscore.files import atomic_write
    from segscore_exporters.numbers import write_numbers
    from segscore_models.data import labelled_table
    from segscore_models.systems import catalogue
    from segscore_models.systems.label_metrics import evaluate_predictions
    from segscore_models.systems.system import SYSTEM_FILE

    system_directory = Path(system) if system and (Path(system) / SYSTEM_FILE).is_file() else None
    if has_training_options and (system_directory or not system):
        raise InputError("a corpus, set, learner or selection goes with the name of a --system")
    if system:
        systems.require_systems_extra()
    output_format = systems.infer_numbers_format(output)
    check_outputs_are_not_inputs([output], [data, *corpus_paths.list_files()])
    if system_directory and not get_chosen_model(model):
        model = catalogue.find_shipped_model(system_directory)
    engine_options = options.EngineOptions(model, device, threads, no_cache=True)
    with (
        systems.open_lazy_engine(engine_options) as engine,
        track_progress("steps") as report_progress,
    ):
        if system_directory:
            trained = catalogue.read_system(system_directory, engine)
            if labels:
                raise InputError(
                    f"this system's labels are {', '.join(trained.labels)}: omit --label"
                )
            source, target = trained.languages
            file = labelled_table.LabelledTable(data, source_lang or source, target_lang or target)
            available_labels = [name for name in trained.labels if name in file.columns]
            table = file.read_labels(
                available_labels if available_labels or output else trained.labels
            )
            title, predictions = str(system_directory), trained.predict(table)
        else:
            parts = tuple(sets or ()), learner, selection
            plan = catalogue.get_system_config(system, *parts) if system else None
            file = labelled_table.LabelledTable(data, source_lang, target_lang)
            table = file.read_labels(labels or file.infer_label_columns())
            if plan:
                table, feature_cache = systems.open_feature_cache(
                    table, corpus_paths, engine, model
                )
                title = f"{system}, cross-validated by source"
                predictions = catalogue.cross_validate(
                    plan, table, feature_cache, 0, report_progress
                )
            else:
                scores = np.array([r.score for r in engine().stream(table.segments)], float)
                title, predictions = engine().info().signature, dict.fromkeys(table.labels, scores)
    metrics = evaluate_predictions(predictions, table.labels, same_scale=bool(system))
    if output:
        columns = {f"predicted_{name}": values for name, values in predictions.items()}
        with atomic_write(output) as out:
            write_numbers(output_format, [(table.segments, columns)], out)
    if metrics:
        metadata = {"model": title, "rows": len(table.segments)}
        _print_tables(
            format, metadata, f"{title} on {len(table.segments):,} rows", {"label": metrics}
        )


def _print_tables(
    format: Format, metadata: Mapping[str, object], title: str, tables: dict[str, MetricTable]
) -> None:
    from segscore_models.evaluation.table import format_markdown_table

    if format == "json":
        print(json.dumps({**metadata, **tables}, indent=2))
    else:
        print(title)
        for name, table in tables.items():
            print(f"\n{format_markdown_table(name, table)}")


def _run_suites(
    data: Path,
    names: list[str],
    split: Split,
    format: Format,
    torch: bool,
    model: str | None,
    device: options.Device,
    threads: int | None,
) -> None:
    from segscore.scoring.loading.manifest import DEFAULT_EXPORTER, Manifest
    from segscore.scoring.pipeline import Pipeline
    from segscore.scoring.scorer import Scorer
    from segscore_models.evaluation.suites import EvaluationRun, select_suites

    suites = select_suites(names)
    scorer: Pipeline
    if torch:
        require_torch()
        if Manifest.read(resolve_model_directory(model)).exporter != DEFAULT_EXPORTER:
            raise InputError("--torch runs only our own network")
        from segscore_models.training.torch_runtime import load_torch_scorer

        scorer = load_torch_scorer(resolve_model_directory(model), device)
    else:
        scorer = Scorer(model, device=device, threads=threads)
    with scorer, track_progress("segments") as report_progress:
        run = EvaluationRun(scorer, data, split, report_progress)
        tables = {name: measure(run) for name, measure in suites.items()}
    signature = scorer.info().signature
    _print_tables(
        format, {"model": signature, "split": split}, f"{signature} on the {split} splits", tables
    )
