"""The output formats of `segscore score`."""

import re
import zipfile
from collections.abc import Iterable
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from segscore.results import Result
from segscore_exporters.summary import Summary

# Each module has `write(results, out)`, and is imported on demand.
_MODULE_BY_FORMAT = {
    "table": "terminal",
    "jsonl": "json_lines",
    "csv": "csv_table",
    "xlsx": "reports.xlsx",
    "html": "reports.html",
}
# These modules have `write(results, out, summary)`: its gate decides which segments fail.
_CI_MODULE_BY_FORMAT = {"sarif": "sarif", "junit": "junit", "lines": "diagnostics"}

XLSX_CREATOR = "segscore"
_TEXT_START = re.compile(
    rb"(\xef\xbb\xbf)?file,id,source,target,source_lang,target_lang,score,grade,"
    rb'|\{"file": .*"attention": .*"model": "'
    rb'|\{"version": "2\.1\.0", [^{]*\{"properties": \{"generator": "segscore"'
    rb'|<\?xml [^>]*><testsuites name="segscore"'
)


def is_report(path: Path) -> bool:
    """Whether `segscore score` wrote `path`. Read as input, it would duplicate the segments."""
    try:
        if path.suffix.lower() == ".xlsx":
            with zipfile.ZipFile(path) as book, book.open("docProps/core.xml") as properties:
                return f">{XLSX_CREATOR}</dc:creator>".encode() in properties.read(4096)
        with path.open("rb") as file:
            return bool(_TEXT_START.match(file.readline(1 << 16)))
    except OSError, KeyError, zipfile.BadZipFile:
        return False


def write_results(
    format: str, results: Iterable[Result], out: BinaryIO, summary: Summary | None = None
) -> None:
    # Fetch the first result before writing, so that an early failure outputs no header.
    results = iter(results)
    first = next(results, None)
    module_name = (_MODULE_BY_FORMAT | _CI_MODULE_BY_FORMAT)[format]
    options = {"summary": summary or Summary()} if format in _CI_MODULE_BY_FORMAT else {}
    module = import_module(f"segscore_exporters.{module_name}")
    module.write(chain([first] if first else [], results), out, **options)
