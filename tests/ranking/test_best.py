import io
from dataclasses import replace

import pytest
from documents.samples import (
    build_unit,
    build_xliff1,
    make_document,
    make_result,
    read_segments,
    read_text_pairs,
)

from segscore.ranking import RankOptions, rank, read_contests, write_best
from segscore.ranking.best import MIN_REPLACEMENT_MARGIN, Replacement

TRAIN, CASTLE = ("Train", "Zug"), ("Lock", "Schloss")
TEACH, BLOCK = ("Train", "Trainieren"), ("Lock", "Sperren")


class FakeEngine:
    """Parses each target as its score."""

    def stream(self, segments, **options):
        return (make_result(s, float(s.target or 0), []) for s in segments)


def build_xliff(*rows):
    return build_xliff1("".join(build_unit(*texts, attributes) for attributes, texts in rows))


def list_candidates(*contents):
    candidate_sets = read_contests(
        [make_document(content, f"{n}") for n, content in enumerate(contents)]
    )
    return [
        [candidate.target for candidate in candidate_set.candidates]
        for candidate_set in candidate_sets
    ]


def write_better(first, second, **options):
    documents, out = [make_document(first, "first"), make_document(second, "second")], io.BytesIO()
    candidate_sets = read_contests(documents)
    ranked = zip(
        candidate_sets, rank(FakeEngine(), candidate_sets, RankOptions("score")), strict=True
    )
    summary = write_best(documents[0], ranked, out, **options)
    return out.getvalue(), summary


def build_single_unit_xliff(target, state="needs-review-translation"):
    return build_xliff1(build_unit("Text", target).replace("<target", f'<target state="{state}"'))


def test_repeated_sources_pair_by_id():
    rows = [(f'id="{n}"', texts) for n, texts in enumerate([TRAIN, TEACH, CASTLE, BLOCK])]
    expected = [[target, target] for _, (_, target) in rows]
    for order in (rows[::-1], [rows[1], rows[0], *rows[2:]]):
        assert list_candidates(build_xliff(*rows), build_xliff(*order)) == expected


def test_repeated_sources_pair_by_resname_when_ids_are_renumbered():
    first = build_xliff(('id="1" resname="noun"', TRAIN), ('id="2" resname="verb"', TEACH))
    second = build_xliff(('id="1" resname="verb"', TEACH), ('id="2" resname="noun"', TRAIN))
    assert list_candidates(first, second) == [["Zug"] * 2, ["Trainieren"] * 2]


def test_repeated_sources_pair_by_file_when_ids_repeat():
    def build_files(*files):
        start = '</body></file><file source-language="en" target-language="de" original="{}"><body>'
        return build_xliff1(
            "".join(start.format(name) + build_unit(*texts) for name, texts in files)
        )

    files = ("rail", TRAIN), ("gym", TEACH)
    candidates = list_candidates(build_files(*files), build_files(*files[::-1]))
    assert candidates == [["Zug"] * 2, ["Trainieren"] * 2]


def test_repeated_sources_pair_by_msgctxt():
    entry = '{}msgid "Train"\nmsgstr "{}"\n\n'.format
    first = entry("", "Zug") + entry('msgctxt "verb"\n', "Trainieren")
    second = entry('msgctxt "verb"\n', "Üben") + entry("", "Bahn")
    assert list_candidates(first, second) == [["Zug", "Bahn"], ["Trainieren", "Üben"]]


def test_repeated_sources_pair_by_position_only_in_the_same_order():
    first = "en,de\nTrain,Zug\nLock,Schloss\nTrain,Trainieren\n"
    ordered = "en,de\nTrain,Bahn\nLock,Riegel\nTrain,Üben\n"
    assert list_candidates(first, ordered)[::2] == [["Zug", "Bahn"], ["Trainieren", "Üben"]]
    shuffled = "en,de\nTrain,Üben\nTrain,Bahn\nLock,Riegel\n"
    assert list_candidates(first, shuffled) == [["Zug"], ["Schloss", "Riegel"], ["Trainieren"]]
    candidate_set = read_contests([make_document(first, "a"), make_document(shuffled, "b")])[0]
    (ranking,) = rank(FakeEngine(), [replace(candidate_set, candidates=())], RankOptions("score"))
    assert "b is left out" in ranking.warnings[0]


def test_a_target_is_replaced_only_at_the_margin_and_is_listed():
    lower, enough = str(39 + MIN_REPLACEMENT_MARGIN), 40 + MIN_REPLACEMENT_MARGIN
    content, summary = write_better(build_single_unit_xliff("40"), build_single_unit_xliff(lower))
    assert (content, summary.replacements, summary.held_back) == (
        build_single_unit_xliff("40").encode(),
        (),
        1,
    )
    content, summary = write_better(
        build_single_unit_xliff("40"), build_single_unit_xliff(str(enough))
    )
    assert read_text_pairs(content) == [("Text", str(enough))]
    assert summary.replacements == (
        Replacement("1", "Text", "40", 40, str(enough), enough, "second"),
    )


def test_an_empty_target_needs_no_margin():
    assert read_text_pairs(
        write_better(build_single_unit_xliff("", "new"), build_single_unit_xliff("3"))[0]
    ) == [("Text", "3")]


@pytest.mark.parametrize("state", ["translated", "signed-off", "final"])
def test_a_confirmed_target_is_replaced_only_on_request(state):
    first, second = build_single_unit_xliff("1", state), build_single_unit_xliff("99", state)
    assert write_better(first, second)[0] == first.encode()
    assert write_better(first, second, replace_confirmed=True)[0] == second.encode()


def test_a_target_without_a_state_does_not_inherit_a_confirmation():
    first, second = (
        build_single_unit_xliff("1", "translated"),
        build_xliff1(build_unit("Text", "99")),
    )
    (segment,) = read_segments(write_better(first, second, replace_confirmed=True)[0])
    assert (segment.target, segment.state) == ("99", "draft")


def test_a_locked_target_always_stays():
    first = '#, read-only, fuzzy\nmsgid "Text"\nmsgstr "1"\n'
    content, summary = write_better(first, 'msgid "Text"\nmsgstr "99"\n', replace_confirmed=True)
    assert (content, summary.held_back) == (first.encode(), 1)
