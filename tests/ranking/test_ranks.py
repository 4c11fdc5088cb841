from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from segscore import InputError, ModelError
from segscore.checks.glossary import Glossary, Term
from segscore.ranking import Ranking, RankOptions, compare, rank, ranker
from segscore.ranking.pseudo_reference_metrics import compute_pseudo_reference_metrics

SOURCE = "Descale the kettle every four weeks."
GOOD = "Entkalken Sie den Wasserkocher alle vier Wochen."
GARBLED = "Skalieren Sie der Kessel jede Wochen vier."
UNRELATED = "Der Zug nach Hamburg hat heute Verspätung."


def compute_ranks(scorer, source, *lists, **options):
    languages = {"source_lang": "en", "target_lang": "de"}
    entries = [{"source": source, "candidates": list(each), **languages} for each in lists]
    return [ranking.ranks for ranking in rank(scorer, entries, RankOptions(**options))]


@pytest.mark.parametrize("method", ["combined", "score"])
def test_the_order_given_does_not_matter_and_identical_candidates_tie(scorer, method):
    expected = {GOOD: 1, GARBLED: 3, UNRELATED: 4, "": 5}
    orders = list(permutations([GOOD, GOOD, GARBLED, UNRELATED, ""]))[::7]
    actual = compute_ranks(scorer, SOURCE, *orders, method=method)
    assert actual == [tuple(map(expected.get, order)) for order in orders]


def test_two_one_and_no_candidates(scorer):
    actual = compute_ranks(scorer, SOURCE, [GARBLED, GOOD], [GOOD], [], ["", " "])
    assert actual == [(2, 1), (1,), (), (1, 1)]


def test_a_majority_does_not_outvote_a_wrong_number_or_a_lost_placeholder(scorer):
    wrong = [f"Nehmen Sie {words}, {{name}}." for words in ("täglich 25 mg", "25 mg täglich")]
    right = "Täglich 2,5 mg nehmen, {name}."
    candidates = [*wrong, "Nehmen Sie täglich 2,5 mg.", right]
    ((*others, own),) = compute_ranks(scorer, "Take 2.5 mg a day, {name}.", candidates)
    assert own == 1 < min(others)


def test_a_glossary_decides_between_good_candidates(scorer):
    candidates = [GOOD, GOOD.replace("Wasserkocher", "Teekessel")]
    for word, expected in (("Wasserkocher", (1, 2)), ("Teekessel", (2, 1))):
        glossary = Glossary([Term("kettle", word)])
        assert compute_ranks(scorer, SOURCE, candidates, glossary=glossary) == [expected]


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"source": "a", "target": "b"}, 'needs a "source" and "candidates"'),
        ({"source": "a", "candidates": "bc"}, "list of strings"),
        ({"source": "a", "candidates": ["b", 1]}, "list of strings"),
        ({"source": "a", "candidates": ["b", "c"], "systems": ["x"]}, "one name for each"),
        (("a", ["b"] * 65), "the limit is 64"),
    ],
)
def test_bad_entries(scorer, entry, cause):
    with pytest.raises(InputError, match=cause):
        list(rank(scorer, [entry]))


def test_pseudo_reference_metrics_match_manual_values():
    first, second = compute_pseudo_reference_metrics([["a", "b", "c", "a"], ["a", "b"]])
    assert (first["contrast_precision"], first["contrast_recall"]) == (0.5, 1)
    assert first["contrast_meteor"] == pytest.approx(0.5 / 0.575 * (1 - 0.6 * 0.5**0.2))
    assert first["contrast_bleu"] == pytest.approx((3 / 5 * 2 / 4 * 1 / 3 * 1 / 2) ** 0.25)
    assert second["contrast_bleu"] == pytest.approx(np.exp(-1))
    assert compute_pseudo_reference_metrics([[], ["a"]])[0]["contrast_meteor"] == 0


def test_a_newer_or_corrupt_ranker_is_rejected(scorer):
    content = scorer.get_small_model("ranker")
    for damaged in (b"", content[:100], content[:-100]):
        with pytest.raises(ModelError, match="damaged"):
            ranker.parse_ranker(damaged)
    with pytest.raises(ModelError, match="newer segscore"):
        ranker.parse_ranker(content.replace(b'version\\": 1', b'version\\": 2'))


def build_rankings(*lists):
    return [
        Ranking(
            "",
            "",
            str(n),
            "",
            "",
            ("",) * len(r),
            tuple("abc"[: len(r)]),
            tuple(r),
            (50.0,) * len(r),
            None,
            (),
            "",
        )
        for n, r in enumerate(lists)
    ]


def test_the_interval_is_that_of_a_paired_bootstrap():
    overall = compare(build_rankings(*[(2, 1)] * 120, *[(1, 2)] * 60, *[(1, 1)] * 20))
    (comparison,) = overall.duels
    assert (
        overall.best,
        comparison.system,
        comparison.wins,
        comparison.losses,
        comparison.ties,
    ) == ("b", "b", 120, 60, 20)
    samples = np.random.default_rng(1).choice([1] * 120 + [-1] * 60 + [0] * 20, (4000, 200))
    expected = np.quantile(samples.mean(axis=1), [0.025, 0.975])
    assert (comparison.margin, comparison.low, comparison.high) == pytest.approx(
        (0.3, *expected), abs=0.015
    )


def test_no_system_is_best_without_significance():
    assert not compare(build_rankings(*[(1, 2)] * 22, *[(2, 1)] * 18)).best
    assert not compare(build_rankings(*[(1, 2)] * 4)).best
    assert not compare(build_rankings((1, 2)) * 100).best
    assert not compare(build_rankings(*[(1, 1, 3)] * 30)).best
    assert compare([]).standings == ()


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.lists(st.tuples(*[st.integers(1, 3)] * 3), max_size=30))
def test_system_comparison_is_independent_of_order(lists):
    forward = build_rankings(*lists)
    backward = [replace(r, systems=r.systems[::-1], ranks=r.ranks[::-1]) for r in forward[::-1]]
    assert compare(forward) == compare(backward)


@pytest.mark.parametrize("method", ["combined", "score"])
def test_a_source_copy_ranks_below_a_faulty_translation(scorer, method):
    source = "The kettle holds 1.7 litres of water."
    right, faulty = (f"Der Wasserkocher fasst {number} Liter Wasser." for number in ("1,7", "17"))
    assert compute_ranks(scorer, source, [source, faulty, right], method=method) == [(3, 2, 1)]


def test_trailing_whitespace_does_not_affect_rank(scorer):
    assert compute_ranks(scorer, SOURCE, [f"{GOOD} ", GOOD, GARBLED]) == [(1, 1, 3)]
