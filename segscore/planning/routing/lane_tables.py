"""The lane files of a table: generated tables of the same format, and reading them back."""

import codecs
import csv
import io
import json
import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from segscore.documents import Document
from segscore.documents.document_stream import DocumentStream
from segscore.documents.formats import detect_format
from segscore.documents.job_marker import JOB_MARKER, format_job_marker
from segscore.documents.json_lines import iter_json_records
from segscore.documents.tables import SEPARATORS, detect_table
from segscore.errors import InputError
from segscore.planning.routing.extracts import ExtractRow, build_extract
from segscore.segments import Segment

COLUMNS = ("id", "source", "target", "status", "context", "source_lang", "target_lang", "job")
_REQUIRED_COLUMNS = frozenset(COLUMNS[:4])
_LOCKED_STATUS = "locked"
_CONFIRMED_STATUSES = ("ok", "confirmed", "done", "yes", "x")
# An apostrophe keeps a spreadsheet program from evaluating such a CSV cell.
_FORMULA_START = re.compile(r"'*\s*[=+\-@]")


def write_lane_table(
    original: Document, rows: Sequence[ExtractRow], contexts: Sequence[str], job_marker: str
) -> bytes:
    """Write `rows` in the format of `original`. `contexts` has a cell for each row."""
    marker = format_job_marker(job_marker)
    table = [
        (
            row_id,
            s.source,
            s.target,
            _LOCKED_STATUS * is_locked,
            context,
            s.source_lang,
            s.target_lang,
            marker,
        )
        for (row_id, s, is_locked, _), context in zip(rows, contexts, strict=True)
    ]
    file_format = detect_format(original.get_stream())
    if file_format == "zip":
        from segscore.planning.routing.lane_workbooks import build_lane_workbook

        return build_lane_workbook(COLUMNS, table, {i for i, r in enumerate(rows) if r.is_locked})
    if file_format == "json":
        records = (dict(zip(COLUMNS, row, strict=True)) for row in table)
        lines = (json.dumps(record, ensure_ascii=False) + "\n" for record in records)
        return "".join(lines).encode(errors="replace")
    text = io.StringIO()
    separator = detect_table(original.get_stream())[0]
    csv.writer(text, delimiter=separator, quoting=csv.QUOTE_ALL).writerows(
        ["'" * bool(_FORMULA_START.match(cell)) + cell for cell in row] for row in (COLUMNS, *table)
    )
    # Excel reads a file as UTF-8 only if it starts with a byte order mark.
    return codecs.BOM_UTF8 + text.getvalue().encode(errors="replace")


def _read_delimited_rows(stream: DocumentStream) -> list[list[str]]:
    lines = list(stream.iter_lines())
    separator = max(SEPARATORS, key="".join(lines[:1]).count)
    reader = csv.reader(lines, delimiter=separator, strict=True)
    try:
        return [
            [cell.removeprefix("'") if _FORMULA_START.match(cell) else cell for cell in row]
            for row in reader
        ]
    except csv.Error:
        raise stream.make_error("a stray or unclosed quotation mark", reader.line_num) from None


def _read_sheets(stream: DocumentStream) -> list[list[list[str]]]:
    from segscore.documents.workbooks import UNCALCULATED, open_workbook

    with open_workbook(stream) as workbook:
        sheets = [[row for _, row in workbook.iter_rows(name)] for name in workbook.sheet_names]
    if any(UNCALCULATED in row for sheet in sheets for row in sheet):
        raise stream.make_error("a formula has no saved result; open the workbook and save it")
    return sheets


def _iter_records(stream: DocumentStream) -> Iterator[list[tuple[str, str]]]:
    """Yield each row as pairs of a lower-case heading and a cell."""
    file_format = detect_format(stream)
    if file_format == "json":
        for line, record in iter_json_records(stream):
            if not isinstance(record, dict):
                raise stream.make_error("a row must be a JSON object", line)
            yield [(k.lower(), "" if v is None else str(v)) for k, v in record.items()]
    elif file_format in ("zip", "csv"):
        sheets = _read_sheets(stream) if file_format == "zip" else [_read_delimited_rows(stream)]
        for header, *rows in filter(None, sheets):
            headings = [cell.strip().lower() for cell in header]
            yield from (list(zip_longest(headings, row, fillvalue="")) for row in rows)


def is_lane_table(document: Document) -> bool:
    try:
        return dict(next(_iter_records(document.get_stream()), ())).keys() >= _REQUIRED_COLUMNS
    except InputError:
        return False


def convert_lane_table(lane: Document, contexts: Sequence[str]) -> Document:
    """Return the returned table `lane` as an extract.

    Text that an editor added outside the target column becomes a comment. `contexts` are
    the cells that were sent in the context column.
    """
    rows, markers, known_contexts = [], set(), {"", *(" ".join(c.split()) for c in contexts)}
    for record in _iter_records(lane.get_stream()):
        if not any(cell.strip() for _, cell in record):
            continue
        # The first column of each name is ours. An editor may have added a copy.
        cells = {name: cell for name, cell in reversed(record) if name in COLUMNS}
        if missing := sorted(_REQUIRED_COLUMNS - cells.keys()):
            raise InputError(f"{lane.name} is not a lane file: it has no column {missing[0]!r}")
        markers.update(JOB_MARKER.findall(cells.get("job", "")))
        status = cells["status"].strip().lower()
        comments = [cell for name, cell in record if cells.get(name) != cell]
        if status not in (_LOCKED_STATUS, *_CONFIRMED_STATUSES):
            comments.append(cells["status"])
        if " ".join(cells.get("context", "").split()) not in known_contexts:
            comments.append(cells["context"])
        segment = Segment(
            cells["source"],
            cells["target"],
            state="translated" if status in _CONFIRMED_STATUSES else "",
        )
        comment = " | ".join(filter(str.strip, comments))
        rows.append(ExtractRow(cells["id"].strip(), segment, status == _LOCKED_STATUS, comment))
    if not rows:
        raise InputError(f"{lane.name} is not a lane file: it has no rows of a table")
    return Document(build_extract(rows, markers), lane.name)
