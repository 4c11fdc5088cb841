"""Reading CSV and TSV, and the table logic that workbooks also use."""

import csv
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from segscore.documents.columns import (
    ColumnLayout,
    has_source_and_target_headings,
    parse_header,
    parse_source_only_header,
)
from segscore.documents.document_stream import DocumentStream
from segscore.documents.flags import parse_limit
from segscore.documents.headers import (
    RowSample,
    detect_headerless_layout,
    find_header_index,
    find_source_only_header_index,
)
from segscore.errors import InputError
from segscore.segments import Segment

MAX_HEADER_SEARCH_ROWS = 50
SEPARATORS = "\t,;|"
NO_HEADER = (
    'not a translation file, or a table without a header that names a "source" and a "target" '
    "column, or two languages"
)

NumberedRows = Iterator[tuple[int, list[str]]]


def take_sample(rows: NumberedRows) -> RowSample:
    return [row for _, row in islice(rows, MAX_HEADER_SEARCH_ROWS)]


def find_header(
    stream: DocumentStream, rows: NumberedRows
) -> tuple[ColumnLayout, NumberedRows] | None:
    """Return the column layout of `rows`, and the rows below the header."""
    first_rows = list(islice(rows, MAX_HEADER_SEARCH_ROWS))
    index = find_header_index(stream, [row for _, row in first_rows])
    if index is None or not (columns := parse_header(stream, first_rows[index][1])):
        return None
    return columns, chain(first_rows[index + 1 :], rows)


def find_source_header(
    stream: DocumentStream, rows: NumberedRows
) -> tuple[ColumnLayout, NumberedRows] | None:
    """As `find_header`, for a table without a target, if `stream.target_optional` is set."""
    first_rows = list(islice(rows, MAX_HEADER_SEARCH_ROWS))
    index = (
        find_source_only_header_index([row for _, row in first_rows])
        if stream.target_optional
        else None
    )
    if index is None or not (columns := parse_source_only_header(first_rows[index][1])):
        return None
    return columns, chain(first_rows[index + 1 :], rows)


def iter_table_segments(
    stream: DocumentStream, columns: ColumnLayout, rows: NumberedRows
) -> Iterator[Segment]:
    for line, row in rows:
        cells = {field: row[i] for field, i in columns.indices.items() if i < len(row)}
        source, target = cells.get("source", ""), cells.get("target", "")
        if source.strip() or target.strip():
            yield Segment(
                source,
                target,
                cells.get("source_lang", "").strip() or columns.source_lang or stream.source_lang,
                cells.get("target_lang", "").strip() or columns.target_lang or stream.target_lang,
                cells.get("id", "").strip(),
                stream.name,
                max_length=parse_limit(cells.get("max_length")),
                line=line,
            )


def iter_csv_rows(
    stream: DocumentStream, separator: str, *, quoted: bool, strict: bool = False
) -> NumberedRows:
    reader = csv.reader(
        stream.iter_lines(),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=separator != "\t",
        strict=strict,
    )
    line = 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error:
        limit = f"{csv.field_size_limit():,}"
        cause = f"a stray or unclosed quotation mark, or a cell of over {limit} characters"
        raise stream.make_error(cause, line) from None


def is_quoted(stream: DocumentStream, separator: str) -> bool:
    """Spreadsheets quote tab-separated cells; scripts leave quotation marks as plain text."""
    if separator != "\t":
        return True
    try:
        # Two unrelated quotation marks can form a pair, which joins whole rows into one cell.
        rows = iter_csv_rows(stream, separator, quoted=True, strict=True)
        return not any("\t" in cell and "\n" in cell for _, row in rows for cell in row)
    except InputError:
        return False


def validate_row_width(
    stream: DocumentStream, width: int, rows: Iterable[tuple[int, list[str]]]
) -> NumberedRows:
    for line, row in rows:
        if "".join(row[width:]).strip():
            cause = f"more cells than columns ({len(row)} > {width})"
            raise stream.make_error(f"{cause}; quote text that contains the separator", line)
        yield line, row


def iter_delimited_rows(stream: DocumentStream, separator: str) -> NumberedRows:
    return iter_csv_rows(stream, separator, quoted=is_quoted(stream, separator), strict=True)


def detect_table(stream: DocumentStream) -> tuple[str, ColumnLayout, NumberedRows]:
    """Return the separator, the column layout and the rows below any header."""
    for separator in SEPARATORS:
        # Parse leniently first: with the wrong separator, any quotation mark may be invalid.
        sample = take_sample(iter_csv_rows(stream, separator, quoted=True))
        has_header = find_header_index(stream, sample) is not None
        if has_header and (table := find_header(stream, iter_delimited_rows(stream, separator))):
            return separator, *table
    lenient_headers = {
        s: find_source_header(stream, iter_csv_rows(stream, s, quoted=True)) for s in SEPARATORS
    }
    # With the wrong separator there is one column, and a title may be mistaken for its heading.
    if widths := {
        separator: found[0].width for separator, found in lenient_headers.items() if found
    }:
        separator = max(widths, key=widths.__getitem__)
        if table := find_source_header(stream, iter_delimited_rows(stream, separator)):
            return separator, *table
    # Without a header or the extension, commas are more likely prose than columns.
    for separator in SEPARATORS if stream.name.lower().endswith(".csv") else "\t":
        if columns := detect_headerless_layout(
            take_sample(iter_csv_rows(stream, separator, quoted=True))
        ):
            return separator, columns, iter_delimited_rows(stream, separator)
    raise stream.make_error(
        f"{NO_HEADER}; `segscore score` reads two text files with --target-file"
    )


def is_prose(stream: DocumentStream) -> bool:
    """Whether `stream` is plain text and not a table, despite commas or tabbed list numbers."""
    samples = {s: take_sample(iter_csv_rows(stream, s, quoted=False)) for s in SEPARATORS}
    for separator, sample in samples.items():
        index = find_header_index(stream, sample)
        if index is not None and (
            separator == "\t" or has_source_and_target_headings(sample[index])
        ):
            return False
    rows = take_sample(iter_csv_rows(stream, "\t", quoted=is_quoted(stream, "\t")))
    return not (
        detect_headerless_layout(rows)
        and any(sum(map(str.isalpha, row[0])) > 1 for row in rows if row)
    )


def read_csv(stream: DocumentStream) -> Iterator[Segment]:
    _, columns, rows = detect_table(stream)
    return iter_table_segments(stream, columns, validate_row_width(stream, columns.width, rows))
