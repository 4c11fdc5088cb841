"""Rows of wrapped cells for a terminal. Rich's own table would add a tenth to a job's time."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from rich.cells import cell_len, chop_cells
from rich.console import Console
from rich.segment import Segment
from rich.text import Text

COLUMN_GAP = 3
_WORD_OR_BREAK = re.compile(r"\S+|\n")


def _measure_width(text: str) -> int:
    return len(text) if text.isascii() else cell_len(text)


def iter_line_ranges(text: str, width: int) -> Iterator[tuple[int, int]]:
    """Yield the offsets of each line of `text`. Only a word wider than `width` is split."""
    start = end = line_width = 0
    for word in _WORD_OR_BREAK.finditer(text):
        if word[0] == "\n":
            yield start, end
            start, end, line_width = word.end(), word.end(), 0
            continue
        offset = word.start()
        for piece in [word[0]] if _measure_width(word[0]) <= width else chop_cells(word[0], width):
            line_width += _measure_width(text[end : offset + len(piece)])
            if line_width > width:
                if end > start:
                    yield start, end
                start, line_width = offset, _measure_width(piece)
            end = offset = offset + len(piece)
    yield start, end


def wrap_row(console: Console, cells: Sequence[Text], widths: Sequence[int]) -> list[Segment]:
    segments = []
    ranges = [
        iter_line_ranges(cell.plain, width) for cell, width in zip(cells, widths, strict=True)
    ]
    for line in zip_longest(*ranges, fillvalue=(0, 0)):
        padding = 1
        for cell, width, (start, end) in zip(cells, widths, line, strict=True):
            plain = cell.plain[start:end]
            if plain and console.color_system:
                styled = Text.assemble(cell[start:end], end="")
                segments += [Segment(" " * padding), *styled.render(console)]
            elif plain:
                segments.append(Segment(" " * padding + plain))
            padding = (0 if plain else padding) + width - _measure_width(plain) + COLUMN_GAP
        segments.append(Segment.line())
    return segments
