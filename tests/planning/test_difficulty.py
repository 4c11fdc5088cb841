from dataclasses import replace

import numpy as np
import pytest

from segscore import Segment
from segscore.planning.difficulty import DifficultyClassifier, TextDifficulty, load_head
from segscore.planning.quoting import QuoteOptions, quote
from segscore_models.difficulty import data as mqm
from segscore_models.difficulty.classifiers import cross_validate_after_smote
from segscore_models.difficulty.readability import (
    compute_mean_syllables,
    compute_readability,
    compute_word_class_rates,
)
from segscore_models.features import Pairs
from segscore_models.features.parsing import find_pipeline_name

SOURCE = "Do not open the lid while the water is boiling."


def test_a_failed_translation_makes_its_sentence_and_its_text_difficult(scorer):
    good = Segment(SOURCE, "Öffnen Sie den Deckel nicht, während das Wasser kocht.", file="good")
    bad = Segment(SOURCE, "Tun offen der Banane weil Wasser.", "en", "de", file="bad")
    empty = Segment(SOURCE, "", "en", "fr", file="empty")
    result = quote(scorer, [good, bad, empty, good], QuoteOptions(list_segments=True))
    for items in (result.segments[:3], result.files):
        easy, difficult, source_only = (item.difficulty for item in items)
        assert difficult > max(0.5, easy + 0.1, source_only + 0.1)
    assert result.segments[3].difficulty is None


def test_a_text_weighs_its_sentences_by_their_words(scorer):
    def compute_text_probability(*sentences):
        whole = TextDifficulty()
        for probability, words in sentences:
            whole.add_sentence(probability, words, scored=True, head=load_head(scorer))
        return whole.compute_probability()

    assert compute_text_probability() is None
    assert (
        compute_text_probability((0.9, 2), (0.2, 40))
        < 0.5
        < compute_text_probability((0.9, 40), (0.2, 2))
    )


@pytest.mark.parametrize("part", [slice(None, None, -1), slice(32)])
def test_a_network_with_other_embeddings_gets_no_prediction(scorer, part, monkeypatch):
    head = load_head(scorer)
    content = replace(head, witness=head.witness[part]).to_bytes()
    monkeypatch.setattr(scorer, "get_small_model", lambda _: content)
    classifier = DifficultyClassifier(scorer)
    assert classifier.predict_sentences(scorer.score([(SOURCE, "")])) == [None]


def make_rated(words, penalty, group="a"):
    return mqm.RatedText(group, (Segment("word " * words, "Wort"),), penalty)


def test_labels_follow_the_published_threshold_and_splits_are_balanced():
    assert [make_rated(20, penalty).is_difficult for penalty in (0, 3, 3.1, 5)] == [
        False,
        False,
        True,
        True,
    ]
    items = [
        make_rated(10, 5),
        *[make_rated(10, 0)] * 4,
        *[make_rated(10, 5, "b")] * 3,
        make_rated(10, 0, "b"),
    ]
    within, overall = (mqm.balance_classes(items, within_groups=w) for w in (True, False))
    assert sorted((r.group, r.is_difficult) for r in within) == [
        (group, label) for group in "ab" for label in (False, True)
    ]
    assert (len(overall), sum(r.is_difficult for r in overall)) == (8, 4)


def test_oversampling_before_the_split_makes_noise_look_learnable():
    rng = np.random.default_rng(0)
    assert cross_validate_after_smote(rng.normal(size=(300, 8)), rng.random(300) < 0.3) > 0.65


@pytest.mark.skipif(
    not find_pipeline_name("en"), reason="spaCy's English pipeline is not installed"
)
def test_readability_features_separate_plain_from_dense_text():
    texts = "The old cat sat on a mat.", "Pharmacological intervention necessitates evaluation."
    side = Pairs([Segment(text, text, "en", "en") for text in texts]).source
    plain, dense = compute_readability(side)["reading_ease"]
    assert compute_mean_syllables(side)["syllables"][0] == 1 and plain > 100 and dense < 0
    assert compute_word_class_rates(side)["prepositions"] == [1 / 8, 0]
