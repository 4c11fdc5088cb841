"""Limit the marks of a sentence or a document that has serious meaning errors.

The ATA rubric rates usefulness as minimal for "frequent and/or serious transfer errors that
obscure or change meaning", and such work fails however fluent it is. The network misses many of
these errors, so a document is judged on the evidence summed over its sentences.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from segscore.grading.features import ERROR_FEATURES
from segscore.results import Result
from segscore.scoring.postprocessing.calibration import sigmoid

FloatArray = NDArray[np.float64]

# Minimal adequacy and at best strong fluency. The sum is the highest failing total.
_MAX_FAILING_POINTS = (7, 5, 19, 12)
# A sentence's limit takes effect between these probabilities of a serious error.
_SENTENCE_RAMP = (0.75, 0.9)
# A document fails when this fraction of its sentences is estimated to have a serious error.
_FAILING_FRACTION = 0.4
# The estimate must also exceed this many standard errors of the estimate for correct text.
_FAILING_DEVIATIONS = 2.0
# A document's limit takes effect between these multiples of its failing threshold.
_DOCUMENT_RAMP = (0.85, 1.0)


def limit_points(points: FloatArray, strength: float) -> FloatArray:
    """Lower the rubric's four `points` towards failing ones: fully if `strength` is 1."""
    excess = (points - np.array(_MAX_FAILING_POINTS)).clip(min=0)
    return np.asarray(points - strength * excess)


@dataclass(frozen=True, slots=True)
class ErrorEstimate:
    """The evidence that one sentence has a serious error."""

    # The argument of `limit_points` for the sentence.
    limit_strength: float
    # An unbiased estimate of 1 for a wrong sentence and 0 for a correct one, so it may be outside
    # that range, and its variance if the sentence is correct.
    error_count: float
    variance: float


@dataclass(frozen=True)
class SeriousErrorDetector:
    """A logistic regression over `ERROR_FEATURES`, fitted with equal class weights.

    With the defaults, for a grader stored without a detector, only the checks find errors.
    """

    intercept: float = -20.0
    weights: tuple[float, ...] = (0.0,) * len(ERROR_FEATURES)
    # The mean probability of correct and of wrong sentences, and its deviation for correct ones.
    correct_mean: float = 0.0
    wrong_mean: float = 1.0
    correct_deviation: float = 0.0

    def estimate_error(self, result: Result, features: FloatArray) -> ErrorEstimate:
        if any(h.category == "number" and h.severity == "critical" for h in result.highlights):
            return ErrorEstimate(1.0, 1.0, 0.0)
        probability = sigmoid(self.intercept + float(features @ self.weights))
        scale = self.wrong_mean - self.correct_mean
        return ErrorEstimate(
            float(np.interp(probability, _SENTENCE_RAMP, (0, 1))),
            (probability - self.correct_mean) / scale,
            (self.correct_deviation / scale) ** 2,
        )


def compute_document_limit(estimates: Sequence[ErrorEstimate]) -> float:
    """Return the argument of `limit_points` for a document whose sentences have `estimates`."""
    if not estimates:
        return 0.0
    failing_count = max(
        _FAILING_FRACTION * len(estimates),
        _FAILING_DEVIATIONS * math.sqrt(sum(estimate.variance for estimate in estimates)),
    )
    error_count = sum(estimate.error_count for estimate in estimates)
    return float(np.interp(error_count / failing_count, _DOCUMENT_RAMP, (0, 1)))
