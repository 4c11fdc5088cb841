from collections import Counter

import numpy as np
import pytest

from segscore_models.data import datasets
from segscore_models.data.example import Example
from segscore_models.data.mlqe import locate_words
from segscore_models.metrics import compute_calibration_error, compute_pearson, compute_spearman


@pytest.mark.parametrize(
    ("tokenised", "raw", "expected"),
    [
        ("", "", []),
        ("It isn 't here .", "It isn't here.", ["It", "isn", "'t", "here", "."]),
        ("the &quot; cat &quot;", "The “cat”", ["The", "“", "cat", "”"]),
        ("猫 在 这里 。", "猫在这里.", ["猫", "在", "这里", "."]),
        ("one big two", "one two", ["one", "", "two"]),
    ],
)
def test_tokenised_words_are_found_in_raw_text(tokenised, raw, expected):
    assert [raw[start:end] for start, end in locate_words(tokenised.split(), raw)] == expected


def test_sampling_balances_groups_and_repeats_only_when_all_are_used():
    examples = [Example(g, str(i), "", "", "") for g, n in (("a", 50), ("b", 4)) for i in range(n)]
    rng = np.random.default_rng(0)
    assert Counter(e.group for e in datasets.sample_examples(examples, 8, rng)) == {"a": 4, "b": 4}
    assert set(Counter(datasets.sample_examples(examples, 108, rng)).values()) == {2}
    assert datasets.sample_examples([], 5, rng) == []


def test_a_sample_of_the_contrast_items_keeps_their_fraction_of_wrong_translations(tmp_path):
    examples = datasets.load_dataset(tmp_path, "contrast", "dev")
    sampled = datasets.sample_examples(examples, 600, np.random.default_rng(0))
    assert np.mean([example.has_major for example in sampled]) == pytest.approx(1 / 3, abs=0.05)


@pytest.mark.parametrize("name", ["wmt24-esa", "wmt21-mqm", "indicmt", "halluc"])
def test_public_datasets_have_all_splits_and_spans_inside_the_text(shared, name):
    train, test = (
        datasets.load_dataset(shared / "data", name, split) for split in ("train", "test")
    )
    assert len(train) > 4 * len(test) > 1000
    spans = [(span, e) for e in test for span in e.target_spans or ()]
    assert sum(span.start > len(e.target) for span, e in spans) <= 0.01 * len(spans)


def test_metrics():
    assert compute_pearson([], []) == compute_pearson([1, 1], [0, 1]) == 0
    assert compute_pearson(
        [True, True, False, False], [True, False, False, False]
    ) == pytest.approx(3**-0.5)
    assert compute_spearman([1, 2, 2, 900], [0, 5, 5, 6]) == pytest.approx(1)
    assert compute_calibration_error([0.25] * 4 + [1.0], [1, 0, 0, 0, 0]) == pytest.approx(0.2)
