"""Editors typing beside a 100,000-segment job. Exits with 1 if a target is missed.

python benchmarks/load.py DATA_DIRECTORY [--seconds 40] [--editors 20] [--whole]

Each editor sends the whole segment at every key, without waiting for responses, and moves to
another segment after five keys. The last keystroke in a segment is its latest revision, which must
get a score. Under overload an earlier one may get none.
"""

import argparse
import asyncio
import multiprocessing
import random
import sys
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from functools import partial
from itertools import count, islice
from pathlib import Path
from statistics import median, quantiles
from typing import Any

import aiohttp
import grpc
from google.protobuf.json_format import MessageToDict
from workload import (
    MAX_RESIDENT_MB,
    Daemon,
    ResultTable,
    encode_json_lines,
    iter_unique_segments,
    read_resident_mb,
    wait_until,
)

from segscore import Segment
from segscore.v1 import quality_pb2 as wire
from segscore.v1.messages import build_score_request
from segscore.v1.quality_pb2_grpc import QualityStub
from segscore_client import Client

JOB_SEGMENTS = 100_000
IDLE_CALL_COUNT = 300
# Sixty words a minute with no pause, and a call for every key.
KEYS_PER_SECOND = 5
MAX_SLOWDOWN = 5
TIMEOUT_SECONDS = 30
# Gives each channel a connection of its own.
CHANNEL_OPTIONS = [("grpc.use_local_subchannel_pool", 1)]

# Returns the target of the result, or None if the call failed or was dropped.
type SendFunction = Callable[[Segment], Awaitable[str | None]]


def simulate_keystrokes(segment: Segment) -> Iterator[Segment]:
    """Yield `segment` as it is after each keystroke of its target's last few characters."""
    for missing in range(4, -1, -1):
        yield replace(segment, target=segment.target[: len(segment.target) - missing])


@asynccontextmanager
async def connect_grpc(daemon: Daemon) -> AsyncIterator[SendFunction]:
    async def send_edit(edit: Segment) -> str | None:
        with suppress(grpc.RpcError):
            return (await stub.Score(build_score_request([edit], False, []))).results[0].target
        return None

    async with grpc.aio.insecure_channel(daemon.address, CHANNEL_OPTIONS) as channel:
        await channel.channel_ready()
        stub = QualityStub(channel)
        yield send_edit


@asynccontextmanager
async def connect_http(daemon: Daemon) -> AsyncIterator[SendFunction]:
    async def send_edit(edit: Segment) -> str | None:
        body = MessageToDict(build_score_request([edit], False, []))
        with suppress(aiohttp.ClientError):
            async with session.post("/segscore.v1.Quality/Score", json=body) as response:
                return (await response.json())["results"][0]["target"]
        return None

    async with aiohttp.ClientSession(daemon.url, raise_for_status=True) as session:
        yield send_edit


@asynccontextmanager
async def connect_live(daemon: Daemon) -> AsyncIterator[SendFunction]:
    # For each revision without a response, its segment's id and its future.
    pending: dict[int, tuple[str, asyncio.Future[str | None]]] = {}
    requests, revisions = asyncio.Queue[wire.LiveRequest](), count(1)

    async def send_edit(edit: Segment) -> str | None:
        (segment,) = build_score_request([replace(edit, id=edit.source)], False, []).segments
        revision, future = next(revisions), asyncio.get_running_loop().create_future()
        pending[revision] = segment.id, future
        requests.put_nowait(wire.LiveRequest(segment=segment, revision=revision))
        return await asyncio.shield(future)

    async def iter_requests() -> AsyncIterator[wire.LiveRequest]:
        while True:
            yield await requests.get()

    async def read_responses() -> None:
        async for response in QualityStub(channel).ScoreLive(iter_requests()):
            for revision, (segment_id, future) in list(pending.items()):
                if segment_id == response.result.id and revision <= response.revision:
                    is_answered = revision == response.revision
                    future.set_result(response.result.target if is_answered else None)
                    del pending[revision]

    async with grpc.aio.insecure_channel(daemon.address, CHANNEL_OPTIONS) as channel:
        reader = asyncio.create_task(read_responses())
        yield send_edit
        reader.cancel()


# How the editors connect, and whether the job is one `ScoreDocument` call.
SCENARIOS = {
    "gRPC, beside `Score` calls": (connect_grpc, False),
    "gRPC, beside one `ScoreDocument`": (connect_grpc, True),
    "HTTP, beside `Score` calls": (connect_http, False),
    "`ScoreLive`, beside `Score` calls": (connect_live, False),
}


async def measure_latency(send: SendFunction, edit: Segment, scheduled_time: float) -> float | None:
    """Return the seconds from `scheduled_time` to the response, or None if it was lost.

    Timing from the schedule includes any delay of the sender.
    """
    with suppress(TimeoutError):
        if await asyncio.wait_for(send(edit), TIMEOUT_SECONDS) == edit.target:
            return time.perf_counter() - scheduled_time
    return None


async def measure_idle_latencies(
    daemon: Daemon, segments: Iterator[Segment], calls: int
) -> list[Any]:
    async with connect_grpc(daemon) as send:
        return [
            await measure_latency(send, s, time.perf_counter()) for s in islice(segments, calls)
        ]


async def simulate_typing(
    connect: Callable[[], Any], segments: Iterator[Segment], editors: int, seconds: float
) -> list[list[float | None]]:
    """For each segment that was typed in, return the latencies of its keystrokes."""
    end = time.perf_counter() + seconds

    async def simulate_editor(rng: random.Random) -> list[list[float | None]]:
        async with connect() as send:
            scheduled_time, calls_by_segment = time.perf_counter() + rng.random(), []
            while scheduled_time < end:
                calls = []
                for edit in simulate_keystrokes(next(segments)):
                    scheduled_time += rng.uniform(0.5, 1.5) / KEYS_PER_SECOND
                    await asyncio.sleep(scheduled_time - time.perf_counter())
                    calls.append(asyncio.create_task(measure_latency(send, edit, scheduled_time)))
                calls_by_segment.append(calls)
            return [await asyncio.gather(*calls) for calls in calls_by_segment]

    latencies_by_editor = await asyncio.gather(
        *(simulate_editor(random.Random(seed)) for seed in range(editors))
    )
    return [latencies for editor in latencies_by_editor for latencies in editor]


def run_bulk_job(address: str, content: bytes, as_document: bool) -> None:
    from segscore.documents import Document

    with Client(address) as client:
        if as_document:
            results = client.score_bytes(content)
        else:
            results = client.score_document(Document(content))
        assert [r.id for r in results] == [str(i + 1) for i in range(JOB_SEGMENTS)]


def main(data: Path, seconds: float, editors: int, whole: bool) -> int:
    segments, table = iter_unique_segments(data), ResultTable()
    with Daemon() as daemon:

        def count_scored_segments() -> float:
            return daemon.sum_metric("segscore_segments_total", lane="bulk")

        # Each language's rules load on its first segment.
        asyncio.run(measure_idle_latencies(daemon, segments, 50))
        idle_latency = median(
            asyncio.run(measure_idle_latencies(daemon, segments, IDLE_CALL_COUNT))
        )
        table.print_row("One segment on an idle daemon, median", idle_latency * 1000, "{:.1f} ms")
        content = encode_json_lines(islice(iter_unique_segments(data), JOB_SEGMENTS))
        for name, (connect, as_document) in SCENARIOS.items():
            process = multiprocessing.get_context("spawn").Process(
                target=run_bulk_job, args=(daemon.address, content, as_document), daemon=True
            )
            before = count_scored_segments()
            process.start()
            wait_until(lambda: count_scored_segments() > before, 300)  # noqa: B023
            before, start = count_scored_segments(), time.perf_counter()
            typing = simulate_typing(partial(connect, daemon), segments, editors, seconds)
            latencies_by_segment = asyncio.run(typing)
            rate = (count_scored_segments() - before) / (time.perf_counter() - start)
            latencies = [latency for group in latencies_by_segment for latency in group]
            latest = [group[-1] for group in latencies_by_segment]
            lost_count = latest.count(None)
            # A job that is no longer running must have failed.
            lost_count += not process.is_alive()
            if whole:
                process.join()
                lost_count += process.exitcode != 0
            process.kill()
            wait_until(lambda: not daemon.sum_metric("segscore_admitted_calls"))
            times = [latency for latency in latencies if latency is not None]
            p95_latency = quantiles(times, n=20)[-1]
            table.print_row(f"{name}: keystrokes", len(latencies), "{:,}")
            table.print_row("Their median", median(times) * 1000, "{:.1f} ms")
            table.print_row("Their 95th percentile", p95_latency * 1000, "{:.1f} ms")
            table.print_row(
                "The same, over the idle time", p95_latency / idle_latency, "{:.1f}x", MAX_SLOWDOWN
            )
            latest_p95 = quantiles(filter(None, latest), n=20)[-1]
            table.print_row("Latest revisions, 95th percentile", latest_p95 * 1000, "{:.1f} ms")
            table.print_row("Latest revisions or jobs lost", lost_count, "{}", 0)
            superseded_count = latencies.count(None) - latest.count(None)
            table.print_row("Earlier revisions without a score", superseded_count, "{}")
            table.print_row("The job's segments a second meanwhile", rate, "{:.0f}")
        peak = read_resident_mb(daemon, peak=True)
        table.print_row("The daemon's peak resident memory", peak, "{:.0f} MB", MAX_RESIDENT_MB)
    return table.has_missed_target


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seconds", type=float, default=40, help="of typing, beside each job")
    parser.add_argument("--editors", type=int, default=20)
    parser.add_argument("--whole", action="store_true", help="let the jobs end, and check them")
    sys.exit(main(**vars(parser.parse_args())))
