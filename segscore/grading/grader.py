"""The linear models that map features to rubric points, and their serialization."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from segscore.errors import ModelError
from segscore.grading.feature_matrix import COMPARISON_FEATURES, FAILED_SCORE, FeatureMatrix
from segscore.grading.features import SEGMENT_FEATURES
from segscore.grading.rubric import MAX_PART_POINTS
from segscore.grading.serious_errors import SeriousErrorDetector
from segscore.versioned import decode_versioned_json

FloatArray = NDArray[np.float64]

FORMAT_VERSION = 1
# With this many peers, a mark lies halfway between the sentence's own and the comparison's.
_HALF_WEIGHT_PEER_COUNT = 2
# The comparison's weight ramps up over this score range, so marks are continuous at
# `FAILED_SCORE`.
_RAMP_POINTS = 10


@dataclass(frozen=True)
class LinearModel:
    """Linear regression on features clipped to the range `lowest` to `highest`."""

    features: list[str]
    lowest: list[float]
    highest: list[float]
    # A row for each feature, and a column for each part of the rubric.
    weights: list[list[float]]
    base: list[float]

    def __call__(self, rows: FloatArray) -> FloatArray:
        points: FloatArray = (
            rows.clip(self.lowest, self.highest) @ np.array(self.weights) + self.base
        )
        return points


@dataclass(frozen=True)
class Grader:
    terms: str
    # The signature of the network whose results it was fitted on.
    network: str
    alone: LinearModel
    # Takes features centred on the mean of their class.
    compared: LinearModel
    serious_errors: SeriousErrorDetector = field(default_factory=SeriousErrorDetector)

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps(asdict(self)).encode()).hexdigest()[:8]

    def predict_points(self, matrix: FeatureMatrix) -> FloatArray:
        """Return a row of `MAX_PART_POINTS` parts for each segment of `matrix`.

        Peer comparison preserves the mean of each cohort.
        """
        max_points = list(MAX_PART_POINTS.values())
        # The training data has almost no failed sentences, so their marks are scaled towards 0.
        failure_scale = (
            matrix.segment_features[:, [SEGMENT_FEATURES.index("score")]] / FAILED_SCORE
        ).clip(max=1)
        points = self.alone(matrix.segment_features).clip(0, max_points) * failure_scale
        for rows in matrix.cohorts:
            features, peers = matrix.comparison_features[rows], matrix.peer_counts[rows]
            ramp = (features[:, COMPARISON_FEATURES.index("score")] - FAILED_SCORE) / _RAMP_POINTS
            weight = (peers / (peers + _HALF_WEIGHT_PEER_COUNT) * ramp.clip(max=1))[:, None]
            shift = self.compared(features - features.mean(axis=0)) - points[rows]
            points[rows] += weight * (shift - (weight * shift).sum(axis=0) / weight.sum())
        return np.asarray(points.clip(0, max_points))

    def to_bytes(self) -> bytes:
        stored = {"format_version": FORMAT_VERSION, **asdict(self)}
        return json.dumps(stored, indent=1).encode() + b"\n"


@lru_cache(maxsize=4)
def parse_grader(content: bytes) -> Grader:
    grader = decode_versioned_json(content, Grader, name="the grader", max_version=FORMAT_VERSION)
    if (grader.alone.features, grader.compared.features) != (
        list(SEGMENT_FEATURES),
        list(COMPARISON_FEATURES),
    ):
        raise ModelError("the grader was fitted on other features: run `segscore model refit`")
    return grader
