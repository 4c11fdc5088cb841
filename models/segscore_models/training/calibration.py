"""Fit the `OutputCalibration` constants, which convert logits into results, on dev splits.

- A word's error probability: a logistic regression on the word head and the attention, on MLQE-PE.
- The highlight threshold: the best mean word MCC in UNEDITED_GROUPS, within
  MAX_REFERENCE_HIGHLIGHTS. Each of MLQE-PE's pairs gets its own best, subject to MIN_PRECISION.
- The omission threshold: the lowest that reaches MIN_PRECISION and the general threshold.
- The quality correction: the lowest at which only MAX_CONTRAST_WEAK_SCORES have a weak score.
- The major threshold: the lowest within both limits on false positives.
- `risk`: a logistic regression for a major error, on MQM, ESA, critical errors and contrast items.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.linear_model import LogisticRegression

from segscore.results import WEAK_BELOW
from segscore.scoring.inference.predictions import Prediction, TokenOutput
from segscore.scoring.postprocessing.calibration import (
    OutputCalibration,
    compute_error_features,
    compute_risk_features,
    compute_unexplained_deficit,
    format_language_pair,
)
from segscore.scoring.postprocessing.highlights import MIN_CRITICAL_PROBABILITY, WordPredictions
from segscore.scoring.postprocessing.scores import compute_quality
from segscore_models.data.datasets import SPAN_DATASETS
from segscore_models.data.example import Example, compute_overlap_mask
from segscore_models.metrics import compute_pearson

PredictedExample = tuple[Example, Prediction]
# Two rows: each word's probability of being an error, and whether it is one.
WordLabelMatrix = NDArray[np.float64]

THRESHOLDS = [round(0.05 + 0.01 * i, 2) for i in range(91)]
# The precision required of omission highlights, and of a pair threshold below the general one.
MIN_PRECISION = 0.5
# The fraction of news references that may get a major highlight from the network, and of correct
# contrast translations that it may flag in any way. The checks add a few more false positives.
MAX_REFERENCE_FALSE_POSITIVES, MAX_CONTRAST_FALSE_POSITIVES = 0.05, 0.07
# The fraction of correct contrast translations that it may flag by their score.
MAX_CONTRAST_WEAK_SCORES = 0.05
# Above this, a translation with a likely one-word error would no longer have a weak score.
MAX_QUALITY_CORRECTION = 0.45
MIN_MAJOR_THRESHOLD = 0.2
# The fraction of news references that the general threshold may give a highlight of any severity.
MAX_REFERENCE_HIGHLIGHTS = 0.25
# Groups that have word labels, in language pairs whose post-edits are never trained on.
UNEDITED_GROUPS = ("marathi-pe", *SPAN_DATASETS)


def _fit_logistic_regression(features: ArrayLike, targets: Sequence[float]) -> list[float]:
    """Return the weights of `features`. `targets` are fractional where raters disagreed."""
    x, y = np.asarray(features), np.asarray(targets, float)
    model = LogisticRegression(fit_intercept=False, max_iter=1000)
    model.fit(np.tile(x, (2, 1)), np.repeat([1, 0], len(y)), np.concatenate([y, 1 - y]))
    return [round(float(weight), 5) for weight in model.coef_[0]]


def _build_word_predictions(
    item: PredictedExample, calibration: OutputCalibration
) -> tuple[WordPredictions, WordPredictions]:
    example, prediction = item
    calibration = calibration.select_for_pair(example.source_lang, example.target_lang)
    return (
        WordPredictions(
            "source", example.source, example.source_lang, prediction.source, calibration
        ),
        WordPredictions(
            "target", example.target, example.target_lang, prediction.target, calibration
        ),
    )


def find_best_threshold(thresholds: Sequence[float], tables: Sequence[WordLabelMatrix]) -> float:
    return max(
        thresholds,
        key=lambda t: sum(
            compute_pearson(probabilities >= t, gold) for probabilities, gold in tables
        ),
    )


def _is_precise(threshold: float, words: WordLabelMatrix) -> bool:
    probabilities, gold = words
    return bool(
        gold[probabilities >= threshold].sum() >= MIN_PRECISION * (probabilities >= threshold).sum()
    )


def _fit_error_weights(
    calibration: OutputCalibration, edited: Sequence[PredictedExample]
) -> OutputCalibration:
    features, labels = [], []
    for example, prediction in edited:
        side = prediction.target
        features.append(
            compute_error_features(side.logits[:, TokenOutput.ERROR], side.relative_attention)
        )
        tokens = zip(side.tokens.starts, side.tokens.ends, strict=True)
        labels += compute_overlap_mask(tokens, example.target_spans or ())
    return replace(
        calibration, error_weights=_fit_logistic_regression(np.concatenate(features), labels)
    )


def tabulate_words(
    calibration: OutputCalibration, marked: Sequence[PredictedExample]
) -> dict[str, WordLabelMatrix]:
    """Return the target words of `marked`, by language pair."""
    groups: dict[str, list[tuple[float, bool]]] = defaultdict(list)
    for item in marked:
        example, (_, target) = item[0], _build_word_predictions(item, calibration)
        is_error = compute_overlap_mask(target.ranges, example.target_spans or ())
        pair = format_language_pair(example.source_lang, example.target_lang)
        groups[pair] += zip(target.compute_confidences(), is_error, strict=True)
    return {pair: np.array(words).T for pair, words in groups.items()}


def _fit_thresholds(
    calibration: OutputCalibration, marked: Sequence[PredictedExample]
) -> OutputCalibration:
    """Fit each post-edited pair's threshold, and the general one on the other pairs."""
    references = [item for item in marked if item[0].group.startswith("ntrex")]
    peaks = [
        _build_word_predictions(item, calibration)[1].compute_confidences().max(initial=0)
        for item in references
    ]
    min_threshold = float(np.quantile(peaks, 1 - MAX_REFERENCE_HIGHLIGHTS)) if peaks else 0.0
    allowed = [t for t in THRESHOLDS if t >= min_threshold] or THRESHOLDS[-1:]
    marked = [item for item in marked if item[0].target_spans is not None]
    edited, unedited = (
        tabulate_words(
            calibration, [i for i in marked if i[0].group.startswith(UNEDITED_GROUPS) == flag]
        )
        for flag in (False, True)
    )
    others = [table for pair, table in unedited.items() if pair not in edited]
    best = find_best_threshold(allowed, others or list(edited.values()))
    pair_thresholds = {
        pair: find_best_threshold(
            [t for t in THRESHOLDS if t >= best or _is_precise(t, table)], [table]
        )
        for pair, table in edited.items()
    }
    return replace(calibration, error_threshold=best, pair_thresholds=pair_thresholds)


def _fit_omission_threshold(
    calibration: OutputCalibration, marked: Sequence[PredictedExample]
) -> OutputCalibration:
    words: list[tuple[float, bool]] = []
    for item in marked:
        source, _ = _build_word_predictions(item, calibration)
        is_error = compute_overlap_mask(source.ranges, item[0].source_spans or ())
        words += zip(source.compute_confidences(), is_error, strict=True)
    table = np.array(words).T
    precise = (t for t in THRESHOLDS if _is_precise(t, table))
    return replace(
        calibration, omission_threshold=max(next(precise, 1.0), calibration.error_threshold)
    )


def _fit_quality_correction(
    calibration: OutputCalibration, correct: Sequence[PredictedExample]
) -> OutputCalibration:
    """Correct a network that gives too many `correct` translations a weak score."""
    required = []
    for _, prediction in correct:
        quality = compute_quality(prediction, calibration)
        deficit = compute_unexplained_deficit(prediction.windows[0][0])
        required.append((WEAK_BELOW / 100 - quality) / max(deficit, 1e-6))
    correction = np.quantile(required, 1 - MAX_CONTRAST_WEAK_SCORES).clip(0, MAX_QUALITY_CORRECTION)
    return replace(calibration, quality_correction=round(float(correction), 3))


def _fit_major_threshold(
    calibration: OutputCalibration, correct: Sequence[PredictedExample]
) -> OutputCalibration:
    references, contrasts = [], []
    for example, prediction in correct:
        worst = max(
            side.compute_max_major_probability()
            for side in _build_word_predictions((example, prediction), calibration)
        )
        if example.group.startswith("ntrex"):
            references.append(worst)
        else:
            # A low score flags the segment at any threshold.
            is_weak = 100 * compute_quality(prediction, calibration) < WEAK_BELOW
            contrasts.append(1.0 if is_weak else worst)
    limits = (references, MAX_REFERENCE_FALSE_POSITIVES), (contrasts, MAX_CONTRAST_FALSE_POSITIVES)
    needed = (float(np.quantile(values, 1 - rate)) for values, rate in limits if values)
    threshold = min(max(MIN_MAJOR_THRESHOLD, *needed), MIN_CRITICAL_PROBABILITY)
    return replace(calibration, major_threshold=round(threshold, 3))


def _fit_risk_weights(
    calibration: OutputCalibration, graded: Sequence[PredictedExample]
) -> OutputCalibration:
    features = [compute_risk_features(prediction)[0] for _, prediction in graded]
    return replace(
        calibration,
        risk_weights=_fit_logistic_regression(features, [e.has_major or 0 for e, _ in graded]),
    )


def fit_calibration(predictions: Sequence[PredictedExample]) -> OutputCalibration:
    """Fit on `predictions`. A constant keeps its default if no example has its labels."""
    single_window = [
        (example, prediction) for example, prediction in predictions if len(prediction.windows) == 1
    ]
    stages: list[
        tuple[
            Callable[[OutputCalibration, Sequence[PredictedExample]], OutputCalibration],
            Callable[[Example], object],
        ]
    ] = [
        (_fit_error_weights, lambda e: e.target_words),
        (
            _fit_thresholds,
            lambda e: e.target_words or e.group.startswith(("ntrex", *SPAN_DATASETS)),
        ),
        (_fit_omission_threshold, lambda e: e.source_spans is not None),
        (_fit_quality_correction, lambda e: e.group.startswith("contrast") and not e.has_major),
        (
            _fit_major_threshold,
            lambda e: e.group.startswith(("ntrex", "contrast")) and not e.has_major,
        ),
        (_fit_risk_weights, lambda e: e.has_major is not None),
    ]
    calibration = OutputCalibration()
    for fit, is_chosen in stages:
        if chosen := [item for item in single_window if is_chosen(item[0])]:
            calibration = fit(calibration, chosen)
    return calibration
