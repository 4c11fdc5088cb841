"""Metrics of a system's predictions, for each label of a table."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from segscore.errors import InputError
from segscore_models import metrics
from segscore_models.evaluation.table import MetricTable
from segscore_models.systems.system import Predictions

_SCALE_INVARIANT_METRICS = {
    "pearson": metrics.compute_pearson,
    "spearman": metrics.compute_spearman,
    "delta_avg": metrics.compute_delta_avg,
}
_ERROR_METRICS = {"mae": metrics.compute_mae, "rmse": metrics.compute_rmse}


def evaluate_predictions(
    predictions: Predictions, labels: Mapping[str, NDArray[np.float64]], *, same_scale: bool = True
) -> MetricTable:
    """Compare `predictions` with `labels`, over the rows that have both."""
    metric_functions, table = _SCALE_INVARIANT_METRICS | (_ERROR_METRICS if same_scale else {}), {}
    for name, gold in labels.items():
        known = ~np.isnan(gold + predictions[name])
        if not known.any():
            raise InputError(f"no row has both a prediction and a label in {name}")
        table[name] = {
            m: f(predictions[name][known], gold[known]) for m, f in metric_functions.items()
        }
    return table
