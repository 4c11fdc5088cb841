"""Train a term forest from texts and a list of their terms."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import f1_score

from segscore.errors import InputError
from segscore.terms.candidates import Floats, TermCandidates
from segscore.terms.forest import Forest
from segscore.terms.statistics import compute_statistics
from segscore.trees import TreeEnsemble

MIN_TERMS = 20
_NEGATIVES_PER_TERM = 5


@dataclass(frozen=True)
class LabelledCandidates:
    values: dict[str, Floats]
    is_term: NDArray[np.bool_]

    def stack_features(self, features: Sequence[str]) -> Floats:
        return np.stack([self.values[name] for name in features], axis=1)


def label_candidates(candidates: TermCandidates, terms: Iterable[str]) -> LabelledCandidates:
    """Label `candidates`, which must not be empty, by whether they are in `terms`."""
    listed = {" ".join(term.lower().split()) for term in terms}
    return LabelledCandidates(
        compute_statistics(candidates),
        np.array([w in listed for w in candidates.list_surface_forms()], bool),
    )


def sample_training_rows(is_term: NDArray[np.bool_], negatives_per_term: int) -> NDArray[np.intp]:
    """Return the indices of all terms and of a random sample of non-terms."""
    terms, others = np.flatnonzero(is_term), np.flatnonzero(~is_term)
    sampled = np.random.default_rng(0).permutation(others)[: negatives_per_term * len(terms)]
    return np.concatenate([terms, sampled])


def train_forest(
    corpora: Sequence[LabelledCandidates], features: Sequence[str] | None = None
) -> Forest:
    """Train on the statistics named in `features`, or on all of them."""
    terms = sum(int(corpus.is_term.sum()) for corpus in corpora)
    others = sum(len(corpus.is_term) for corpus in corpora) - terms
    if min(terms, others) < MIN_TERMS:
        raise InputError(
            f"the source has {terms:,} of the listed terms and {others:,} other phrases, "
            f"and learning needs {MIN_TERMS} of each"
        )
    features = tuple(features or corpora[0].values)
    rows = np.concatenate([corpus.stack_features(features) for corpus in corpora])
    is_term = np.concatenate([corpus.is_term for corpus in corpora])
    sampled = sample_training_rows(is_term, _NEGATIVES_PER_TERM)
    model = RandomForestClassifier(
        60, min_samples_leaf=3, max_leaf_nodes=1000, oob_score=True, random_state=0
    ).fit(rows[sampled], is_term[sampled])
    # Weight each sampled non-term by the inverse of its sampling rate.
    weights = np.where(is_term[sampled], 1, others / (len(sampled) - terms))
    threshold = _choose_threshold(model.oob_decision_function_[:, 1], is_term[sampled], weights)
    return Forest(convert_forest(model), features, threshold)


def convert_forest(model: RandomForestClassifier) -> TreeEnsemble:
    """Convert `model` to trees whose sum is the fraction of votes for a term."""
    trees = [estimator.tree_ for estimator in model.estimators_]
    return TreeEnsemble.from_trees(
        (t.feature, t.threshold, t.children_left, t.children_right, t.value[:, 0, 1] / len(trees))
        for t in trees
    )


def _choose_threshold(votes: Floats, is_term: NDArray[np.bool_], weights: Floats) -> float:
    """Return the threshold with the best weighted F1 on the out-of-bag `votes`."""
    thresholds = np.arange(0.05, 1, 0.01)
    f1 = np.array([f1_score(is_term, votes >= t, sample_weight=weights) for t in thresholds])
    return float(np.median(thresholds[f1 == f1.max()]))
