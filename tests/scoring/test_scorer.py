import random
import unicodedata
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from segscore import Code, InputError, Segment
from segscore.checks.glossary import Glossary, Term
from segscore.results import get_grade
from segscore.scoring.inference.runtime import OnnxRuntime
from segscore.scoring.preprocessing.validation import MAX_SIDE_CHARACTERS
from segscore.words import find_word_ranges

quick = settings(derandomize=True, deadline=None, max_examples=60, database=None)
GOOD = Segment("The museum opens at nine.", "Das Museum öffnet um neun.", "en", "de")
WORDS = [
    "the",
    "Haus",
    "2,5",
    "猫が",
    "水很热",
    "é",
    "e\u0301",
    "👩‍🔧",
    "[SEP]",
    "%s",
    ".",
    "\n",
    "\x01",
    "שלום",
    "น้ำ",
]
texts = st.lists(st.sampled_from([*WORDS, " ", " ", " "]) | st.characters(), max_size=25).map(
    "".join
)


def test_empty_input_gives_no_results(scorer):
    assert scorer.score([]) == []


def test_pairs_may_be_tuples_or_mappings(scorer):
    fields = {
        name: getattr(GOOD, name) for name in ("source", "target", "source_lang", "target_lang")
    }
    first, second, third = scorer.score([GOOD, fields, tuple(fields.values())])
    assert first == second == third
    assert first.model == scorer.info().signature


@pytest.mark.parametrize("pair", ["ab", ("a",), ("a", 3), {"source": "a"}])
def test_a_pair_of_another_shape_is_refused(scorer, pair):
    with pytest.raises(InputError):
        scorer.score([pair])


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"target": ""}, "no_target"),
        ({"target": " \n"}, "no_target"),
        ({"source": "", "target": ""}, "no_text"),
        ({"source": "\x01"}, "no_text"),
        ({"do_not_translate": True}, "do_not_translate"),
        ({"target": "a" * (MAX_SIDE_CHARACTERS + 1)}, "invalid"),
        ({"target_codes": (Code(999, "open", "1"),)}, "invalid"),
        ({"target": "half \ud83d"}, "invalid"),
    ],
)
def test_an_unscorable_segment_is_skipped_without_failing_the_batch(scorer, change, reason):
    skipped, scored = scorer.score([replace(GOOD, **change), GOOD])
    assert (skipped.score, skipped.skipped, bool(skipped.error)) == (
        None,
        reason,
        reason == "invalid",
    )
    assert scored.score > 0


def test_an_empty_target_that_is_marked_as_done_is_an_error(scorer):
    (result,) = scorer.score([replace(GOOD, target="", state="final")])
    assert (result.skipped, result.highlights[0].category) == ("no_target", "omission")
    assert result.needs_attention()


def test_a_locked_segment_is_scored_and_says_so(scorer):
    locked, plain = scorer.score([replace(GOOD, locked=True), GOOD])
    assert locked == replace(plain, locked=True)


def test_a_result_does_not_depend_on_its_batch(scorer):
    rng = random.Random(0)
    words = "the red dog runs over a green hill der rote Hund läuft über einen Hügel"
    pairs = [
        tuple(" ".join(rng.choices(words.split(), k=rng.randint(3, 7))) for _ in "st")
        for _ in range(60)
    ]
    for together, pair in zip(scorer.create_runner().predict(pairs), pairs, strict=True):
        (alone,) = scorer.create_runner().predict([pair])
        # To the last bit, because int8 rounding now and then magnifies any difference.
        assert (alone.target.logits == together.target.logits).all()
        assert scorer.score([pair])[0].score == scorer.score([pair, *pairs[:3]])[0].score


def test_repeated_segments_are_inferred_once_and_keep_their_ids(scorer, monkeypatch):
    read, run = [], OnnxRuntime._run_session
    monkeypatch.setattr(
        OnnxRuntime, "_run_session", lambda *call: read.extend(call[-1]) or run(*call)
    )
    results = scorer.score(replace(GOOD, id=str(i)) for i in range(2500))
    assert len(read) == 1
    assert [result.id for result in results] == [str(i) for i in range(2500)]


def test_composed_and_decomposed_text_score_the_same(scorer):
    decomposed = replace(GOOD, target=unicodedata.normalize("NFD", GOOD.target))
    first, second = scorer.score([GOOD, decomposed])
    assert first.score == second.score


def test_attention_covers_every_word_and_only_on_request(scorer):
    assert scorer.score([GOOD])[0].attention == ()
    (result,) = scorer.score([GOOD], attention=True)
    target = [word for word in result.attention if word.side == "target"]
    assert [GOOD.target[w.start : w.end] for w in target] == [
        "Das",
        "Museum",
        "öffnet",
        "um",
        "neun",
        ".",
    ]
    assert sum(word.weight for word in target) == pytest.approx(1, abs=0.001)


def test_an_unknown_language_is_named(scorer):
    known, unknown = scorer.score(
        [replace(GOOD, target_lang="DE_at"), replace(GOOD, target_lang="quz")]
    )
    assert known.warnings == ()
    assert "quz" in unknown.warnings[0]


def test_a_glossary_lowers_the_score_and_changes_the_signature(scorer):
    (plain,) = scorer.score([GOOD])
    (checked,) = scorer.score([GOOD], glossary=Glossary([Term("museum", "Sammlung")]))
    assert "terminology" in [highlight.category for highlight in checked.highlights]
    assert checked.score < plain.score and checked.model != plain.model


@pytest.mark.parametrize(
    ("score", "grade"),
    [(0, "minimal"), (24, "deficient"), (63.9, "acceptable"), (64, "strong"), (100, "standard")],
)
def test_grades(score, grade):
    assert get_grade(score) == grade


@quick
@given(texts, texts, st.sampled_from(["", "en", "zh", "ja", "th"]))
def test_any_text_gives_bounded_numbers_and_highlights_on_words(scorer, source, target, language):
    (result,) = scorer.score([(source, target, "en", language)], attention=True)
    assert (result.score is None) == (result.skipped is not None)
    if result.score is not None:
        assert 0 <= result.score <= 100 and 0 <= result.risk <= 1 and 0 <= result.hter <= 1
    for highlight in result.highlights:
        text = getattr(result, highlight.side)
        words = find_word_ranges(text, getattr(result, f"{highlight.side}_lang"))
        assert highlight.start in [start for start, _ in words]
        assert highlight.end in [end for _, end in words]
        marked = text[highlight.start : highlight.end]
        assert marked and marked == marked.strip()


def test_a_line_break_tag_is_read_as_a_space(scorer):
    def build_segment(gap, number):
        source, target = f"Room 12{gap}3 guests", f"Zimmer 12{gap}Gäste: {number}"
        codes = [(Code(offset, "empty", "lb"),) for offset in (7, 9)]
        return Segment(source, target, "en", "de", source_codes=codes[0], target_codes=codes[1])

    unspaced, spaced, wrong = scorer.score(
        [build_segment("", 3), build_segment(" ", 3), build_segment("", 47)], attention=True
    )
    assert (unspaced.score, unspaced.target) == (spaced.score, "Zimmer 12Gäste: 3")
    (number,) = (h for h in wrong.highlights if h.category == "number")
    assert wrong.target[number.start : number.end] == "47"
    assert [wrong.source[r.start : r.end] for r in number.links] == ["3"]
    words = [unspaced.source[w.start : w.end] for w in unspaced.attention if w.side == "source"]
    assert words == ["Room", "12", "3", "guests"]


def test_a_glossary_for_other_languages_is_pointed_out(scorer):
    french = Glossary([Term("museum", "musée", "en", "fr")])
    assert "glossary" in scorer.score([GOOD], glossary=french)[0].warnings[0]


@pytest.mark.parametrize(
    ("marked", "plain", "words"),
    [
        (("_Open file", "Datei ö_ffnen"), ("Open file", "Datei öffnen"), "Open file Datei ö_ffnen"),
        (("P&rint…", "印刷(&P)…"), ("Print…", "印刷…"), "P&rint … 印刷 …"),
    ],
)
def test_a_mnemonic_changes_no_score_and_cuts_no_word(scorer, marked, plain, words):
    result, plain_result = scorer.score([marked, plain], attention=True)
    assert (result.source, result.target, result.score) == (*marked, plain_result.score)
    assert [getattr(result, w.side)[w.start : w.end] for w in result.attention] == words.split()
