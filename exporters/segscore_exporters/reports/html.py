"""The score report as one self-contained HTML file.

The first page of rows is plain HTML, for mail previews that run no scripts. Every row is also
embedded as a line of inert text, which the script paginates: a browser cannot lay out 100,000 rows.

The script filters by action, grade, highlight or file, and searches the source, target and id. Each
side is laid out in its language's direction.
"""

import base64
import hashlib
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import Any, BinaryIO

from segscore.results import GRADES, SEVERITIES, Result, get_grade
from segscore_exporters.reports.totals import (
    CAUTION,
    HISTOGRAM_BIN_WIDTH,
    ReportTotals,
    get_action,
)
from segscore_exporters.templating import ENVIRONMENT, read_asset, write_html

PAGE_ROWS = 250
_BEFORE_EVERY_SCORE, _AFTER_EVERY_SCORE = -1, 101


def _format_filter_labels(result: Result, file_index: int) -> str:
    labels = [f"grade:{result.grade or 'unscored'}", f"file:{file_index}"]
    labels += (f"severity:{h.severity}|kind:{h.category}" for h in result.highlights)
    if action := get_action(result):
        labels += ("attention", f"action:{action}")
    return f"|{'|'.join(labels)}|"


def _iter_histogram_bars(totals: ReportTotals) -> Iterator[tuple[str, int, int, int, float]]:
    """Yield each bar's grade, start score, end score, segment count and height in percent."""
    max_count = max(totals.histogram.values(), default=1)
    for start in range(0, 100, HISTOGRAM_BIN_WIDTH):
        count = totals.histogram[start // HISTOGRAM_BIN_WIDTH]
        height = max(100 * count / max_count, 2) if count else 0
        yield get_grade(start), start, start + HISTOGRAM_BIN_WIDTH, count, height


def _build_overview_context(totals: ReportTotals) -> dict[str, object]:
    severities, categories = SEVERITIES[::-1], totals.list_categories()
    return {
        "warnings": totals.list_warnings(),
        "headline": totals.format_headline(),
        "actions": totals.list_actions(),
        "metrics": totals.list_metrics(),
        "attention_note": totals.format_attention_note(),
        "skipped_note": totals.describe_skipped(),
        "histogram": _iter_histogram_bars(totals),
        "grades": GRADES,
        "grade_counts": totals.job.grades,
        "severities": severities,
        "categories": categories,
        "highlight_rows": [
            [
                category.replace("_", " "),
                *(totals.highlights[category, severity] or "" for severity in severities),
            ]
            for category in categories
        ],
        "files": list(totals.files),
        "file_rows": [
            (
                name,
                s.scored_count,
                f"{s.mean_score:.1f}" if s.scored_count else "–",
                s.attention_count,
            )
            for name, s in totals.files.items()
        ],
    }


def _write_page(totals: ReportTotals, rows: sqlite3.Connection, out: BinaryIO) -> None:
    script = read_asset("report.js")
    query = "SELECT number, labels, html FROM rows ORDER BY score, number LIMIT ?"
    context = _build_overview_context(totals) | {
        "script": script,
        "script_digest": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        "row_count": totals.actions.total(),
        "page_size": PAGE_ROWS,
        "first_page_rows": rows.execute(query, (PAGE_ROWS,)).fetchall(),
        "all_rows": rows.execute(query, (-1,)),
        "caution": CAUTION,
        "models": sorted(totals.models),
    }
    write_html("report.html", context, out)


def write(results: Iterable[Result], out: BinaryIO) -> None:
    totals = ReportTotals()
    macros: Any = ENVIRONMENT.get_template("segment_macros.html").module
    file_indices: dict[str, int] = {}
    # A temporary database sorts on disk, so memory does not grow with the job.
    with closing(sqlite3.connect("")) as rows:
        rows.execute("CREATE TABLE rows (score, number, labels, html)")
        for index, result in enumerate(results):
            totals.add(result)
            labels = _format_filter_labels(
                result, file_indices.setdefault(result.file, len(file_indices))
            )
            score = result.score
            if score is None:
                score = _BEFORE_EVERY_SCORE if result.needs_attention() else _AFTER_EVERY_SCORE
            # `result.file` may contain lone surrogates, which SQLite rejects.
            html = macros.render_report_row(result).encode(errors="replace").decode()
            rows.execute("INSERT INTO rows VALUES (?, ?, ?, ?)", (score, index, labels, html))
        _write_page(totals, rows, out)
