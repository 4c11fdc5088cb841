"""The findings of failing segments as `FILE:LINE: message` lines, like a compiler's."""

from collections.abc import Iterable
from typing import BinaryIO

from segscore.results import Result
from segscore_exporters.findings import is_failure, iter_findings
from segscore_exporters.summary import Summary
from segscore_exporters.terminal import CONTROL_CHARACTER_TABLE


def write(results: Iterable[Result], out: BinaryIO, summary: Summary) -> None:
    for result in results:
        if not is_failure(result, summary):
            continue
        for finding in iter_findings(result, summary):
            location = f"{result.file}:{finding.line}" if finding.line else result.file
            text = f"{location}: {finding.message} [segment {result.id}]"
            printable = " ".join(text.translate(CONTROL_CHARACTER_TABLE).splitlines())
            out.write(f"{printable}\n".encode(errors="replace"))
