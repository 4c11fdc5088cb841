"""NeuralTQE as a system. `Scorer` and the daemon can also load its directory as a model."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load, save

from segscore.files import atomic_write
from segscore.scoring.inference.runtime import onnxruntime
from segscore.scoring.loading.manifest import TRAINED_FILE, Manifest, NetworkConfig
from segscore_exporters.onnx.neuraltqe import ARCHITECTURE, build_graph, lookup_embeddings
from segscore_models.data.labelled_table import LabelledSegments
from segscore_models.systems.feature_cache import EncoderVocabulary, FeatureCache
from segscore_models.systems.system import Predictions, ProgressCallback, write_description


@dataclass(frozen=True)
class NeuralSystemConfig:
    attention: bool


@dataclass(frozen=True)
class NeuralSystem:
    labels: list[str]
    manifest: Manifest
    trained: bytes
    vocabulary: EncoderVocabulary
    # The encoder's table serves any pair.
    languages: tuple[str, ...] = ("", "")

    @classmethod
    def train(
        cls,
        config: NeuralSystemConfig,
        table: LabelledSegments,
        feature_cache: FeatureCache,
        seed: int,
        report: ProgressCallback,
    ) -> NeuralSystem:
        from segscore_models.systems.tqe_training import train_network

        table = table.select_rows(
            np.flatnonzero(~np.isnan(np.stack([*table.labels.values()])).all(axis=0))
        )
        vocabulary = feature_cache.vocabulary
        weights, calibration = train_network(
            table,
            vocabulary.tokenize_pairs(table),
            vocabulary.rows,
            feature_cache.engine(),
            config.attention,
            seed,
            report,
        )
        trained = save(weights)
        manifest = Manifest(
            "neuraltqe" if config.attention else "neuraltqe-no-attention",
            vocabulary.encoder,
            NetworkConfig(layers=0, apart_layers=0, rank=0),
            calibration,
            hashlib.sha256(trained).hexdigest(),
            ARCHITECTURE,
        )
        return cls(list(table.labels), manifest, trained, vocabulary)

    def predict(self, table: LabelledSegments) -> Predictions:
        weights, options = load(self.trained), onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        session = onnxruntime.InferenceSession(build_graph(weights).SerializeToString(), options)
        rows = []
        for pair in self.vocabulary.tokenize_pairs(table):
            feed = {name: getattr(pair, name)[None] for name in ("positions", "sides", "is_text")}
            feed["words"] = lookup_embeddings(weights, self.vocabulary.rows, pair.ids)[None]
            rows.append(session.run(["labels"], feed)[0][0])
        return dict(zip(self.labels, np.array(rows, float).T, strict=True))

    def write(self, directory: Path) -> None:
        with atomic_write(directory / TRAINED_FILE) as file:
            file.write(self.trained)
        self.manifest.write(directory)
        write_description(directory, {"kind": ARCHITECTURE, "labels": self.labels})

    @classmethod
    def read(cls, directory: Path, stored: dict[str, Any]) -> NeuralSystem:
        manifest = Manifest.read(directory)
        trained = manifest.read_trained_weights(directory)
        return cls(stored["labels"], manifest, trained, EncoderVocabulary(manifest.encoder))
