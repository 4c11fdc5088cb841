"""A workbook with a summary, and every segment in document order with highlights as rich text."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import Any, BinaryIO

from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment, Font, NamedStyle, PatternFill
from openpyxl.utils import get_column_letter

from segscore.results import GRADES, SEVERITIES, Result, Side
from segscore_exporters.descriptions import describe_highlight
from segscore_exporters.direction import get_text_direction
from segscore_exporters.reports.runs import split_into_runs
from segscore_exporters.reports.totals import (
    CAUTION,
    GRADE_COLOURS,
    GRADE_MEANINGS,
    ReportTotals,
    estimate_seconds,
    iter_remarks,
)
from segscore_exporters.reports.xlsx_cells import build_rich_cells, estimate_line_count
from segscore_exporters.streaming_workbook import StreamingWorkbook

MAX_SHEET_ROWS = 1_048_576
_COLUMN_WIDTHS = {
    **{"File": 20, "ID": 8, "Score": 9, "Grade": 11, "Source": 50, "Target": 50},
    **{"Highlights": 46, "Needs attention": 12, "Risk": 8, "HTER": 8, "Seconds": 11},
    **{"Keystrokes": 13, "Notes": 28},
}
_LINE_HEIGHT_POINTS, _MAX_ROW_HEIGHT_POINTS = 15.5, 409
_CONTINUATION_NOTE = "Continues the row above, which is too long for one cell."

# A style name, and the values of a cell and of its continuation cells in the rows below.
Field = tuple[str, Sequence[object]]


def create_named_styles() -> Iterator[NamedStyle]:
    def create_style(
        name: str, number: str = "General", fill: str = "", **alignment: Any
    ) -> NamedStyle:
        return NamedStyle(
            name,
            Font("Calibri", 11, bold=bool(fill), color="FFFFFFFF" if fill else None),
            PatternFill("solid", f"FF{fill}") if fill else None,
            alignment=Alignment(vertical="top", wrap_text=True, **alignment),
            number_format=number,
        )

    yield from (create_style("auto"), create_style("ltr", readingOrder=1))
    yield create_style("rtl", readingOrder=2, horizontal="right")
    yield create_style("figure", horizontal="right")
    yield from (
        create_style("share", "0%", horizontal="left"),
        create_style("time", "0", horizontal="left"),
    )
    yield create_style("heading", fill="2F3B48")
    yield create_style("figure heading", fill="2F3B48", horizontal="right")
    for grade, colour in GRADE_COLOURS.items():
        yield create_style(grade, "0.0", colour, horizontal="center")


def make_field(value: object, style: str = "auto") -> Field:
    return style, build_rich_cells([(value, None)]) if isinstance(value, str) else [value]


def make_side_field(result: Result, side: Side, language: str) -> Field:
    marked = ((text, h.severity if h else None) for text, h in split_into_runs(result, side))
    return get_text_direction(language), build_rich_cells(marked)


def _build_fields(result: Result) -> list[Field]:
    fields = [
        make_field(result.file),
        make_field(result.id),
        make_field(result.score, result.grade or "auto"),
        make_field(result.grade),
        make_side_field(result, "source", result.source_lang),
        make_side_field(result, "target", result.target_lang),
        make_field("\n".join(describe_highlight(result, h) for h in result.highlights), "ltr"),
        make_field("yes" if result.needs_attention() else None),
        make_field(result.risk, "share"),
        make_field(result.hter, "share"),
        make_field(estimate_seconds(result), "time"),
        make_field(result.keystrokes, "time"),
    ]
    style, notes = make_field(" ".join(iter_remarks(result)))
    if continuation_count := _count_rows(fields) - 1:
        notes = [*(notes or [None]), *[_CONTINUATION_NOTE] * continuation_count]
    return [*fields, (style, notes)]


def _count_rows(fields: Sequence[Field]) -> int:
    return max((len(values) for _, values in fields), default=1) or 1


class Sheet:
    def __init__(self, book: StreamingWorkbook, title: str, widths: Iterable[int]) -> None:
        self.row_count, self._widths = 0, list(widths)
        self.worksheet: Any = book.create_sheet(title)
        for number, width in enumerate(self._widths, 1):
            self.worksheet.column_dimensions[get_column_letter(number)].width = width
        self.worksheet.page_setup.orientation = "landscape"
        self.worksheet.page_setup.fitToHeight = 0
        self.worksheet.sheet_properties.pageSetUpPr.fitToPage = True

    def _create_cell(self, style: str, value: Any) -> object:
        if value is None:
            return None
        cell = WriteOnlyCell(self.worksheet, value)
        cell.style = style
        return cell

    def add_row(self, fields: Sequence[Field]) -> None:
        styles = [style for style, _ in fields]
        for values in list(zip_longest(*(values for _, values in fields))) or [()]:
            self.row_count += 1
            # LibreOffice does not fit a row to rich text by itself.
            lines = max(map(estimate_line_count, values, self._widths, strict=False), default=1)
            self.worksheet.row_dimensions[self.row_count].height = min(
                lines * _LINE_HEIGHT_POINTS, _MAX_ROW_HEIGHT_POINTS
            )
            self.worksheet.append(list(map(self._create_cell, styles, values, strict=False)))
            del self.worksheet.row_dimensions[self.row_count]

    def add_table(self, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        self.add_row(
            [
                make_field(header[0], "heading"),
                *(make_field(n, "figure heading") for n in header[1:]),
            ]
        )
        for label, *values in rows:
            self.add_row([make_field(label), *(make_field(value, "figure") for value in values)])


def _create_segment_sheet(book: StreamingWorkbook) -> Sheet:
    number = len(book.sheets)
    sheet = Sheet(
        book, "Segments" if number == 1 else f"Segments {number}", _COLUMN_WIDTHS.values()
    )
    sheet.worksheet.freeze_panes = "A2"
    sheet.worksheet.print_title_rows = "1:1"
    sheet.add_row([make_field(name, "heading") for name in _COLUMN_WIDTHS])
    return sheet


def _write_summary(sheet: Sheet, totals: ReportTotals, segment_sheet_count: int) -> None:
    notes = [
        *totals.list_warnings(),
        totals.describe_skipped(),
        totals.format_attention_note(),
    ]
    if segment_sheet_count > 1:
        notes.append(
            f"The segments fill {segment_sheet_count} sheets, because of Excel's row limit."
        )
    notes += [CAUTION, f"segscore, model {', '.join(sorted(totals.models))}"]
    tables: dict[tuple[str, ...], Sequence[Sequence[object]]] = {
        ("Translation quality", " "): totals.list_metrics(),
        (totals.format_headline(), " "): [
            (f"{action.title()}: segments {cause}", count)
            for action, count, cause in totals.list_actions()
        ],
        ("Notes",): [[note] for note in notes if note],
        ("Grade", "From score", "Segments"): [
            (f"{grade}: {GRADE_MEANINGS[grade].lower()}", min_score, totals.job.grades[grade])
            for grade, min_score in GRADES.items()
        ],
        ("Highlights", *map(str.title, SEVERITIES)): [
            (kind, *(totals.highlights[kind, severity] for severity in SEVERITIES))
            for kind in totals.list_categories()
        ],
        ("File", "Scored", "Mean score", "Need attention"): [
            (
                name,
                s.scored_count,
                round(s.mean_score, 1) if s.scored_count else None,
                s.attention_count,
            )
            for name, s in totals.files.items()
        ],
    }
    for header, rows in tables.items():
        sheet.add_table(header, rows)
        sheet.add_row([])


def write(results: Iterable[Result], out: BinaryIO) -> None:
    totals = ReportTotals()
    with StreamingWorkbook() as book:
        for style in create_named_styles():
            book.add_named_style(style)
        summary = Sheet(book, "Summary", (70, 15, 15, 15))
        sheets = [_create_segment_sheet(book)]
        for result in results:
            totals.add(result)
            fields = _build_fields(result)
            if sheets[-1].row_count + _count_rows(fields) > MAX_SHEET_ROWS:
                sheets.append(_create_segment_sheet(book))
            sheets[-1].add_row(fields)
        for sheet in sheets:
            sheet.worksheet.auto_filter.ref = (
                f"A1:{get_column_letter(len(_COLUMN_WIDTHS))}{sheet.row_count}"
            )
        _write_summary(summary, totals, len(sheets))
        book.save(out)
