"""Grades as tables for the terminal."""

import codecs
from collections.abc import Sequence
from typing import IO, BinaryIO, cast

from rich import box
from rich.table import Table
from rich.text import Text

from segscore.grading.records import GradedDocument
from segscore.grading.rubric import MAX_PART_POINTS, Marks
from segscore_exporters.grades.rows import get_common_warnings, get_display_names
from segscore_exporters.terminal import (
    GRADE_STYLES,
    WIDTH_WITHOUT_TERMINAL,
    ResultConsole,
    build_result_row,
    sanitize_text,
)

_HEADINGS = [
    f"{name}\n/{max_points}"
    for name, max_points in zip(
        ("Useful", "Terms", "Idiom", "Mech."), MAX_PART_POINTS.values(), strict=True
    )
]


def _format_total(marks: Marks | None) -> Text:
    return Text(f"{marks.total:.1f}", GRADE_STYLES[marks.grade]) if marks else Text("–")


def _build_segment_table(document: GradedDocument) -> Table:
    table = Table(box=box.HORIZONTALS, show_edge=False, expand=True, show_lines=True)
    table.add_column("Segment", max_width=12, overflow="fold")
    table.add_column("Total", justify="right")
    table.add_column("Parts", no_wrap=True)
    table.add_column("Source", ratio=4, overflow="fold")
    table.add_column("Target", ratio=5, overflow="fold")
    for segment in document.segments:
        result = segment.result
        name, _, source, target = build_result_row(result)
        if result.score is None and result.highlights:
            # The highlight covers the whole sentence, so its text is not quoted again.
            note = f"{result.target}\n▸ {result.highlights[0].message}"
            target = sanitize_text(note.strip(), "red")
        parts = " ".join(f"{part:2.0f}" for part in segment.marks.parts) if segment.marks else ""
        table.add_row(name, _format_total(segment.marks), parts, source, target)
    return table


def _build_document_table(documents: Sequence[GradedDocument]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, collapse_padding=True)
    table.add_column("Name", overflow="fold")
    for heading in (*_HEADINGS, "Total\n/100", "Left\nout"):
        table.add_column(heading, justify="right")
    table.add_column("Grade")
    for name, document in zip(get_display_names(documents), documents, strict=True):
        marks = document.marks
        parts = [f"{part:.1f}" for part in marks.parts] if marks else ["–"] * len(MAX_PART_POINTS)
        omitted = f"{document.omitted:.0%}" if document.omitted else ""
        grade = Text(marks.grade, GRADE_STYLES[marks.grade]) if marks else "nothing to grade"
        table.add_row(sanitize_text(name), *parts, _format_total(marks), omitted, grade)
    return table


def write_table(documents: Sequence[GradedDocument], out: BinaryIO, by_segment: bool) -> None:
    console = ResultConsole(
        file=cast(IO[str], codecs.getwriter("utf-8")(out, "replace")),
        width=None if out.isatty() else WIDTH_WITHOUT_TERMINAL,
    )
    for document in documents if by_segment else ():
        console.print(sanitize_text(document.file, "bold"), _build_segment_table(document), "")
    console.print(_build_document_table(documents))
    common_warnings = get_common_warnings(documents)
    for name, document in zip(get_display_names(documents), documents, strict=True):
        for warning in document.warnings:
            if warning not in common_warnings:
                console.print(sanitize_text(f"{name}: {warning}"))
    for warning in common_warnings:
        console.print(sanitize_text(warning))
