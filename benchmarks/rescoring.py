"""Scoring a job again after a few edits, with the cache. Exits with 1 if the target is missed.

python benchmarks/rescoring.py DATA_DIRECTORY [--segments 5000] [--edits 50]

The job is XLIFF, of MLQE-PE's test segments. Both runs are whole commands, and the first starts
with an empty cache in a temporary directory. The second run's output must equal the first's in the
unedited segments, and an uncached run's in the edited ones.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from workload import COMMAND, ResultTable, iter_unique_segments, write_xliff

from segscore import Segment
from segscore.scoring.loading.bundles import ensure_member_bundles
from segscore.scoring.loading.registry import resolve_model_directory

MAX_TIME_PERCENT = 5


def time_scoring(
    directory: Path, segments: Sequence[Segment], *options: str
) -> tuple[list[object], float, float]:
    """Return the results of `segscore score`, its seconds and its CPU-seconds."""
    write_xliff(directory / "job.xlf", segments)
    command = [*COMMAND, "score", "job.xlf", "-f", "jsonl", *options]
    environment = os.environ | {"SEGSCORE_CACHE": str(directory), "SEGSCORE_NO_CACHE": "0"}
    start, cpu_start = time.perf_counter(), sum(os.times()[2:4])
    output = subprocess.check_output(command, cwd=directory, env=environment)
    seconds, cpu_seconds = time.perf_counter() - start, sum(os.times()[2:4]) - cpu_start
    return [json.loads(line) | {"id": ""} for line in output.splitlines()], seconds, cpu_seconds


def main(data: Path, segments: int, edits: int) -> int:
    job = sorted(
        islice(iter_unique_segments(data), segments), key=lambda s: (s.source_lang, s.target_lang)
    )
    edited_job, indices = list(job), sorted(random.Random(0).sample(range(segments), edits))
    for index in indices:
        edited_job[index] = replace(job[index], target=job[index].target[1:])
    with TemporaryDirectory() as name:
        directory = Path(name)
        for bundle in ensure_member_bundles(resolve_model_directory()):
            (directory / bundle.name).symlink_to(bundle)
        # This run also fills the operating system's file cache.
        fresh, *_ = time_scoring(directory, [edited_job[i] for i in indices], "--no-cache")
        expected, *first_times = time_scoring(directory, job)
        actual, *second_times = time_scoring(directory, edited_job)
        size = sum(path.stat().st_size for path in (directory / "results").iterdir())
    for index, result in zip(indices, fresh, strict=True):
        expected[index] = result
    table = ResultTable()
    for unit, first, second in zip(("s", "CPU-s"), first_times, second_times, strict=True):
        table.print_row(f"First run, {segments:,} segments", first, f"{{:.1f}} {unit}")
        table.print_row(f"Again, after {edits} edits", second, f"{{:.1f}} {unit}")
        max_percent = MAX_TIME_PERCENT if unit == "s" else None
        table.print_row("The same, of the first run", 100 * second / first, "{:.1f}%", max_percent)
    difference_count = sum(a != b for a, b in zip(actual, expected, strict=True))
    table.print_row("Results that differ from fresh ones", difference_count, "{}", 0)
    table.print_row("The cache's size", size / 1e6, "{:.1f} MB")
    return table.has_missed_target


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--segments", type=int, default=5000)
    parser.add_argument("--edits", type=int, default=50)
    sys.exit(main(**vars(parser.parse_args())))
