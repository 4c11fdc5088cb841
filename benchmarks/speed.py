"""Every interface beside the baseline, in one run. Exits with 1 if a target is missed.

python benchmarks/speed.py DATA_DIRECTORY

The commands read all 7,000 MLQE-PE test segments, and the other interfaces a quarter of them. The
baseline is timed on an even sample of its batches, with LaBSE's token counts. With
SEGSCORE_MODEL=accurate, it reads a tenth of the segments, and has its own targets.
"""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory

import int8
from baseline import Baseline
from workload import COMMAND, Daemon, read_resident_mb, write_xliff

from segscore import Scorer, Segment
from segscore.results import as_dict
from segscore.scoring.loading.bundles import ensure_member_bundles
from segscore.scoring.loading.manifest import Manifest
from segscore.scoring.loading.registry import resolve_model_directory
from segscore.scoring.tokenization.tokenizer import load_tokenizer
from segscore_client import Client
from segscore_models.data import datasets

MIN_COMMAND_SPEEDUP, MIN_LATENCY_SPEEDUP = 35, 25
MIN_ENSEMBLE_SPEEDUPS, MAX_ENSEMBLE_MEGABYTES = (2, 5), 1500
LATENCY_SAMPLE_COUNT = 40


def time_call(function: Callable[[], object]) -> float:
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


def run_score_command(path: Path, format: str) -> None:
    arguments = ["score", str(path), "--format", format]
    subprocess.run([*COMMAND, *arguments], capture_output=True, check=True)


def post_segments(connection: HTTPConnection, segments: Sequence[Segment]) -> None:
    body = json.dumps({"segments": [as_dict(segment) for segment in segments]})
    connection.request("POST", "/segscore.v1.Quality/Score", body)
    assert len(json.load(connection.getresponse())["results"]) == len(segments)


def main(data: Path) -> int:
    segments = [example.segment for example in datasets.load_dataset(data, "mlqe-pe", "test")]
    bundles = ensure_member_bundles(resolve_model_directory())
    segments = segments[::10] if len(bundles) > 1 else segments
    singles = segments[:: len(segments) // LATENCY_SAMPLE_COUNT]
    scorer = Scorer()
    tokenizer = load_tokenizer(Manifest.read(bundles[0]).encoder, bundles[0])

    def count_tokens(batch: Sequence[Segment]) -> list[int]:
        return [
            len(tokenizer.build_pair(*tokenizer.tokenize_texts([s.source, s.target])))
            for s in batch
        ]

    baseline = Baseline()
    base_rate = baseline.measure_throughput(count_tokens(segments), batch_count=12)
    base_single = baseline.measure_latency(count_tokens(singles))
    print(
        f"{len(segments):,} segments of {sum(count_tokens(segments)) / len(segments):.0f} tokens\n"
    )
    print(
        "| Interface | Segments/s | x baseline | One segment | x baseline |\n|---|--:|--:|--:|--:|"
    )

    def print_row(name: str, rate: float, single: float) -> None:
        speeds = f"{rate:.1f} | {rate / base_rate:.1f}"
        print(
            f"| {name} | {speeds} | {single * 1000:,.1f} ms | {base_single / single:.1f} |",
            flush=True,
        )

    def measure_interface(
        name: str, score: Callable[[Sequence[Segment]], object]
    ) -> tuple[float, float]:
        rate = len(segments[::4]) / time_call(partial(score, segments[::4]))
        single = median(time_call(partial(score, [single])) for single in singles)
        print_row(name, rate, single)
        return rate, single

    print_row("Baseline", base_rate, base_single)
    print_row(
        "Its shape in our int8 runtime",
        *int8.measure_large_model(count_tokens(segments), count_tokens(singles)),
    )
    with TemporaryDirectory() as temporary_directory:
        large = write_xliff(Path(temporary_directory, "large.xlf"), segments)
        small = write_xliff(Path(temporary_directory, "small.xlf"), singles[:1])
        rates = []
        for format in ("jsonl", "table"):
            rates.append(len(segments) / time_call(partial(run_score_command, large, format)))
            single = median(time_call(partial(run_score_command, small, format)) for _ in range(3))
            print_row(f"Whole command, XLIFF to {format}", rates[-1], single)
    scorer.score(segments[1::50])
    library_rate, _ = measure_interface("Library", scorer.score)
    with Daemon() as daemon, Client(daemon.address) as client:
        client.score(segments[1::50])
        _, grpc_single = measure_interface("gRPC", client.score)
        measure_interface("HTTP", partial(post_segments, HTTPConnection(daemon.http_address)))
        megabytes = read_resident_mb(daemon, peak=True)

    per_token = sum(map(int8.count_operations_per_token, bundles))
    per_segment = per_token * fmean(count_tokens(segments))
    achieved, peak = library_rate * per_segment, int8.measure_peak_operations()
    print(f"\nThe library does {achieved / 1e12:.2f} of a peak of {peak / 1e12:.2f} int8 TOPS.")
    targets = {
        f"The whole command at {MIN_COMMAND_SPEEDUP}x": min(rates)
        >= MIN_COMMAND_SPEEDUP * base_rate,
        f"One segment through gRPC at {MIN_LATENCY_SPEEDUP}x": base_single
        >= MIN_LATENCY_SPEEDUP * grpc_single,
    }
    if len(bundles) > 1:
        targets = {
            f"The whole command at {speedup}x": min(rates) >= speedup * base_rate
            for speedup in MIN_ENSEMBLE_SPEEDUPS
        }
        targets[f"{megabytes:.0f} MB, of {MAX_ENSEMBLE_MEGABYTES}"] = (
            megabytes < MAX_ENSEMBLE_MEGABYTES
        )
    for target, is_met in targets.items():
        print(f"{target}: {'met' if is_met else 'MISSED'}")
    return 0 if all(targets.values()) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
