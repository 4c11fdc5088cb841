"""The daemon's memory under mixed calls with fresh text. Exits with 1 if a target is missed.

python benchmarks/soak.py DATA_DIRECTORY [--minutes 30] [--cores 0.25]

The mix has single segments on both ports, live streams, glossaries, vectors, documents, malformed
files and cancelled calls, and one early model swap. Growth is the change in median resident memory
from the second of six intervals to the last.
"""

import argparse
import json
import random
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from http.client import HTTPConnection
from itertools import islice
from pathlib import Path
from statistics import median
from xml.sax.saxutils import escape

import psutil
from workload import (
    MAX_RESIDENT_MB,
    Daemon,
    ResultTable,
    encode_json_lines,
    iter_unique_segments,
    read_resident_mb,
    wait_until,
)

from segscore import DaemonError, InputError, Segment
from segscore.checks.glossary import Glossary, Term
from segscore.results import as_dict
from segscore_client import Client

MAX_GROWTH_MB = 10
INTERVAL_COUNT = 6


def build_xliff(segments: list[Segment]) -> bytes:
    units = "".join(
        f'<trans-unit id="{i}"><source>{escape(s.source)}</source>'
        f"<target>{escape(s.target)}</target></trans-unit>"
        for i, s in enumerate(segments)
    )
    return f'<xliff version="1.2"><file><body>{units}</body></file></xliff>'.encode()


def build_call_mix(
    daemon: Daemon, client: Client, segments: Iterator[Segment]
) -> dict[Callable[[], object], int]:
    """Map each kind of call to its weight. A call returns true if its response is correct."""

    def take_segments(count: int) -> list[Segment]:
        return list(islice(segments, count))

    def score_over_http() -> bool:
        with closing(HTTPConnection(daemon.http_address)) as connection:
            body = json.dumps({"segments": list(map(as_dict, take_segments(1)))})
            connection.request("POST", "/segscore.v1.Quality/Score", body)
            return len(json.load(connection.getresponse())["results"]) == 1

    def score_with_glossary() -> bool:
        batch = take_segments(12)
        terms = Glossary(Term(s.source.split()[0], s.target.split()[0]) for s in batch)
        return len(client.score(batch, attention=True, glossary=terms)) == 12

    def score_live() -> bool:
        edits = [(replace(segment, id=str(i)), 1) for i, segment in enumerate(take_segments(5))]
        return len(list(client.live(edits))) == 5

    def send_malformed_file() -> bool:
        with suppress(InputError):
            list(client.score_bytes(build_xliff(take_segments(50))[:-9]))
            return False
        return True

    def cancel_request() -> bool:
        with Client(daemon.address, timeout_seconds=0.1) as timeout_client, suppress(DaemonError):
            timeout_client.score(take_segments(500))
        return bool(wait_until(lambda: not daemon.sum_metric("segscore_admitted_calls")))

    return {
        lambda: client.score(take_segments(1)): 200,
        score_over_http: 100,
        score_live: 20,
        score_with_glossary: 10,
        lambda: len(client.embed([s.source for s in take_segments(10)])) == 10: 5,
        lambda: client.annotate_bytes(build_xliff(take_segments(20))): 4,
        lambda: len(list(client.score_bytes(encode_json_lines(take_segments(200))))) == 200: 1,
        send_malformed_file: 2,
        cancel_request: 2,
    }


def main(data: Path, minutes: float, cores: float) -> int:
    rng, call_count, failure_count = random.Random(0), 0, 0
    memory: list[list[float]] = [[] for _ in range(INTERVAL_COUNT)]
    with Daemon() as daemon, Client(daemon.address) as client:
        process = psutil.Process(daemon.process.pid)
        kinds = build_call_mix(daemon, client, iter_unique_segments(data))
        start = time.monotonic()
        while (
            interval := int((time.monotonic() - start) / (60 * minutes) * INTERVAL_COUNT)
        ) < INTERVAL_COUNT:
            # One swap, early, because a new model would also clear what the old one had leaked.
            if call_count == 100:
                daemon.process.send_signal(signal.SIGUSR1)
            (call,) = rng.choices(list(kinds), list(kinds.values()))
            call_count, failure_count = call_count + 1, failure_count + (not call())
            memory[interval].append(read_resident_mb(daemon))
            time.sleep(max(0, sum(process.cpu_times()[:2]) / cores - (time.monotonic() - start)))
        table, medians = ResultTable(), list(map(median, memory))
        table.print_row("Calls", call_count, "{:,}")
        table.print_row("Segments", daemon.sum_metric("segscore_segments_total"), "{:,.0f}")
        table.print_row("Model swaps", len(daemon.get_events("swapped")), "{}")
        table.print_row(
            "Calls that went wrong", failure_count + len(daemon.get_events("fault")), "{}", 0
        )
        for i, resident in enumerate(medians):
            span = f"{i * minutes / INTERVAL_COUNT:g} to {(i + 1) * minutes / INTERVAL_COUNT:g}"
            table.print_row(f"Median resident memory, minutes {span}", resident, "{:.1f} MB")
        growth = medians[-1] - medians[1]
        table.print_row(
            "Growth from the second part to the last", growth, "{:.1f} MB", MAX_GROWTH_MB
        )
        table.print_row("Peak", read_resident_mb(daemon, peak=True), "{:.0f} MB", MAX_RESIDENT_MB)
    return table.has_missed_target


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--cores", type=float, default=0.25, help="the daemon's load to aim for")
    sys.exit(main(**vars(parser.parse_args())))
