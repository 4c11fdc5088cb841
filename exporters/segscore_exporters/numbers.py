"""Named numbers for each segment, such as features or predicted labels."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import BinaryIO, Literal

from segscore.segments import Segment
from segscore_exporters.csv_table import write_cells
from segscore_exporters.json_lines import write_rows

ColumnBlock = tuple[Sequence[Segment], Mapping[str, Iterable[float]]]


def _round_number(value: float) -> float | None:
    return None if math.isnan(value) else float(f"{value:.7g}")


def write_numbers(
    format: Literal["csv", "jsonl"], blocks: Iterable[ColumnBlock], out: BinaryIO
) -> None:
    """Write `blocks`, which all have the same column names. NaN becomes an empty cell, or null."""
    for index, (segments, columns) in enumerate(blocks):
        names = ["id", "source", "target", *columns]
        rows = [
            [segment.id, segment.source, segment.target, *map(_round_number, values)]
            for segment, *values in zip(segments, *columns.values(), strict=True)
        ]
        if format == "csv":
            write_cells(rows if index else [names, *rows], out)
        else:
            write_rows((dict(zip(names, row, strict=True)) for row in rows), out)
