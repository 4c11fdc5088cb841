"""Fit the source-only part of a difficulty head on sources that many systems translated.

A source is difficult if the systems' mean human score is below the median of its dataset and
language pair. Half of the sources are, so the probabilities need no reweighting.
"""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.stats import rankdata
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GroupKFold, cross_val_predict

from segscore.engine import Engine
from segscore.planning.difficulty import compute_source_features
from segscore.word_count import count_words
from segscore_models.difficulty.sources import RatedSource

FloatArray = NDArray[np.float64]

RIDGE_PENALTY = 3.0
_FOLD_COUNT = 5


class SourceWeights(NamedTuple):
    """The fields `source_direction`, `source_only` and `source_only_text` of a head."""

    direction: list[float]
    sentence: list[float]
    text: list[float]


def rank_within_groups(groups: Sequence[str], scores: Sequence[float]) -> FloatArray:
    """Rank `scores` in each of `groups`, from -0.5 for the highest to 0.5 for the lowest."""
    names, ranks = np.array(groups), np.zeros(len(groups))
    for name in set(groups):
        mask = names == name
        ranks[mask] = 0.5 - (rankdata(np.array(scores)[mask]) - 0.5) / mask.sum()
    return ranks


def label_documents(sources: Sequence[RatedSource]) -> tuple[list[list[int]], NDArray[np.bool_]]:
    """Return each document's indices into `sources`, and whether it is difficult."""
    indices = defaultdict(list)
    for index, source in enumerate(sources):
        indices[source.group, source.document].append(index)
    scores = [fmean(sources[index].mean_score for index in rows) for rows in indices.values()]
    return list(indices.values()), rank_within_groups([group for group, _ in indices], scores) > 0


def fit_logistic_regression(
    rows: ArrayLike, labels: ArrayLike, alpha: float = 1e-5, row_weights: ArrayLike | None = None
) -> list[float]:
    """Return the intercept and then the weights."""
    model = LogisticRegression(alpha=alpha, max_iter=1000).fit(rows, labels, row_weights)
    return [round(float(weight), 4) for weight in (*model.intercept_, *model.coef_[0])]


def fit_source_weights(engine: Engine, sources: Sequence[RatedSource]) -> SourceWeights:
    ranks = rank_within_groups([s.group for s in sources], [s.mean_score for s in sources])
    vectors, ridge = engine.embed([source.text for source in sources]), Ridge(RIDGE_PENALTY)
    direction = ridge.fit(vectors, ranks).coef_
    # Calibrate on predictions for held-out documents: the ridge overfits its own.
    documents = [source.document for source in sources]
    held_out = cross_val_predict(
        ridge, vectors, ranks, groups=documents, cv=GroupKFold(_FOLD_COUNT)
    )
    features = np.array(
        [
            compute_source_features(source.text, source.language, projection)
            for source, projection in zip(sources, held_out - ridge.intercept_, strict=True)
        ]
    )
    sentence_weights = fit_logistic_regression(features[:, 1:], ranks > 0)
    logits = features @ sentence_weights
    word_counts = np.array([max(count_words(s.text, s.language), 1) for s in sources])
    document_indices, labels = label_documents(sources)
    mean_logits = [[np.average(logits[i], weights=word_counts[i])] for i in document_indices]
    return SourceWeights(
        direction.astype(float).round(4).tolist(),
        sentence_weights,
        fit_logistic_regression(mean_logits, labels),
    )
