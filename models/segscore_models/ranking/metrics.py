"""Agreement of predicted quality with human judgements. Higher is better."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import ndcg_score

from segscore_models.ranking.judgements import JudgedBatch

# For each batch, the predicted quality of each of its targets.
BatchPredictions = Sequence[NDArray[np.float64]]


def compute_tau(batches: Sequence[JudgedBatch], predictions: BatchPredictions) -> float:
    """WMT12's Kendall tau: over the pairs that people decided, predicted ties are errors.

    SciPy's variants treat ties differently and cannot exclude pairs.
    """
    return fmean(
        1 if predicted[better] > predicted[worse] else -1
        for batch, predicted in zip(batches, predictions, strict=True)
        for better, worse in batch.preferences
    )


def _compute_batch_ndcg(human: NDArray[np.float64], predicted: NDArray[np.float64]) -> float:
    gains = 2.0 ** (human[:, None] > human).sum(axis=1) - 1
    return float(ndcg_score([gains], [predicted]))


def compute_ndcg(batches: Sequence[JudgedBatch], predictions: BatchPredictions) -> float:
    """Mean NDCG. A candidate rated above n others has gain 2^n - 1. Ties are averaged."""
    return fmean(
        _compute_batch_ndcg(np.array(batch.human), predicted)
        for batch, predicted in zip(batches, predictions, strict=True)
        if len(set(batch.human)) > 1
    )
