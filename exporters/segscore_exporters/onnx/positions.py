"""The attention bias of an encoder with relative positions, as in the torch `PositionTable`."""

from typing import Any

import numpy as np

from segscore.scoring.loading.encoder import Weights
from segscore.scoring.loading.relative_positions import MAX_TOKENS, split_heads
from segscore_exporters.onnx.builder import GraphBuilder


def build_position_bias(
    op: GraphBuilder,
    query: str,
    key: str,
    layer: Weights,
    heads: int,
    dtype: type[np.floating[Any]],
) -> str:
    """Return [segments, heads, tokens, tokens], from the projections `query` and `key`."""
    length = op("Shape", query, start=1, end=2)
    columns = op("Sub", [MAX_TOKENS], length), op("Add", [MAX_TOKENS], length)

    def compute_scores(vectors: str, name: str) -> str:
        by_head = op("Transpose", op("Reshape", vectors, [0, 0, heads, -1]), perm=[0, 2, 1, 3])
        table = op("Slice", split_heads(layer[name], heads).astype(dtype), *columns, [2])
        scores = op("Reshape", op("MatMul", by_head, table), [0, 0, -1])
        scores = op("Slice", scores, op("Sub", length, [1]), [-1], [2])
        rows = op("Reshape", scores, op("Concat", [0, 0], length, [-1], axis=0))
        return op("Slice", rows, [0], length, [3])

    by_key = op("Transpose", compute_scores(key, "position_queries"), perm=[0, 1, 3, 2])
    return op("Add", compute_scores(query, "position_keys"), by_key)
