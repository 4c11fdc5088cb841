"""Fit a grader's detector of serious meaning errors.

The wrong sentences are the contrast items of the dev split, which no network was trained on.
The correct ones also include people's translations, which are longer and freer.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from segscore.engine import Engine
from segscore.grading.features import extract_error_features
from segscore.grading.serious_errors import FloatArray, SeriousErrorDetector
from segscore.segments import Segment
from segscore_models.data.parallel import read_ntrex
from segscore_models.grading.contrast_pages import read_segment_triples

_NEWS_TRANSLATIONS = ("deu", "spa", "fra", "jpn", "zho-CN")
_NEWS_LINE_COUNT = 28
# If the mean probabilities of the two classes are closer, the network cannot tell them apart.
_MIN_SEPARATION = 0.01


def _read_news(data_directory: Path) -> list[Segment]:
    """Return professional translations of different lines for each language."""
    texts, segments = read_ntrex(data_directory, "dev"), list[Segment]()
    for text in (texts[name] for name in _NEWS_TRANSLATIONS):
        pairs = list(zip(text.english, text.lines, strict=True))[len(segments) :]
        segments += (Segment(*pair, "en", text.language) for pair in pairs[:_NEWS_LINE_COUNT])
    return segments


def fit_detector_weights(correct: FloatArray, wrong: FloatArray) -> SeriousErrorDetector:
    """Fit a detector on the rows of `ERROR_FEATURES` in `correct` and `wrong`."""
    rows, is_wrong = np.r_[correct, wrong], np.arange(len(correct) + len(wrong)) >= len(correct)
    model = LogisticRegression(alpha=1e-3, class_weight="balanced", max_iter=1000)
    probabilities = model.fit(rows, is_wrong).predict_proba(rows)[:, 1]
    of_correct, of_wrong = probabilities[~is_wrong], probabilities[is_wrong]
    if of_wrong.mean() - of_correct.mean() < _MIN_SEPARATION:
        return SeriousErrorDetector()
    statistics = of_correct.mean(), of_wrong.mean(), of_correct.std()
    return SeriousErrorDetector(
        round(float(model.intercept_[0]), 4),
        tuple(model.coef_[0].round(4).tolist()),
        *np.round(statistics, 4).tolist(),
    )


def fit_detector(
    engine: Engine, data_directory: Path, correct_by_trainees: FloatArray
) -> SeriousErrorDetector:
    """`correct_by_trainees` has the `ERROR_FEATURES` of further correct sentences."""

    def extract_rows(segments: Sequence[Segment]) -> FloatArray:
        results = engine.stream(segments, attention=True)
        return np.array([extract_error_features(r) for r in results if r.score is not None])

    triples = [triple for items in read_segment_triples("dev").values() for triple in items]
    plain, free, wrong = map(extract_rows, zip(*triples, strict=True))
    news = extract_rows(_read_news(data_directory))
    return fit_detector_weights(np.r_[plain, free, news, correct_by_trainees], wrong)
