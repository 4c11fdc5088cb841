"""The result of a comparison. The proto messages and the JSON output use the same names."""

from dataclasses import dataclass
from typing import Literal

from segscore.memory.differences import Difference
from segscore.results import Highlight

FORMAT_VERSION = 1


@dataclass(frozen=True, slots=True)
class SegmentChange:
    file: str
    id: str
    # "tags": the text is equal, and only inline codes changed.
    status: Literal["edited", "tags", "added", "removed"]
    source: str
    before: str
    after: str
    source_lang: str
    target_lang: str
    differences: tuple[Difference, ...]
    # Levenshtein distances. They are 0 for an added or removed segment.
    word_edits: int
    character_edits: int
    score_before: float | None
    score_after: float | None
    # The offsets of `fixed` refer to `before`, and those of `introduced` to `after`.
    fixed: tuple[Highlight, ...]
    introduced: tuple[Highlight, ...]

    @property
    def edit_distance(self) -> float:
        return self.character_edits / max(len(self.before), len(self.after), 1)


@dataclass(frozen=True, slots=True)
class ComparisonTotals:
    file: str
    # The number of segments after.
    segments: int
    edited: int
    added: int
    removed: int
    word_edits: int
    character_edits: int
    # `character_edits` over the length of each paired segment's longer version, from 0 to 1.
    edit_distance: float
    # Means over the paired segments that have a score in both versions.
    score_before: float | None
    score_after: float | None
    need_attention_before: int
    need_attention_after: int
    fixed: int
    introduced: int


@dataclass(frozen=True, slots=True)
class Comparison:
    format_version: int
    model: str
    total: ComparisonTotals
    files: tuple[ComparisonTotals, ...]
    # The files that have no counterpart.
    only_before: tuple[str, ...]
    only_after: tuple[str, ...]
    changes: tuple[SegmentChange, ...]
