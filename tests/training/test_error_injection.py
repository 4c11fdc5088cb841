from random import Random

import pytest

from segscore_models.data.example import Example
from segscore_models.synthetic import english
from segscore_models.synthetic.aligner import align_examples
from segscore_models.synthetic.corruption import CLEAN_QUALITY
from segscore_models.synthetic.errors import ERROR_RULES
from segscore_models.synthetic.fuzzy_matches import generate_fuzzy_matches
from segscore_models.synthetic.injection import ErrorInjector

CLEAN_PAIRS = [
    (
        "She has bought 3 large lamps in Hamburg for the kitchen.",
        "Sie hat in Hamburg 3 große Lampen für die Küche gekauft.",
    ),
    (
        "The garden behind the station is not open on Monday.",
        "Der Garten hinter dem Bahnhof ist am Montag nicht geöffnet.",
    ),
    ("Our teacher travels to Vienna every summer.", "Unser Lehrer reist jeden Sommer nach Wien."),
    (
        "Yesterday Martin visited Helena because she helps the teachers.",
        "Gestern hat Martin endlich Helena besucht, weil sie den Lehrern hilft.",
    ),
    ("The small kitchen was closed on Friday.", "Die kleine Küche war am Freitag geschlossen."),
    ("We stay although it rains.", "Wir bleiben, obwohl es regnet."),
]
RELATIONS = {"antonym": {"large": ["small"]}, "sister": {"garden": ["kitchen"]}}
# These rules need an English side, and change the other one.
ONE_DIRECTION = {
    **{f"target_{name}": {"de"} for name in ("antonym", "sister", "quantity", "logic")},
    "dropped_negation": {"de"},
    "added_negation": {"en"},
}


@pytest.fixture(scope="module")
def pairs(scorer):
    return align_examples(
        [Example("", *texts, "en", "de") for texts in CLEAN_PAIRS], scorer.create_runner()
    )


def test_the_encoder_links_words_to_their_translations(pairs):
    pair = pairs[0]
    linked = {(pair.source.get_word(i), pair.target.get_word(j)) for i, j in pair.links}
    assert {("bought", "gekauft"), ("lamps", "Lampen"), ("kitchen", "Küche")} <= linked


@pytest.mark.parametrize("kind", ERROR_RULES)
def test_each_rule_changes_the_pair_and_labels_a_span(scorer, pairs, kind):
    injector = ErrorInjector(pairs * 2, Random(0), scorer.create_runner().embed_word, RELATIONS)
    both_directions = [*pairs, *(pair.swap_sides() for pair in pairs)]
    injected = [(p, e) for p in both_directions * 20 if (e := injector.inject_error(kind, p))]
    languages = ONE_DIRECTION.get(kind, {"en", "de"})
    assert {example.target_lang for _, example in injected} == languages
    for pair, example in injected:
        assert example.texts != (pair.source.text, pair.target.text)
        assert example.quality < CLEAN_QUALITY
        marked = [example.source[s.start : s.end] for s in example.source_spans]
        marked += [example.target[s.start : s.end] for s in example.target_spans]
        assert marked and all(words.strip() for words in marked)


def test_the_same_seed_gives_the_same_examples_with_short_strings_among_them(scorer, pairs):
    injectors = (
        ErrorInjector(pairs, Random(1), scorer.create_runner().embed_word) for _ in range(2)
    )
    first, second = (
        [example for pair in pairs * 20 for example in injector.generate_examples(pair)]
        for injector in injectors
    )
    assert first == second
    assert any(len(example.source.split()) <= 3 for example in first)


def test_a_lexicon_error_is_a_word_of_the_target_language_with_its_kind(scorer, pairs):
    injector = ErrorInjector(pairs * 2, Random(0), scorer.create_runner().embed_word)
    examples = [injector.inject_error("target_antonym", pairs[0]) for _ in range(20)]
    example = next(e for e in examples if "kleine" in e.target)
    assert example.target == CLEAN_PAIRS[0][1].replace("große", "kleine")
    assert [(example.source[s.start : s.end], s.kind) for s in example.source_spans] == [
        ("large", "opposite")
    ]


def test_a_fuzzy_match_has_the_translation_of_a_similar_source():
    texts = {"Show the toolbar": "Leiste anzeigen", "Hide the toolbar": "Leiste ausblenden"}
    strings = [Example("", *pair, "en", "de") for pair in texts.items()]
    correct, wrong = generate_fuzzy_matches(strings, 1, Random(0))
    assert correct.target == texts[correct.source] != wrong.target
    assert [wrong.source[s.start : s.end] for s in wrong.source_spans] == [wrong.source[:4]]
    assert [wrong.target[s.start : s.end] for s in wrong.target_spans] == [wrong.target[7:]]


@pytest.mark.parametrize(
    ("text", "negated"),
    [
        ("", ""),
        ("It won't start.", "It will start."),
        ("Do not touch.", "Do touch."),
        ("The lid is hot.", "The lid is not hot."),
    ],
)
def test_negation(text, negated):
    start, end, new = english.toggle_negation(text) or (0, 0, "")
    assert text[:start] + new + text[end:] == negated
