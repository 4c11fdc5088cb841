"""Choosing features and hyper-parameters by cross-validation on the training rows.

Each label is searched separately, in `FOLD_COUNT` folds by source, on up to `SEARCH_ROWS` rows.

topncorr
    The features whose correlation with the label is at least `MIN_CORRELATION` in magnitude, or
    else the `MIN_CORRELATED_FEATURES` strongest.
kbest
    The best features by the F test, with their count chosen from `KBEST_SIZES`.
annealing
    `ANNEALING_STEPS` steps of simulated annealing, from a random third of the features.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from segscore_models.systems.folds import Indices, split_folds
from segscore_models.systems.learners import FitFunction, Learner, Matrix

FOLD_COUNT = 3
# A search fits many times, and so on a sample of this many rows.
SEARCH_ROWS = 1200
MIN_CORRELATION, MIN_CORRELATED_FEATURES = 0.3, 10
KBEST_SIZES = (20, 50, 100, 200)
ANNEALING_STEPS = 50
_ANNEALING_CHANGE = 0.05


@dataclass(frozen=True)
class ModelSearch:
    learner: Learner
    x: Matrix
    y: Matrix
    sources: Indices
    seed: int

    def cross_validate(
        self, fit: FitFunction, select_columns: Callable[[Indices], Indices]
    ) -> float:
        """Return the mean squared error of `fit`. `select_columns` sees only the training rows."""
        from sklearn.metrics import mean_squared_error

        shuffled = np.random.default_rng(self.seed).permutation(len(self.y))
        # One row of each of the first few sources, so that no fold is empty.
        firsts = np.unique(self.sources, return_index=True)[1][:FOLD_COUNT]
        sample, predicted = np.union1d(shuffled[:SEARCH_ROWS], firsts), np.empty(len(self.y))
        for train, test in split_folds(self.sources[sample], FOLD_COUNT):
            train, test = sample[train], sample[test]
            x = self.x[:, select_columns(train)]
            fitted = fit(x[train], self.y[train], x[:0], self.seed)
            predicted[test] = self.learner.predict(fitted, x[test])
        return float(mean_squared_error(self.y[sample], predicted[sample]))

    def select_hyperparameters(self, columns: Indices) -> FitFunction:
        if len(self.learner.grid) == 1:
            return self.learner.grid[0]
        return min(self.learner.grid, key=lambda fit: self.cross_validate(fit, lambda _: columns))

    def compute_correlations(self, rows: Indices | slice = slice(None)) -> Matrix:
        from sklearn.feature_selection import r_regression

        # With `center=True`, rounding can give a constant column an infinite coefficient.
        x, y = self.x[rows] - self.x[rows].mean(axis=0), self.y[rows] - self.y[rows].mean()
        magnitudes: Matrix = np.abs(r_regression(x, y, center=False))
        return magnitudes

    def select_most_correlated(self, count: int, rows: Indices | slice = slice(None)) -> Indices:
        """Return the `count` most correlated columns, which the univariate F test also selects."""
        return np.sort(np.argsort(-self.compute_correlations(rows), kind="stable")[:count])


def _select_all(search: ModelSearch) -> Indices:
    return np.arange(search.x.shape[1])


def _select_topncorr(search: ModelSearch) -> Indices:
    correlated = int((search.compute_correlations() >= MIN_CORRELATION).sum())
    return search.select_most_correlated(max(correlated, MIN_CORRELATED_FEATURES))


def _select_kbest(search: ModelSearch) -> Indices:
    def compute_error(count: int) -> float:
        return search.cross_validate(
            search.learner.grid[0], lambda rows: search.select_most_correlated(count, rows)
        )

    sizes = sorted({min(size, search.x.shape[1]) for size in KBEST_SIZES})
    return search.select_most_correlated(min(sizes, key=compute_error))


def _select_by_annealing(search: ModelSearch) -> Indices:
    """Select columns by simulated annealing, with a temperature that falls at each step."""
    rng, width = np.random.default_rng(search.seed), search.x.shape[1]

    def compute_error(columns: Indices) -> float:
        return search.cross_validate(search.learner.grid[0], lambda _: columns)

    best = current = np.sort(rng.permutation(width)[: max(width // 3, 1)])
    best_error = current_error = compute_error(current)
    for step in range(1, ANNEALING_STEPS + 1):
        changed = rng.permutation(width)[: math.ceil(_ANNEALING_CHANGE * width)]
        if not len(candidate := np.setxor1d(current, changed)):
            continue
        candidate_error = compute_error(candidate)
        if candidate_error <= current_error or rng.random() < math.exp(
            10 * step * (current_error - candidate_error) / candidate_error
        ):
            current, current_error = candidate, candidate_error
        if current_error < best_error:
            best, best_error = current, current_error
    return best


SELECTIONS: dict[str, Callable[[ModelSearch], Indices]] = {
    "none": _select_all,
    "topncorr": _select_topncorr,
    "kbest": _select_kbest,
    "annealing": _select_by_annealing,
}
