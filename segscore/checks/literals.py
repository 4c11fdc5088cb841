"""Compare the literals that a target must copy exactly: placeholders and addresses."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Protocol

from segscore.checks.segment_text import MAX_FINDINGS, SegmentText, SpanLike
from segscore.results import Highlight, Severity


@dataclass(frozen=True, slots=True)
class LiteralSpan:
    start: int
    end: int
    # Equal for two spellings of one thing.
    key: str


class KeyedSpan(SpanLike, Protocol):
    """A span with an empty key need not be copied."""

    @property
    def key(self) -> str: ...


def find_surplus[Span: KeyedSpan](literals: Sequence[Span], others: Sequence[Span]) -> list[Span]:
    """Return the multiset difference of `literals` and `others`, by key."""
    unused = Counter(literal.key for literal in others)
    unmatched = []
    for literal in literals:
        unused[literal.key] -= 1
        if literal.key and unused[literal.key] < 0:
            unmatched.append(literal)
    return unmatched[:MAX_FINDINGS]


def find_absent[Span: KeyedSpan](literals: Sequence[Span], others: Sequence[Span]) -> list[Span]:
    """Return the `literals` whose key does not occur in `others`."""
    keys = {"", *(literal.key for literal in others)}
    return [literal for literal in literals if literal.key not in keys][:MAX_FINDINGS]


def highlight_differences(
    source: SegmentText,
    missing: Sequence[SpanLike],
    target: SegmentText,
    added: Sequence[SpanLike],
    severity: Severity,
    category: str,
    confidence: float,
) -> list[Highlight]:
    """Pair `missing` with `added` literals as changes, and highlight the rest singly."""
    highlights = []
    for old, new in zip_longest(missing, added):
        if new is None:
            message = f"{source.quote_span(old)} is missing from the target."
            highlights.append(source.create_highlight(old, severity, category, confidence, message))
        elif old is None:
            message = f"{target.quote_span(new)} has no counterpart in the source."
            highlights.append(target.create_highlight(new, severity, category, confidence, message))
        else:
            highlights.append(
                target.create_change_highlight(new, source, old, severity, category, confidence)
            )
    return highlights
