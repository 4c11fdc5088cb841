"""Reading XLSX workbooks."""

import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

from openpyxl import load_workbook
from openpyxl.utils.escape import unescape

from segscore.documents.columns import ColumnLayout
from segscore.documents.document_stream import DocumentStream
from segscore.documents.headers import RowSample, detect_headerless_layout, strip_metadata_rows
from segscore.documents.tables import (
    NO_HEADER,
    NumberedRows,
    find_header,
    find_source_header,
    iter_table_segments,
    take_sample,
)
from segscore.errors import InputError
from segscore.segments import Segment

# Sentinel for a formula that was saved without its result. XML cannot contain this character.
UNCALCULATED = "\uffff"


class WorkbookReader:
    def __init__(self, stream: DocumentStream, files: ExitStack) -> None:
        @cache
        def load_cached(results: bool) -> Any:
            file = files.enter_context(stream.opener())
            with warnings.catch_warnings(action="ignore"):
                return load_workbook(file, read_only=True, data_only=results, keep_links=False)

        self._load_workbook = load_cached
        self.sheet_names = [
            s.title for s in load_cached(False).worksheets if s.sheet_state == "visible"
        ]

    def _iter_cell_rows(self, name: str, *, results: bool) -> Iterator[tuple[int, Any]]:
        sheet = self._load_workbook(results)[name]
        # Some writers declare wrong dimensions, which would truncate the sheet.
        sheet.reset_dimensions()
        yield from enumerate(sheet.iter_rows(), 1)

    def iter_rows(self, name: str) -> NumberedRows:
        # openpyxl gives formulas or their results, so a sheet with formulas is read twice.
        calculated = self._iter_cell_rows(name, results=True)
        for number, cells in self._iter_cell_rows(name, results=False):
            values = [cell.value for cell in cells]
            if formulas := [i for i, cell in enumerate(cells) if cell.data_type == "f"]:
                results = next(row for row_number, row in calculated if row_number == number)
                for i in formulas:
                    # A result of "" has no value either, but has the type of a string.
                    missing = results[i].value is None and results[i].data_type != "str"
                    values[i] = UNCALCULATED if missing else results[i].value
            yield number, ["" if value is None else unescape(str(value)) for value in values]


def _validate_formula_results(
    stream: DocumentStream, name: str, columns: ColumnLayout, rows: NumberedRows
) -> NumberedRows:
    for number, row in rows:
        if any(row[i : i + 1] == [UNCALCULATED] for i in columns.side_indices):
            raise stream.make_error(
                f"sheet {name}, row {number}: a formula has no saved result; "
                "open the workbook in a spreadsheet program and save it"
            )
        yield number, [cell.replace(UNCALCULATED, "") for cell in row]


def _matches_layout(sample: RowSample, columns: ColumnLayout) -> bool:
    """Whether `sample` may be a table with the layout `columns`, and not a cover or notes."""
    rows = [cells for cells in strip_metadata_rows(sample) if len(cells) > 1]
    return len(rows) > 1 and max(columns.side_indices) < len(rows[0]) <= columns.width


def find_sheet_tables(
    stream: DocumentStream, workbook: WorkbookReader
) -> dict[str, tuple[ColumnLayout, NumberedRows]]:
    tables = {
        name: table
        for name in workbook.sheet_names
        if (table := find_header(stream, workbook.iter_rows(name)))
    }
    samples = {
        name: take_sample(workbook.iter_rows(name))
        for name in workbook.sheet_names
        if name not in tables
    }
    if not tables:
        tables = {
            n: table
            for n in workbook.sheet_names
            if (table := find_source_header(stream, workbook.iter_rows(n)))
        }
    if not tables:
        pairs = {name: detect_headerless_layout(sample) for name, sample in samples.items()}
        tables = {name: (pair, workbook.iter_rows(name)) for name, pair in pairs.items() if pair}
    if not tables:
        raise stream.make_error(NO_HEADER)
    for name, sample in samples.items():
        if name not in tables and any(_matches_layout(sample, c) for c, _ in tables.values()):
            raise stream.make_error(
                f'sheet {name} has no header that names a "source" and a "target" column, '
                "or two languages; add one, or hide the sheet"
            )
    return tables


def _iter_workbook_segments(stream: DocumentStream, workbook: WorkbookReader) -> Iterator[Segment]:
    for name, (columns, rows) in find_sheet_tables(stream, workbook).items():
        yield from iter_table_segments(
            stream, columns, _validate_formula_results(stream, name, columns, rows)
        )


@contextmanager
def open_workbook(stream: DocumentStream) -> Iterator[WorkbookReader]:
    try:
        with ExitStack() as files:
            yield WorkbookReader(stream, files)
    except InputError:
        raise
    except Exception:  # openpyxl raises arbitrary exceptions on a corrupt file.
        raise stream.make_error("the workbook is damaged") from None


def read_xlsx(stream: DocumentStream) -> Iterator[Segment]:
    """Read every visible sheet that has a header, or else every one with just two columns."""
    with open_workbook(stream) as workbook:
        yield from _iter_workbook_segments(stream, workbook)
