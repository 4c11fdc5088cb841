"""Converts the network's logits to probabilities, with constants fitted in training."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from operator import mul

import numpy as np
from numpy.typing import NDArray

from segscore.languages import get_primary_language
from segscore.scoring.inference.predictions import Prediction, SegmentOutput, TokenOutput

# From this predicted risk, the correction of a quality falls linearly to 0.
_MIN_CERTAIN_RISK = 0.9


def sigmoid(x: float) -> float:
    return 0.5 + 0.5 * math.tanh(x / 2)


def compute_error_features(
    logits: NDArray[np.float32], relative_attention: NDArray[np.float32]
) -> NDArray[np.float32]:
    """For each token: a constant, its error logit and the log of its relative attention."""
    features = np.empty((len(logits), 3), np.float32)
    features[:, 0], features[:, 1], features[:, 2] = 1, logits, np.log(relative_attention + 0.01)
    return features


def compute_risk_features(prediction: Prediction) -> list[list[float]]:
    """For each window: its segment logits, its length, and the peak major-error logit."""
    sides = prediction.source, prediction.target
    peak = max(max(side.logits[:, TokenOutput.MAJOR].tolist()) for side in sides)
    return [[1.0, *logits, math.log(length), peak] for logits, length in prediction.windows]


def compute_unexplained_deficit(logits: Sequence[float]) -> float:
    """Return the part of a window's missing quality that neither its HTER nor its risk explains.

    A network trained on one-word errors doubts every fluent sentence, but predicts few edits.
    """
    quality, hter, risk = map(sigmoid, logits)
    return (1 - quality) * (1 - hter) * min((1 - risk) / (1 - _MIN_CERTAIN_RISK), 1)


def format_language_pair(source_lang: str, target_lang: str) -> str:
    return f"{get_primary_language(source_lang)}-{get_primary_language(target_lang)}"


@dataclass(frozen=True)
class OutputCalibration:
    # The minimum probabilities at which a word is highlighted, and a highlight is major.
    error_threshold: float = 0.5
    omission_threshold: float = 0.5
    major_threshold: float = 0.5
    # A logistic model of a token's error over `compute_error_features`.
    error_weights: Sequence[float] = (0.0, 1.0, 0.0)
    # A logistic model over `compute_risk_features`. Format version 1 has no weight for the last.
    risk_weights: Sequence[float] = (0.0, 0.0, 0.0, 1.0, 0.0)
    # Overrides `error_threshold` for the language pairs that have post-edits to fit it on.
    pair_thresholds: Mapping[str, float] = field(default_factory=dict)
    # The fraction of `compute_unexplained_deficit` that is added to a predicted quality.
    quality_correction: float = 0.0

    def compute_window_quality(self, logits: Sequence[float]) -> float:
        correction = self.quality_correction * compute_unexplained_deficit(logits)
        return sigmoid(logits[SegmentOutput.QUALITY]) + correction

    def select_for_pair(self, source_lang: str, target_lang: str) -> OutputCalibration:
        pair_threshold = self.pair_thresholds.get(format_language_pair(source_lang, target_lang))
        return self if pair_threshold is None else replace(self, error_threshold=pair_threshold)

    def compute_risk(self, prediction: Prediction) -> float:
        """Return the highest risk among the windows of `prediction`."""
        rows = compute_risk_features(prediction)
        return sigmoid(max(sum(map(mul, self.risk_weights, row, strict=False)) for row in rows))
