"""A self-contained, printable page that shows the edits as tracked changes."""

from itertools import groupby
from operator import attrgetter
from typing import BinaryIO

from segscore.comparing import Comparison
from segscore_exporters.comparisons import content
from segscore_exporters.templating import write_html


def write(comparison: Comparison, out: BinaryIO) -> None:
    context = {
        "comparison": comparison,
        "changes_by_file": groupby(comparison.changes, attrgetter("file")),
        "content": content,
    }
    write_html("comparison.html", context, out)
