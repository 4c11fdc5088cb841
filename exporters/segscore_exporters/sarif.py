"""SARIF 2.1.0, which code hosts and editors show on the lines of a file."""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import quote

from segscore import __version__
from segscore.results import Result
from segscore_exporters.findings import UNREADABLE_FILE, Finding, iter_findings
from segscore_exporters.summary import Summary

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_LEVELS = {"minor": "note", "major": "warning", "critical": "error"}
# `is_report` recognises this line. The rules follow the results, which are streamed.
_HEAD = (
    f'{{"version": "2.1.0", "$schema": "{_SCHEMA}", '
    '"runs": [{"properties": {"generator": "segscore"}, "results": ['
)


def _format_uri(name: str) -> str:
    """Return `name` relative to the working directory, or as a file URI if it is outside."""
    path = Path(os.path.abspath(name))  # noqa: PTH100 (collapses "..", and keeps links)
    if not path.is_relative_to(Path.cwd()):
        return path.as_uri()
    return quote(os.fsencode(path.relative_to(Path.cwd()).as_posix()))


def _escape_message(text: str) -> str:
    """Escape what SARIF would read as a placeholder, `{0}`, or as a link, `[text](target)`."""
    text = text.replace("{", "{{").replace("}", "}}")
    return re.sub(r"[][\\]", r"\\\g<0>", text) if "](" in text else text


def _build_result(result: Result, finding: Finding, uri: str) -> dict[str, object]:
    location: dict[str, object] = {"artifactLocation": {"uri": uri}}
    if finding.line:
        location["region"] = {"startLine": finding.line}
    # Without the line or the id, which change when entries are inserted above.
    identity = json.dumps([result.source, result.target, finding.rule, finding.message])
    return {
        "ruleId": finding.rule,
        "level": _LEVELS[finding.severity],
        "message": {"text": _escape_message(finding.message)},
        "locations": [{"physicalLocation": location}],
        "partialFingerprints": {"segscore/v1": hashlib.sha256(identity.encode()).hexdigest()[:32]},
        "properties": {"segment": result.id, "score": result.score},
    }


def _iter_entries(results: Iterable[Result], summary: Summary) -> Iterator[dict[str, Any]]:
    format_uri = cache(_format_uri)
    for result in results:
        for finding in iter_findings(result, summary):
            yield _build_result(result, finding, format_uri(result.file))
    # As results, because code hosts do not show an invocation's notifications on the file.
    for name, message in summary.file_errors:
        yield {
            "ruleId": UNREADABLE_FILE,
            "level": "error",
            "message": {"text": _escape_message(message)},
            "locations": [{"physicalLocation": {"artifactLocation": {"uri": format_uri(name)}}}],
        }


def write(results: Iterable[Result], out: BinaryIO, summary: Summary) -> None:
    rules = set[str]()
    out.write(_HEAD.encode())
    for entry in _iter_entries(results, summary):
        out.write(f"{',' if rules else ''}\n{json.dumps(entry)}".encode())
        rules.add(entry["ruleId"])
    descriptors = [
        {"id": rule, "shortDescription": {"text": rule.replace("_", " ").capitalize()}}
        for rule in sorted(rules)
    ]
    tool = {"driver": {"name": "segscore", "version": __version__, "rules": descriptors}}
    invocations = json.dumps([{"executionSuccessful": not summary.file_errors}])
    out.write(f'\n], "invocations": {invocations}, "tool": {json.dumps(tool)}}}]}}\n'.encode())
