"""Helpers for benchmarks: unique segments, a real daemon, and a table of results."""

import json
import os
import random
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from xml.sax.saxutils import escape

from segscore import Segment
from segscore.scoring.loading.registry import TYPING_MODEL
from segscore_models.data import datasets

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from processes import COMMAND, Daemon, wait_until

__all__ = [
    "COMMAND",
    "MAX_RESIDENT_MB",
    "Daemon",
    "ResultTable",
    "encode_json_lines",
    "iter_unique_segments",
    "read_resident_mb",
    "wait_until",
    "write_xliff",
]

# The targets of speed and memory are for this model, unless a script says otherwise.
os.environ.setdefault("SEGSCORE_MODEL", TYPING_MODEL)
MAX_RESIDENT_MB = 500


def iter_unique_segments(data: Path) -> Iterator[Segment]:
    """Cycle through MLQE-PE's test segments. After the first pass, a suffix makes each unique."""
    segments = [example.segment for example in datasets.load_dataset(data, "mlqe-pe", "test")]
    random.Random(0).shuffle(segments)
    for pass_index in count():
        for s in segments:
            suffix = f" ({pass_index})" if pass_index else ""
            yield replace(s, source=s.source + suffix, target=s.target + suffix)


def encode_json_lines(segments: Iterable[Segment]) -> bytes:
    names = ("source", "target", "source_lang", "target_lang")
    rows = ({name: getattr(segment, name) for name in names} for segment in segments)
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode()


def write_xliff(path: Path, segments: Sequence[Segment]) -> Path:
    files: dict[tuple[str, str], list[str]] = {}
    for i, s in enumerate(segments):
        texts = f"<source>{escape(s.source)}</source><target>{escape(s.target)}</target>"
        unit = f'<trans-unit id="{i}">{texts}</trans-unit>'
        files.setdefault((s.source_lang, s.target_lang), []).append(unit)
    body = "".join(
        f'<file original="{a}-{b}" datatype="plaintext" source-language="{a}" '
        f'target-language="{b}"><body>{"".join(units)}</body></file>'
        for (a, b), units in files.items()
    )
    namespace = "urn:oasis:names:tc:xliff:document:1.2"
    path.write_text(f'<xliff version="1.2" xmlns="{namespace}">{body}</xliff>', "utf-8")
    return path


def read_resident_mb(daemon: Daemon, *, peak: bool = False) -> float:
    """Read the resident memory of `daemon` from /proc, which includes mapped files."""
    status = Path(f"/proc/{daemon.process.pid}/status").read_text()
    return int(re.findall(rf"{'VmHWM' if peak else 'VmRSS'}:\s+(\d+)", status)[0]) * 1024 / 1e6


class ResultTable:
    def __init__(self) -> None:
        self.has_missed_target = False
        print("| Figure | Measured | Target |\n|---|--:|--:|")

    def print_row(
        self, name: str, value: float, value_format: str, max_value: float | None = None
    ) -> None:
        target = ""
        if max_value is not None:
            self.has_missed_target |= value > max_value
            target = value_format.format(max_value) + (" MISSED" if value > max_value else "")
        print(f"| {name} | {value_format.format(value)} | {target} |", flush=True)
