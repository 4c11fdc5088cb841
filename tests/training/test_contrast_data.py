"""The contrast items, and the filter that keeps held-out text out of training."""

from dataclasses import replace
from itertools import pairwise

import pytest

from segscore.scoring.inference.predictions import KINDS
from segscore_models.data import contrast, datasets
from segscore_models.data.example import Example, swap_sides
from segscore_models.data.leakage import LeakFilter
from segscore_models.training.mixture import sample_labelled_examples
from segscore_models.training.recipe import Recipe


def list_marked_words(example):
    return [
        [text[span.start : span.end] for span in spans]
        for text, spans in zip(
            example.texts, (example.source_spans, example.target_spans), strict=True
        )
    ]


def test_each_item_marks_words_inside_its_texts():
    triples = contrast.read_triples("train")
    assert len(triples) > 10_000
    for correct, free, wrong in triples:
        assert wrong.target not in (correct.target, free.target)
        source_words, target_words = list_marked_words(wrong)
        assert source_words + target_words and all(source_words + target_words)
        assert {span.kind for span in wrong.target_spans} <= {*KINDS, None}


def test_joining_and_reversing_keep_the_marked_words():
    triples = contrast.read_triples("dev")
    for (correct, *_), (*_, wrong) in pairwise(triples):
        joined = contrast.join_examples([correct, wrong, correct])
        assert (list_marked_words(joined), joined.has_major) == (list_marked_words(wrong), 1)
        assert list_marked_words(swap_sides(wrong)) == list_marked_words(wrong)[::-1]


@pytest.mark.parametrize(
    ("source", "target", "is_kept"),
    [
        ("The lid is hot.", "Víko je horké.", False),
        ("the  LID is “hot”", "ふたが熱い。", False),
        ("Der Deckel ist heiß.", "The lid is hot.", False),
        ("The lid is cold.", "Víko je studené.", True),
        ("...", "…", True),
    ],
)
def test_the_filter_drops_a_held_out_source_in_any_language_pair(source, target, is_kept):
    examples = [Example("", source, target, "", "")]
    assert LeakFilter(["The lid is hot.", "?"]).filter_examples(examples) == examples * is_kept


def test_training_samples_no_source_of_the_critical_error_test_set(shared, tmp_path):
    (tmp_path / "mlqe-pe").symlink_to(shared / "data" / "mlqe-pe")
    tested = {
        datasets.normalize_source(e.source)
        for e in datasets.load_dataset(tmp_path, "critical", "test")
    }
    unfiltered = {
        datasets.normalize_source(e.source)
        for e in datasets.load_dataset(tmp_path, "critical", "train")
    }
    assert len(tested & unfiltered) > 1000
    recipe = replace(Recipe.read("fast"), rows={"critical": 40_000})
    (sampled,) = sample_labelled_examples(recipe, tmp_path, LeakFilter.read(tmp_path)).values()
    assert len(sampled) == 40_000 and not tested & {
        datasets.normalize_source(e.source) for e in sampled
    }


def test_marathi_has_no_labels_in_training(shared):
    for name in ("indicmt", "wmt-da", "marathi-pe"):
        assert "mr" not in {
            e.target_lang for e in datasets.load_dataset(shared / "data", name, "train")
        }
