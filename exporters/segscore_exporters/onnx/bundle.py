"""Merges a trained model and its encoder into the files of a bundle."""

import shutil
from collections.abc import Callable
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from segscore.scoring.loading import bundles
from segscore.scoring.loading.encoder import TOKENIZER_FILE, Weights
from segscore.scoring.loading.manifest import MANIFEST_FILE, TRAINED_FILE, Manifest
from segscore.scoring.loading.pruning import apply_pruning
from segscore.scoring.tokenization.wordpiece import compile_vocabulary
from segscore_exporters.onnx.graph import build_graph
from segscore_exporters.onnx.precision import Float16, Int8, Precision, quantise_rows

_PRECISIONS: dict[str, Precision] = {"cpu": Int8(), "cuda": Float16()}
_TABLE_BLOCK_ROWS = 16384


def _merge_trained_weights(weights: Weights, trained_file: Path) -> None:
    stored = load_file(trained_file)
    apply_pruning(weights, stored)
    weights |= {name: value.astype(np.float32) for name, value in stored.items()}
    for layer in [name.removesuffix(".up") for name in weights if name.endswith(".up")]:
        weights[f"{layer}.weight"] += weights.pop(f"{layer}.up") @ weights.pop(f"{layer}.down")


def write_bundle(
    model_directory: Path, output_directory: Path, report_progress: Callable[[str], None]
) -> None:
    manifest = Manifest.read(model_directory)
    encoder = manifest.encoder
    report_progress(f"Fetching and checking the encoder {encoder.name}")
    shutil.copyfile(encoder.fetch_file(TOKENIZER_FILE), output_directory / TOKENIZER_FILE)
    if not encoder.family_config.is_cross_encoder:
        compile_vocabulary(output_directory / TOKENIZER_FILE)
    weights = encoder.read_weights(manifest.shape.layers)

    report_progress("Building the model for this machine")
    table = weights.pop("words")
    integers, scales = np.empty(table.shape, np.int8), np.empty(len(table), np.float32)
    for start in range(0, len(table), _TABLE_BLOCK_ROWS):
        block = slice(start, start + _TABLE_BLOCK_ROWS)
        integers[block], scales[block] = quantise_rows(table[block])
    np.save(output_directory / bundles.EMBEDDINGS_FILE, integers)
    np.save(output_directory / bundles.EMBEDDING_SCALES_FILE, scales)
    del table, integers

    _merge_trained_weights(weights, model_directory / TRAINED_FILE)
    for device, precision in _PRECISIONS.items():
        graph = build_graph(manifest.shape, encoder.family_config, weights, precision)
        (output_directory / bundles.GRAPH_FILES[device]).write_bytes(graph.SerializeToString())
    for name in (TRAINED_FILE, MANIFEST_FILE):
        shutil.copyfile(model_directory / name, output_directory / name)
