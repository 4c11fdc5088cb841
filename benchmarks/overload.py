"""Stalled uploads, idle connections and oversized input. Exits with 1 if a target is missed.

python benchmarks/overload.py

Each oversized request is sent three times in a row. Memory is the daemon's peak resident size.
"""

import base64
import json
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial
from http.client import HTTPConnection
from pathlib import Path

import grpc
import psutil
from workload import MAX_RESIDENT_MB, Daemon, ResultTable, read_resident_mb, wait_until

from segscore.v1 import quality_pb2 as wire
from segscore_client import Client

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from stalled_clients import open_socket, read_until_closed, start_grpc_upload, start_http_upload

MIB = 2**20
UPLOAD_COUNT, UPLOAD_BYTES = 20, 60 * MIB
REJECTION_COUNT, MAX_REJECTION_CPU_SECONDS = 3, 2
LONG_TEXT = ("Close the lid before you switch the kettle on. " * 2100)[:95_000]


def get_cpu_seconds(daemon: Daemon) -> float:
    return float(sum(psutil.Process(daemon.process.pid).cpu_times()[:2]))


def report_peak_memory(daemon: Daemon, table: ResultTable, name: str) -> None:
    table.print_row(
        f"{name}: peak memory", read_resident_mb(daemon, peak=True), "{:.0f} MB", MAX_RESIDENT_MB
    )
    # Resets the peak.
    Path(f"/proc/{daemon.process.pid}/clear_refs").write_text("5")


def send_http_request(daemon: Daemon, method: str, body: bytes) -> closing[HTTPConnection]:
    connection = HTTPConnection(daemon.http_address)
    connection.request("POST", f"/segscore.v1.Quality/{method}", body)
    return closing(connection)


def measure_stalled_uploads(daemon: Daemon, table: ResultTable) -> None:
    with ExitStack() as stack:
        sockets = []
        for index in range(UPLOAD_COUNT):
            upload = start_http_upload(
                daemon.http_address, UPLOAD_BYTES, chunked=index % 2 == 1, timeout_seconds=60
            )
            sockets.append((stack.enter_context(upload), time.monotonic()))
        with Client(daemon.address) as client:
            assert client.score([("Door", "Tür")])[0].score
        # In order of closing, since those that were admitted stay open longest.
        durations = [
            time.monotonic() - start for upload, start in sockets[::-1] if read_until_closed(upload)
        ]
    table.print_row("Stalled HTTP uploads: closed after", max(durations), "{:.0f} s", 35)
    report_peak_memory(daemon, table, "Stalled HTTP uploads")
    for interval_seconds in (0, 2):
        name = f"Stalled gRPC uploads, {interval_seconds} s apart"
        with ExitStack() as stack:
            calls = []
            for _ in range(UPLOAD_COUNT):
                calls.append(stack.enter_context(start_grpc_upload(daemon.address, UPLOAD_BYTES)))
                time.sleep(interval_seconds)
            time.sleep(3)
            open_count = sum(not call.done() for call in calls)
        table.print_row(f"{name}: still open", open_count, "{}", 2)
        report_peak_memory(daemon, table, name)


def measure_idle_connections(daemon: Daemon, table: ResultTable) -> None:
    process = psutil.Process(daemon.process.pid)
    for name, address, limit in (("HTTP", daemon.http_address, 256), ("gRPC", daemon.address, 512)):
        before = process.num_fds()
        with ExitStack() as stack:
            for _ in range(800):
                stack.enter_context(open_socket(address))
            time.sleep(1)
            table.print_row(
                f"800 idle {name} connections: open", process.num_fds() - before, "{}", limit
            )
        wait_until(lambda: process.num_fds() <= before)  # noqa: B023
    report_peak_memory(daemon, table, "Idle connections")


def measure_oversized_input(daemon: Daemon, table: ResultTable) -> None:
    def call_http(method: str, build_body: Callable[[], bytes]) -> None:
        with send_http_request(daemon, method, build_body()) as connection:
            assert connection.getresponse().status in (400, 413)

    def call_grpc(method: str, build_message: Callable[[], bytes]) -> None:
        with grpc.insecure_channel(daemon.address) as channel:
            call = channel.unary_unary(f"/segscore.v1.Quality/{method}").future(build_message())
            assert call.code().name in ("RESOURCE_EXHAUSTED", "INVALID_ARGUMENT")

    row = {"source": LONG_TEXT[:400], "target": LONG_TEXT[:400]}
    content_size = 64 * MIB + 1
    cases: dict[str, Callable[[], None]] = {
        "HTTP, a 100 MiB body": partial(call_http, "Score", lambda: bytes(100 * MIB)),
        "HTTP, 100,001 segments": partial(
            call_http, "Score", lambda: json.dumps({"segments": [row] * 100_001}).encode()
        ),
        "HTTP, 20 million segments": partial(
            call_http, "Score", lambda: b'{"segments": [%b{}]}' % (b"{}," * 20_000_000)
        ),
        "HTTP, a document over 64 MiB": partial(
            call_http,
            "AnnotateDocument",
            lambda: b'{"document": {"content": "%b"}}' % base64.b64encode(bytes(content_size)),
        ),
        "gRPC, a 100 MiB request": partial(call_grpc, "Score", lambda: bytes(100 * MIB)),
        "gRPC, 20 million segments": partial(call_grpc, "Score", lambda: b"\n\0" * 20_000_000),
        "gRPC, a document over 64 MiB": partial(
            call_grpc,
            "AnnotateDocument",
            lambda: wire.AnnotateDocumentRequest(
                document={"content": bytes(content_size)}
            ).SerializeToString(),
        ),
    }
    for name, send_request in cases.items():
        before = get_cpu_seconds(daemon)
        # Repeated, since memory that a refusal retained would add up.
        for _ in range(REJECTION_COUNT):
            send_request()
        cpu_seconds = (get_cpu_seconds(daemon) - before) / REJECTION_COUNT
        table.print_row(f"{name}: CPU time", cpu_seconds, "{:.1f} s", MAX_REJECTION_CPU_SECONDS)
        report_peak_memory(daemon, table, name)


def measure_long_segment(daemon: Daemon, table: ResultTable) -> None:
    def count_calls() -> float:
        return daemon.sum_metric("segscore_admitted_calls")

    body = json.dumps({"segments": [{"source": LONG_TEXT, "target": LONG_TEXT.upper()}]}).encode()
    with send_http_request(daemon, "Score", body):
        wait_until(count_calls)
        time.sleep(1)
    before = get_cpu_seconds(daemon)
    wait_until(lambda: not count_calls(), interval_seconds=0.1)
    cpu_seconds = get_cpu_seconds(daemon) - before
    table.print_row("A long segment: CPU time after its client left", cpu_seconds, "{:.1f} s", 2)
    with send_http_request(daemon, "Score", body):
        wait_until(count_calls)
        start = time.monotonic()
        assert daemon.stop() == 0
    table.print_row("A long segment: exit after SIGTERM", time.monotonic() - start, "{:.1f} s", 15)


def main() -> int:
    table = ResultTable()
    with Daemon() as daemon:
        table.print_row("Memory at the start", read_resident_mb(daemon), "{:.0f} MB")
        report_peak_memory(daemon, table, "Start-up")
        measure_oversized_input(daemon, table)
        measure_idle_connections(daemon, table)
        measure_stalled_uploads(daemon, table)
        measure_long_segment(daemon, table)
    return table.has_missed_target


if __name__ == "__main__":
    sys.exit(main())
