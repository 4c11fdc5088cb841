"""A workbook with the class table on one sheet and every sentence on another."""

from collections.abc import Sequence
from typing import BinaryIO

from segscore.grading.records import GradedDocument
from segscore.grading.rubric import MAX_POINTS, Marks
from segscore.grading.rubric_scoring import VALIDATION_NOTICE
from segscore_exporters.descriptions import describe_highlight
from segscore_exporters.grades.rows import CAUTION, TITLES, get_display_names
from segscore_exporters.reports.xlsx import (
    Field,
    Sheet,
    create_named_styles,
    make_field,
    make_side_field,
)
from segscore_exporters.streaming_workbook import StreamingWorkbook

_MARK_WIDTHS = {f"{TITLES[name]} /{max_points}": 13 for name, max_points in MAX_POINTS.items()} | {
    "Grade": 12
}
_CLASS_WIDTHS = {"Name": 28, **_MARK_WIDTHS, "Left out": 9, "Added": 9, "Notes": 70}
_SENTENCE_WIDTHS = {
    "Name": 20,
    "ID": 8,
    "Source": 50,
    "Target": 50,
    "Highlights": 46,
    **_MARK_WIDTHS,
}


def _create_sheet(book: StreamingWorkbook, title: str, widths: dict[str, int]) -> Sheet:
    sheet = Sheet(book, title, widths.values())
    sheet.worksheet.freeze_panes = "B2"
    sheet.add_row([make_field(name, "heading") for name in widths])
    return sheet


def _build_mark_fields(marks: Marks | None) -> list[Field]:
    if marks is None:
        return [make_field(None)] * len(_MARK_WIDTHS)
    points = [
        make_field(getattr(marks, n), marks.grade if n == "total" else "figure") for n in MAX_POINTS
    ]
    return [*points, make_field(marks.grade)]


def write_workbook(documents: Sequence[GradedDocument], out: BinaryIO) -> None:
    with StreamingWorkbook() as book:
        for style in create_named_styles():
            book.add_named_style(style)
        table, sentences = (
            _create_sheet(book, "Class", _CLASS_WIDTHS),
            _create_sheet(book, "Sentences", _SENTENCE_WIDTHS),
        )
        for name, document in zip(get_display_names(documents), documents, strict=True):
            fractions = make_field(document.omitted, "share"), make_field(document.added, "share")
            table.add_row(
                [
                    make_field(name),
                    *_build_mark_fields(document.marks),
                    *fractions,
                    make_field(" ".join(document.warnings)),
                ]
            )
            for segment in document.segments:
                result = segment.result
                texts = [
                    make_side_field(result, "source", result.source_lang),
                    make_side_field(result, "target", result.target_lang),
                    make_field(
                        "\n".join(describe_highlight(result, h) for h in result.highlights), "ltr"
                    ),
                ]
                sentences.add_row(
                    [
                        make_field(name),
                        make_field(result.id),
                        *texts,
                        *_build_mark_fields(segment.marks),
                    ]
                )
        about = _create_sheet(book, "About", {"Notes": 100})
        for note in (CAUTION, VALIDATION_NOTICE):
            about.add_row([make_field(note)])
        book.save(out)
