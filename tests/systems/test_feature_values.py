import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from segscore.errors import InputError
from segscore.segments import Segment
from segscore_models.features import QUEST, Corpus, Pairs, agreement, alignment, extract, ngrams
from segscore_models.features.parsing import find_pipeline_name
from segscore_models.features.sets import FEATURE_SETS

PARALLEL = [
    ("The dog sees the cat.", "Der Hund sieht die Katze."),
    ("The cat sees the dog.", "Die Katze sieht den Hund."),
    ("The dog sleeps.", "Der Hund schläft."),
    ("The cat sleeps.", "Die Katze schläft."),
    ("The dog eats.", "Der Hund frisst."),
    ("A bird sees the cat.", "Ein Vogel sieht die Katze."),
]
MACHINE = [
    ("The dog sees the cat.", "Die Hund sieht die Katze."),
    ("The dog eats.", "Die Hund frisst."),
]


def make_segments(pairs, target_lang="de"):
    return [Segment(source, target, "en", target_lang) for source, target in pairs]


def require_pipelines(*languages):
    missing = [language for language in languages if not find_pipeline_name(language)]
    return pytest.mark.skipif(bool(missing), reason=f"no spaCy pipeline for {missing}")


@pytest.fixture(scope="module")
def corpus():
    return Corpus(make_segments(PARALLEL), make_segments(MACHINE))


def extract_first_row(features, pairs):
    return {name: values[0] for name, values in extract(features, pairs).items()}


def test_quest_has_17_features_with_these_values(corpus):
    found = extract_first_row(
        QUEST, Pairs(make_segments([("The dog, the fox.", "Der Hund der Fuchs")]), corpus)
    )
    assert len(found) == 17
    expected = {
        "source_tokens": 6,
        "target_tokens": 4,
        "source_token_length": 14 / 6,
        "target_tokens_per_type": 4 / 3,
        "source_seen_words": 4 / 6,
        "source_punctuation": 2,
        "target_punctuation": 0,
        "source_common_unigrams": 0,
        "source_rare_trigrams": 0,
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected)


@settings(derandomize=True, max_examples=25, deadline=None)
@given(
    st.lists(st.lists(st.sampled_from("abcd"), max_size=6), min_size=1, max_size=6),
    st.lists(st.sampled_from("abcz"), max_size=3),
)
def test_the_language_model_sums_to_one_after_any_words(sentences, start):
    model = ngrams.LanguageModel(ngrams.fit_language_model(sentences))
    words = {word for sentence in sentences for word in sentence} | {"unknown"}
    endings = [start, *([*start, word] for word in words)]
    assert sum(
        10 ** p[len(start)] for p in model.compute_log_probabilities(endings)
    ) == pytest.approx(1)


def test_ibm1_finds_the_translations(corpus):
    pairs = Pairs(make_segments([("The dog sleeps.", "Schläft der Hund.")]), corpus)
    table = pairs.source.lexicon.get_probabilities(
        ["dog", "cat", "sleeps"], ["hund", "katze", "schläft"]
    )
    assert table.argmax(axis=1).tolist() == [0, 1, 2]
    assert alignment.align_tokens(pairs)[0].links.items() >= {(2, 0), (3, 3)}


def test_a_right_translation_aligns_better_than_a_wrong_one(corpus):
    pairs = Pairs(
        make_segments([("The dog sleeps.", t) for t in ("Der Hund schläft.", "Ein Vogel")]), corpus
    )
    found = extract([alignment.score_word_alignment, alignment.score_phrase_alignment], pairs)
    for name in ("word_alignment_precision", "phrase_alignment_precision"):
        assert found[name][0] > found[name][1] + 0.4


@settings(derandomize=True, max_examples=20, deadline=None)
@given(st.lists(st.tuples(st.text(max_size=12), st.text(max_size=12)), min_size=1, max_size=3))
def test_any_text_gives_finite_values_whatever_its_neighbours(corpus, pairs):
    features = (*QUEST, alignment.score_word_alignment, alignment.score_phrase_alignment)
    together = extract(features, Pairs(make_segments(pairs), corpus))
    assert np.isfinite(list(together.values())).all()
    assert extract_first_row(features, Pairs(make_segments(pairs[:1]), corpus)) == {
        name: values[0] for name, values in together.items()
    }


def test_a_stored_corpus_gives_the_same_values_and_holds_no_text(corpus, tmp_path):
    pairs = make_segments([("The dog sleeps.", "Der Hund schläft.")])
    before = extract_first_row(QUEST, Pairs(pairs, corpus))
    corpus.write(tmp_path / "tables")
    assert extract_first_row(QUEST, Pairs(pairs, Corpus.read(tmp_path / "tables"))) == before
    assert b"katze" not in (tmp_path / "tables").read_bytes()


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        (lambda _: Pairs(make_segments(PARALLEL)), "--corpus"),
        (lambda corpus: Pairs(make_segments(PARALLEL, "fr"), corpus), "corpus is en-de"),
        (
            lambda corpus: Pairs(make_segments(PARALLEL, "fr") + make_segments(PARALLEL)),
            "en-de, en-fr",
        ),
    ],
)
def test_what_is_missing_is_named(corpus, pairs, message):
    with pytest.raises(InputError, match=message):
        extract(QUEST, pairs(corpus))


@pytest.mark.parametrize(
    ("text", "expected"),
    [("a b c", 1), ("c b a", 0), ("a c b", 2 / 3), ("a b x x", 0.5**0.25), ("", 0)],
)
def test_ribes(text, expected):
    assert agreement.compute_ribes(text.split(), ["a", "b", "c"]) == pytest.approx(expected)


def test_agreement_with_pseudo_references(scorer):
    pairs = Pairs(
        make_segments([("The dog sleeps.", "Der Hund schläft.")]),
        Corpus(make_segments(PARALLEL), engine=scorer),
        scorer,
        references=[["Der Hund schläft."], ["Der Hund frisst."]],
    )
    found = extract_first_row(
        [agreement.compare_pseudo_references, agreement.compare_back_translations], pairs
    )
    same = {"bleu": 100, "wer": 0, "jaccard": 0, "sorensen": 0, "tfidf_cosine": 1, "embedding": 1}
    assert {name: found[f"pseudo_reference_1_{name}"] for name in same} == pytest.approx(same)
    assert found["pseudo_reference_2_wer"] == 1 / 4
    assert found["pseudo_reference_2_jaccard"] == pytest.approx(2 / 5)
    assert 0 < found["pseudo_reference_2_nist"] < found["pseudo_reference_1_nist"]
    assert found["pseudo_reference_tfidf_cosine"] == pytest.approx(
        math.sqrt(found["pseudo_reference_2_tfidf_cosine"])
    )
    assert not any(name.startswith("back") for name in found)


@require_pipelines("en")
def test_upc_has_39_features_that_tell_machine_wording_from_human(corpus):
    rows = [("The dog sees the cat.", t) for t in (PARALLEL[0][1], MACHINE[0][1], "")]
    found = extract(FEATURE_SETS["upc"], Pairs(make_segments(rows), corpus))
    assert len(found) == 17 + 39
    assert np.isfinite(list(found.values())).all()
    assert found["sequence_word_ratio"][0] > 1 > found["sequence_word_ratio"][1]
    assert found["projected_word_machine"][0] < found["projected_word_machine"][1]


@require_pipelines("en", "zh")
def test_the_thesis_features_on_english_and_chinese(scorer):
    rows = [
        ("She sold the old house because it was cold.", "她卖了那所旧房子，因为它很冷。"),
        ("The dog saw a cat. However, the dog slept.", "狗看见了一只猫。但是，狗睡着了。"),
        ("Hello.", ""),
    ]
    corpus = Corpus(make_segments(rows[:2], "zh"), engine=scorer)
    found = extract(
        (*FEATURE_SETS["yuan"], *FEATURE_SETS["mobil"]),
        Pairs(make_segments(rows, "zh"), corpus, scorer),
    )
    assert np.isfinite(list(found.values())).all()
    # Ten words and marks, so that a rate is a count.
    counts = {"pos_pronoun": 2, "dep_dobj": 1, "phrase_noun": 3, "phrase_clause": 1, "role_arg0": 2}
    counts |= {"connective_reason": 1, "connective_causal": 1, "connective_opposition": 0}
    assert {name: found[f"source_{name}"][0] for name in counts} == counts
    assert found["target_connective_reason"][0] > 0 < found["target_connective_linking"][1]
    assert found["source_sentences"].tolist() == [1, 2, 1]
    assert found["source_adjacent_overlap"].tolist() == [0, pytest.approx(3 / 12), 0]
    assert found["ratio_tokens"][2] == pytest.approx(math.log10(0.001 / 2.001))
    # The Chinese parser has no such label, so the column would be a constant.
    assert "source_dep_iobj" in found
    assert "target_dep_iobj" not in found
