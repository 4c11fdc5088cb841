import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from segscore.grading import Text
from segscore.grading.alignment_search import EmbeddedSentences, find_best_links
from segscore.grading.cohort import align_class

ENGLISH = (
    "The ferry leaves the harbour at seven every morning. Tickets are sold at the blue kiosk. "
    "They cost twelve euros. In winter the sea is often rough, and many passengers feel sick. "
    "My grandmother grows tomatoes and beans in her garden on the island. "
    "The last boat returns shortly before sunset."
)
# Each joins 2 and 3, splits 4, leaves out 5 and ends with a sentence of its own.
TRANSLATIONS = {
    "de": "Die Fähre verlässt jeden Morgen um sieben den Hafen. Fahrkarten gibt es am blauen "
    "Kiosk, sie kosten zwölf Euro. Im Winter ist das Meer oft rau. Viele Passagiere werden "
    "seekrank. Das letzte Boot kehrt kurz vor Sonnenuntergang zurück. "
    "Meine Prüfung in Mathematik habe ich leider nicht bestanden.",
    "zh": "渡轮每天早上七点离开港口。船票在蓝色售货亭出售，票价十二欧元。冬天海上经常风浪很大。"
    "许多乘客会晕船。最后一班船在日落前不久返回。可惜我的数学考试没有及格。",
    "ja": "フェリーは毎朝七時に港を出ます。切符は青い売店で売られており、値段は十二ユーロです。"
    "冬は海がよく荒れます。多くの乗客が船酔いします。最後の船は日没の少し前に戻ります。"
    "残念ながら私は数学の試験に落ちました。",
}


@pytest.mark.parametrize("language", TRANSLATIONS)
def test_joins_splits_omissions_and_additions(scorer, language):
    ((segments, _),) = align_class(scorer, Text("s", ENGLISH), [Text("t", TRANSLATIONS[language])])
    assert [segment.id for segment in segments] == ["1", "2-3", "4", "5", "6", "6+1"]
    assert [bool(segment.target) for segment in segments] == [1, 1, 1, 0, 1, 1]
    assert (segments[0].source_lang, segments[0].target_lang) == ("en", language)


def test_a_sentence_that_was_moved_is_not_left_out(scorer, source, students):
    moved = "Busfahrer, Köche und junge Eltern gehören zu den regelmäßigsten Besuchern."
    text = students["careful"].text.replace(moved, "").replace("Die Idee", f"{moved} Die Idee")
    ((segments, _),) = align_class(scorer, source, [Text("t", text)])
    assert [segment.id for segment in segments] == [str(number) for number in range(1, 11)]
    assert segments[7].target == moved


def test_a_single_sentence_finds_its_translation(scorer):
    ((segments, _),) = align_class(scorer, Text("s", "It is raining."), [Text("t", "正在下雨。")])
    assert [(s.source, s.target) for s in segments] == [("It is raining.", "正在下雨。")]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(*[st.lists(st.integers(1, 300), min_size=1, max_size=12)] * 2)
def test_every_sentence_is_linked_once_and_in_order(source_lengths, target_lengths):
    rng = np.random.default_rng(0)
    sides = (
        EmbeddedSentences(["x" * length for length in lengths], rng.normal(size=(len(lengths), 8)))
        for lengths in (source_lengths, target_lengths)
    )
    links = find_best_links(*sides)
    assert [i for link in links for i in link.source] == [*range(len(source_lengths))]
    assert [i for link in links for i in link.target] == [*range(len(target_lengths))]
