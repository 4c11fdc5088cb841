"""A segment's estimated editing time for an average editor, before a profile is applied."""

import math
from dataclasses import dataclass
from typing import Self

from segscore.results import Result
from segscore.scoring.postprocessing.effort import MAX_SENTENCE_WORDS, load_shipped_effort
from segscore.segments import Segment

_TYPICAL_SENTENCE_LENGTH = 16


@dataclass(frozen=True, slots=True)
class EffortEstimate:
    seconds: float
    # The features that a profile weights: log length, log MT effort ratio, and 1 if from scratch.
    editor_features: tuple[float, float, float]

    @classmethod
    def from_segment(
        cls, segment: Segment, result: Result | None = None, *, scratch: bool = False
    ) -> Self:
        """Estimate post-editing `segment`, or with `scratch` translating it from scratch.

        Typical MT is assumed if `result` is None or has no time.
        """
        effort = load_shipped_effort()
        size = effort.inputs.measure_length(segment.source, segment.source_lang)
        length = math.log(min(size, MAX_SENTENCE_WORDS) / _TYPICAL_SENTENCE_LENGTH)
        typical_seconds = effort.estimate_seconds(segment.source, segment.source_lang)
        if scratch:
            return cls(typical_seconds * effort.from_scratch, (length, 0, 1))
        seconds = result.seconds if result and result.seconds else typical_seconds
        return cls(seconds, (length, math.log(seconds / typical_seconds), 0))
