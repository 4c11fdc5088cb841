"""A coloured table, printed as the results arrive."""

import codecs
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice
from typing import IO, BinaryIO, cast

from rich.console import Console
from rich.segment import Segment, Segments
from rich.text import Text

from segscore.results import SEVERITIES, Result, Side
from segscore_exporters.descriptions import describe_highlight
from segscore_exporters.wrapping import COLUMN_GAP, wrap_row

PAGE_ROWS = 100
WIDTH_WITHOUT_TERMINAL = 120
GRADE_STYLES = {
    "standard": "green",
    "strong": "cyan",
    "acceptable": "yellow",
    "deficient": "bold red",
    "minimal": "bold red",
}
_HEADINGS = ("Segment", "Score", "Source", "Target")
_COLOURS = {"minor": "yellow", "major": "red", "critical": "bold red"}
_HIGHLIGHT_STYLES = {
    "minor": "underline yellow",
    "major": "underline bold red",
    "critical": "bold white on red",
}
# The terminal would interpret control characters. One space for each keeps offsets valid.
CONTROL_CHARACTER_TABLE = dict.fromkeys([*range(10), *range(11, 32), *range(127, 160)], " ")


def sanitize_text(text: str, style: str = "") -> Text:
    return Text(text.translate(CONTROL_CHARACTER_TABLE), style)


def _highlight_side(result: Result, side: Side) -> Text:
    text = sanitize_text(getattr(result, side))
    for highlight in sorted(result.highlights, key=lambda h: SEVERITIES.index(h.severity)):
        if highlight.side == side:
            text.stylize(_HIGHLIGHT_STYLES[highlight.severity], highlight.start, highlight.end)
    return text


def build_result_row(result: Result) -> tuple[Text, ...]:
    name = sanitize_text(
        result.id + " (locked)" * result.locked + " (accepted)" * result.accepted, "dim"
    )
    if result.error:
        return name, Text(), Text(), sanitize_text(f"Not scored: {result.error}", "red")
    target = _highlight_side(result, "target")
    if result.is_untranslated and not result.highlights:
        target += Text("▸ Not translated.", "red")
    for highlight in result.highlights:
        target += sanitize_text(
            f"\n▸ {describe_highlight(result, highlight)}", _COLOURS[highlight.severity]
        )
    score = Text(
        "" if result.score is None else f"{int(result.score):5}",
        GRADE_STYLES.get(result.grade or "", ""),
    )
    return name, score, _highlight_side(result, "source"), target


def _compute_column_widths(console: Console, first_page: list[Result]) -> tuple[int, int, int, int]:
    id_width = max(8, min(max(len(result.id) for result in first_page), console.width // 6))
    text_width = max(console.width - id_width - len("Score") - 3 * COLUMN_GAP - 2, 9)
    return id_width, len("Score"), text_width * 4 // 9, text_width - text_width * 4 // 9


def _print_rows(console: Console, rows: Iterable[Sequence[Text]], widths: Sequence[int]) -> None:
    rule = Segment("─" * console.width + "\n")
    segments = (segment for row in rows for segment in (*wrap_row(console, row, widths), rule))
    console.print(Segments(segments), crop=False)


def _print_file(console: Console, results: Iterator[Result]) -> None:
    page = list(islice(results, PAGE_ROWS))
    widths = _compute_column_widths(console, page)
    _print_rows(console, [[Text(heading, "bold") for heading in _HEADINGS]], widths)
    while page:
        _print_rows(console, map(build_result_row, page), widths)
        page = list(islice(results, PAGE_ROWS))


class ResultConsole(Console):
    def on_broken_pipe(self) -> None:
        """Raise instead of exiting with Rich's status 1, which means that a gate failed."""
        raise BrokenPipeError


def write(results: Iterable[Result], out: BinaryIO) -> None:
    console = ResultConsole(
        file=cast(IO[str], codecs.getwriter("utf-8")(out, "replace")),
        width=None if out.isatty() else WIDTH_WITHOUT_TERMINAL,
    )
    shown = (r for r in results if r.score is not None or r.error or r.needs_attention())
    for file, file_results in groupby(shown, key=lambda result: result.file):
        console.print(sanitize_text(file, "bold"))
        _print_file(console, file_results)
