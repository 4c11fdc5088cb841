"""A table's raw cells, for callers that need more columns than a segment has."""

from collections.abc import Callable

from segscore.documents.document_stream import DocumentStream
from segscore.documents.formats import detect_format
from segscore.documents.headers import RowSample
from segscore.documents.tables import (
    SEPARATORS,
    NumberedRows,
    iter_csv_rows,
    iter_delimited_rows,
    take_sample,
)


def read_raw_tables(
    stream: DocumentStream, find_header_index: Callable[[DocumentStream, RowSample], int | None]
) -> list[NumberedRows]:
    """Return a workbook's visible sheets, or the rows of delimited text.

    Text is split at the first separator with which `find_header_index` finds a header.
    """
    if detect_format(stream) == "zip":
        from segscore.documents.workbooks import open_workbook

        with open_workbook(stream) as workbook:
            return [iter(list(workbook.iter_rows(name))) for name in workbook.sheet_names]
    for separator in SEPARATORS:
        if (
            find_header_index(stream, take_sample(iter_csv_rows(stream, separator, quoted=True)))
            is not None
        ):
            return [iter_delimited_rows(stream, separator)]
    return []
