"""Building pair features from side features, and extracting features as columns."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from segscore_models.features.pairs import Pairs, TextSide

Columns = Mapping[str, ArrayLike]
Feature = Callable[[Pairs], Columns]
SideFeature = Callable[[TextSide], Columns]

# Keeps a ratio of counts finite (Yuan, "Human Translation Quality Estimation", equation 3.2).
_SMOOTHING = 0.001


def transpose_rows(rows: Sequence[Mapping[str, float]]) -> Columns:
    return {name: [row[name] for row in rows] for name in rows[0]}


def compute_mean(values: ArrayLike) -> float:
    """Return the mean of `values`, or 0 if it is empty."""
    return float(np.asarray(values, float).mean()) if np.size(values) else 0.0


def _prefix_columns(side: TextSide, feature: SideFeature) -> Columns:
    return {f"{side.name}_{name}": values for name, values in side.get_or_compute(feature).items()}


def apply_to_source(feature: SideFeature) -> Feature:
    return lambda pairs: _prefix_columns(pairs.source, feature)


def apply_to_target(feature: SideFeature) -> Feature:
    return lambda pairs: _prefix_columns(pairs.target, feature)


def of_both(feature: SideFeature) -> Feature:
    return lambda pairs: {
        **_prefix_columns(pairs.source, feature),
        **_prefix_columns(pairs.target, feature),
    }


def _stack_common_columns(pairs: Pairs, feature: SideFeature) -> dict[str, NDArray[np.float64]]:
    """The source's and target's values of the columns that both languages have."""
    source, target = pairs.source.get_or_compute(feature), pairs.target.get_or_compute(feature)
    return {n: np.array([source[n], target[n]], float) for n in source if n in target}


def compare_by_log_ratio(feature: SideFeature) -> Feature:
    """Return a feature of log10(|target| / |source|), for each column of `feature`."""
    return lambda pairs: {
        f"ratio_{name}": np.diff(np.log10(np.abs(sides) + _SMOOTHING), axis=0)[0]
        for name, sides in _stack_common_columns(pairs, feature).items()
    }


def compare_by_distance(name: str, *features: SideFeature) -> Feature:
    """Return a feature of the L1 distance between the sides, over all columns of `features`."""
    return lambda pairs: {
        f"distance_{name}": sum(
            np.abs(source - target)
            for feature in features
            for source, target in _stack_common_columns(pairs, feature).values()
        )
    }


def extract(features: Iterable[Feature], pairs: Pairs) -> dict[str, NDArray[np.float64]]:
    """Compute `features` for `pairs`. A column that two features produce appears once."""
    return {
        name: np.asarray(values, float)
        for feature in features
        for name, values in pairs.get_or_compute(feature).items()
    }
