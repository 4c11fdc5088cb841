"""Read a user's table of segments, with its label and machine translation columns."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from segscore.documents import Document, tables
from segscore.documents.columns import parse_header
from segscore.documents.document_stream import DocumentStream
from segscore.documents.formats import detect_format
from segscore.documents.headers import find_header_index
from segscore.documents.json_lines import iter_json_records
from segscore.documents.raw_table import read_raw_tables
from segscore.errors import InputError
from segscore.segments import Segment

# Alignment time is proportional to the source length times the target length.
MAX_TEXT_CHARACTERS = 10_000
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)
_AMBIGUOUS_COMMA_NUMBER = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")

CellsByColumn = dict[str, str]


@dataclass(frozen=True)
class LabelledSegments:
    """Segments with label columns, in which a missing label is NaN.

    `references` and `back_translations` each have one column per MT system.
    """

    segments: Sequence[Segment]
    labels: dict[str, NDArray[np.float64]] = field(default_factory=dict)
    references: Sequence[Sequence[str]] = ()
    back_translations: Sequence[Sequence[str]] = ()
    # The table that these rows were selected from, and their indices in it.
    origin: tuple[LabelledSegments, NDArray[np.intp]] | None = None

    def select_rows(self, indices: NDArray[np.intp]) -> LabelledSegments:
        return LabelledSegments(
            [self.segments[i] for i in indices],
            {name: values[indices] for name, values in self.labels.items()},
            [[texts[i] for i in indices] for texts in self.references],
            [[texts[i] for i in indices] for texts in self.back_translations],
            (self, indices),
        )


def normalize_column_name(heading: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", heading.lower()))


def _read_table_cells(stream: DocumentStream, rows: tables.NumberedRows) -> Iterator[CellsByColumn]:
    """Yield the extra cells of each of `rows` that `Document` reads as a segment."""
    first_rows = list(islice(rows, tables.MAX_HEADER_SEARCH_ROWS))
    header_index = find_header_index(stream, [row for _, row in first_rows])
    if header_index is None or not (columns := parse_header(stream, first_rows[header_index][1])):
        return
    names = {
        i: normalize_column_name(h)
        for i, h in enumerate(first_rows[header_index][1])
        if normalize_column_name(h)
    }
    names = {i: name for i, name in names.items() if i not in columns.indices.values()}
    if len(set(names.values())) < len(names):
        raise stream.make_error("two columns have the same name", first_rows[header_index][0])
    for line, row in chain(first_rows[header_index + 1 :], rows):
        if any(tables.iter_table_segments(stream, columns, iter([(line, row)]))):
            yield {name: row[i] if i < len(row) else "" for i, name in names.items()}


def _read_extra_cells(stream: DocumentStream) -> list[CellsByColumn]:
    format = detect_format(stream)
    if format == "json":
        return [
            {normalize_column_name(k): "" if v is None else str(v) for k, v in record.items()}
            for _, record in iter_json_records(stream)
            if isinstance(record, dict)
        ]
    if format == "csv" or (format == "zip" and stream.name.lower().endswith((".xlsx", ".xlsm"))):
        return [
            cells
            for rows in read_raw_tables(stream, find_header_index)
            for cells in _read_table_cells(stream, rows)
        ]
    return []


def _has_total_row(values: Sequence[float]) -> bool:
    above = [value for value in values[:-1] if not math.isnan(value)]
    totals = (sum(above), sum(above) / len(above)) if len(above) > 1 else ()
    return any(math.isclose(values[-1], total, rel_tol=0.005) for total in totals)


class LabelledTable:
    """Any file that `score` reads. CSV, XLSX and JSON Lines can have extra columns."""

    def __init__(self, path: Path, source_lang: str = "", target_lang: str = "") -> None:
        document = Document(path, "", source_lang, target_lang)
        self._path, self._segments = path, list(document.segments())
        if not self._segments:
            raise InputError(f"{path} has no segments")
        self._cells = _read_extra_cells(document.get_stream()) or [{}] * len(self._segments)
        self.columns = list(dict.fromkeys(name for row in self._cells for name in row))
        self._unlabelled = LabelledSegments(
            self._segments,
            {},
            self._get_text_columns("pseudo_reference"),
            self._get_text_columns("back_translation"),
        )
        others = (*self._unlabelled.references, *self._unlabelled.back_translations)
        for segment, *texts in zip(self._segments, *others, strict=True):
            if max(map(len, (segment.source, segment.target, *texts))) > MAX_TEXT_CHARACTERS:
                raise self._make_error(
                    segment, f"a text has over {MAX_TEXT_CHARACTERS:,} characters"
                )

    def _make_error(self, segment: Segment, cause: str) -> InputError:
        return InputError(f"{self._path}, segment {segment.id}: {cause}")

    def _get_column(self, name: str) -> list[str]:
        return [cells.get(name, "").strip() for cells in self._cells]

    def _get_text_columns(self, prefix: str) -> list[list[str]]:
        return [self._get_column(name) for name in sorted(self.columns) if name.startswith(prefix)]

    def _parse_numbers(self, name: str) -> NDArray[np.float64]:
        values = []
        for segment, cell in zip(self._segments, self._get_column(name), strict=True):
            number = float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else math.nan
            if cell and not math.isfinite(number):
                raise self._make_error(segment, f"{name} must be a number, or empty")
            values.append(number)
        commas = [cell for cell in self._get_column(name) if "," in cell]
        if commas and all(map(_AMBIGUOUS_COMMA_NUMBER.fullmatch, commas)):
            raise InputError(f"{self._path}: {name} has {commas[0]}; write it without the comma")
        last = self._segments[-1]
        if not (last.source.strip() and last.target.strip()) and _has_total_row(values):
            raise self._make_error(
                last, f"this looks like the total or mean of {name}; remove the row"
            )
        return np.array(values)

    def read_labels(self, names: Sequence[str]) -> LabelledSegments:
        label_columns = list(map(normalize_column_name, names))
        if missing := [name for name in label_columns if name not in self.columns]:
            raise InputError(f"{self._path} has no column {missing[0]}{self._format_choices()}")
        return replace(
            self._unlabelled, labels={name: self._parse_numbers(name) for name in label_columns}
        )

    def _list_numeric_columns(self) -> list[str]:
        names = (name for name in self.columns if name != "id")
        filled = {name: list(filter(None, self._get_column(name))) for name in names}
        return [
            n for n, c in filled.items() if 2 * sum(map(bool, map(_NUMBER.fullmatch, c))) > len(c)
        ]

    def _format_choices(self) -> str:
        numeric = self._list_numeric_columns()
        return f": choose from {', '.join(numeric)}" if numeric else ": it has no column of numbers"

    def infer_label_columns(self) -> list[str]:
        """Return the one numeric column, or raise `InputError` if there is not exactly one."""
        if len(numeric := self._list_numeric_columns()) != 1:
            raise InputError(
                f"name the labels of {self._path} with --label{self._format_choices()}"
            )
        return numeric
