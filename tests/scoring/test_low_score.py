"""A segment that needs attention has a reason. Constructed predictions replace the network."""

import math
import re
from dataclasses import replace
from random import Random

import numpy as np
import pytest
from stub_engine import StubEngine

from segscore import Highlight, Segment
from segscore.low_score import LOW_SCORE_CATEGORY
from segscore.planning.difficulty import compute_difficulty_features
from segscore.project import ProjectEngine, find_project
from segscore.scoring.inference.predictions import (
    CATEGORIES,
    CATEGORY_COLUMNS,
    TOKEN_OUTPUT_COUNT,
    Prediction,
    TokenOutput,
    TokenPredictions,
)
from segscore.scoring.postprocessing.calibration import OutputCalibration
from segscore.scoring.postprocessing.scores import (
    build_result,
    build_unscored_result,
    rescore_result,
)
from segscore.scoring.tokenization.tokenizer import Tokens

SEGMENT = Segment("Rinse the lid daily.", "Den Deckel täglich wenden.", "en", "de", "1")


def compute_logit(probability):
    return math.log(probability / (1 - probability))


def predict_tokens(text, errors, category):
    """`errors` maps a word of `text` to its error probability, which defaults to 0.01."""
    matches = list(re.finditer(r"\w+|\S", text))
    logits = np.full((len(matches), TOKEN_OUTPUT_COUNT), -9, np.float32)
    logits[:, TokenOutput.ERROR] = [compute_logit(errors.get(m[0], 0.01)) for m in matches]
    logits[:, CATEGORY_COLUMNS.start + CATEGORIES.index(category)] = 9
    indices, ones = np.zeros(len(matches), np.int64), np.ones(len(matches), np.float32)
    tokens = Tokens(indices, *np.array([match.span() for match in matches]).T)
    return TokenPredictions(tokens, logits, ones, indices, ones)


def build_scored_result(score, errors, findings=()):
    prediction = Prediction(
        predict_tokens(SEGMENT.source, errors, "omission"),
        predict_tokens(SEGMENT.target, errors, "mistranslation"),
        [([compute_logit(score / 100), 0.0, 0.0], 10)],
    )
    unscored = build_unscored_result(SEGMENT, "stub")
    return build_result(unscored, prediction, findings, OutputCalibration(), attention=False)


def list_reasons(result):
    reasons = (h for h in result.highlights if h.category == LOW_SCORE_CATEGORY)
    return [getattr(result, h.side)[h.start : h.end] for h in reasons]


@pytest.mark.parametrize(
    ("score", "errors", "expected"),
    [
        (50, {"wenden": 0.3, "Den": 0.28}, ["wenden"]),
        (50, {"wenden": 0.3, "täglich": 0.28, "Deckel": 0.1}, ["täglich wenden"]),
        (50, {".": 0.4, "Deckel": 0.2}, ["Deckel"]),
        (50, {"daily": 0.4, "Deckel": 0.2}, ["daily"]),
        (50, {"wenden": 0.8}, []),
        (70, {"wenden": 0.3}, []),
    ],
)
def test_a_low_score_without_highlights_gets_its_most_doubtful_words(score, errors, expected):
    assert list_reasons(build_scored_result(score, errors)) == expected


def test_reasons_are_minor_and_change_no_figure():
    random = Random(0)
    words = re.findall(r"\w+", f"{SEGMENT.source} {SEGMENT.target}")
    reason_count = 0
    for _ in range(150):
        severities = random.choice([[], [], ["minor"], ["major"]])
        findings = [Highlight("target", 0, 3, s, "spelling", 1.0, "?") for s in severities]
        errors = {word: random.uniform(0.01, 0.55) for word in words}
        result = build_scored_result(random.randint(1, 99), errors, findings)
        others = [h for h in result.highlights if h.category != LOW_SCORE_CATEGORY]
        plain = rescore_result(result, others)
        assert (result.score, result.risk) == pytest.approx((plain.score, plain.risk), abs=0.02)
        assert result.needs_attention() == plain.needs_attention()
        assert compute_difficulty_features(result, 0) == compute_difficulty_features(
            replace(result, highlights=tuple(others)), 0
        )
        if result.needs_attention():
            assert any(h.from_network or h.severity != "minor" for h in result.highlights)
        for reason in set(result.highlights) - set(others):
            assert reason.severity == "minor" and plain.needs_attention()
            reason_count += 1
    assert reason_count > 10


def load_project(directory, settings):
    (directory / "segscore.toml").write_text(settings)
    return find_project(directory)


@pytest.mark.parametrize(
    ("settings", "score", "errors", "expected"),
    [
        ("", 50, {"wenden": 0.3}, "wenden"),
        ("thresholds.weak_below = 80", 70, {"wenden": 0.3}, SEGMENT.target),
        ("checks.mistranslation = 'off'", 50, {"wenden": 0.8}, SEGMENT.target),
    ],
)
def test_dismissing_the_reason_clears_the_segment(tmp_path, settings, score, errors, expected):
    project, result = load_project(tmp_path, settings), build_scored_result(score, errors)
    flagged = project.review_result(SEGMENT, result)
    assert flagged.needs_attention() and list_reasons(flagged) == [expected]
    project.decisions.dismiss_highlight(SEGMENT, *flagged.highlights)
    cleared = project.review_result(SEGMENT, result)
    assert not cleared.needs_attention() and not cleared.highlights


def test_a_lower_project_threshold_removes_the_reason(tmp_path):
    project = load_project(tmp_path, "thresholds.weak_below = 40")
    assert not project.review_result(SEGMENT, build_scored_result(50, {})).highlights
    assert not ProjectEngine(StubEngine(50.0), project).score([SEGMENT])[0].highlights
