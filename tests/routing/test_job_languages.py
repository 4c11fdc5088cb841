"""One comparison of language codes for routing, quotes, consistency and decisions."""

from itertools import permutations

import pytest
from routing.jobs import RoutedFiles
from stub_engine import StubEngine

from segscore.checks.consistency import ConsistencyChecker
from segscore.language_pairs import LanguageGroups
from segscore.planning.quoting import QuoteOptions, quote
from segscore.project.decision_store import DecisionStore
from segscore.results import Result
from segscore.segments import Segment

SOURCE = "Rinse the filter weekly."
CASES = pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [
        (("en-US", "de-DE"), ("en", "de_DE"), True),
        (("en-US", "de-DE"), ("en-GB", "de"), True),
        (("", "ja"), ("en", "ja-JP"), True),
        (("en", "zh-CN"), ("en", "zh-Hans"), True),
        (("en", "zh-TW"), ("en", "zh-Hans"), False),
        (("en", "pt-BR"), ("en", "pt-PT"), False),
        (("en", "de"), ("en", "fr"), False),
    ],
)


def build_table(languages, target="Filter spülen."):
    row = ",".join([SOURCE, target, *languages])
    return f"source,target,source_lang,target_lang\n{row}\n".encode()


@CASES
def test_routing_links_repetitions_of_matching_languages(first, second, is_same):
    routed = RoutedFiles({"a.csv": build_table(first), "b.csv": build_table(second)})
    routed.replace_text("edit/a.edit.csv", "spülen", "abspülen")
    assert (b"absp" in routed.merge_lanes()["b.csv"].content) == is_same


@CASES
@pytest.mark.parametrize("source", [SOURCE, SOURCE.replace(".", "!")])
def test_a_quote_discounts_repetitions_of_matching_languages(first, second, is_same, source):
    job = [(SOURCE, "", *first), (source, "", *second)]
    bands = [s.band for s in quote(StubEngine(), job, QuoteOptions(list_segments=True)).segments]
    assert (bands[0] != bands[1]) == is_same


@CASES
def test_consistency_compares_matching_languages(first, second, is_same):
    results = [
        Result("a", "1", SOURCE, "Eins.", *first),
        Result("b", "1", SOURCE, "Zwei.", *second),
    ]
    assert bool([*ConsistencyChecker().flag_results(results)][1].highlights) == is_same


@CASES
def test_a_decision_holds_in_matching_languages(tmp_path, first, second, is_same):
    store = DecisionStore(tmp_path / "segscore.decisions")
    store.accept_segment(Segment(SOURCE, "Eins.", *first))
    assert store.is_accepted(Segment(SOURCE, "Eins.", *second)) == is_same


def test_a_less_specific_code_never_joins_two_regions():
    for codes in permutations(["pt", "pt-BR", "pt-PT", ""]):
        streamed, known = LanguageGroups(), LanguageGroups(("en", code) for code in codes)
        keys = {code: streamed.assign_group("en", code) for code in codes}
        assert keys["pt-BR"] != keys["pt-PT"]
        assert len({known.assign_group("en", code) for code in codes}) == 4


def test_a_po_file_follows_the_edit_in_a_table():
    po = f'msgid ""\nmsgstr "Language: de_DE\\n"\n\nmsgid "{SOURCE}"\nmsgstr "Filter spülen."\n'
    routed = RoutedFiles({"a.csv": build_table(("en-US", "de-DE")), "b.po": po.encode()}, context=0)
    assert b'target-language="de-DE"' in routed.files["edit/b.edit.po.xlf"]
    routed.replace_text("edit/a.edit.csv", "spülen", "abspülen")
    assert routed.merge_lanes()["b.po"].content.decode() == po.replace("spülen", "abspülen")


@pytest.mark.parametrize(("target_lang", "is_untranslated"), [("de", True), ("en-GB", False)])
def test_a_copy_of_the_source_follows_an_edit(target_lang, is_untranslated):
    languages = "en-US", target_lang
    routed = RoutedFiles({"a.csv": build_table(languages), "b.csv": build_table(languages, SOURCE)})
    routed.replace_text("edit/a.edit.csv", "spülen", "abspülen")
    assert (b"absp" in routed.merge_lanes()["b.csv"].content) == is_untranslated
