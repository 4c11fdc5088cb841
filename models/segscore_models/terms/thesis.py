"""The protocol of Yuan's "Human Translation Quality Estimation", section 4.3.2."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import f1_score
from sklearn.model_selection import GridSearchCV, train_test_split

from segscore.terms.candidates import Floats
from segscore.terms.statistics import THESIS_STATISTICS
from segscore_models.terms.training import LabelledCandidates, sample_training_rows

LabelledRows = tuple[Floats, NDArray[np.bool_]]


def _select_recurring(corpus: LabelledCandidates) -> LabelledRows:
    kept = corpus.values["ttf"] >= 2
    return corpus.stack_features(THESIS_STATISTICS)[kept], corpus.is_term[kept]


def _balance_classes(rows: Floats, is_term: NDArray[np.bool_]) -> LabelledRows:
    indices = sample_training_rows(is_term, 1)
    return rows[indices], is_term[indices]


def evaluate_thesis_protocol(
    training: Sequence[LabelledCandidates], test: LabelledCandidates
) -> dict[str, float]:
    """Only candidates that recur count, and training takes as many non-terms as terms.

    Its scaling of the statistics is left out, since it changes no tree.
    """
    parts = [_balance_classes(*_select_recurring(corpus)) for corpus in training]
    rows, is_term = (np.concatenate(column) for column in zip(*parts, strict=True))
    rows, held_rows, is_term, held_is_term = train_test_split(
        rows, is_term, test_size=0.25, stratify=is_term, random_state=0
    )
    forest = RandomForestClassifier(50, random_state=0)
    model = GridSearchCV(forest, {"min_samples_leaf": [2, 10]}, scoring="f1", cv=10)
    model.fit(rows, is_term)
    tests = {
        "held out, balanced": (held_rows, held_is_term),
        "new domain, balanced": _balance_classes(*_select_recurring(test)),
        "new domain, all that recur": _select_recurring(test),
    }
    return {name: float(f1_score(gold, model.predict(x))) for name, (x, gold) in tests.items()}
