import math
import random

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import example, given, settings
from hypothesis import strategies as st

from segscore import InputError, Segment
from segscore.terms import Forest, TermOptions, find_terms, forest, pipeline
from segscore.terms.candidates import TermCandidates
from segscore.terms.statistics import THESIS_STATISTICS, compute_statistics


def find_source_terms(texts, language="en", **options):
    segments = [Segment(text, "", language) for text in texts]
    return {term.source: term for term in find_terms(None, segments, TermOptions(**options))}


def test_candidates_cross_no_punctuation_and_end_in_content_words():
    extracted = TermCandidates(
        ["The angle of attack, blade tip. See {0} at https://x.org/hub 12"], "en"
    )
    assert set(extracted.list_surface_forms()) == {
        *("angle", "attack", "angle of attack", "blade", "tip", "blade tip")
    }


def test_statistics_have_their_textbook_values():
    # The numbers fill a passage, so that there are two.
    texts = ["rotor blade, rotor blade, rotor hub, " + "1 " * 250, "rotor, yaw"]
    extracted = TermCandidates(texts, "en")
    values = compute_statistics(extracted)
    assert set(THESIS_STATISTICS) < set(values)

    def get_value(name, phrase):
        return values[name][extracted.list_surface_forms().index(phrase)]

    assert (
        get_value("ttf", "rotor"),
        get_value("attf", "rotor"),
        get_value("ttf_idf", "rotor"),
    ) == (4, 2, 0)
    assert get_value("ttf_idf", "rotor blade") == 2
    assert get_value("ridf", "rotor blade") == pytest.approx(1 + math.log2(1 - math.exp(-1)))
    assert get_value("c_value", "rotor") == pytest.approx(math.log2(1.1) * (4 - (2 + 1) / 2))
    assert get_value("c_value", "rotor blade") == pytest.approx(math.log2(2.1) * 2)
    assert get_value("rake", "rotor blade") == pytest.approx(7 / 4 + 4 / 2)
    # "yaw" meets 2 of the 7 uses, and is expected with "rotor" twice and the others 10/7 times.
    assert get_value("chi_square", "yaw") == pytest.approx(3 * 10 / 7 + 1 / 2)
    mean = (get_value("weirdness", "rotor") + get_value("weirdness", "blade")) / 2
    cohesion = 2 * math.log10(3) / 3
    assert get_value("weirdness", "rotor blade") == pytest.approx(mean)
    assert get_value("glossex", "rotor blade") == pytest.approx(0.2 * mean + 0.8 * cohesion)
    rotor = get_value("weirdness", "rotor") + 0.811278 + math.log10(5)
    assert get_value("termex", "rotor") == pytest.approx(rotor / 3)


def test_forms_of_a_term_are_one_term_and_its_parts_are_none():
    extracted = find_source_terms(
        ["Fit the drive shaft.", "Drive shafts must be oiled.", "Turn a drive shaft."]
    )
    assert extracted["drive shaft"].count == 3
    assert not {"shaft", "drive shafts", "Drive shafts", "Fit", "must"} & set(extracted)


def test_names_and_text_in_another_language_are_no_terms():
    extracted = find_source_terms(
        [
            "We asked Ottokar Vrbanic to inspect the camshaft.",
            "Die Nockenwelle wird von der Kurbelwelle über einen Zahnriemen angetrieben.",
        ]
    )
    assert set(extracted) == {"camshaft"}


def test_a_repeated_sentence_adds_uses_but_no_terms():
    text = "Please remember to check the camshaft."
    once, often = find_source_terms([text]), find_source_terms([text] * 30)
    assert list(once) == list(often) == ["camshaft"]
    assert often["camshaft"].count == 30
    assert not find_source_terms([text], min_count=2)


def test_a_language_without_a_word_list_gets_a_warning():
    extracted = find_source_terms(
        ["Kontrollige pidurisadulat.", "Eemaldage see pidurisadulat"], "et"
    )
    assert "no word list for et" in extracted["pidurisadulat"].warnings[0]


def test_an_oversized_job_is_rejected(monkeypatch):
    monkeypatch.setattr(pipeline, "MAX_CHARACTERS", 10)
    with pytest.raises(InputError, match="over the limit"):
        find_source_terms(["camshaft", "crankshaft"])


FRAGMENTS = [
    "rotor",
    "Hub",
    "the",
    " ",
    " ",
    ",",
    "l’",
    "-",
    "阀门",
    "ไม้",
    "12",
    "\n",
    "İ",
    "\ud800",
    "é",
]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.lists(st.sampled_from(FRAGMENTS), max_size=12).map("".join), max_size=4),
    st.sampled_from(["en", "", "xx"]),
)
@example(["ไม้"], "en")
def test_every_term_occurs_in_the_source(texts, language):
    try:
        extracted = find_source_terms(texts, language, min_score=0.01)
    except InputError as error:
        assert f"not in {language}" in str(error)
        return
    for phrase, term in extracted.items():
        assert any(phrase in " ".join(text.split()) for text in texts)
        assert 0 < term.score <= 1


@pytest.fixture(scope="module")
def trained_forest():
    """The listed words are those that open a text, of which the default knows nothing."""
    pytest.importorskip("sklearn")
    from segscore_models.terms.training import label_candidates, train_forest

    rng = random.Random(0)
    words = ["".join(rng.choices("bdfgklpr", k=8)) for _ in range(200)]
    texts = [f"{a} the {b}," for a, b in zip(words[:100], words[100:], strict=True)]
    return train_forest([label_candidates(TermCandidates(texts, "en"), words[:100])])


def test_a_forest_learns_a_list_and_round_trips(trained_forest):
    again = Forest.from_bytes(trained_forest.to_bytes())
    texts = [f"dgkl{a}{b}rp the fbk{a}{b}ldg," for a in "bdfgk" for b in "lpr"]
    assert {term[:4] for term in find_source_terms(texts, forest=again)} == {"dgkl"}


def test_trees_vote_as_scikit_learn_does():
    ensemble = pytest.importorskip("sklearn.ensemble")
    rows = np.random.default_rng(0).normal(size=(300, 4))
    model = ensemble.RandomForestClassifier(5, random_state=0).fit(rows[:200], rows[:200, 1] > 0)
    from segscore_models.terms.training import convert_forest

    votes = convert_forest(model).predict(rows)
    assert votes == pytest.approx(model.predict_proba(rows)[:, 1], abs=1e-6)


def test_a_corrupt_or_newer_forest_is_rejected(trained_forest, monkeypatch):
    content = trained_forest.to_bytes()
    looping = safetensors.numpy.load(content)
    looping["children"] = looping["children"] * 0
    for damaged in (b"", content[:-9], safetensors.numpy.save(looping)):
        with pytest.raises(InputError, match="damaged"):
            Forest.from_bytes(damaged)
    monkeypatch.setattr(forest, "VERSION", 0)
    with pytest.raises(InputError, match="newer segscore"):
        Forest.from_bytes(content)
