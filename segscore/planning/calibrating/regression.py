"""Fitting a profile to estimated and actual editing times.

The feature weights stay near 0 when there are few rows. The profile's `spread` shrinks with more
rows, and grows with the differences between editors or, if none is named, between files.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from numpy.typing import NDArray

from segscore.planning.effort_estimate import EffortEstimate
from segscore.planning.profiles import Profile, get_default_profile

Array = NDArray[np.float64]

# A break's duration is log-uniform between two minutes and two hours.
_MIN_BREAK_SECONDS, _BREAK_DENSITY = 120, 1 / math.log(60)
# The prior standard deviation of the weight of each of `EffortEstimate.editor_features`.
_FEATURE_PRIOR_DEVIATIONS = np.array([0.1, 0.25, 0.3])
# The prior standard deviation between one editor's jobs, which data can only raise. With it, the
# interval covers 80% of development jobs, half drawn at random and half by their real edits.
_JOB_SPREAD = 0.06
# The shipped `segment_spread` counts as this many rows.
_PRIOR_ROWS = 50
_MIN_GROUP_ROWS = 10


@dataclass(frozen=True)
class TimingSamples:
    actual: Array
    estimated: Array
    editor_features: Array
    words: Array
    # A number for each editor or, where they are not named, each file.
    groups: NDArray[np.int64]

    @classmethod
    def from_estimates(
        cls,
        actual: Sequence[float],
        estimates: Sequence[EffortEstimate],
        words: Sequence[float],
        groups: Sequence[str],
    ) -> Self:
        columns = (
            actual,
            [w.seconds for w in estimates],
            [w.editor_features for w in estimates],
            words,
        )
        times, estimated, editor_features, counts = (np.array(column, float) for column in columns)
        return cls(
            times, estimated, editor_features, counts, np.unique(groups, return_inverse=True)[1]
        )

    def __getitem__(self, selection: NDArray[np.bool_] | NDArray[np.int64]) -> Self:
        return type(self)(*(getattr(self, field.name)[selection] for field in fields(self)))

    def estimate_seconds(self, profile: Profile) -> Array:
        estimates = map(
            EffortEstimate, self.estimated.tolist(), self.editor_features.tolist(), strict=True
        )
        return np.array(list(map(profile.estimate_seconds, estimates)))


def estimate_no_break_probabilities(rows: TimingSamples) -> Array:
    """Return, for each of `rows`, the probability that its time includes no break.

    This fits a mixture of log-normal editing times and breaks, and its mixing weight. A
    fixed threshold would either miss short breaks or drop a slow editor's research time.
    """
    ratios = np.log(rows.actual / rows.estimated)
    may_include_break = rows.actual > _MIN_BREAK_SECONDS + rows.estimated * np.exp(
        np.median(ratios)
    )
    probabilities = np.where(may_include_break, 0.5, 1.0)
    for _ in range(50):
        centre = np.average(ratios, weights=probabilities)
        spread = max(math.sqrt(np.average((ratios - centre) ** 2, weights=probabilities)), 0.3)
        break_fraction = max(1 - probabilities.mean(), 1e-4)
        density = np.exp(-0.5 * ((ratios - centre) / spread) ** 2) / (spread * math.sqrt(math.tau))
        no_break_density = (1 - break_fraction) * density + 1e-300
        probabilities = no_break_density / (
            no_break_density + may_include_break * break_fraction * _BREAK_DENSITY
        )
    return probabilities


def _fit_feature_weights(rows: TimingSamples, row_weights: Array, noise: float) -> Array:
    """Fit a gamma regression, which models the mean, with a prior of zero for each weight."""
    design = np.c_[np.ones(len(row_weights)), rows.editor_features]
    prior = np.diag([0, *(noise / _FEATURE_PRIOR_DEVIATIONS) ** 2])
    weights = np.zeros(design.shape[1])
    weights[0] = math.log(np.average(rows.actual / rows.estimated, weights=row_weights))
    hessian = design.T * row_weights @ design + prior
    for _ in range(25):
        residuals = rows.actual / (rows.estimated * np.exp(design @ weights)) - 1
        step = np.linalg.solve(hessian, design.T @ (row_weights * residuals) - prior @ weights)
        weights += step.clip(-0.2, 0.2)
    return weights[1:].clip(-1, 1)


def _estimate_group_variance(
    rows: TimingSamples, row_weights: Array, fitted: Array, noise: float
) -> float:
    """Return the variance between `rows.groups`, which a new job or editor adds."""
    large = np.bincount(rows.groups, row_weights) >= _MIN_GROUP_ROWS
    actual, expected, squares = (
        np.bincount(rows.groups, row_weights * values)[large]
        for values in (rows.actual, fitted, fitted**2)
    )
    count = max(len(actual), 1)
    observed_variance = 0.0
    if count > 1:
        observed_variance = np.log(actual / expected).var(ddof=1) - np.mean(
            noise**2 * squares / expected**2
        )
    return (_JOB_SPREAD**2 + (count - 1) * max(observed_variance, 0)) / count * (1 + 1 / count)


def fit_profile(
    rows: TimingSamples, row_weights: Array, name: str = "", model: str = ""
) -> Profile:
    prior_spread = get_default_profile().segment_spread
    weights = _fit_feature_weights(rows, row_weights, prior_spread).round(4)
    adjusted = rows.estimated * np.exp(rows.editor_features @ weights)
    pace = row_weights @ rows.actual / (row_weights @ adjusted)
    fitted, count = pace * adjusted, row_weights.sum()
    observed_variance = row_weights @ (rows.actual - fitted) ** 2 / (row_weights @ fitted**2)
    noise = math.sqrt(
        (count * observed_variance + _PRIOR_ROWS * prior_spread**2) / (count + _PRIOR_ROWS)
    )
    variance = noise**2 * (row_weights @ fitted**2) / (row_weights @ fitted) ** 2
    variance += _estimate_group_variance(rows, row_weights, fitted, noise)
    length, quality, scratch = weights.tolist()
    return Profile(
        name,
        round(float(pace), 4),
        round(3600 * float(row_weights @ rows.words / (row_weights @ rows.actual)), 1),
        0.0,
        round(math.sqrt(variance), 4),
        round(noise, 4),
        length,
        quality,
        scratch,
        segments=int((row_weights > 0.5).sum()),
        model=model,
    )
