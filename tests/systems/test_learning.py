import numpy as np
import pytest

from segscore.segments import Segment
from segscore_models import metrics
from segscore_models.systems.folds import assign_source_ids, split_folds
from segscore_models.systems.learners import LEARNERS
from segscore_models.systems.regressor import Regressor


def generate_dataset(rows, width, seed):
    """Only the first two columns matter, and one is constant."""
    x = np.random.default_rng(seed).normal(size=(width, rows))
    return {f"x{i}": column for i, column in enumerate(x)} | {"flat": np.ones(rows)}, 50 + 10 * (
        x[0] - x[1]
    )


@pytest.mark.parametrize("learner", LEARNERS)
def test_each_learner_predicts_new_rows_on_the_labels_scale(learner):
    columns, labels = generate_dataset(90, 3, 0)
    labels[::9] = np.nan
    regressor = Regressor.fit(columns, labels, np.arange(90), learner, "none", 0)
    new, gold = generate_dataset(50, 3, 1)
    assert metrics.compute_mae(regressor.predict(new), gold) < 0.5 * metrics.compute_mae(
        gold.mean(), gold
    )
    assert regressor.columns == ["x0", "x1", "x2"]


@pytest.mark.parametrize("selection", ["topncorr", "kbest", "annealing"])
def test_each_selection_keeps_the_informative_features(selection):
    columns, labels = generate_dataset(90, 40, 0)
    chosen = Regressor.fit(columns, labels, np.arange(90), "svr", selection, 0).columns
    assert {"x0", "x1"} <= set(chosen)
    assert len(chosen) <= 20


def test_folds_never_split_a_source():
    sources = assign_source_ids([Segment(s, "") for s in ("A b.", "c", "a B", "d", "c", "e")])
    assert [held.tolist() for _, held in split_folds(sources, 3)] == [[0, 1, 2, 4], [3], [5]]


def test_delta_avg():
    # The worked example in WMT12's task description.
    gold = [4.0] * 500 + [2.0] * 500
    assert metrics.compute_delta_avg(gold, gold) == pytest.approx(0.77, abs=0.08)
    assert metrics.compute_delta_avg([4, 3, 2, 1], [5, 3, 2, 2]) == 1
    assert metrics.compute_delta_avg(np.zeros(1000), gold) == 0
    assert metrics.compute_delta_avg([1], [1]) == 0
