"""Distinguishing a report, which another report may overwrite, from a user-edited file."""

import re
from pathlib import Path

from segscore.errors import InputError
from segscore.overwriting import is_unchanged_report

_PREFIX_BYTE_COUNT = 1 << 16
_REPORT_START = re.compile(
    rb"<!DOCTYPE html>\n<html[^\n]*<title>(Translation quality: |Quote</title>)"
    rb"|<!DOCTYPE html>\n<html[^\n]*<title>Before and after</title>"
    rb"|([^\n]*\n)? *Segment +(Score +Source +Target|Rank +Score +System +Text)\s"
    rb'|\{"file": [^\n]*"systems": [^\n]*"ranks": '
    # `rank --best` writes a table of translations with the same header, but only rank 1.
    rb"|(\xef\xbb\xbf)?id,source,target,source_lang,target_lang,system,rank,score\s"
    rb"(?s:.*?),[2-9],[\d.]+\r?\n"
)


def _has_report_format(path: Path) -> bool:
    from segscore_exporters.formats import is_report

    with path.open("rb") as file:
        return bool(_REPORT_START.match(file.read(_PREFIX_BYTE_COUNT))) or is_report(path)


def check_report_path(path: Path) -> None:
    """Raise `InputError` if `path` is a non-empty file other than a report."""
    if not (path.is_file() and path.stat().st_size):
        return
    if not (_has_report_format(path) or is_unchanged_report(path)):
        raise InputError(
            f"{path} exists and is not recognised as a report, so it may hold edits: "
            "write to another file, delete it, or add --force (score, rank and terms)"
        )
