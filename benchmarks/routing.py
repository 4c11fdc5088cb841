"""The time that routing and merging take. accuracy.py counts the errors that routing catches.

python benchmarks/routing.py [SEGMENTS ...]

Times are CPU time without the model, for an XLIFF file with every other segment edited. The exact
checks take about two thirds of a merge.
"""

import io
import sys
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from documents import generate_file, make_stub_result

from segscore.documents import Change, Document, edit
from segscore.planning.routing import RouteOptions, build_job, lane_files, merge


def time_routing(count: int) -> tuple[float, float]:
    """Time routing and merging `count` segments, without the model. Half of them are edited."""
    with TemporaryDirectory() as directory:
        generate_file(Path(directory, "job.xlf"), "XLIFF", count)
        document = Document(Path(directory, "job.xlf"))
        segments = list(document.segments())
        results = [replace(make_stub_result(s), risk=int(s.id) % 10 / 10) for s in segments]
        started = time.process_time()
        job = build_job(document, results, RouteOptions(senior_share=0.2))
        files = list(lane_files(document, job))
        routing = time.process_time() - started
        returned = []
        for file in files:
            changes = {
                s.id: Change(f"{s.target}!", s.target_codes, "translated")
                for s, routed in zip(segments[::2], job.segments[::2], strict=True)
                if routed.lane == file.lane
            }
            edit(Document(file.content), changes, out := io.BytesIO())
            returned.append(Document(out.getvalue(), file.name))
        started = time.process_time()
        assert merge(document, job, returned, io.BytesIO()).edited == (count + 1) // 2
        return routing, time.process_time() - started


def main(counts: Sequence[int]) -> None:
    print("| Segments | Route, µs a segment | Merge, µs a segment |\n|--:|--:|--:|")
    for count in counts:
        routing, merging = (elapsed / count * 1e6 for elapsed in time_routing(count))
        print(f"| {count:,} | {routing:.0f} | {merging:.0f} |")


if __name__ == "__main__":
    main([*map(int, sys.argv[1:] or ("1000", "100000"))])
