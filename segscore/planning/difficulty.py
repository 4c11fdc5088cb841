"""The probability that a sentence or a text is difficult to translate (docs/difficulty.md).

From the source alone, it is the calibrated probability that MT systems do worse than on the median
source. With a translation, it is that of an MQM score below 85 (Almeida's definition) if half of
all translations had one. That prior is not the real one, so quotes do not print it.
"""

import json
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from operator import mul
from typing import TypedDict

import numpy as np

from segscore.checks.categories import is_typographic
from segscore.engine import Engine
from segscore.low_score import LOW_SCORE_CATEGORY
from segscore.results import Result
from segscore.scoring.postprocessing.calibration import sigmoid
from segscore.versioned import decode_versioned_json
from segscore.word_count import count_words

FORMAT_VERSION = 2
DIFFICULTY_THRESHOLD = 0.5
# MQM's penalty points for each severity.
_PENALTIES = {"minor": 1, "major": 5, "critical": 10}
_MAX_WORD_COUNT = 100
FINGERPRINT_TEXT = "The committee will review the translated contract before it is signed."
# One network's embeddings on two devices are far more similar, and two networks' less so.
_MIN_FINGERPRINT_SIMILARITY = 0.99


def compute_source_features(source: str, language: str, embedding_projection: float) -> list[float]:
    words = max(count_words(source, language), 1)
    return [1, embedding_projection, math.log(min(words, _MAX_WORD_COUNT))]


def compute_difficulty_features(result: Result, embedding_projection: float) -> list[float]:
    """Return the source features of `result`, then its translation's if it has a score."""
    source, language = result.source, result.source_lang
    source_features = compute_source_features(source, language, embedding_projection)
    if result.score is None:
        return source_features
    words = max(count_words(source, language), 1)
    penalty = sum(
        _PENALTIES[h.severity]
        for h in result.highlights
        if not is_typographic(h) and h.category != LOW_SCORE_CATEGORY
    )
    return [
        *source_features,
        result.score / 100,
        math.log((result.risk or 0) + 0.01),
        math.log((result.hter or 0) + 0.02),
        math.log1p(10 * penalty / words),
    ]


@dataclass(frozen=True)
class DifficultyHead:
    """Logistic regressions, calibrated for a prior in which half of all text is difficult."""

    # The embedding of FINGERPRINT_TEXT in the network that the head was fitted on.
    witness: Sequence[float]
    # A source's `embedding_projection` is the dot product of its embedding with this.
    direction: Sequence[float]
    source_only: Sequence[float]
    translated: Sequence[float]
    # The intercept and slope from the mean logit of a text's sentences to that of the text.
    source_only_text: Sequence[float]
    translated_text: Sequence[float]
    # Replaces `direction` for a result without a score. Format version 1 has none.
    source_direction: Sequence[float] = ()

    def predict_probability(self, result: Result, embedding_projection: float) -> float:
        weights = self.source_only if result.score is None else self.translated
        return round(
            sigmoid(
                sum(
                    map(
                        mul,
                        weights,
                        compute_difficulty_features(result, embedding_projection),
                        strict=True,
                    )
                )
            ),
            4,
        )

    def to_bytes(self) -> bytes:
        return f"{json.dumps({'format_version': FORMAT_VERSION, 'head': asdict(self)})}\n".encode()


class _StoredHead(TypedDict):
    head: DifficultyHead


def load_head(engine: Engine) -> DifficultyHead | None:
    """Return the head of `engine`'s model, or None if it is absent or for another network."""
    if not (content := engine.get_small_model("difficulty")):
        return None
    stored = decode_versioned_json(
        content, _StoredHead, name="the difficulty model", max_version=FORMAT_VERSION
    )
    head, (vector,) = stored["head"], engine.embed([FINGERPRINT_TEXT])
    return (
        head
        if len(vector) == len(head.witness) and vector @ head.witness > _MIN_FINGERPRINT_SIMILARITY
        else None
    )


class DifficultyClassifier:
    def __init__(self, engine: Engine, head: DifficultyHead | None = None) -> None:
        self._engine, self.head = engine, head or load_head(engine)

    @property
    def is_available(self) -> bool:
        return self.head is not None

    def predict_sentences(self, results: Sequence[Result]) -> list[float | None]:
        """Return the probability for each of `results`, or None where it has no valid source.

        A result without a score is classified from its source alone.
        """
        if self.head is None:
            return [None] * len(results)
        sources = [r.source for r in results if r.source and not r.error]
        vectors = dict(zip(sources, self._engine.embed(sources), strict=True))
        direction = np.array(self.head.direction)
        source_direction = np.array(self.head.source_direction or direction)
        return [
            self.head.predict_probability(
                r, float(vectors[r.source] @ (source_direction if r.score is None else direction))
            )
            if r.source in vectors
            else None
            for r in results
        ]


@dataclass
class TextDifficulty:
    """The mean of a text's sentence logits, weighted by word count as its MQM score is."""

    word_count: float = 0.0
    logit_sum: float = 0.0

    def add_sentence(
        self, probability: float, word_count: float, *, scored: bool, head: DifficultyHead
    ) -> None:
        intercept, slope = head.translated_text if scored else head.source_only_text
        bounded = min(max(probability, 0.01), 0.99)
        self.logit_sum += word_count * (intercept + slope * math.log(bounded / (1 - bounded)))
        self.word_count += word_count

    def compute_probability(self) -> float | None:
        return round(sigmoid(self.logit_sum / self.word_count), 4) if self.word_count else None
