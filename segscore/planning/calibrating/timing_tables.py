"""Tables and JSON Lines that have a column of editing times."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

from segscore.documents.columns import (
    MT_HEADINGS,
    ColumnLayout,
    find_preferred_target,
    has_source_and_target_headings,
    is_header,
    parse_header,
)
from segscore.documents.document_stream import DocumentStream
from segscore.documents.formats import detect_format
from segscore.documents.headers import RowSample
from segscore.documents.json_lines import iter_json_records
from segscore.documents.raw_table import read_raw_tables
from segscore.documents.tables import (
    MAX_HEADER_SEARCH_ROWS,
    NumberedRows,
    iter_table_segments,
    validate_row_width,
)
from segscore.errors import InputError
from segscore.planning.calibrating.durations import DurationParser, parse_time_unit
from segscore.segments import Segment

_EDITOR = re.compile(r"(post.?)?editor|translator|linguist|user", re.IGNORECASE)
_POST_EDIT = re.compile(r"pe|post.?edit(ed|ing)?(.(text|target|translation))?", re.IGNORECASE)
_NO_HEADER_MESSAGE = 'a table of times needs a header with a "source" and a "seconds" column'

# A segment, its editor, and whether the table lacks the text that the editor started from.
TimedRow = tuple[Segment, str, bool]


def _find_time_column(part: DocumentStream, header: Sequence[str]) -> int | None:
    found = [i for i, cell in enumerate(header) if parse_time_unit(cell)]
    if {"hter", "risk"} <= {cell.lower() for cell in header}:
        # In our own results, this is the estimate.
        found = [i for i in found if header[i].lower() != "seconds"]
        if not found:
            raise part.make_error(
                'these are estimates: put real times in an "editing seconds" column'
            )
    # A bare "Time" beside a better name is more likely the time of day.
    found = [i for i in found if header[i].strip().lower() != "time"] or found
    if len(found) > 1:
        raise part.make_error(f"several columns hold times: {', '.join(header[i] for i in found)}")
    return found[0] if found else None


def _parse_columns_with_target(part: DocumentStream, row: Sequence[str]) -> ColumnLayout | None:
    """Parse the header `row` with a target column appended, since the table may have none."""
    widened = [*row, "hyp"]
    if not (has_source_and_target_headings(widened) or is_header(part, row)):
        return None
    return parse_header(replace(part, target_names=("hyp",)), widened)


def _find_header_row(part: DocumentStream, sample: RowSample) -> int | None:
    timed = (index for index, row in enumerate(sample) if any(map(parse_time_unit, row)))
    return next((index for index in timed if _parse_columns_with_target(part, sample[index])), None)


def _read_table(
    part: DocumentStream, rows: NumberedRows, *, check_width: bool
) -> Iterator[TimedRow]:
    first = list(islice(rows, MAX_HEADER_SEARCH_ROWS))
    if (index := _find_header_row(part, [row for _, row in first])) is None:
        return
    header, below = first[index][1], chain(first[index + 1 :], rows)
    machine_part = replace(part, target_names=MT_HEADINGS)
    named = parse_header(machine_part, header)
    # Beside a column of post-edits, the target column holds the text from before editing.
    has_machine_column = find_preferred_target(machine_part, header) is not None or any(
        _POST_EDIT.fullmatch(cell.strip()) for cell in header
    )
    columns = named or _parse_columns_with_target(part, header)
    time = _find_time_column(part, header)
    assert columns and time is not None
    if columns.indices["source"] == columns.indices["target"]:
        raise part.make_error(_NO_HEADER_MESSAGE)
    editor = next((i for i, cell in enumerate(header) if _EDITOR.fullmatch(cell.strip())), None)
    body = [
        (line, (row + [""] * len(header))[: len(header)])
        for line, row in (validate_row_width(part, len(header), below) if check_width else below)
    ]
    durations = DurationParser(header[time], (row[time] for _, row in body))
    for line, row in body:
        for segment in iter_table_segments(part, columns, iter([(line, row)])):
            try:
                timed = replace(segment, editing_seconds=durations.parse_seconds(row[time]))
            except InputError as error:
                raise part.make_error(str(error), line) from None
            # Any other target column may hold the delivered text, unless the cell is empty.
            is_draft = has_machine_column or not segment.target.strip()
            editor_name = "" if editor is None else row[editor].strip().casefold()
            yield timed, editor_name, not (named and is_draft)


def _read_json_rows(part: DocumentStream) -> NumberedRows:
    records = [
        (line, record) for line, record in iter_json_records(part) if isinstance(record, dict)
    ]
    header = list(dict.fromkeys(key for _, record in records for key in record))
    yield 0, header
    for line, record in records:
        yield line or 0, ["" if record.get(key) is None else str(record[key]) for key in header]


def read_timed_rows(part: DocumentStream) -> list[TimedRow]:
    format = detect_format(part)
    tables = (
        [_read_json_rows(part)] if format == "json" else read_raw_tables(part, _find_header_row)
    )
    delimited = format not in ("json", "zip")
    rows = [row for table in tables for row in _read_table(part, table, check_width=delimited)]
    if not rows:
        raise part.make_error(f"{_NO_HEADER_MESSAGE}, and rows below it")
    return rows
