"""One JSON object for each record."""

import json
from collections.abc import Iterable, Mapping
from typing import BinaryIO

from segscore.results import as_dict

# JSON allows these characters unescaped, but many parsers split lines at them.
_LINE_BREAKS = {"\x85": "\\u0085", "\u2028": "\\u2028", "\u2029": "\\u2029"}


def write(records: Iterable[object], out: BinaryIO) -> None:
    write_rows(map(as_dict, records), out)


def write_rows(rows: Iterable[Mapping[str, object]], out: BinaryIO) -> None:
    for row in rows:
        line = json.dumps(row, ensure_ascii=False)
        for raw, escaped in _LINE_BREAKS.items():
            line = line.replace(raw, escaped)
        out.write(f"{line}\n".encode(errors="replace"))
