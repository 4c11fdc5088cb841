"""A result as a list of findings, for the formats that code review and CI tools read."""

from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from segscore.results import Highlight, Result, Severity
from segscore_exporters.descriptions import describe_highlight
from segscore_exporters.summary import Summary

# A line of a workbook or of a package's member is not a line of the file.
_ARCHIVE_SUFFIXES = (".xlsx", ".sdlppx", ".sdlrpx", ".mqxlz", ".zip")
# The rule of each of `Summary.file_errors`.
UNREADABLE_FILE = "unreadable_file"


class Finding(NamedTuple):
    # A highlight's category, or "low_score", "empty_target" or "invalid_segment".
    rule: str
    severity: Severity
    message: str
    # 1-based, or 0 if there is none.
    line: int


def get_file_line(result: Result) -> int:
    """Return the 1-based line of `result` in its file, or 0 if it has none."""
    return 0 if result.file.lower().endswith(_ARCHIVE_SUFFIXES) else result.line


def is_failure(result: Result, summary: Summary) -> bool:
    """Whether `result` fails the gate of `summary` or, if it has none, needs attention."""
    if summary.gate is not None or summary.fail_on_critical:
        return summary.is_gate_failure(result)
    return bool(result.error) or result.needs_attention(summary.weak_below)


def _build_finding(result: Result, highlight: Highlight) -> Finding:
    """In an entry with several plural forms, name and locate the form that has `highlight`."""
    message, line = describe_highlight(result, highlight), get_file_line(result)
    if forms := result.form_locations:
        is_in_source = highlight.side == "source"
        starts = [form.source_start if is_in_source else form.target_start for form in forms]
        index = bisect_right(starts, highlight.start) - 1
        message, line = f"Plural form {index}: {message}", line and forms[index].line
    return Finding(highlight.category, highlight.severity, message, line)


def iter_findings(result: Result, summary: Summary) -> Iterator[Finding]:
    """Yield the highlights of `result`, and any other reason for which `is_failure` holds."""
    for highlight in result.highlights:
        yield _build_finding(result, highlight)
    if not is_failure(result, summary):
        return
    line = get_file_line(result)
    if result.error:
        yield Finding("invalid_segment", "critical", f"Invalid segment: {result.error}.", line)
    elif any(highlight.severity != "minor" for highlight in result.highlights):
        return
    elif result.score is None or result.is_untranslated:
        yield Finding("empty_target", "major", "The segment is not translated.", line)
    else:
        yield Finding("low_score", "major", f"Low score: {int(result.score)}/100.", line)
