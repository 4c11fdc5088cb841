"""Fit a model's grader: two ridge regressions, and a detector of serious errors.

The features were chosen by holding out each of Yuan's five training texts in turn.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from segscore.engine import Engine
from segscore.grading import GradeOptions
from segscore.grading.feature_matrix import COMPARISON_FEATURES, FeatureMatrix, build_feature_matrix
from segscore.grading.features import SEGMENT_FEATURES
from segscore.grading.grader import FloatArray, Grader, LinearModel
from segscore.grading.rubric import MAX_PART_POINTS, Marks
from segscore_models.data.graded import GradedSentence, read_yuan
from segscore_models.grading.detector_fit import fit_detector

LICENSE_TERMS = (
    "Fitted on the marks in https://github.com/hittle2015/QEtrain, from Yuan's thesis "
    '"Human Translation Quality Estimation". That repository is under the GNU General Public '
    "License, version 3, and this file is offered under the same terms."
)
RIDGE_PENALTY = 300.0
# Least squares shrinks every mark towards the mean, so that even a professional's work would get
# about 77. Scaled by this, a class's marks vary about as much as the examiners' do.
WEIGHT_SCALE = 1.75
# Features are clipped to this quantile of the training sentences, at each end.
_CLIP_QUANTILE = 0.002
# The detector gets one trainee in this many, so that Chinese does not outweigh its other data.
_DETECTOR_TRAINEE_STEP = 8


@dataclass(frozen=True)
class Assignment:
    """One text, as about fifty trainees translated it."""

    matrix: FeatureMatrix
    marks: FloatArray
    trainees: NDArray[np.int64]


def group_by_text(sentences: Sequence[GradedSentence]) -> list[list[GradedSentence]]:
    """Split `sentences`, which carry no text id, where no earlier source recurs."""
    last = {sentence.segment.source: index for index, sentence in enumerate(sentences)}
    texts: list[list[GradedSentence]] = []
    end = -1
    for index, sentence in enumerate(sentences):
        if index > end:
            texts.append([])
        texts[-1].append(sentence)
        end = max(end, last[sentence.segment.source])
    return texts


def infer_trainee_ids(text: Sequence[GradedSentence]) -> NDArray[np.int64]:
    """Number the trainees of `text`: a new one starts wherever the source restarts."""
    order = {source: n for n, source in enumerate(dict.fromkeys(s.segment.source for s in text))}
    indices = np.array([order[sentence.segment.source] for sentence in text])
    return np.cumsum(np.diff(indices, prepend=0) < -len(order) / 2)


def compute_group_means(groups: NDArray[np.int64], values: FloatArray) -> FloatArray:
    return np.asarray(np.bincount(groups, values) / np.bincount(groups))


def read_training_texts(data: Path) -> list[list[GradedSentence]]:
    """Read the training texts, excluding the one that the test sentences translate."""
    tested = {sentence.segment.source for sentence in read_yuan(data, "test")}
    return group_by_text([s for s in read_yuan(data, "train") if s.segment.source not in tested])


def build_assignment(engine: Engine, text: Sequence[GradedSentence]) -> Assignment:
    matrix = build_feature_matrix(engine, [sentence.segment for sentence in text], GradeOptions())
    return Assignment(matrix, np.array([s.marks for s in text]), infer_trainee_ids(text))


def _subtract_means(tables: Sequence[FloatArray]) -> FloatArray:
    """Centre each of `tables`, to remove the effects of examiner severity and text."""
    return np.concatenate([table - table.mean(axis=0) for table in tables])


def _fit_weights(features: Sequence[FloatArray], marks: Sequence[FloatArray]) -> FloatArray:
    x, y = _subtract_means(features), _subtract_means(marks)
    std = x.std(axis=0) + 1e-9
    z = x / std
    weights = np.linalg.solve(z.T @ z + RIDGE_PENALTY * np.eye(len(std)), z.T @ y) / std[:, None]
    return np.asarray(WEIGHT_SCALE * weights)


def _build_linear_model(
    names: Sequence[str], rows: FloatArray, weights: FloatArray, base: FloatArray
) -> LinearModel:
    lowest, highest = np.quantile(rows, [_CLIP_QUANTILE, 1 - _CLIP_QUANTILE], axis=0)
    # The network's score is sound over its whole range, which no class spans.
    lowest[names.index("score")], highest[names.index("score")] = -100, 100
    return LinearModel(
        list(names), *(a.round(5).tolist() for a in (lowest, highest, weights, base))
    )


def fit_assignments(assignments: Sequence[Assignment], network: str) -> Grader:
    segment_features, marks = (
        [a.matrix.segment_features for a in assignments],
        [a.marks for a in assignments],
    )
    weights = _fit_weights(segment_features, marks)
    base = (np.concatenate(marks) - np.concatenate(segment_features) @ weights).mean(axis=0)
    alone = _build_linear_model(SEGMENT_FEATURES, np.concatenate(segment_features), weights, base)
    features = [a.matrix.comparison_features[a.matrix.peer_counts > 0] for a in assignments]
    weights = _fit_weights(features, [a.marks[a.matrix.peer_counts > 0] for a in assignments])
    compared = _build_linear_model(
        COMPARISON_FEATURES, _subtract_means(features), weights, np.zeros(len(MAX_PART_POINTS))
    )
    return Grader(LICENSE_TERMS, network, alone, compared)


def select_correct_rows(assignment: Assignment) -> FloatArray:
    """Return the `ERROR_FEATURES` of sentences in which examiners saw no serious error."""
    grades = [Marks.from_parts(parts).get_grade("usefulness") for parts in assignment.marks]
    is_sampled = assignment.trainees % _DETECTOR_TRAINEE_STEP == 0
    return assignment.matrix.error_features[is_sampled & np.isin(grades, ("standard", "strong"))]


def fit_grader(engine: Engine, data: Path) -> Grader:
    assignments = [build_assignment(engine, text) for text in read_training_texts(data)]
    grader = fit_assignments(assignments, engine.info().signature.partition("|")[0])
    correct_rows = np.concatenate([select_correct_rows(assignment) for assignment in assignments])
    return replace(grader, serious_errors=fit_detector(engine, data, correct_rows))
