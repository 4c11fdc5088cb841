"""Aligned columns for the terminal."""

from typing import BinaryIO

from segscore.planning.quoting import Quote
from segscore_exporters.columns import write_columns
from segscore_exporters.quotes.content import (
    build_segment_table,
    build_tables,
    format_cell,
    list_notes,
)


def write(quote: Quote, out: BinaryIO) -> None:
    summary, *details = build_tables(quote)
    # The summary comes last, so that it stays on the screen.
    for table in (*([build_segment_table(quote)] if quote.segments else []), *details, summary):
        header = [">" * (i in table.numeric_columns) + name for i, name in enumerate(table.header)]
        rows = [*table.rows, table.total] if table.total and len(table.rows) > 1 else table.rows
        write_columns(header, [list(map(format_cell, row)) for row in rows], out)
        out.write(b"\n")
    out.write(
        "".join(f"{' '.join(note.split())}\n" for note in list_notes(quote)).encode(
            errors="replace"
        )
    )
