import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stub_engine import StubEngine

from segscore import Segment
from segscore.grading import Marks, grade, grade_documents
from segscore.grading.feature_matrix import COMPARISON_FEATURES
from segscore.grading.features import ERROR_FEATURES, SEGMENT_FEATURES
from segscore.grading.grader import Grader, LinearModel, parse_grader
from segscore.grading.rubric import MAX_PART_POINTS
from segscore.grading.rubric_scoring import SERIOUS_ERRORS_WARNING
from segscore.grading.serious_errors import SeriousErrorDetector, limit_points
from segscore_models.grading.contrast_pages import PAGE_KINDS, generate_contrast_pages
from segscore_models.grading.detector_fit import fit_detector_weights

# The probability is near 0 for the stub's score of 90, and near 1 for its 40.
DETECTOR = SeriousErrorDetector(13.0, (-20.0, *[0.0] * (len(ERROR_FEATURES) - 1)), 0.05, 0.95, 0.1)


def build_constant_model(names):
    zeros = [0.0] * len(names)
    return LinearModel(list(names), zeros, zeros, [[0.0] * 4] * len(names), [30, 22, 22, 13])


class GradingStub(StubEngine):
    """Gives every sentence 87 points before `detector` limits them."""

    def __init__(self, detector=DETECTOR):
        super().__init__()
        models = map(build_constant_model, (SEGMENT_FEATURES, COMPARISON_FEATURES))
        self.content = Grader("", "stub", *models, detector).to_bytes()

    def get_small_model(self, name):
        return self.content


def make_page(wrong_count, sentence_count):
    return [
        Segment(
            f"Eat the apple on day {day}.",
            f"Iss an Tag {day} {'die Banane' if day < wrong_count else 'den Apfel'}.",
            "en",
            "de",
        )
        for day in range(sentence_count)
    ]


def grade_page(segments, detector=DETECTOR):
    (document,) = grade_documents(GradingStub(detector), [("page", segments)])
    return document


def test_a_serious_error_makes_usefulness_minimal_and_fails_the_sentence():
    wrong, correct = grade(GradingStub(), make_page(1, 2))
    assert (wrong.marks.grade, wrong.marks.get_grade("usefulness")) == ("deficient", "minimal")
    assert wrong.marks.get_grade("fluency") == "strong" and correct.marks.total == 87


@pytest.mark.parametrize(("wrong_count", "fails"), [(0, False), (2, False), (6, True), (14, True)])
def test_a_page_fails_if_serious_errors_are_frequent(wrong_count, fails):
    document = grade_page(make_page(wrong_count, 14))
    assert document.marks.grade in (("deficient",) if fails else ("standard", "strong"))
    assert (SERIOUS_ERRORS_WARNING in document.warnings) == (wrong_count == 6)


def test_locked_and_repeated_sentences_add_no_evidence():
    page = make_page(6, 14)
    locked = [replace(segment, locked=True) for segment in page[:6]]
    assert grade_page([*locked, *page[6:]]).marks.total == 87
    assert grade_page([page[0]] * 6 + page[6:]).marks.grade == "strong"


def test_an_unreliable_detector_needs_a_longer_page():
    unreliable = replace(DETECTOR, correct_deviation=1.5)
    assert grade_page(make_page(6, 14), unreliable).marks.grade == "strong"
    assert grade_page(make_page(60, 140), unreliable).marks.grade == "deficient"


def test_a_grader_stored_without_a_detector_still_fails_wrong_numbers():
    engine = GradingStub()
    stored = json.loads(engine.content)
    del stored["serious_errors"]
    engine.content = json.dumps(stored).encode()
    pairs = [("Take 5 mg daily.", f"Täglich {dose} mg einnehmen.", "en", "de") for dose in (5, 50)]
    correct, wrong = grade(engine, pairs)
    assert correct.marks.total == 87 and wrong.marks.get_grade("usefulness") == "minimal"


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.tuples(*(st.floats(0, top) for top in MAX_PART_POINTS.values())), st.floats(0, 1))
def test_a_limit_never_raises_a_mark_and_a_full_one_fails(points, strength):
    points = np.array(points)
    limited = limit_points(points, strength)
    assert (limited >= 0).all() and (limited <= points).all()
    assert Marks.from_parts(limit_points(points, 1)).total < 44


def test_a_fitted_detector_is_unbiased_and_one_without_a_signal_is_disabled():
    correct, wrong = np.random.default_rng(0).normal(size=(2, 300, len(ERROR_FEATURES)))
    wrong[:, 1] += 1.5
    detector, (result,) = fit_detector_weights(correct, wrong), StubEngine().score(make_page(0, 1))
    for rows, expected in ((correct, 0), (wrong, 1)):
        counts = [detector.estimate_error(result, row).error_count for row in rows]
        assert np.mean(counts) == pytest.approx(expected, abs=0.01)
    assert fit_detector_weights(correct, correct) == SeriousErrorDetector()
    assert parse_grader(GradingStub(detector).content).serious_errors == detector


def test_contrast_pages_share_their_sources_in_five_pairs():
    pages = list(generate_contrast_pages("dev", count=1))
    assert len(pages) == 5 * len(PAGE_KINDS)
    plain, _, _, most_wrong, wrong = (segments for *_, segments in pages[: len(PAGE_KINDS)])
    assert [s.source for s in plain] == [s.source for s in wrong]
    assert len(set(most_wrong) & set(wrong)) == 9
