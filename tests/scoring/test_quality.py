"""What the shipped model must get right, on sentences that it was not trained on."""

from statistics import fmean

import pytest

from segscore.results import WEAK_BELOW
from segscore.scoring.tokenization.windowing import split_into_windows

STORY = [
    (
        "The ferry leaves the harbour every morning at dawn.",
        "Die Fähre verlässt den Hafen jeden Morgen im Morgengrauen.",
    ),
    (
        "Passengers can buy coffee and sandwiches on board.",
        "Die Passagiere können an Bord Kaffee und Sandwiches kaufen.",
    ),
    (
        "In winter the sea is often too rough for the crossing.",
        "Im Winter ist das Meer oft zu rau für die Überfahrt.",
    ),
    (
        "The captain has worked on this route for many years.",
        "Der Kapitän arbeitet seit vielen Jahren auf dieser Strecke.",
    ),
    (
        "Bicycles must be stored on the lower deck.",
        "Fahrräder müssen auf dem unteren Deck abgestellt werden.",
    ),
    (
        "Dogs are welcome if they stay on a lead.",
        "Hunde sind willkommen, wenn sie an der Leine bleiben.",
    ),
    (
        "The island has a small school and a bakery.",
        "Die Insel hat eine kleine Schule und eine Bäckerei.",
    ),
]
LONG_SOURCE, LONG_TARGET = (" ".join(side * 8) for side in zip(*STORY, strict=True))


def get_highlighted_texts(result, side):
    return [getattr(result, side)[h.start : h.end] for h in result.highlights if h.side == side]


def test_good_translations_score_high_and_are_rarely_flagged(scorer):
    short = [("Save changes", "Änderungen speichern"), ("Settings", "Einstellungen"), ("OK", "OK")]
    results = scorer.score([(*pair, "en", "de") for pair in STORY + short])
    assert min(result.score for result in results) >= WEAK_BELOW
    assert fmean(result.score for result in results) > 85
    assert fmean(result.needs_attention() for result in results) <= 0.1


@pytest.mark.parametrize(
    ("source", "good", "bad", "language"),
    [
        (*STORY[0], STORY[0][0], "de"),
        (*STORY[0], STORY[4][1], "de"),
        (*STORY[1], "Die Passagiere können kaufen.", "de"),
        ("Do not open the door.", "N'ouvrez pas la porte.", "Ouvrez la porte.", "fr"),
        (
            "Prices rose sharply last year.",
            "Los precios subieron mucho el año pasado.",
            "Los precios bajaron mucho el año pasado.",
            "es",
        ),
        ("The cat is sleeping on the sofa.", "猫正在沙发上睡觉。", "飞机正在沙发上睡觉。", "zh"),
        ("Delete account", "Удалить аккаунт", "Открыть окно", "ru"),
    ],
)
def test_a_corrupted_translation_scores_well_below_the_correct_one(
    scorer, source, good, bad, language
):
    correct, corrupted = scorer.score([(source, target, "en", language) for target in (good, bad)])
    assert corrupted.score < correct.score - 10
    assert corrupted.risk > correct.risk and corrupted.hter > correct.hter


def test_nonsense_gets_a_failing_grade(scorer):
    (result,) = scorer.score([(STORY[1][0], "Tun offen der Banane weil Wasser.", "en", "de")])
    assert result.grade in ("deficient", "minimal")


@pytest.mark.parametrize("text", ["OK", "Name", "Zorblat", "X-200b", "%d", "Face ID", "42"])
def test_a_copied_name_or_code_is_accepted(scorer, text):
    (result,) = scorer.score([(text, text, "en", "de")])
    assert not result.needs_attention()


@pytest.mark.parametrize("text", ["Settings", "Copy URL", "Open file"])
def test_a_copied_interface_string_needs_attention(scorer, text):
    assert scorer.score([(text, text, "en", "de")])[0].needs_attention()


def test_a_copy_never_outscores_a_real_translation(scorer):
    for source, target in [("Save As", "Speichern unter"), ("Settings", "Einstellungen"), *STORY]:
        real, copy = scorer.score([(source, text, "en", "de") for text in (target, source)])
        assert copy.score < real.score


def test_a_copy_into_a_variant_of_its_own_language_is_right(scorer):
    (result,) = scorer.score([(STORY[1][0], STORY[1][0], "en-US", "en-GB")])
    assert not result.needs_attention() and "one language" in result.warnings[0]


@pytest.mark.parametrize(
    "pair",
    [
        ("Choose the color of the harbor.", "Choose the colour of the harbour.", "en-US", "en-GB"),
        ("请先关闭电源。", "請先關閉電源。", "zh-CN", "zh-TW"),
    ],
)
def test_adapting_to_a_variant_scores_no_worse_than_a_copy(scorer, pair):
    adapted, copied = scorer.score([pair, (pair[0], pair[0], *pair[2:])])
    assert adapted.score >= copied.score and not adapted.highlights


def test_a_wrong_word_is_highlighted_and_linked_to_its_source(scorer):
    source, target = STORY[6]
    (result,) = scorer.score([(source, target.replace("Schule", "Kartoffel"), "en", "de")])
    assert get_highlighted_texts(result, "target") == ["Kartoffel"]
    assert [source[link.start : link.end] for link in result.highlights[-1].links] == ["school"]


def test_an_omission_is_highlighted_in_the_source(scorer):
    (result,) = scorer.score([(STORY[6][0], "Die Insel hat eine kleine Schule.", "en", "de")])
    assert "bakery" in " ".join(get_highlighted_texts(result, "source"))
    assert {h.category for h in result.highlights if h.side == "source"} == {"omission"}


def test_a_long_segment_keeps_its_score_and_is_read_to_the_end(scorer):
    corrupted_target = LONG_TARGET.removesuffix("Bäckerei.") + "Schildkröte."
    good, bad = scorer.score(
        [(LONG_SOURCE, t, "en", "de") for t in (LONG_TARGET, corrupted_target)]
    )
    assert good.score > 75
    assert bad.score < good.score
    assert "Schildkröte" in get_highlighted_texts(bad, "target")[-1]


@pytest.mark.parametrize(
    "texts",
    [
        (LONG_SOURCE, LONG_TARGET),
        ("a", LONG_TARGET),
        ("word " * 900, "Ja."),
        ("猫" * 700, "x" * 3000),
    ],
)
def test_windows_fit_the_token_limit_and_cover_both_sides(scorer, texts):
    tokens = scorer._tokenizer.tokenize_texts(texts)
    windows = split_into_windows(texts, tokens, 64, scorer._network.embed_tokens)
    parts = [(range(len(tokens[0]))[p.source], range(len(tokens[1]))[p.target]) for p in windows]
    assert all(source and target and len(source) + len(target) <= 60 for source, target in parts)
    for side, ranges in zip(tokens, zip(*parts, strict=True), strict=True):
        assert {i for part in ranges for i in part} == set(range(len(side)))


def test_windows_pair_each_sentence_with_its_translation(scorer):
    texts = LONG_SOURCE, LONG_TARGET
    source, target = scorer._tokenizer.tokenize_texts(texts)
    for window in split_into_windows(texts, (source, target), 128, scorer._network.embed_tokens):
        ends = source.ends[window.source][-1], target.ends[window.target][-1]
        assert LONG_SOURCE[: ends[0]].count(".") == LONG_TARGET[: ends[1]].count(".")


def test_each_word_is_aligned_with_its_counterpart(scorer):
    pair = ("The dog has eaten the bread.", "Der Hund hat das Brot gegessen.")
    (result,) = scorer.score([pair], attention=True)
    source, target = ([w for w in result.attention if w.side == s] for s in ("source", "target"))
    found = {
        pair[0][w.start : w.end]: pair[1][target[w.counterpart].start : target[w.counterpart].end]
        for w in source
    }
    assert (found["dog"], found["eaten"], found["bread"]) == ("Hund", "gegessen", "Brot")
