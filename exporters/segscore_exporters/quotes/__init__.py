"""A quote as a table, JSON, a workbook or a printable page."""

from importlib import import_module
from typing import BinaryIO

from segscore.planning.quoting import Quote


def write_quote(format: str, quote: Quote, out: BinaryIO) -> None:
    """Write `quote` to `out` with the submodule named `format`, which is imported on demand."""
    import_module(f"{__name__}.{format}").write(quote, out)
