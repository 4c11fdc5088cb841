"""A quote as a printable page for the client, without the editor's name or any segment text."""

from datetime import date
from typing import BinaryIO

from segscore.planning.quoting import Quote
from segscore.results import GRADES
from segscore_exporters.quotes.content import build_tables, format_cell, list_notes
from segscore_exporters.templating import write_html


def write(quote: Quote, out: BinaryIO) -> None:
    context = {
        "quote": quote,
        "today": date.today(),
        # The page shows the first table, the summary, as cards.
        "tables": build_tables(quote)[1:],
        "notes": list_notes(quote),
        "has_grade_bands": any(band.name in GRADES for band in quote.bands),
        "format_cell": format_cell,
    }
    write_html("quote.html", context, out)
