"""Text derived from a segment's own, with the original offsets of each character."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from segscore.results import Range

# Replaces the characters from the first offset to the second with the string.
Edit = tuple[int, int, str]


@dataclass(frozen=True, slots=True)
class MappedText:
    """Character `i` of `text` stands for `starts[i]:ends[i]` of the original. Both ascend."""

    text: str
    starts: Sequence[int]
    ends: Sequence[int]

    @classmethod
    def from_ranges(cls, original: str, ranges: Sequence[Range]) -> MappedText:
        """Concatenate the sorted `ranges` of `original`."""
        text = "".join(original[span.start : span.end] for span in ranges)
        if len(ranges) == 1:
            start, end = ranges[0].start, ranges[0].end
            return cls(text, range(start, end), range(start + 1, end + 1))
        starts = [offset for span in ranges for offset in range(span.start, span.end)]
        return cls(text, starts, [offset + 1 for offset in starts])

    def apply_edits(self, edits: Iterable[Edit]) -> MappedText:
        """Apply non-empty `edits`, sorted by start. One inside an earlier edit is ignored."""
        parts: list[str] = []
        starts: list[int] = []
        ends: list[int] = []
        position = 0
        for start, end, replacement in edits:
            if start < position:
                continue
            parts += [self.text[position:start], replacement]
            starts += [*self.starts[position:start], *[self.starts[start]] * len(replacement)]
            ends += [*self.ends[position:start], *[self.ends[end - 1]] * len(replacement)]
            position = end
        if not parts:
            return self
        return MappedText(
            "".join(parts) + self.text[position:],
            [*starts, *self.starts[position:]],
            [*ends, *self.ends[position:]],
        )

    def map_to_original(self, start: int, end: int) -> Range:
        """Return the original range of the non-empty `text[start:end]`."""
        return Range(self.starts[start], self.ends[end - 1])

    def map_from_original(self, offset: int) -> int:
        """Return the index of the first character at or after the original `offset`."""
        return bisect_left(self.starts, offset)
