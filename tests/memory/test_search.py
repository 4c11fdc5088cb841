"""Match rates, the fuzzy index and word differences."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from segscore import Code, InputError, Segment
from segscore.memory import TranslationMemory, find_differences, internal_matches
from segscore.memory.internal_matches import InternalMatcher

VALVE = "Close the blue valve before you open the pressure chamber."


def find_percents(memory, source, **options):
    return [match.percent for match in memory.find_matches((source, ""), **options)]


@pytest.mark.parametrize(
    ("stored", "source", "expected"),
    [
        (VALVE, VALVE, [100]),
        (VALVE, f" {VALVE.replace(' ', '  ')}\n", [100]),
        ("Caf\u00e9 menu", "Cafe\u0301 menu", [100]),
        (VALVE, VALVE.upper(), [99]),
        (VALVE, VALVE.replace(".", "!"), [99]),
        (VALVE, VALVE.replace("blue", "red"), [90]),
        (VALVE, VALVE.replace("Close", "Never close"), [90]),
        (VALVE, VALVE.replace("blue valve", "red tap"), [80]),
        (VALVE, VALVE.replace("Close the blue", "Shut a red"), []),
        ("Set 10 Nm on M8 by 1.5.2027", "Set 1,250.5 Nm on M12 by 24/12/27", [99]),
        ("Pay 1\u202f000 €", "Pay 20 €", [99]),
        ("Delete %s from {folder}?", "Delete %1$@ from {0}?", [99]),
        ("Press <b>Start</b>", "Press Start", [99]),
        ("Don't open it", "Don’t open it", [99]),
        ("打开压力舱之前关闭蓝阀", "打开压力舱之前关闭红阀", [90]),
        ("ネジを10回締めます。", "ネジを１２回締めます。", [99]),
        ("ปิดวาล์วสีฟ้าก่อนเปิด", "ปิดวาล์วสีดำก่อนเปิด", [93]),
        ("दबाव कक्ष खोलने से पहले", "दबाव कक्ष खुलने से पहले", [80]),
        ("***", "***", [100]),
        ("***", "---", []),
        (VALVE, "", []),
        (VALVE, "\ud83d", []),
    ],
)
def test_match_rates(write_tmx, stored, source, expected):
    with TranslationMemory(write_tmx([(stored, "Ziel")])) as memory:
        assert find_percents(memory, source) == expected


def test_tags_match_by_position_and_not_by_id(write_tmx):
    tagged = 'Press <bpt i="7">[b]</bpt>{}<ept i="7">[/b]</ept>'
    path = write_tmx([(tagged.format("Start"), tagged.format("Los"))], raw=True)
    bold = Code(6, "open", "1"), Code(11, "close", "1")
    with TranslationMemory(path) as memory:
        same, moved, plain = (
            memory.find_matches(Segment("Press Start", "", source_codes=codes))[0]
            for codes in (bold, (Code(0, "open", "1"), bold[1]), ())
        )
    assert (same.percent, moved.percent, plain.percent) == (100, 99, 99)
    assert same.target_codes == (Code(6, "open", "7"), Code(9, "close", "7"))


def test_context_then_file_order_then_recency_decide(write_tmx):
    first = write_tmx(
        [("File", "Datei"), ("Open", "Öffnen"), ("Status", "Stand"), ("Open", "Offen")]
    )
    second = write_tmx([("Open", "Auf"), ("Open", "Offen"), ("OPEN", "AUF")], "second.tmx")
    with TranslationMemory([first, second]) as memory:
        matches = memory.find_matches(("Open", ""))
        assert [(m.target, m.percent, m.memory) for m in matches] == [
            ("Offen", 100, "client.tmx"),
            ("Öffnen", 100, "client.tmx"),
            ("Auf", 100, "second.tmx"),
            ("AUF", 99, "second.tmx"),
        ]
        (best,) = memory.find_matches(("Open", ""), previous_source="File", limit=1)
        assert (best.target, best.percent) == ("Öffnen", 101)
        job = [Segment("File", "", file="a"), Segment("Open", "", file="b")]
        assert [s.memory_match.percent for s in memory.attach_best_matches(job)] == [100, 100]
        with pytest.raises(InputError, match="min_percent must be at least 50"):
            memory.find_matches(("Open", ""), min_percent=30)


def compute_percent(first, second):
    length = max(len(first), len(second))
    return min(100 * (length - Levenshtein.distance(first, second)) // length, 99)


def mutate_words(words, vocabulary, generator):
    words = list(words)
    for _ in range(generator.randint(1, 1 + len(words) // 2)):
        index = generator.randrange(len(words) + 1)
        words[index : index + generator.randint(0, 1)] = generator.choices(
            vocabulary, k=generator.randint(0, 1)
        )
    return words or vocabulary[:1]


@pytest.mark.parametrize("min_percent", [50, 75])
@pytest.mark.parametrize(
    ("vocabulary", "separator"),
    [(["the", "lid", "hot", "open"], " "), (list("水沸腾时不要打开盖子关闭蓝阀之前"), "")],
)
def test_the_index_agrees_with_an_exhaustive_search(write_tmx, vocabulary, separator, min_percent):
    # So few words give more candidates than the first search reads.
    generator = random.Random(min_percent)
    stored = [generator.choices(vocabulary, k=generator.randint(1, 14)) for _ in range(800)]
    queries = [mutate_words(words, vocabulary, generator) for words in stored[:120]]
    match_count = 0
    with TranslationMemory(write_tmx([(separator.join(w), "Ziel") for w in stored])) as memory:
        for words in queries:
            best = 100 if words in stored else max(compute_percent(words, w) for w in stored)
            found = find_percents(memory, separator.join(words), min_percent=min_percent, limit=1)
            assert found == [best] * (best >= min_percent)
            match_count += len(found)
    assert match_count > 50


def test_internal_matches_agree_with_an_exhaustive_search(monkeypatch):
    monkeypatch.setattr(internal_matches, "_MAX_UNINDEXED_KEYS", 40)
    generator, vocabulary = random.Random(0), ["the", "lid", "hot", "open", "now"]
    job = [generator.choices(vocabulary, k=generator.randint(3, 8)) for _ in range(150)]
    matcher = InternalMatcher(75)
    for index, words in enumerate(job):
        best = max((compute_percent(words, earlier) for earlier in job[:index]), default=0)
        assert matcher.add_segment(Segment(" ".join(words), "")) == best * (best >= 75)
    assert matcher.add_segment(Segment(" ".join(job[0]), "", "en", "fr")) == 0
    assert [matcher.add_segment(Segment("lid " * count, "")) for count in (1000, 999, 1001)] == [
        0,
        99,
        0,
    ]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("Open the blue lid.", "Open the red lid!", [("blue", "red"), (".", "!")]),
        ("Open it", "Do not Open it", [("", "Do not")]),
        ("Open it now", "Open it", [("now", "")]),
        ("请打开盖子", "请关闭盖子", [("打开", "关闭")]),
        ("Same", " Same ", []),
        ("", "", []),
    ],
)
def test_word_differences(old, new, expected):
    differences = find_differences(old, new)
    assert [
        (old[d.old.start : d.old.end], new[d.new.start : d.new.end]) for d in differences
    ] == expected


@settings(derandomize=True, max_examples=60, deadline=None)
@given(*[st.lists(st.sampled_from(["lid", "hot", "the", "Öl"]), max_size=8)] * 2)
def test_applying_the_differences_gives_the_new_words(old_words, new_words):
    text, new = " ".join(old_words), " ".join(new_words)
    for d in reversed(find_differences(text, new)):
        text = f"{text[: d.old.start]} {new[d.new.start : d.new.end]} {text[d.old.end :]}"
    assert text.split() == new_words
