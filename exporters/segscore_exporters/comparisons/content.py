"""The text that the table and the page share."""

from collections.abc import Iterator
from typing import Literal

from segscore.comparing import Comparison, ComparisonTotals, SegmentChange
from segscore.results import Highlight

TOTAL_HEADINGS = (
    *("File", "Segments", "Edited", "Edit distance"),
    *("Score", "Need attention", "Errors fixed", "New errors"),
)
STATUS_LABELS = {"tags": "Only tags changed", "added": "Added", "removed": "Removed"}


def format_scores(before: float | None, after: float | None, decimals: int = 0) -> str:
    return " → ".join("-" if s is None else f"{s:.{decimals}f}" for s in (before, after))


def format_totals(totals: ComparisonTotals) -> list[str]:
    """Return a cell for each of `TOTAL_HEADINGS`."""
    return [
        totals.file or "Total",
        f"{totals.segments:,}",
        f"{totals.edited:,}",
        f"{totals.edit_distance:.1%}",
        format_scores(totals.score_before, totals.score_after, 1),
        f"{totals.need_attention_before:,} → {totals.need_attention_after:,}",
        f"{totals.fixed:,}",
        f"{totals.introduced:,}",
    ]


def iter_runs(change: SegmentChange) -> Iterator[tuple[Literal["equal", "del", "ins"], str]]:
    """Yield the text of `change.after`, with the deleted text before each insertion."""
    position = 0
    for difference in change.differences:
        old, new = difference.old, difference.new
        yield "equal", change.after[position : new.start]
        deleted, inserted = change.before[old.start : old.end], change.after[new.start : new.end]
        if deleted:
            # A deletion lies at the end of the previous word, or at the start of the text.
            if not inserted and old.start and change.before[old.start - 1] == " ":
                deleted = f" {deleted}"
            elif not inserted and not old.start and change.before[old.end : old.end + 1] == " ":
                deleted += " "
            yield "del", deleted
        if inserted:
            yield "ins", inserted
        position = new.end
    yield "equal", change.after[position:]


def _describe_error(highlight: Highlight, source: str, target: str) -> str:
    text = (source if highlight.side == "source" else target)[highlight.start : highlight.end]
    quoted = f" “{text}”" if text.strip() else ""
    return f"{highlight.severity} {highlight.category}{quoted}: {highlight.message}"


def iter_errors(change: SegmentChange) -> Iterator[tuple[Literal["Fixed", "New"], str]]:
    for highlight in change.fixed:
        yield "Fixed", _describe_error(highlight, change.source, change.before)
    for highlight in change.introduced:
        yield "New", _describe_error(highlight, change.source, change.after)


def iter_notes(comparison: Comparison) -> Iterator[str]:
    total = comparison.total
    if total.added or total.removed:
        yield (
            f"Segments added: {total.added:,}. Segments removed: {total.removed:,}. "
            "A split, a join or a changed source counts as both."
        )
    for side, names in (("before", comparison.only_before), ("after", comparison.only_after)):
        if names:
            yield f"Not compared, since they exist only {side}: {', '.join(names)}."
