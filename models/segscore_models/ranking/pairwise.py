"""Pairwise classifiers, as in Avramidis's "Comparative Quality Estimation for Machine Translation".

Each learns which of two candidates people preferred from the difference of their features.
"""

import json
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import xgboost
from sklearn.feature_selection import RFECV
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold
from sklearn.svm import LinearSVC

from segscore.engine import Engine
from segscore.ranking.features import FeatureRow, extract_features
from segscore.ranking.ranker import Floats, build_feature_table, compute_win_probabilities
from segscore.trees import TreeEnsemble
from segscore_models.ranking.judgements import JudgedBatch
from segscore_models.ranking.metrics import BatchPredictions

LogOdds = Callable[[Floats], Floats]

# Monotone constraints: preference rises with the score and falls with the HTER.
_MONOTONE_CONSTRAINTS = {"network_score": 1, "network_hter": -1}
_RFECV_PAIRS = 1500


class FeaturizedBatch(NamedTuple):
    batch: JudgedBatch
    # One for each of the batch's distinct targets.
    rows: list[FeatureRow]

    @property
    def row_indices(self) -> list[int]:
        return list(map(self.batch.distinct.index, self.batch.targets))


def extract_batch_features(engine: Engine, batches: Sequence[JudgedBatch]) -> list[FeaturizedBatch]:
    """Extract the shipped ranker's features. Each batch needs two distinct targets."""
    results = engine.stream(
        (s for batch in batches for s in batch.build_segments()), attention=True
    )
    return [
        FeaturizedBatch(b, extract_features([next(results) for _ in b.distinct])) for b in batches
    ]


def compute_differences(training: Sequence[FeaturizedBatch], names: Sequence[str]) -> Floats:
    """Return better minus worse features for each decided pair of different texts."""
    tables = [build_feature_table(item.rows, names)[item.row_indices] for item in training]
    pairs = zip(tables, (item.batch.preferences for item in training), strict=True)
    rows = np.array([table[a] - table[b] for table, decided in pairs for a, b in decided])
    different: Floats = rows[rows.any(axis=1)]
    return different


def _add_reversed_pairs(differences: Floats) -> tuple[Floats, Floats]:
    return np.concatenate([differences, -differences]), np.repeat([1.0, 0.0], len(differences))


def _compute_scale(differences: Floats) -> Floats:
    scale: Floats = np.sqrt(np.square(differences).mean(axis=0)).clip(min=1e-9)
    return scale


def fit_logistic_regression(differences: Floats, names: Sequence[str]) -> LogOdds:
    model = LogisticRegression(alpha=20, fit_intercept=False, solver="newton-cholesky")
    weights = model.fit(*_add_reversed_pairs(differences / _compute_scale(differences))).coef_[
        0
    ] / _compute_scale(differences)
    return lambda rows: rows @ weights


def fit_boosted_trees(differences: Floats, names: Sequence[str]) -> TreeEnsemble:
    """The paper's hundred trees of depth three."""
    settings = {
        **{"objective": "binary:logistic", "base_score": 0.5, "max_depth": 3, "eta": 0.1},
        **{"min_child_weight": 20, "max_bin": 64, "nthread": 1, "seed": 0},
        "monotone_constraints": tuple(_MONOTONE_CONSTRAINTS.get(name, 0) for name in names),
    }
    return convert_booster(
        xgboost.train(settings, xgboost.DMatrix(*_add_reversed_pairs(differences), nthread=1), 100)
    )


def convert_booster(booster: xgboost.Booster) -> TreeEnsemble:
    trees = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]["trees"]
    # A leaf keeps its value in place of a condition, and a row goes left only if it is below.
    return TreeEnsemble.from_trees(
        (
            tree["split_indices"],
            np.nextafter(np.array(tree["split_conditions"], np.float32), np.float32(-np.inf)),
            *(tree[name] for name in ("left_children", "right_children", "split_conditions")),
        )
        for tree in trees
    )


def fit_gradient_boosting(differences: Floats, names: Sequence[str]) -> LogOdds:
    return fit_boosted_trees(differences, names).predict


def select_features(differences: Floats, names: Sequence[str]) -> list[str]:
    """RFECV with a linear SVM on a sample of `differences`, as in the paper.

    Folds are contiguous, so they share few texts.
    """
    sample = (differences / _compute_scale(differences))[
        :: max(len(differences) // _RFECV_PAIRS, 1)
    ]
    signs = np.resize([1, -1], len(sample))
    svm = LinearSVC(C=0.01, fit_intercept=False, dual=False)
    selector = RFECV(svm, step=0.05, cv=KFold(3)).fit(sample * signs[:, None], signs)
    return [name for name, kept in zip(names, selector.support_, strict=True) if kept]


def predict(
    test: Sequence[FeaturizedBatch], names: Sequence[str], log_odds: LogOdds
) -> BatchPredictions:
    return [
        compute_win_probabilities(build_feature_table(item.rows, names), log_odds)[item.row_indices]
        for item in test
    ]
