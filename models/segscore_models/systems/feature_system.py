"""A system of features and a regressor for each label."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file, save

from segscore.engine import Engine
from segscore.errors import InputError
from segscore.files import atomic_write
from segscore_models.data.labelled_table import LabelledSegments
from segscore_models.features import Corpus, sets
from segscore_models.features.pairs import get_language_pair
from segscore_models.systems.feature_cache import FeatureCache
from segscore_models.systems.folds import assign_source_ids
from segscore_models.systems.regressor import Regressor
from segscore_models.systems.system import Predictions, ProgressCallback, write_description

CORPUS_FILE = "corpus.safetensors"
LEARNED_FILE = "learned.safetensors"


@dataclass(frozen=True)
class FeatureSystemConfig:
    sets: tuple[str, ...]
    learner: str
    selection: str = "none"


def _get_model_id(engine: Engine) -> str:
    """Return the name and digest of `engine`'s model, without the device and release."""
    return engine.info().signature.partition("|")[0]


@dataclass(frozen=True)
class FeatureSystem:
    config: FeatureSystemConfig
    feature_cache: FeatureCache
    regressors: dict[str, Regressor]
    languages: tuple[str, ...]
    # The model whose outputs or vectors the features took, if they took any.
    model: str | None

    @property
    def labels(self) -> list[str]:
        return list(self.regressors)

    @classmethod
    def train(
        cls,
        config: FeatureSystemConfig,
        table: LabelledSegments,
        feature_cache: FeatureCache,
        seed: int,
        report: ProgressCallback,
    ) -> FeatureSystem:
        report("Extracting features", 0, 0)
        columns, sources, regressors = (
            feature_cache.get_columns(config.sets, table),
            assign_source_ids(table.segments),
            {},
        )
        for done, (name, labels) in enumerate(table.labels.items()):
            report("Fitting", done, len(table.labels))
            regressors[name] = Regressor.fit(
                columns, labels, sources, config.learner, config.selection, seed
            )
        model = (
            _get_model_id(feature_cache.engine())
            if sets.MODEL_DEPENDENT_SETS.intersection(config.sets)
            else None
        )
        return cls(config, feature_cache, regressors, get_language_pair(table.segments), model)

    def predict(self, table: LabelledSegments) -> Predictions:
        if get_language_pair(table.segments) != self.languages:
            raise InputError(f"the system was trained on {'-'.join(self.languages)} only")
        if self.model and self.model != _get_model_id(self.feature_cache.engine()):
            raise InputError(
                f"the system was trained with the model {self.model}: "
                "name that with --model, or train the system again"
            )
        columns = self.feature_cache.get_columns(self.config.sets, table)
        return {name: regressor.predict(columns) for name, regressor in self.regressors.items()}

    def write(self, directory: Path) -> None:
        if self.feature_cache.corpus:
            self.feature_cache.corpus.write(directory / CORPUS_FILE)
        arrays = {
            f"{label}/{name}": np.ascontiguousarray(array)
            for label, regressor in self.regressors.items()
            for name, array in regressor.arrays.items()
        }
        with atomic_write(directory / LEARNED_FILE) as file:
            file.write(save(arrays))
        metadata = {"plan": asdict(self.config), "languages": self.languages, "model": self.model}
        columns = {label: regressor.columns for label, regressor in self.regressors.items()}
        has_corpus = bool(self.feature_cache.corpus)
        write_description(
            directory, {"kind": "features", **metadata, "corpus": has_corpus, "columns": columns}
        )

    @classmethod
    def read(
        cls, directory: Path, stored: dict[str, Any], engine: Callable[[], Engine]
    ) -> FeatureSystem:
        config, arrays = FeatureSystemConfig(**stored["plan"]), load_file(directory / LEARNED_FILE)
        regressors = {
            label: Regressor(
                config.learner,
                columns,
                {n.partition("/")[2]: a for n, a in arrays.items() if n.startswith(f"{label}/")},
            )
            for label, columns in stored["columns"].items()
        }
        feature_cache = FeatureCache(
            Corpus.read(directory / CORPUS_FILE) if stored["corpus"] else None, engine
        )
        return cls(config, feature_cache, regressors, tuple(stored["languages"]), stored["model"])
