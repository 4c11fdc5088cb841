"""Fitted decision trees, run with numpy alone."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

_BLOCK_CELLS = 200_000


@dataclass(frozen=True)
class TreeEnsemble:
    """All nodes in one table. A row goes left if its `feature` is at most the `threshold`.

    A leaf has the feature -1.
    """

    roots: NDArray[np.int32]
    feature: NDArray[np.int32]
    threshold: NDArray[np.float64]
    # The left and the right child of each node, side by side.
    children: NDArray[np.int32]
    value: NDArray[np.float32]

    @classmethod
    def from_trees(cls, trees: Iterable[tuple[ArrayLike, ...]]) -> Self:
        """Join `trees`, each given as features, thresholds, left and right children, and values."""
        columns = list(zip(*trees, strict=True))
        sizes = [np.size(part) for part in columns[0]]
        roots = np.cumsum([0, *sizes[:-1]])
        feature, threshold, left, right, value = map(np.concatenate, columns)
        children = np.stack([left, right], axis=1) + np.repeat(roots, sizes)[:, None]
        return cls(
            roots.astype(np.int32),
            np.where(left < 0, -1, feature).astype(np.int32),
            threshold.astype(np.float64),
            children.astype(np.int32),
            value.astype(np.float32),
        )

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]], feature_count: int) -> Self:
        """Raises KeyError or ValueError unless every path through the arrays ends at a leaf."""
        trees = cls(*(arrays[field.name] for field in fields(cls)))
        node_count, inner = trees.feature.size, np.flatnonzero(trees.feature >= 0)
        is_valid = (
            all(a.dtype == np.int32 for a in (trees.roots, trees.feature, trees.children))
            and trees.feature.shape == trees.threshold.shape == trees.value.shape == (node_count,)
            and trees.children.shape == (node_count, 2)
            and trees.roots.ndim == 1
            and 0 <= trees.roots.min() <= trees.roots.max() < node_count
            and trees.feature.max() < feature_count
            and (trees.children[inner] > inner[:, None]).all()
            and (trees.children[inner] < node_count).all()
            and np.isfinite(trees.value).all()
        )
        if not is_valid:
            raise ValueError(f"the arrays do not encode valid trees over {feature_count} features")
        return trees

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        return dict(vars(self))

    def predict(self, rows: NDArray[np.floating]) -> NDArray[np.float64]:
        """Return, for each of `rows`, the sum of the leaf values that it reaches."""
        step = max(_BLOCK_CELLS // len(self.roots), 1)
        # Both scikit-learn and XGBoost compare in single precision.
        blocks = (
            rows[start : start + step].astype(np.float32) for start in range(0, len(rows), step)
        )
        return np.concatenate([np.empty(0), *map(self._predict_block, blocks)])

    def _predict_block(self, rows: NDArray[np.float32]) -> NDArray[np.float64]:
        cells, children = rows.ravel(), self.children.ravel()
        reached = np.tile(self.roots.astype(np.intp), len(rows))
        active_indices = np.flatnonzero(self.feature[reached] >= 0)
        while len(active_indices):
            node = reached[active_indices]
            cell = cells[active_indices // len(self.roots) * rows.shape[1] + self.feature[node]]
            reached[active_indices] = node = children[2 * node + (cell > self.threshold[node])]
            active_indices = active_indices[self.feature[node] >= 0]
        total: NDArray[np.float64] = self.value[reached].reshape(len(rows), -1).sum(1, np.float64)
        return total
