import gzip
import json

import numpy as np
import pytest

from segscore_models.ranking.judgements import JudgedBatch, read_wmt12
from segscore_models.ranking.metrics import compute_ndcg, compute_tau

xgboost = pytest.importorskip("xgboost")
pairwise = pytest.importorskip("segscore_models.ranking.pairwise")


def test_tau_drops_human_ties_and_even_splits_and_penalizes_predicted_ties(tmp_path):
    def build_row(index, **ranks):
        candidates = [{"system": s, "text": s, "rank": rank} for s, rank in ranks.items()]
        return json.dumps({"lp": "de-en", "src_index": index, "src": "x", "candidates": candidates})

    (tmp_path / "wmt12-rank").mkdir()
    rows = [build_row(5, a=1, b=2, c=2, d=3), build_row(5, a=2, b=1), build_row(6, a=1, b=2)]
    (tmp_path / "wmt12-rank/rankings.jsonl.gz").write_bytes(gzip.compress("\n".join(rows).encode()))
    batches = read_wmt12(tmp_path, [0])
    assert [batch.preferences for batch in batches] == [((0, 2), (0, 3), (1, 3), (2, 3)), ()]
    assert compute_tau(batches, [np.array([3, 2, 1, 1]), np.array([0, 1])]) == (3 - 1) / 4


def test_ndcg_by_hand():
    batch = JudgedBatch("de-en", "", "", tuple("abc"), tuple("abc"), (3, 2, 1), ())
    ideal = 3 + 1 / np.log2(3)
    assert compute_ndcg([batch], [np.array([3, 2, 1])]) == pytest.approx(1)
    assert compute_ndcg([batch], [np.array([1, 2, 3])]) == pytest.approx(
        (1 / np.log2(3) + 3 / 2) / ideal
    )
    assert compute_ndcg([batch], [np.array([2, 2, 1])]) == pytest.approx(
        (2 + 2 / np.log2(3)) / ideal
    )


def test_the_learners_and_rfecv_find_the_predictive_feature():
    names, batches = ["noise", "signal", "more noise"], []
    for table in np.random.default_rng(0).normal(size=(300, 3, 3)):
        order = np.argsort(-table[:, 1]).tolist()
        decided = (tuple(order[:2]), tuple(order[1:]))
        batch = JudgedBatch(
            "de-en", "", "", tuple("abc"), tuple("abc"), tuple(table[:, 1]), decided
        )
        rows = [dict(zip(names, row, strict=True)) for row in table]
        batches.append(pairwise.FeaturizedBatch(batch, rows))
    wins, test = pairwise.compute_differences(batches[:250], names), batches[250:]
    assert pairwise.select_features(wins, names) == ["signal"]
    for learner in (pairwise.fit_logistic_regression, pairwise.fit_gradient_boosting):
        predictions = pairwise.predict(test, names, learner(wins, names))
        assert compute_tau([each.batch for each in test], predictions) > 0.85


def test_our_trees_sum_as_xgboost_does():
    rows = np.random.default_rng(0).integers(0, 5, (200, 3)).astype(float)
    matrix = xgboost.DMatrix(rows, rows[:, 0] > rows[:, 1], nthread=1)
    settings = {"objective": "binary:logistic", "base_score": 0.5, "nthread": 1}
    booster = xgboost.train(settings, matrix, 5)
    expected = booster.predict(matrix, output_margin=True)
    assert pairwise.convert_booster(booster).predict(rows) == pytest.approx(expected, abs=1e-5)


def test_grammatical_features_of_a_sentence():
    pytest.importorskip("en_core_web_sm")
    from segscore import Segment
    from segscore_models.features import Corpus, Pairs, extract
    from segscore_models.ranking.feature_sets import AUGMENTED_FEATURES

    texts = [("Der Hund sieht die Katze.", "The dog sees the cat in the garden xqzzv .")]
    segments = [Segment(*pair, "de", "en") for pair in texts]
    pytest.importorskip("de_core_news_sm")
    row = {
        name: v[0]
        for name, v in extract(AUGMENTED_FEATURES, Pairs(segments, Corpus(segments))).items()
    }
    assert (row["target_vp_count"], row["target_vp_position"], row["target_pp_count"]) == (1, 2, 1)
    assert (row["target_vp_nsubj_before"], row["target_np_det_before"]) == (1, 3)
    assert (row["target_first_unknown"], row["target_spacing_slips"]) == (8, 1)
