"""Plain text for the terminal: each change in the notation of `wdiff`, and then the totals."""

from collections.abc import Iterable, Iterator
from typing import BinaryIO

from segscore.comparing import Comparison, SegmentChange
from segscore_exporters.columns import write_columns
from segscore_exporters.comparisons import content
from segscore_exporters.terminal import CONTROL_CHARACTER_TABLE

_MAX_NAME_LENGTH = 40
_RUN_TEMPLATES = {"equal": "{}", "del": "[-{}-]", "ins": "{{+{}+}}"}


def _iter_change_lines(change: SegmentChange) -> Iterator[str]:
    scores = content.format_scores(change.score_before, change.score_after)
    extent = content.STATUS_LABELS.get(change.status) or (
        f"edit distance {change.edit_distance:.0%}, word edits {change.word_edits:,}"
    )
    yield f"{change.file}#{change.id}  score {scores}  {extent}"
    yield f"  Source  {change.source}"
    runs = (_RUN_TEMPLATES[kind].format(text) for kind, text in content.iter_runs(change))
    yield f"  Target  {''.join(runs)}"
    yield from (f"  {label:8}{text}" for label, text in content.iter_errors(change))
    yield ""


def _shorten_name(name: str) -> str:
    return name if len(name) <= _MAX_NAME_LENGTH else f"{name[:19]}…{name[-20:]}"


def _write_lines(lines: Iterable[str], out: BinaryIO) -> None:
    for line in lines:
        text = line.translate(CONTROL_CHARACTER_TABLE).replace("\n", "↵")
        out.write(f"{text}\n".encode(errors="replace"))


def write(comparison: Comparison, out: BinaryIO) -> None:
    for change in comparison.changes:
        _write_lines(_iter_change_lines(change), out)
    first, *others = content.TOTAL_HEADINGS
    totals = [*comparison.files, *[comparison.total] * (len(comparison.files) > 1)]
    headings = [first, *(f">{heading}" for heading in others)]
    rows = [[_shorten_name(name), *cells] for name, *cells in map(content.format_totals, totals)]
    write_columns(headings, rows, out)
    _write_lines(content.iter_notes(comparison), out)
