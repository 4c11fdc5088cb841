"""Converting text to Excel rich text cells, which are never evaluated as formulas."""

import math
import re
from collections.abc import Iterable

from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles.colors import Color

from segscore.results import Severity

# Excel's limit is 32,767 UTF-16 units, and a character can take two.
MAX_CELL_CHARACTERS = 16_000
_FONTS = {
    "minor": InlineFont(rFont="Calibri", sz=11, color=Color("FF806000"), u="single"),
    "major": InlineFont(rFont="Calibri", sz=11, color=Color("FFC2500F"), u="single", b=True),
    "critical": InlineFont(rFont="Calibri", sz=11, color=Color("FFC00000"), u="double", b=True),
}
# Excel escapes characters that XML forbids as _xHHHH_, so literal text of that form is escaped too.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")

Run = tuple[str, Severity | None]


def _escape_text(text: str) -> str:
    encodable = text.encode(errors="replace").decode()
    return _UNSAFE.sub(lambda found: f"_x{ord(found[0]):04X}_", encodable)


def estimate_line_count(value: object, width: int) -> int:
    """Overestimate the lines of `value` at `width`. Three-byte characters are mostly wide."""
    if not isinstance(value, CellRichText):
        return 1
    widths = (max(len(line), len(line.encode()) * 2 / 3) for line in str(value).split("\n"))
    return sum(math.ceil(length / width) or 1 for length in widths)


def build_rich_cells(runs: Iterable[Run]) -> list[CellRichText]:
    """Return cells for `runs`: none for empty text, several beyond `MAX_CELL_CHARACTERS`."""
    cells: list[CellRichText] = []
    remaining = 0
    for text, severity in runs:
        while text:
            if not remaining:
                cells.append(CellRichText())
                remaining = MAX_CELL_CHARACTERS
            chunk, text = text[:remaining], text[remaining:]
            remaining -= len(chunk)
            escaped = _escape_text(chunk)
            cells[-1].append(TextBlock(_FONTS[severity], escaped) if severity else escaped)
    return cells
