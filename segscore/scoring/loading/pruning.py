"""Removes a model's pruned attention heads and feed-forward units from encoder weights.

For each layer's two output projections, a model stores the indices of the retained
input channels (`kept`), and a low-rank correction (`mend_*`) that approximates the
pruned channels from the retained ones.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from segscore.scoring.loading.encoder import Weights

StoredTensors = Mapping[str, NDArray[Any]]

# Maps each projection whose input channels are pruned to the projection that outputs them.
UPSTREAM_PROJECTIONS = {"out": "qkv", "contract": "expand"}
_PRUNING_SUFFIXES = ("kept", "mend_up", "mend_down", "mend_bias")


def select_pruning_tensors(stored: StoredTensors) -> dict[str, NDArray[Any]]:
    return {name: value for name, value in stored.items() if name.endswith(_PRUNING_SUFFIXES)}


def get_upstream_rows(kept: NDArray[Any], channels: int, rows: int) -> NDArray[np.int64]:
    """Return the rows of the upstream projection that produce the `kept` channels.

    A head's channels occur three times: in the queries, the keys and the values.
    """
    return np.concatenate([start + kept.astype(np.int64) for start in range(0, rows, channels)])


def apply_pruning(weights: Weights, stored: StoredTensors) -> None:
    """Prune `weights` in place, as the tensors in `stored` specify."""
    for name in [name.removesuffix(".kept") for name in stored if name.endswith(".kept")]:
        kept, up, down, bias = (stored[f"{name}.{part}"] for part in _PRUNING_SUFFIXES)
        layer, _, projection = name.rpartition(".")
        matrix = weights[f"{name}.weight"]
        weights[f"{name}.weight"] = matrix[:, kept] + up.astype(np.float32) @ down
        weights[f"{name}.bias"] = weights[f"{name}.bias"] + bias
        for kind in ("weight", "bias"):
            upstream_name = f"{layer}.{UPSTREAM_PROJECTIONS[projection]}.{kind}"
            rows = get_upstream_rows(kept, matrix.shape[1], len(weights[upstream_name]))
            weights[upstream_name] = weights[upstream_name][rows]
