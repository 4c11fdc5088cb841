"""A workbook with a sheet for each table. Amounts are numbers, and text is never a formula."""

from decimal import Decimal
from typing import Any, BinaryIO

from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter

from segscore.errors import InputError
from segscore.planning.quoting import Quote
from segscore_exporters.quotes.content import (
    Cell,
    QuoteTable,
    build_file_analysis_table,
    build_segment_table,
    build_tables,
    format_cell,
    list_notes,
)
from segscore_exporters.reports.xlsx import MAX_SHEET_ROWS
from segscore_exporters.reports.xlsx_cells import build_rich_cells
from segscore_exporters.streaming_workbook import StreamingWorkbook

_BOLD, _RIGHT = Font("Calibri", 11, bold=True), Alignment(horizontal="right")
_MAX_COLUMN_WIDTH = 70


def _create_cell(sheet: Any, value: Cell, *, bold: bool = False) -> Any:
    # Text that exceeds the cell limit is truncated.
    content: Any = (
        next(iter(build_rich_cells([(value, None)])), None) if isinstance(value, str) else value
    )
    cell = WriteOnlyCell(sheet, content)
    if isinstance(value, int | Decimal):
        decimal_digits = len(str(value).partition(".")[2])
        cell.number_format = f"#,##0.{'0' * decimal_digits}".removesuffix(".")
    if bold:
        cell.font = _BOLD
    return cell


def _create_sheet(book: StreamingWorkbook, table: QuoteTable) -> Any:
    sheet: Any = book.create_sheet(table.title)
    sheet.freeze_panes = "A2"
    header = [_create_cell(sheet, name, bold=True) for name in table.header]
    for i, cell in enumerate(header):
        max_length = max(len(format_cell(row[i])) for row in (table.header, *table.rows[:1000]))
        sheet.column_dimensions[get_column_letter(i + 1)].width = min(
            max_length + 4, _MAX_COLUMN_WIDTH
        )
        if i in table.numeric_columns:
            cell.alignment = _RIGHT
    sheet.append(header)
    for row in table.rows:
        sheet.append([_create_cell(sheet, value) for value in row])
    sheet.append([_create_cell(sheet, value, bold=True) for value in table.total])
    return sheet


def write(quote: Quote, out: BinaryIO) -> None:
    if len(quote.segments) >= MAX_SHEET_ROWS - 1:
        raise InputError(
            f"a sheet cannot hold {len(quote.segments):,} segments "
            f"(at most {MAX_SHEET_ROWS - 2:,}): write them as JSON"
        )
    with StreamingWorkbook() as book:
        listed = [build_segment_table(quote)] if quote.segments else []
        if quote.memories and len(quote.files) > 1:
            listed.insert(0, build_file_analysis_table(quote))
        summary, *_ = [_create_sheet(book, table) for table in (*build_tables(quote), *listed)]
        for note in list_notes(quote):
            summary.append([_create_cell(summary, note)])
        book.save(out)
