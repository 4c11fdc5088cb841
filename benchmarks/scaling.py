"""How the time grows with ten times the input. Exits with 1 if a target is missed.

python benchmarks/scaling.py DATA_DIRECTORY [--segments 10000]
"""

import argparse
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from workload import COMMAND, Daemon, ResultTable, encode_json_lines, iter_unique_segments

from segscore import Segment
from segscore_client import Client

MAX_TIME_RATIO = 11


def score_with_command(content: bytes) -> int:
    with TemporaryDirectory() as directory:
        input_path, out = Path(directory, "in.jsonl"), Path(directory, "out.jsonl")
        input_path.write_bytes(content)
        subprocess.run([*COMMAND, "score", input_path, "-o", out], capture_output=True, check=True)
        return out.read_bytes().count(b"\n")


def main(data: Path, segments: int) -> int:
    unique_segments, table = list(islice(iter_unique_segments(data), segments)), ResultTable()

    def compare_sizes(name: str, score: Callable[[bytes], int], *inputs: Sequence[Segment]) -> None:
        times = []
        for input_segments in inputs:
            content, start = encode_json_lines(input_segments), time.perf_counter()
            assert score(content) == len(input_segments)
            times.append(time.perf_counter() - start)
            table.print_row(f"{name}, {len(input_segments):,} segments", times[-1], "{:.1f} s")
        table.print_row("Ten times the input", times[1] / times[0], "{:.1f}x", MAX_TIME_RATIO)

    compare_sizes("The command", score_with_command, unique_segments[::10], unique_segments)
    # The network scores a repeated segment once, so this measures all the other stages.
    repeated_segments = unique_segments[:20]
    compare_sizes(
        "The command on repeated text",
        score_with_command,
        repeated_segments * (segments // 20),
        repeated_segments * (segments // 2),
    )
    with Daemon() as daemon, Client(daemon.address) as client:
        client.score(unique_segments[-50:])
        half = unique_segments[: segments // 2]
        compare_sizes(
            "`ScoreDocument`", lambda c: sum(1 for _ in client.score_bytes(c)), half[::10], half
        )
    return table.has_missed_target


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--segments", type=int, default=10_000, help="a multiple of 20")
    sys.exit(main(**vars(parser.parse_args())))
