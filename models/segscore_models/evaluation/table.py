"""Tables of metrics, keyed by row and then by column."""

from statistics import fmean

MetricTable = dict[str, dict[str, float]]


def add_mean_row(table: MetricTable) -> MetricTable:
    columns = next(iter(table.values()), {})
    return table | {"mean": {c: fmean(row[c] for row in table.values()) for c in columns}}


def format_markdown_table(title: str, table: MetricTable) -> str:
    columns = list(dict.fromkeys(column for row in table.values() for column in row))
    cells = [[title, *columns]] + [
        [name, *(f"{row[c]:.3f}" if c in row else "" for c in columns)]
        for name, row in table.items()
    ]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths, strict=True))} |" for row in cells)
