import json
import re
from dataclasses import replace

import pytest

from segscore import InputError, ModelError, Segment
from segscore.grading import GradeOptions, Marks, Text, grade, grade_class, grade_documents
from segscore.grading.grader import parse_grader
from segscore.grading.rubric import MAX_POINTS
from segscore_models.data.graded import read_yuan
from segscore_models.grading.fit import (
    build_assignment,
    fit_assignments,
    infer_trainee_ids,
    read_training_texts,
)

SOURCE = "The doctor told him to rest for a week."
TRANSLATIONS = [
    "医生让他休息一周。",
    "医生叫他休息一周。",
    "医生让他休息一个星期。",
    "医生告诉他要休息一周。",
    "医生嘱咐他休息一周。",
    "大夫让他休息一个星期。",
    "博士告诉他其余一周。",
]
COHORT_PAIRS = [(SOURCE, version, "en", "zh") for version in TRANSLATIONS]


@pytest.mark.parametrize(
    ("parts", "sums", "levels"),
    [
        ((35, 25, 25, 15), (60, 40, 100), ("standard", "standard")),
        ((28.96, 21, 21, 13), (50, 34, 84), ("standard", "standard")),
        ((28.9, 21, 21, 13), (49.9, 34, 83.9), ("strong", "strong")),
        ((7, 11, 16, 10), (18, 26, 44), ("acceptable", "minimal")),
        ((0, 0, 0, 0), (0, 0, 0), ("minimal", "minimal")),
    ],
)
def test_rubric(parts, sums, levels):
    marks = Marks.from_parts(parts)
    assert (marks.adequacy, marks.fluency, marks.total) == sums
    assert (marks.grade, marks.get_grade("usefulness")) == levels


def test_the_example_class(graded):
    totals = {name: document.marks.total for name, document in graded.items()}
    assert min(totals["careful"], totals["free"]) > max(70, totals["hasty"] + 10)
    assert totals["unfinished"] < 44
    assert graded["unfinished"].omitted == pytest.approx(0.54, abs=0.02)
    heading = graded["free"].segments[0]
    assert (heading.result.target, heading.marks) == ("Übung 4, Gruppe B", None)
    assert graded["free"].omitted == graded["free"].added == 0
    assert "English to German" in graded["careful"].warnings[0]
    for marks in (s.marks for d in graded.values() for s in d.segments if s.marks):
        assert all(
            0 <= getattr(marks, name) <= max_points for name, max_points in MAX_POINTS.items()
        )


def test_empty_copied_unrelated_and_padded_submissions(scorer, source, students, graded):
    careful = students["careful"].text
    invented = "Unser Hund schläft am liebsten auf dem Sofa. Morgen soll es im Gebirge schneien."
    texts = ["", source.text, invented, f"{careful}\n{invented}", f"{source.text}\n{careful}"]
    empty, copied, unrelated, padded, both = grade_class(
        scorer, source, [Text("t", text) for text in texts]
    )
    assert (empty.marks.total, empty.omitted) == (0, 1)
    assert max(copied.marks.total, unrelated.marks.total) < 10
    assert "Copies of the source" in copied.warnings[0]
    assert padded.added > 0.05 and padded.marks.total < graded["careful"].marks.total - 4
    assert both.marks.total == pytest.approx(graded["careful"].marks.total, abs=3)


def test_single_sentences(scorer):
    targets = [
        TRANSLATIONS[0],
        "",
        SOURCE,
        "这条河流经三个国家。",
        "Der Arzt riet ihm, sich eine Woche lang auszuruhen.",
    ]
    good, *bad = grade(scorer, [(SOURCE, target, "en", "zh") for target in targets])
    assert good.marks.total > 75
    assert [segment.marks.grade for segment in bad] == ["minimal"] * 4
    assert grade(scorer, []) == []


def test_locked_and_untranslatable_segments_are_excluded(scorer):
    done = Segment(*COHORT_PAIRS[0])
    others = [replace(done, target="", locked=True), replace(done, do_not_translate=True)]
    alone, padded, nothing = grade_documents(
        scorer, [("a", [done]), ("b", [done, *others]), ("c", others)]
    )
    assert alone.marks == padded.marks == alone.segments[0].marks
    assert nothing.marks is None
    assert alone.warnings == ()


def test_comparison_moves_points_within_the_class(scorer):
    compared, standalone = (
        grade(scorer, COHORT_PAIRS),
        grade(scorer, COHORT_PAIRS, GradeOptions(compare=False)),
    )
    assert [s.marks for s in standalone] == [
        grade(scorer, [pair])[0].marks for pair in COHORT_PAIRS
    ]
    assert compared[0].compared_with >= 5 and standalone[0].compared_with == 0
    assert min(compared, key=lambda s: s.marks.total) is compared[-1]
    shifts = [a.marks.total - b.marks.total for a, b in zip(compared, standalone, strict=True)]
    assert [s.comparison_points for s in compared] == pytest.approx(shifts)
    assert any(shifts) and sum(shifts) / len(shifts) == pytest.approx(0, abs=1.5)
    assert [s.marks for s in grade(scorer, COHORT_PAIRS[::-1])][::-1] == [s.marks for s in compared]


def test_duplicate_translations_are_not_peers(scorer):
    assert {s.compared_with for s in grade(scorer, COHORT_PAIRS[:2] * 10)} == {0}


def test_peer_agreement_does_not_offset_a_wrong_number(scorer):
    source = "The doctor told him to rest for 10 days."
    targets = [re.sub("一周|一个星期", "10天", version) for version in TRANSLATIONS]
    *_, wrong = grade(scorer, [(source, t, "en", "zh") for t in (*targets, "医生让他休息100天。")])
    assert wrong.comparison_points == 0 and wrong.marks.total < 55


def test_limits(scorer, source):
    with pytest.raises(InputError, match="blank: the source has no text"):
        grade_class(scorer, Text("blank", " \n---\n"), [source])
    with pytest.raises(InputError, match="long: over the limit of 2,000 sentences"):
        grade_class(scorer, source, [Text("long", "Ja! " * 2001)])


def test_the_stored_grader_states_its_terms_and_version(scorer):
    content = scorer.get_small_model("grader")
    assert "General Public License" in parse_grader(content).terms
    with pytest.raises(ModelError, match="newer segscore"):
        parse_grader(json.dumps(json.loads(content) | {"format_version": 2}).encode())


def test_training_data_excludes_the_test_text(scorer, shared):
    texts = read_training_texts(shared / "data")
    tested = {sentence.segment.source for sentence in read_yuan(shared / "data", "test")}
    assert not tested & {sentence.segment.source for text in texts for sentence in text}
    assert [infer_trainee_ids(text).max() + 1 for text in texts] == [50, 49, 50, 50, 50]
    grader = fit_assignments([build_assignment(scorer, texts[0][:66])], "network")
    assert sum(grader.alone.weights[0]) > 0
    assert parse_grader(grader.to_bytes()) == grader
