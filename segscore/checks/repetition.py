"""Check for degenerate repetition of words in the target.

A phrase must occur twice from 30 letters, three times from 10, or four times from 3. The finding is
major, or critical from four occurrences. What the source repeats passes.
"""

from dataclasses import dataclass

from segscore.checks.segment_text import SegmentText
from segscore.results import Highlight, Range

_PROBE_LENGTH = 6
_MAX_PERIOD = 400


@dataclass(frozen=True, slots=True)
class _Repetition:
    start: int
    end: int
    period: int

    @property
    def repeat_count(self) -> int:
        # The last repetition may lack its comma and space.
        return (self.end - self.start + min(2, self.period // 3)) // self.period


def check_repetition(source: SegmentText, target: SegmentText) -> list[Highlight]:
    repetitions = [
        repetition
        for repetition in _find_repetitions(target.text)
        if _is_degenerate(target.text, repetition)
    ]
    if not repetitions:
        return []
    repetition = max(repetitions, key=lambda repetition: repetition.repeat_count)
    words = source.text.lower().split()
    source_repeat_count = max(
        (repetition.repeat_count for repetition in _find_repetitions(source.text.lower(), step=1)),
        default=1,
    )
    if source_repeat_count > 1 and repetition.repeat_count <= 2 * source_repeat_count + 2:
        return []
    # Two sentences that differ in a nuance can have one translation.
    if repetition.repeat_count == 2 and len(set(words)) < 0.7 * len(words):
        return []
    start = repetition.start + repetition.period
    # The period may begin inside a word, as at the "t" of "it is hot hot hot".
    if repetition.start and target.text[repetition.start - 1].isalpha():
        start = max(start, target.text.find(" ", start, start + repetition.period))
    repeats = Range(start, repetition.end)
    message = (
        f"The same words come {repetition.repeat_count} times in a row, but not in the source."
    )
    return [
        target.create_highlight(
            repeats,
            "critical" if repetition.repeat_count > 3 else "major",
            "repetition",
            0.9,
            message,
        )
    ]


def _is_degenerate(text: str, repetition: _Repetition) -> bool:
    unit = text[repetition.start : repetition.start + repetition.period]
    # A name and its abbreviation in brackets can have one translation.
    if repetition.repeat_count == 2 and "(" in unit:
        return False
    # A character of the Asian scripts counts as two letters.
    size = sum(1 if character < "\u0900" else 2 for character in unit if character.isalpha())
    return repetition.repeat_count >= (
        2 if size >= 30 else 3 if size >= 10 else 4 if size >= 3 else 10
    )


def _find_repetitions(text: str, step: int = _PROBE_LENGTH // 2) -> list[_Repetition]:
    """Find the spans of `text` that contain letters and are periodic, in linear time."""
    repetitions = []
    position = 0
    while position + _PROBE_LENGTH < len(text):
        probe = text[position : position + _PROBE_LENGTH]
        period = text.find(probe, position + 1, position + _MAX_PERIOD) - position
        if period > 0:
            start, end = position, position + period + _PROBE_LENGTH
            min_start = max(0, position - period)
            while start > min_start and text[start - 1] == text[start - 1 + period]:
                start -= 1
            while end < len(text) and text[end] == text[end - period]:
                end += 1
            repetition = _Repetition(start, end, period)
            if repetition.repeat_count > 1 and any(map(str.isalpha, text[start : start + period])):
                repetitions.append(repetition)
            position = max(position, end - period - _PROBE_LENGTH)
        position += step
    return repetitions
