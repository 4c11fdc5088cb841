"""A comparison of two versions as a table, JSON or a page."""

from importlib import import_module
from typing import BinaryIO

from segscore.comparing import Comparison


def write_comparison(format: str, comparison: Comparison, out: BinaryIO) -> None:
    """Write `comparison` to `out` with the submodule named `format`, imported on demand."""
    import_module(f"{__name__}.{format}").write(comparison, out)
