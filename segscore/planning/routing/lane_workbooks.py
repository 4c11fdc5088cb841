"""Writing a lane table as a workbook in which only the lane's own rows can be edited."""

import io
from collections.abc import Container, Sequence
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from openpyxl import Workbook
from openpyxl.drawing.spreadsheet_drawing import SpreadsheetDrawing
from openpyxl.styles import Alignment, Font, Protection
from openpyxl.utils import get_column_letter
from openpyxl.worksheet._writer import WorksheetWriter
from openpyxl.writer.excel import ExcelWriter

from segscore.documents.table_editing import escape_cell_text

_WIDE_COLUMNS = {"source": 60, "target": 60, "context": 40}
_EDITABLE_COLUMNS = ("target", "status")


class _InMemoryWriter(ExcelWriter):
    """openpyxl writes a sheet to a named temporary file, which a killed process would leave."""

    def write_worksheet(self, ws: Any) -> None:
        ws._drawing = SpreadsheetDrawing()
        writer: Any = WorksheetWriter(ws, content := io.BytesIO())
        writer.write()
        self._archive.writestr(ws.path.removeprefix("/"), content.getvalue())  # type: ignore[attr-defined]
        self.manifest.append(ws)


def build_lane_workbook(
    header: Sequence[str], rows: Sequence[Sequence[str]], locked_indices: Container[int]
) -> bytes:
    workbook = Workbook()
    sheet = workbook.worksheets[0]
    sheet.append(list(header))
    for number, name in enumerate(header, 1):
        sheet.column_dimensions[get_column_letter(number)].width = _WIDE_COLUMNS.get(name, 12)
    wrapped, grey = Alignment(wrap_text=True, vertical="top"), Font(color="808080")
    unlocked = Protection(locked=False)
    for index, row in enumerate(rows):
        for column_number, (name, text) in enumerate(zip(header, row, strict=True), 1):
            cell = sheet.cell(index + 2, column_number, escape_cell_text(text))
            cell.data_type, cell.number_format = "s", "@"
            if name in _WIDE_COLUMNS:
                cell.alignment = wrapped
            if index in locked_indices:
                cell.font = grey
            elif name in _EDITABLE_COLUMNS:
                cell.protection = unlocked
    sheet.freeze_panes, sheet.auto_filter.ref = "A2", sheet.dimensions
    sheet.protection.sheet = True
    # False allows the action on a protected sheet.
    sheet.protection.formatColumns = sheet.protection.formatRows = False
    sheet.protection.autoFilter = False
    out = io.BytesIO()
    _InMemoryWriter(workbook, ZipFile(out, "w", ZIP_DEFLATED)).save()
    return out.getvalue()
