"""JUnit XML: a test suite for each file, and a test case for each segment."""

import re
import shutil
from collections import Counter
from collections.abc import Iterable
from io import BytesIO
from itertools import groupby
from tempfile import TemporaryFile
from typing import IO, BinaryIO

from segscore.documents.xml.markup import NOT_XML, escape_text, format_element, format_start_tag
from segscore.results import SEVERITIES, Result
from segscore_exporters.findings import UNREADABLE_FILE, get_file_line, is_failure, iter_findings
from segscore_exporters.summary import SKIP_REASONS, Summary

_COUNT_NAMES = ("tests", "failures", "errors", "skipped")


def _encode_xml(text: str) -> bytes:
    return re.sub(NOT_XML, "\ufffd", text).encode()


def _format_case(result: Result, summary: Summary, counts: Counter[str]) -> str:
    """Return the `testcase` element of `result`, and add its outcome to `counts`."""
    findings = list(iter_findings(result, summary))
    worst = max(findings, key=lambda finding: SEVERITIES.index(finding.severity), default=None)
    line = worst.line if worst else get_file_line(result)
    lines = [f"{result.file}:{line}" if line else result.file]
    lines += [] if result.score is None else [f"Score: {int(result.score)}/100"]
    lines += [f"Source: {result.source}", f"Target: {result.target}"]
    details = escape_text("\n".join(lines + [finding.message for finding in findings]))
    counts["tests"] += 1
    content = None
    if worst and is_failure(result, summary):
        counts["failures"] += 1
        content = format_element("failure", {"type": worst.rule, "message": worst.message}, details)
    elif result.skipped:
        counts["skipped"] += 1
        content = format_element("skipped", {"message": SKIP_REASONS[result.skipped]})
    elif findings:
        content = format_element("system-out", {}, details)
    attributes = {"name": f"segment {result.id}", "classname": result.file, "file": result.file}
    return format_element("testcase", attributes | ({"line": str(line)} if line else {}), content)


def _format_error_case(name: str, message: str) -> str:
    error = format_element("error", {"type": UNREADABLE_FILE, "message": message})
    return format_element("testcase", {"name": "read file", "classname": name, "file": name}, error)


def _write_container(
    tag: str, name: str, counts: Counter[str], content: IO[bytes], out: IO[bytes]
) -> None:
    attributes = {"name": name} | {key: str(counts[key]) for key in _COUNT_NAMES}
    out.write(_encode_xml(f"{format_start_tag(tag, attributes)}\n"))
    content.seek(0)
    shutil.copyfileobj(content, out)
    out.write(f"</{tag}>\n".encode())


def write(results: Iterable[Result], out: BinaryIO, summary: Summary) -> None:
    # Buffered in temporary files, because the counts precede the cases.
    totals: Counter[str] = Counter()
    with TemporaryFile() as suites:
        for name, file_results in groupby(results, lambda result: result.file):
            counts: Counter[str] = Counter()
            with TemporaryFile() as cases:
                for result in file_results:
                    cases.write(_encode_xml(f"{_format_case(result, summary, counts)}\n"))
                _write_container("testsuite", name, counts, cases, suites)
            totals += counts
        for name, message in summary.file_errors:
            counts = Counter(tests=1, errors=1)
            case = BytesIO(_encode_xml(f"{_format_error_case(name, message)}\n"))
            _write_container("testsuite", name, counts, case, suites)
            totals += counts
        # On the root's line, which `is_report` recognises.
        out.write(b'<?xml version="1.0" encoding="UTF-8"?>')
        _write_container("testsuites", "segscore", totals, suites, out)
