"""Plain aligned columns, for lists too long to draw as a table."""

from collections.abc import Sequence
from typing import BinaryIO

from rich.cells import cell_len

from segscore_exporters.terminal import CONTROL_CHARACTER_TABLE

# Limits the padding that one long cell adds to every other row.
_MAX_COLUMN_WIDTH = 40


def write_columns(headings: Sequence[str], rows: Sequence[Sequence[str]], out: BinaryIO) -> None:
    """A heading that starts with ">" has its column aligned to the right."""
    table = [
        [" ".join(cell.translate(CONTROL_CHARACTER_TABLE).split()) for cell in row]
        for row in ([heading.removeprefix(">") for heading in headings], *rows)
    ]
    widths = [
        min(max(map(cell_len, column)), _MAX_COLUMN_WIDTH) for column in zip(*table, strict=True)
    ]
    for row in table:
        cells = []
        for heading, width, cell in zip(headings, widths, row, strict=True):
            padding = " " * (width - cell_len(cell))
            cells.append(padding + cell if heading.startswith(">") else cell + padding)
        out.write(f"{'  '.join(cells).rstrip()}\n".encode(errors="replace"))
