"""Grading features of one translated sentence that do not depend on its peers."""

import math
from dataclasses import dataclass
from statistics import fmean, median

import numpy as np
from numpy.typing import NDArray

from segscore.grading.sentences import has_final_punctuation
from segscore.results import Result, Side, WordAttention
from segscore.terms import term_density
from segscore.terms.word_frequencies import get_word_frequencies

# Comparable across languages, so they may determine the absolute marks.
SEGMENT_FEATURES = ("score", "risk", "source_errors", "target_errors", "unfinished", "source_terms")
# Language-dependent, so they are used only relative to the mean of a class.
STYLE_FEATURES = ("literalness", "target_terms", "commonness")
# The inputs of the detector of serious errors.
ERROR_FEATURES = (
    *("score", "risk", "hter"),
    *("source_peak", "source_median", "target_peak", "target_median"),
)
# Examiners reward a rarer vocabulary, but a word rarer than this is likely to be a misspelling.
_MIN_ZIPF, _DEFAULT_ZIPF = 2.0, 5.0


@dataclass(frozen=True, slots=True)
class PeerTranslation:
    """The data of one translation that peer comparison needs."""

    text: str
    score: float
    words: tuple[str, ...]
    errors: NDArray[np.float32]
    similarities: NDArray[np.float32]
    style: tuple[float, ...]


def _get_words(result: Result, side: Side) -> list[WordAttention]:
    text = getattr(result, side)
    words = [word for word in result.attention if word.side == side]
    return [word for word in words if text[word.start].isalnum()] or words


def _compute_logit(probability: float) -> float:
    return math.log((probability + 0.01) / (1.01 - probability))


def extract_error_features(result: Result) -> list[float]:
    """Return the `ERROR_FEATURES` of `result`, which needs a score and attention."""
    assert result.score is not None and result.risk is not None and result.hter is not None
    probabilities = [result.risk, result.hter]
    for words in (_get_words(result, "source"), _get_words(result, "target")):
        errors = [word.error for word in words] or [0.0]
        probabilities += max(errors), median(errors)
    return [result.score / 100, *map(_compute_logit, probabilities)]


def extract_segment_features(result: Result) -> tuple[float, ...]:
    """Return the `SEGMENT_FEATURES` of `result`, which needs a score and attention."""
    assert result.score is not None and result.risk is not None
    return (
        result.score,
        _compute_logit(result.risk),
        math.log1p(sum(word.error for word in _get_words(result, "source"))),
        math.log1p(sum(word.error for word in _get_words(result, "target"))),
        has_final_punctuation(result.source) and not has_final_punctuation(result.target),
        *term_density([result.source], result.source_lang),
    )


def build_peer_translation(result: Result) -> PeerTranslation:
    words = _get_words(result, "target")
    texts = tuple(result.target[word.start : word.end] for word in words)
    errors, similarities = np.array([(w.error, w.similarity) for w in words], np.float32).T
    general = get_word_frequencies(result.target_lang, [result.target])
    style = (
        float(similarities.mean()),
        *term_density([result.target], result.target_lang),
        fmean(
            [zipf for zipf in map(general.get_zipf, texts) if zipf > _MIN_ZIPF] or [_DEFAULT_ZIPF]
        ),
    )
    folded = tuple(text.casefold() for text in texts)
    return PeerTranslation(
        result.target.casefold(), result.score or 0, folded, errors, similarities, style
    )
