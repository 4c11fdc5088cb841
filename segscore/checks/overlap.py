"""Overlap between findings, by which one check yields to another."""

from collections.abc import Sequence

from segscore.results import Highlight


def has_overlap(highlight: Highlight, others: Sequence[Highlight]) -> bool:
    """Whether `highlight` shares a character with one of `others` on the same side."""
    return any(
        other.side == highlight.side and other.start < highlight.end and highlight.start < other.end
        for other in others
    )
