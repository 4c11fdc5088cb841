"""Metrics of agreement between predictions and gold labels."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import pearsonr, spearmanr


def _correlate(statistic: Callable[..., Any], predicted: ArrayLike, gold: ArrayLike) -> float:
    """Return SciPy's `statistic`, or 0 where it is undefined: on empty or constant input."""
    x, y = np.asarray(predicted, float), np.asarray(gold, float)
    return float(statistic(x, y).statistic) if len(x) and np.ptp(x) and np.ptp(y) else 0.0


def compute_pearson(predicted: ArrayLike, gold: ArrayLike) -> float:
    """Return Pearson's r, or 0 if `predicted` or `gold` is empty or constant.

    On two lists of booleans, this is the Matthews correlation coefficient.
    """
    return _correlate(pearsonr, predicted, gold)


def compute_spearman(predicted: ArrayLike, gold: ArrayLike) -> float:
    return _correlate(spearmanr, predicted, gold)


def compute_calibration_error(
    probabilities: ArrayLike, outcomes: ArrayLike, bin_count: int = 10
) -> float:
    """Return the expected calibration error over `bin_count` bins of equal width."""
    p, y = np.asarray(probabilities, float), np.asarray(outcomes, float)
    gaps = np.bincount(np.minimum((p * bin_count).astype(int), bin_count - 1), weights=p - y)
    return float(np.abs(gaps).sum() / len(p))


def compute_mae(predicted: ArrayLike, gold: ArrayLike) -> float:
    return float(np.abs(np.asarray(predicted) - np.asarray(gold)).mean())


def compute_rmse(predicted: ArrayLike, gold: ArrayLike) -> float:
    return float(np.sqrt(np.square(np.asarray(predicted) - np.asarray(gold)).mean()))


def compute_delta_avg(predicted: ArrayLike, gold: ArrayLike) -> float:
    """Return WMT12's DeltaAvg: the top quantiles' mean `gold` minus the overall mean.

    It is averaged over every division of the ranking by `predicted` into quantiles of two
    or more rows. Tied rows get the mean of their labels, so row order does not matter.
    """
    _, group_indices, counts = np.unique(-np.asarray(predicted, float), False, True, True)
    ranked = (np.bincount(group_indices, np.asarray(gold, float)) / counts).repeat(counts)
    gains = ranked.cumsum() / np.arange(1, len(ranked) + 1) - ranked.mean()
    quantile_counts = range(2, len(ranked) // 2 + 1)
    return sum(
        float(gains[len(ranked) // n * np.arange(1, n) - 1].mean()) for n in quantile_counts
    ) / max(len(quantile_counts), 1)
