"""Grades as flat rows, in JSON Lines and CSV."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import PurePath
from typing import Any, BinaryIO

from segscore.grading.records import GradedDocument, GradedSegment
from segscore.grading.rubric import MAX_POINTS, Marks
from segscore.results import as_dict
from segscore_exporters.csv_table import COLUMNS, write_cells
from segscore_exporters.descriptions import describe_highlight
from segscore_exporters.json_lines import write_rows

GradeRow = dict[str, Any]

TITLES = {name: name.replace("_", " ").capitalize() for name in MAX_POINTS}
CAUTION = (
    "Marks are a model's estimates, made without a reference translation. A single sentence's mark "
    "is rough. Read the work before a mark decides anything."
)
_MARK_COLUMNS = (*MAX_POINTS, "grade")
_DOCUMENT_COLUMNS = ("name", "file", *_MARK_COLUMNS, "omitted", "added", "warnings")
_SEGMENT_COLUMNS = (*COLUMNS, *MAX_POINTS, "compared_with", "comparison_points")


def get_display_names(documents: Sequence[GradedDocument]) -> list[str]:
    """Return the paths of `documents` without common parents, and without suffixes if unique."""
    paths = [PurePath(document.file).parts or ("document",) for document in documents]
    levels = zip(*(parts[:-1] for parts in paths), strict=False)
    common_depth = len(list(takewhile(lambda directories: len(set(directories)) == 1, levels)))
    whole = ["/".join(parts[common_depth:]) for parts in paths]
    short = [name.removesuffix(PurePath(name).suffix) for name in whole]
    return short if len(set(short)) == len(short) else whole


def get_common_warnings(documents: Sequence[GradedDocument]) -> list[str]:
    """Return the warnings that all `documents` have, which are shown only once."""
    first = documents[0].warnings if documents else ()
    return [warning for warning in first if all(warning in d.warnings for d in documents)]


def _convert_marks(marks: Marks | None) -> GradeRow:
    return as_dict(marks) if marks else dict.fromkeys(_MARK_COLUMNS)


def _build_segment_row(segment: GradedSegment) -> GradeRow:
    """Return the row of `segscore score` for `segment`, with the rubric's marks and grade."""
    return {
        **as_dict(segment.result),
        **_convert_marks(segment.marks),
        "compared_with": segment.compared_with,
        "comparison_points": segment.comparison_points,
    }


def _iter_document_rows(documents: Sequence[GradedDocument]) -> Iterator[GradeRow]:
    for name, document in zip(get_display_names(documents), documents, strict=True):
        yield {
            "name": name,
            "file": document.file,
            **_convert_marks(document.marks),
            "omitted": document.omitted,
            "added": document.added,
            "warnings": document.warnings,
        }


def write_json_lines(documents: Sequence[GradedDocument], out: BinaryIO, by_segment: bool) -> None:
    segments = (_build_segment_row(segment) for d in documents for segment in d.segments)
    write_rows(segments if by_segment else _iter_document_rows(documents), out)


def write_csv(documents: Sequence[GradedDocument], out: BinaryIO, by_segment: bool) -> None:
    segments = (
        _build_segment_row(s)
        | {"highlights": " | ".join(describe_highlight(s.result, h) for h in s.result.highlights)}
        for document in documents
        for s in document.segments
    )
    columns = _SEGMENT_COLUMNS if by_segment else _DOCUMENT_COLUMNS
    write_cells([columns], out)
    rows = segments if by_segment else _iter_document_rows(documents)
    joined = (row | {"warnings": " ".join(row["warnings"])} for row in rows)
    write_cells(([row[column] for column in columns] for row in joined), out)
