"""`segscore train`."""

from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from segscore.errors import InputError
from segscore.scoring.loading.registry import resolve_model_directory
from segscore_cli import options, systems
from segscore_cli.messages import print_status, track_progress


def require_torch() -> None:
    if not all(map(find_spec, ("torch", "sklearn", "sacrebleu"))):
        raise InputError("this needs the train extra: run `pip install '.[train]'` in the checkout")


def train_model(
    data: options.DataOrTable,
    output: Annotated[
        Path,
        typer.Option("--output", "-o", file_okay=False, help="The directory for the new model."),
    ],
    recipe: Annotated[
        str | None,
        typer.Option(help="A recipe from docs/training.md (mlqe-pe by default), or a file."),
    ] = None,
    start_from: Annotated[
        str | None, typer.Option(help="Continue from this model's weights.", metavar="MODEL")
    ] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="Replaces the recipe's seed.")] = None,
    system: Annotated[
        str | None,
        typer.Option(
            help=f"Train this on the table instead: {systems.SYSTEM_NAMES}.",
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
) -> None:
    """Train our network, resuming if run again, or a published system on a labelled table."""
    corpus_paths = systems.CorpusPaths(corpus, mt_corpus, source_corpus, target_corpus)
    if system is None:
        if data.is_file() or any((labels, *corpus_paths, sets, learner, selection, model)):
            raise InputError(
                f"a table, --model and the systems' options need --system: {systems.SYSTEM_NAMES}"
            )
        _train_network(data, output, recipe or "mlqe-pe", start_from, seed, device)
        return
    if recipe or start_from:
        raise InputError("--recipe and --start-from do not go with --system")
    systems.require_systems_extra()
    from segscore.files import require_empty_directory, write_directory_atomically
    from segscore_models.data.labelled_table import LabelledTable
    from segscore_models.systems import catalogue

    plan = catalogue.get_system_config(system, tuple(sets or ()), learner, selection)
    require_empty_directory(output)
    file = LabelledTable(data, source_lang, target_lang)
    table = file.read_labels(labels or file.infer_label_columns())
    engine_options = options.EngineOptions(model, device, no_cache=True)
    with (
        systems.open_lazy_engine(engine_options) as engine,
        track_progress("steps") as report_progress,
    ):
        table, feature_cache = systems.open_feature_cache(table, corpus_paths, engine, model)
        trained = catalogue.train_system(plan, table, feature_cache, seed or 0, report_progress)
    with write_directory_atomically(output) as directory:
        trained.write(directory)
    scoring_hint = f", and score with --model {output}" if system.startswith("neuraltqe") else ""
    print_status(f"Trained. Use it with `segscore evaluate --system {output}`{scoring_hint}")


def _train_network(
    data: Path,
    output: Path,
    recipe: str,
    start_from: str | None,
    seed: int | None,
    device: options.Device,
) -> None:
    require_torch()
    from segscore_models.training.recipe import Recipe
    from segscore_models.training.train import train_model

    plan = Recipe.read(recipe)
    with track_progress("steps") as report_progress:
        train_model(
            plan if seed is None else replace(plan, seed=seed),
            data,
            output,
            report_progress,
            device,
            resolve_model_directory(start_from) if start_from else None,
        )
    print_status(f"Trained. Fit its small models with `segscore model refit --model {output}`.")
