from dataclasses import replace

import numpy as np
import pytest
from scipy.special import logit

from segscore.scoring.inference.predictions import (
    TOKEN_OUTPUT_COUNT,
    Prediction,
    TokenOutput,
    TokenPredictions,
)
from segscore.scoring.postprocessing.calibration import OutputCalibration
from segscore.scoring.postprocessing.scores import compute_quality
from segscore.scoring.tokenization.tokenizer import Tokens
from segscore_models.data import contrast
from segscore_models.data.example import ErrorSpan, Example
from segscore_models.training.calibration import (
    MAX_CONTRAST_WEAK_SCORES,
    MAX_QUALITY_CORRECTION,
    fit_calibration,
)

WORD_COUNT = 4000


def make_predicted_example(pair, logits, is_error):
    """Return a segment of one-letter words, and a prediction with these error `logits`."""
    starts, ones = 2 * np.arange(WORD_COUNT), np.ones(WORD_COUNT, np.float32)
    outputs = np.zeros((WORD_COUNT, TOKEN_OUTPUT_COUNT), np.float32)
    outputs[:, TokenOutput.ERROR] = logits
    side = TokenPredictions(Tokens(starts, starts, starts + 1), outputs, ones, starts // 2, ones)
    example = replace(
        Example("edits", "a " * WORD_COUNT, "b " * WORD_COUNT, *pair.split("-")),
        target_spans=tuple(ErrorSpan(int(start), int(start) + 1) for start in starts[is_error]),
        target_words=tuple((int(start), int(start) + 1) for start in starts),
    )
    return example, Prediction(side, side, [([0.0] * 3, WORD_COUNT)])


def test_a_pair_threshold_below_the_general_one_requires_the_minimum_precision():
    rng = np.random.default_rng(0)
    logits = rng.normal(0, 2, WORD_COUNT)
    fitted = fit_calibration(
        [
            make_predicted_example("en-de", logits, logits > -1),
            make_predicted_example("en-fr", logits, logits > 0.5),
            make_predicted_example("en-es", logits, logits > 0.5),
            make_predicted_example("en-it", logits, logits > 2),
            make_predicted_example("en-pl", logits, (logits > -2) & (rng.random(WORD_COUNT) < 0.3)),
        ]
    )
    thresholds = {
        target: fitted.select_for_pair("en-US", target).error_threshold
        for target in ("de-AT", "it")
    }
    assert thresholds["de-AT"] < fitted.error_threshold < thresholds["it"]
    assert fitted.select_for_pair("en", "pl").error_threshold >= fitted.error_threshold
    assert fitted.select_for_pair("en", "ja") == fitted.select_for_pair("", "") == fitted


def make_contrast_example(quality, has_major):
    index, ones = np.zeros(1, int), np.ones(1, np.float32)
    outputs = np.zeros((1, TOKEN_OUTPUT_COUNT), np.float32)
    side = TokenPredictions(Tokens(index, index, index + 1), outputs, ones, index, ones)
    logits = [float(np.log(quality / (1 - quality))), -2.0, 0.0]
    example = Example("contrast/term", "a", "b", "en", "de", has_major=has_major)
    return example, Prediction(side, side, [(logits, 2)])


@pytest.mark.parametrize(("lowest", "expected"), [(0.45, MAX_CONTRAST_WEAK_SCORES), (0.7, 0)])
def test_the_scale_is_raised_only_if_too_many_correct_translations_are_weak(lowest, expected):
    correct = [make_contrast_example(q, 0.0) for q in np.linspace(lowest, 0.95, 200)]
    fitted = fit_calibration([*correct, *[make_contrast_example(0.3, 1.0)] * 50])
    is_weak = [compute_quality(prediction, fitted) < 0.64 for _, prediction in correct]
    assert np.mean(is_weak) == pytest.approx(expected, abs=0.006)
    assert (fitted.quality_correction == 0) == (expected == 0)


def test_no_correction_lifts_a_likely_error_out_of_the_weak_scores():
    fitted = fit_calibration([make_contrast_example(0.05, 0.0)] * 20)
    assert fitted.quality_correction == MAX_QUALITY_CORRECTION
    assert fitted.compute_window_quality(logit([contrast.WRONG_QUALITY, 0.12, 0.8])) < 0.64


@pytest.mark.parametrize(("hter", "risk"), [(0, 0), (0.3, 0.95), (1, 0.5), (0.1, 1)])
def test_the_correction_keeps_the_order_and_the_range_of_qualities(hter, risk):
    calibration = OutputCalibration(quality_correction=MAX_QUALITY_CORRECTION)
    qualities = np.linspace(0, 1, 201)
    corrected = [calibration.compute_window_quality(logit([q, hter, risk])) for q in qualities]
    assert (np.diff(corrected) > 0).all() and corrected[-1] == 1
    assert np.allclose(corrected, qualities) == (1 in (hter, risk))
