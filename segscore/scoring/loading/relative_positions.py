"""Converts the relative position embeddings of a DeBERTa encoder into constant tables.

A layer adds two terms to the attention score of a query at i and a key at j: the query times
a position key, and the key times a position query, both for the distance i - j (He et al.,
"DeBERTa: Decoding-enhanced BERT with Disentangled Attention"). Neither table depends on the
input, and neither is trained.
"""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

MAX_TOKENS = 512
# DeBERTa divides its scores by this too, because each is the sum of three terms.
QUERY_DIVISOR = 3**0.5


def _compute_rows(distances: NDArray[np.int64], row_count: int) -> NDArray[np.int64]:
    """Return each distance's embedding row. Long distances share rows, on a logarithmic scale."""
    exact, magnitudes = row_count // 4, np.abs(distances)
    fraction = np.log(np.maximum(magnitudes, exact) / exact) / np.log((MAX_TOKENS - 1) / exact)
    buckets = np.minimum(magnitudes, exact) + np.ceil(fraction * (exact - 1)).astype(np.int64)
    rows: NDArray[np.int64] = (np.sign(distances) * buckets + row_count // 2).clip(0, row_count - 1)
    return rows


def compute_position_tables(
    embeddings: Floats, qkv_weight: Floats, qkv_bias: Floats
) -> tuple[Floats, Floats]:
    """Return a layer's position keys and position queries, each [2 * MAX_TOKENS, width].

    Row r is for a partner that follows the token by r + 1 - MAX_TOKENS positions.
    """
    queries, keys, _ = np.split(embeddings @ qkv_weight.T + qkv_bias, 3, axis=1)
    offsets, row_count = np.arange(1 - MAX_TOKENS, MAX_TOKENS + 1), len(embeddings)
    return keys[_compute_rows(-offsets, row_count)], queries[_compute_rows(offsets, row_count)]


def split_heads(table: Floats, head_count: int) -> Floats:
    """Return `table` as [heads, channels, rows], scaled like an attention score."""
    by_head = np.ascontiguousarray(table.T).reshape(head_count, -1, len(table))
    return np.asarray(by_head / by_head.shape[1] ** 0.5, np.float32)
