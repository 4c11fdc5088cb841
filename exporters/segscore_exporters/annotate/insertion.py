"""Inserting tags around text ranges, and children into containers, in an exactly reversible way."""

from collections.abc import Callable, Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from segscore.documents.xml.inline import InlineToken, tokenize_inline
from segscore.documents.xml.markup import Element, Markup
from segscore.documents.xml.unwrapping import ENTER_CDATA, LEAVE_CDATA, WAS_OPEN, WAS_SELF_CLOSING
from segscore.documents.xml.vendor_dialects import Phrase, detect_vendor
from segscore.results import Highlight


class InsertionPoint(NamedTuple):
    position: int
    in_cdata: bool

    def insert(self, markup: Markup, tag: str) -> None:
        markup.insert(self.position, f"{LEAVE_CDATA}{tag}{ENTER_CDATA}" if self.in_cdata else tag)


class _TextRun(NamedTuple):
    token: InlineToken
    # The run's offset in the plain text, and in its text node, which may contain Phrase codes.
    offset: int
    node_offset: int


class OffsetMap:
    """Maps offsets in the plain text of `side` to positions in its XML."""

    def __init__(self, markup: Markup, side: Element) -> None:
        self._markup = markup
        self._runs: list[_TextRun] = []
        phrase = isinstance(detect_vendor(side.getroottree().getroot()), Phrase)
        offset = 0
        for _, tokens in groupby(tokenize_inline(side, phrase), lambda t: (t.element, t.component)):
            node_offset = 0
            for token in tokens:
                if token.text and not token.code:
                    self._runs.append(_TextRun(token, offset, node_offset))
                    offset += len(token.text)
                node_offset += len(token.text)

    def _locate_character(
        self, run: _TextRun, offset: int
    ) -> tuple[InsertionPoint, InsertionPoint]:
        """Return the start and the end of the character of `run` that is nearest to `offset`."""
        start, end = run.token.get_span(self._markup)
        in_cdata = False
        if run.token.component != "whole":
            index = min(max(offset - run.offset, 0), len(run.token.text) - 1)
            start, end, in_cdata = self._markup.locate_character(start, run.node_offset + index)
        return InsertionPoint(start, in_cdata), InsertionPoint(end, in_cdata)

    def iter_enclosable_ranges(
        self, start: int, end: int
    ) -> Iterator[tuple[InsertionPoint, InsertionPoint]]:
        """Split `start:end` into the fewest ranges that an element can enclose, well-formed."""
        runs = [run for run in self._runs if start - len(run.token.text) < run.offset < end]
        parents = [
            t.element if t.component == "text" else t.element.getparent() for t, _, _ in runs
        ]
        first = 0
        while first < len(runs) and start < end:
            last = len(runs) - 1 - parents[::-1].index(parents[first])
            yield (
                self._locate_character(runs[first], start)[0],
                self._locate_character(runs[last], end - 1)[1],
            )
            first = last + 1


def wrap_highlights(
    markup: Markup,
    side: Element,
    highlights: list[Highlight],
    make_tags: Callable[[list[Highlight]], tuple[str, str]],
) -> None:
    """Enclose each highlighted range of `side` in `make_tags(the highlights that cover it)`."""
    offset_map = OffsetMap(markup, side)
    last_end = 0
    for start, end in pairwise(sorted({at for h in highlights for at in (h.start, h.end)})):
        if covering := [h for h in highlights if h.start <= start and end <= h.end]:
            for left, right in offset_map.iter_enclosable_ranges(start, end):
                # Two ranges can meet inside one entity reference, which cannot be split.
                if left.position >= last_end:
                    opening, closing = make_tags(covering)
                    left.insert(markup, opening)
                    right.insert(markup, closing)
                    last_end = right.position


def add_children(markup: Markup, container: Element, children: str) -> None:
    span, end_tag = markup.spans[container], markup.get_tags(container)[1]
    if span.is_self_closing:
        markup.replace(span.end - 2, span.end, f">{children}{end_tag[:-1]}{WAS_SELF_CLOSING}")
    elif len(container):
        markup.append_content(container, children)
    else:
        markup.replace(span.inner_end, span.end, f"{children}{end_tag[:-1]}{WAS_OPEN}")
