"""The systems by name, and functions to train, cross-validate and load them."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
from safetensors import SafetensorError

from segscore.engine import Engine
from segscore.errors import InputError, ModelError
from segscore.scoring.loading.registry import is_shipped_name
from segscore_models.data.labelled_table import LabelledSegments
from segscore_models.systems.feature_cache import FeatureCache
from segscore_models.systems.feature_system import FeatureSystem, FeatureSystemConfig
from segscore_models.systems.folds import assign_source_ids, split_folds
from segscore_models.systems.learners import LEARNERS
from segscore_models.systems.model_selection import SELECTIONS
from segscore_models.systems.neuraltqe import NeuralSystem, NeuralSystemConfig
from segscore_models.systems.system import Predictions, ProgressCallback, System, read_description

SystemConfig = FeatureSystemConfig | NeuralSystemConfig

SYSTEMS: dict[str, SystemConfig] = {
    "quest": FeatureSystemConfig(("quest",), "svr"),
    "upc": FeatureSystemConfig(("upc",), "linear-svr"),
    "mobil": FeatureSystemConfig(("mobil",), "svr"),
    "full": FeatureSystemConfig(("yuan",), "xgboost"),
    "topncorr": FeatureSystemConfig(("yuan",), "xgboost", "topncorr"),
    "kbest": FeatureSystemConfig(("yuan",), "xgboost", "kbest"),
    "stacked": FeatureSystemConfig(("network", "quest"), "svr"),
    "neuraltqe": NeuralSystemConfig(attention=True),
    "neuraltqe-no-attention": NeuralSystemConfig(attention=False),
}
MIN_SOURCES = 10
EVALUATION_FOLDS = 5


def get_system_config(
    name: str, sets: tuple[str, ...] = (), learner: str = "", selection: str = ""
) -> SystemConfig:
    """Return the system `name`, with `sets`, `learner` and `selection` replaced if given."""
    for kind, given, known in (
        ("system", name, SYSTEMS),
        ("learner", learner, LEARNERS),
        ("selection", selection, SELECTIONS),
    ):
        if (given or kind == "system") and given not in known:
            raise InputError(f"no {kind} is called {given}: choose from {', '.join(known)}")
    config = SYSTEMS[name]
    if isinstance(config, FeatureSystemConfig):
        return FeatureSystemConfig(
            sets or config.sets, learner or config.learner, selection or config.selection
        )
    if sets or learner or selection:
        raise InputError(f"{name} has no features, learner or selection to replace")
    return config


def train_system(
    config: SystemConfig,
    table: LabelledSegments,
    feature_cache: FeatureCache,
    seed: int,
    report: ProgressCallback,
) -> System:
    sources = assign_source_ids(table.segments)
    for name, labels in table.labels.items():
        known = ~np.isnan(labels)
        if (source_count := len(set(sources[known]))) < MIN_SOURCES:
            raise InputError(
                f"{name} needs labels for at least {MIN_SOURCES} different sources, "
                f"but has them for {source_count}"
            )
        if not np.ptp(labels[known]):
            raise InputError(f"{name} is the same in every row, so there is nothing to learn")
    if isinstance(config, FeatureSystemConfig):
        return FeatureSystem.train(config, table, feature_cache, seed, report)
    return NeuralSystem.train(config, table, feature_cache, seed, report)


def cross_validate(
    config: SystemConfig,
    table: LabelledSegments,
    feature_cache: FeatureCache,
    seed: int,
    report: ProgressCallback,
) -> Predictions:
    """Predict each row of `table` with a system that was not trained on its source."""
    predictions = {name: np.empty(len(table.segments)) for name in table.labels}
    for done, (train_rows, test_rows) in enumerate(
        split_folds(assign_source_ids(table.segments), EVALUATION_FOLDS)
    ):
        report("Cross-validating", done, EVALUATION_FOLDS)
        system = train_system(
            config, table.select_rows(train_rows), feature_cache, seed, lambda *_: None
        )
        for name, values in system.predict(table.select_rows(test_rows)).items():
            predictions[name][test_rows] = values
    return predictions


def find_shipped_model(directory: Path) -> str | None:
    """Return the name of the shipped model that the system in `directory` was trained with."""
    with suppress(KeyError):
        name = str(read_description(directory)["model"]).partition(":")[0]
        return name if is_shipped_name(name) else None
    return None


def read_system(directory: Path, engine: Callable[[], Engine]) -> System:
    try:
        stored = read_description(directory)
        if stored["kind"] == "features":
            return FeatureSystem.read(directory, stored, engine)
        return NeuralSystem.read(directory, stored)
    except (ValueError, KeyError, TypeError, SafetensorError) as error:
        raise ModelError(f"the system in {directory} is damaged: {error!r}") from error
