import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from segscore import Result
from segscore.scoring.postprocessing.effort import TargetEffort, add_effort, load_shipped_effort
from segscore.word_count import count_unspaced_characters, count_words

SOURCE = "Do not open the lid while the water is boiling."
GOOD = "Öffnen Sie den Deckel nicht, während das Wasser kocht."


@pytest.mark.parametrize(
    ("text", "language", "words", "characters"),
    [
        ("", "en", 0, 0),
        (" - … • ", "en", 0, 0),
        ("It's a well-known fact, isn't it?", "en", 6, 0),
        ("Prix : 1,50 € !", "fr", 2, 0),
        ("물이 끓는 동안 열지 마십시오.", "ko", 5, 0),
        ("पानी उबल रहा है।", "hi", 4, 0),
        ("水沸腾时不要打开盖子，请等待冷却。", "zh", 15 / 2.8, 15),
        ("按Start键", "zh", 1 + 2 / 2.8, 2),
        ("ふたを開けない。", "", 7 / 3, 7),
        ("取扱説明書", "ja-JP", 5 / 3, 5),
        ("อย่าเปิดฝา", "th", 10 / 6, 10),
    ],
)
def test_words_are_counted_as_they_are_billed(text, language, words, characters):
    assert count_words(text, language) == pytest.approx(words)
    assert count_unspaced_characters(text) == characters


def test_worse_and_longer_segments_take_more_time_and_keys(scorer):
    good, bad, long, empty = scorer.score(
        [
            (SOURCE, GOOD, "en", "de"),
            (SOURCE, "Tun offen der Banane weil Wasser.", "en", "de"),
            (
                f"{SOURCE} Unplug it after use.",
                f"{GOOD} Ziehen Sie danach den Stecker.",
                "en",
                "de",
            ),
            (SOURCE, "", "en", "de"),
        ]
    )
    assert 5 < good.seconds < long.seconds and bad.seconds > 1.5 * good.seconds
    assert 0 < good.keystrokes < bad.keystrokes / 1.5
    assert empty.seconds is None and empty.keystrokes is None


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("水正在沸腾的时候，请不要打开水壶的盖子。", "zh"),
        ("水正在沸腾的时候，请不要打开水壶的盖子。", ""),
        ("お湯が沸いている間は、やかんのふたを開けないでください。", "ja"),
        ("อย่าเปิดฝากาต้มน้ำในขณะที่น้ำกำลังเดือดอยู่ในกา", "th"),
        ("Älä avaa vedenkeittimen kantta veden kiehuessa.", "fi"),
    ],
)
def test_the_same_sentence_takes_about_as_long_from_any_language(text, language):
    effort = load_shipped_effort()
    assert (
        0.6 < effort.estimate_seconds(text, language) / effort.estimate_seconds(SOURCE, "en") < 1.6
    )


def test_a_long_passage_takes_time_in_proportion():
    short, long = (
        load_shipped_effort().estimate_seconds(f"{SOURCE} " * n, "en") for n in (10, 1000)
    )
    assert long / short == pytest.approx(100, rel=0.05)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.text(), st.text(), st.floats(0, 100), st.floats(0, 1), st.floats(0, 1))
def test_any_result_gets_a_plausible_time(scorer, source, target, score, risk, hter):
    result = Result("", "", source, target, "", "", score, "strong", risk, hter)
    timed = add_effort(result, TargetEffort.from_bytes(scorer.get_small_model("effort")))
    seconds, keystrokes = timed.seconds, timed.keystrokes
    assert 0.5 < seconds / max(count_words(source), 1) < 150 and 0 < keystrokes < math.inf
