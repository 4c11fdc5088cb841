"""Splitting a source or target into runs at the boundaries of its highlights and placeholders."""

from collections.abc import Iterator
from itertools import pairwise

from segscore.results import SEVERITIES, Highlight, Range, Result, Side
from segscore.segments import Segment


def split_into_runs(
    result: Result, side: Side, extent: Range | None = None
) -> Iterator[tuple[str, Highlight | None]]:
    """Yield each run of `side` within `extent`, with the most severe highlight that covers it."""
    text: str = getattr(result, side)
    highlights = [highlight for highlight in result.highlights if highlight.side == side]
    extent = extent or Range(0, len(text))
    inner = (at for h in highlights for at in (h.start, h.end) if extent.start < at < extent.end)
    boundaries = {extent.start, extent.end, *inner}
    for start, end in pairwise(sorted(boundaries)):
        covering = (h for h in highlights if h.start <= start < h.end)
        yield text[start:end], max(covering, key=_get_severity_index, default=None)


def split_at_placeholders(result: Result, side: Side) -> Iterator[tuple[Range, bool]]:
    """Yield consecutive ranges of `side`, and whether each is a placeholder or markup."""
    # Deferred, since only right-to-left text needs it.
    from segscore.messages.parser import parse_message

    segment = Segment(result.source, result.target, result.source_lang, result.target_lang)
    # An invalid segment may be too large to parse.
    branches = () if result.error else parse_message(segment).branches
    spans = {
        (text.mapped.starts[token.start], text.mapped.ends[token.end - 1])
        for text in (getattr(branch, side) for branch in branches)
        for token in text.tokens
        if token.start < token.end
    }
    offset = 0
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        if start >= offset:
            yield from ((Range(offset, start), False), (Range(start, end), True))
            offset = end
    yield Range(offset, len(getattr(result, side))), False


def _get_severity_index(highlight: Highlight) -> int:
    return SEVERITIES.index(highlight.severity)
