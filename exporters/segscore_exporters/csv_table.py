"""One CSV row for each result."""

import codecs
import csv
from collections.abc import Iterable, Iterator
from typing import BinaryIO

from segscore.results import Result
from segscore_exporters.descriptions import describe_highlight

COLUMNS = (
    *("file", "id", "source", "target", "source_lang", "target_lang"),
    *("score", "grade", "risk", "hter", "seconds", "keystrokes", "highlights"),
    *("skipped", "error", "warnings", "locked", "model", "accepted"),
)
_FORMULA_STARTS = ("=", "+", "-", "@")


def _escape_formula(value: object) -> object:
    """Prefix `value` with an apostrophe if a spreadsheet would evaluate it as a formula."""
    if isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS):
        return f"'{value}"
    return value


def write_cells(rows: Iterable[Iterable[object]], out: BinaryIO) -> None:
    writer = csv.writer(codecs.getwriter("utf-8")(out, "replace"))
    writer.writerows(map(_escape_formula, row) for row in rows)


def _iter_rows(results: Iterable[Result]) -> Iterator[Iterable[object]]:
    yield COLUMNS
    for result in results:
        row = {column: getattr(result, column) for column in COLUMNS}
        row["highlights"] = " | ".join(describe_highlight(result, h) for h in result.highlights)
        row["warnings"] = " ".join(result.warnings)
        yield row.values()


def write(results: Iterable[Result], out: BinaryIO) -> None:
    write_cells(_iter_rows(results), out)
