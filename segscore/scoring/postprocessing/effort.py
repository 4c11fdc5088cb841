"""Estimates an average editor's time and keystrokes for a segment (docs/time.md)."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache
from importlib import resources
from operator import mul
from typing import Any, TypedDict

from segscore.languages import get_primary_language
from segscore.results import Result
from segscore.versioned import decode_versioned_json
from segscore.word_count import count_words, detect_language_by_script

FORMAT_VERSION = 2
EFFORT_FILE = "source_effort.json"
# The timing data consists of sentences, so a longer source counts as several of this length.
MAX_SENTENCE_WORDS = 40


@dataclass(frozen=True)
class EffortFeatureExtractor:
    """Computes the features of the effort regressions."""

    # The number of words in each language per word of English.
    length_ratio_by_language: Mapping[str, float]

    def measure_length(self, source: str, language: str) -> float:
        """Return the length of `source` in English words, which is comparable across languages."""
        code = get_primary_language(language) or detect_language_by_script(source)
        return max(count_words(source, code) / self.length_ratio_by_language.get(code, 1), 1)

    def extract_source_features(self, source: str, language: str) -> tuple[float, list[float]]:
        """Return the number of sentences that `source` counts as, and the features of one."""
        size = self.measure_length(source, language)
        sentence = min(size, MAX_SENTENCE_WORDS)
        # The offset models the fixed cost of opening and confirming a segment.
        return size / sentence, [1, math.log(sentence + 4)]

    def extract_result_features(self, result: Result) -> tuple[float, list[float]]:
        sentences, features = self.extract_source_features(result.source, result.source_lang)
        return sentences, [
            *features,
            math.log((result.hter or 0) + 0.02),
            (result.score or 0) / 100,
            result.risk or 0,
        ]


def _predict_mean(weights: Sequence[float], sentences: float, features: Sequence[float]) -> float:
    return sentences * math.exp(sum(map(mul, weights, features, strict=True)))


@dataclass(frozen=True)
class SourceEffort:
    """The model-independent parameters. Regressions predict the mean, so sums are unbiased."""

    inputs: EffortFeatureExtractor
    source_seconds: Sequence[float]
    # Translating from scratch, as a multiple of post-editing typical machine translation.
    from_scratch: float
    # The mean and standard deviation, over editors, of the logarithm of their pace.
    editor_centre: float
    editor_spread: float
    # The standard deviation of a segment's real time, as a fraction of its estimate.
    segment_spread: float

    def estimate_seconds(self, source: str, language: str) -> float:
        """Return the seconds needed to post-edit a typical machine translation of `source`."""
        return _predict_mean(
            self.source_seconds, *self.inputs.extract_source_features(source, language)
        )


class _SourceEffortFile(TypedDict):
    effort: dict[str, Any]
    wordiness: dict[str, float]


@cache
def load_shipped_effort() -> SourceEffort:
    content = (resources.files("segscore_weights") / EFFORT_FILE).read_bytes()
    stored = decode_versioned_json(
        content, _SourceEffortFile, name=EFFORT_FILE, max_version=FORMAT_VERSION
    )
    return SourceEffort(EffortFeatureExtractor(stored["wordiness"]), **stored["effort"])


class _TargetEffortFile(TypedDict):
    format_version: int
    seconds: list[float]
    keystrokes: list[float]


@dataclass(frozen=True)
class TargetEffort:
    """Weights over `extract_result_features`, valid only for the model they were fitted on."""

    seconds: Sequence[float]
    keystrokes: Sequence[float]

    @classmethod
    def from_bytes(cls, content: bytes) -> TargetEffort:
        stored = decode_versioned_json(
            content, _TargetEffortFile, name="the effort model", max_version=FORMAT_VERSION
        )
        if stored["format_version"] == 1:
            # Version 1 also weighs two phrase features, which are 0 for text of unknown phrases.
            del stored["seconds"][2:4], stored["keystrokes"][2:4]
        return cls(stored["seconds"], stored["keystrokes"])

    def to_bytes(self) -> bytes:
        return f"{json.dumps({'format_version': FORMAT_VERSION, **asdict(self)})}\n".encode()


def add_effort(result: Result, weights: TargetEffort | None) -> Result:
    """Without `weights`, `seconds` comes from the source alone and `keystrokes` stays None."""
    effort = load_shipped_effort()
    if weights is None:
        return replace(
            result, seconds=round(effort.estimate_seconds(result.source, result.source_lang), 1)
        )
    inputs = effort.inputs.extract_result_features(result)
    seconds, keystrokes = (_predict_mean(w, *inputs) for w in (weights.seconds, weights.keystrokes))
    return replace(result, seconds=round(seconds, 1), keystrokes=round(keystrokes, 1))
