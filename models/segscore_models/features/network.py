"""Features from the outputs of segscore's own network."""

import numpy as np

from segscore.results import Result, Side
from segscore_models.features.compose import Columns, compute_mean, transpose_rows
from segscore_models.features.pairs import Pairs


def _summarize_side(result: Result, side: Side) -> dict[str, float]:
    words = [word for word in result.attention if word.side == side]
    errors = np.array([word.error for word in words] or [1.0])
    similarities = np.array([word.similarity for word in words] or [0.0])
    jumps = np.abs(np.diff([word.counterpart for word in words]) - 1)
    row = {
        "error_mean": errors.mean(),
        "error_most": errors.max(),
        "error_least": errors.min(),
        "error_sum": np.log1p(errors.sum()),
        "similarity_mean": similarities.mean(),
        "similarity_least": similarities.min(),
        "similarity_low": np.quantile(similarities, 0.25),
        "reordering": compute_mean(jumps > 0),
    }
    return {f"network_{side}_{name}": float(value) for name, value in row.items()}


def _summarize_result(result: Result) -> dict[str, float]:
    """Return the features of `result`. An unscored segment gets the worst values."""
    return {
        "network_score": result.score or 0,
        "network_risk": 1 if result.risk is None else result.risk,
        "network_hter": 1 if result.hter is None else result.hter,
        **_summarize_side(result, "source"),
        **_summarize_side(result, "target"),
    }


def extract_network_features(pairs: Pairs) -> Columns:
    return transpose_rows(
        [_summarize_result(r) for r in pairs.engine.stream(pairs.segments, attention=True)]
    )
