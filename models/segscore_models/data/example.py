"""`Example`, the labelled segment that every dataset reader returns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from segscore.results import Highlight
from segscore.segments import Segment

Split = Literal["train", "dev", "test"]


@dataclass(frozen=True, slots=True)
class ErrorSpan:
    """An error's character range. The other fields are None if the dataset lacks them."""

    start: int
    end: int
    major: bool | None = None
    category: str | None = None
    # One of `outputs.KINDS`.
    kind: str | None = None


@dataclass(frozen=True, slots=True)
class Example:
    """A labelled segment. A missing label is None; empty spans mean no error was found.

    `quality` is from 0 to 1 on the scale of its `group`: one dataset and language pair.
    """

    group: str
    source: str
    target: str
    source_lang: str
    target_lang: str
    quality: float | None = None
    hter: float | None = None
    has_major: float | None = None
    source_spans: tuple[ErrorSpan, ...] | None = None
    target_spans: tuple[ErrorSpan, ...] | None = None
    # The character ranges of the dataset's own target words, if its word labels refer to them.
    target_words: tuple[tuple[int, int], ...] = ()

    @property
    def texts(self) -> tuple[str, str]:
        return self.source, self.target

    @property
    def segment(self) -> Segment:
        return Segment(self.source, self.target, self.source_lang, self.target_lang)


def swap_sides(example: Example) -> Example:
    """Swap the source and target of `example`, and its omissions and additions."""
    opposites = {"omission": "addition", "addition": "omission"}
    source_spans, target_spans = (
        tuple(replace(s, category=opposites.get(s.category or "", s.category)) for s in spans or ())
        for spans in (example.target_spans, example.source_spans)
    )
    return replace(
        example,
        source=example.target,
        target=example.source,
        source_lang=example.target_lang,
        target_lang=example.source_lang,
        source_spans=source_spans,
        target_spans=target_spans,
    )


def compute_overlap_mask(
    words: Iterable[tuple[int, int]], spans: Sequence[ErrorSpan | Highlight]
) -> list[bool]:
    """Return, for each range in `words`, whether one of `spans` overlaps it."""
    return [any(span.start < end and span.end > start for span in spans) for start, end in words]
