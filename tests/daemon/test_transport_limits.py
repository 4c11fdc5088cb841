import asyncio
import json
import select
import sys
import time
from contextlib import ExitStack, closing, suppress
from http.client import HTTPConnection, HTTPResponse, IncompleteRead

import grpc
import pytest
from processes import Daemon, wait_until
from stalled_clients import open_socket, read_until_closed, start_grpc_upload, start_http_upload

from segscore.v1 import quality_pb2 as wire
from segscore.v1.quality_pb2_grpc import QualityStub
from segscore_daemon.buffering import MAX_UNCOUNTED_BYTES, wait_for_uncounted_upload

StatusCode = grpc.StatusCode
MIB = 2**20
MAX_CONNECTIONS = 8
SERVE_WITH_LOW_LIMITS = f"""
import functools
from segscore_daemon import grpc_server, handlers, limits
from segscore_cli.main import main
grpc_server.MAX_MESSAGE_BYTES = {2 * MIB}
handlers.DaemonLimits = functools.partial(
    limits.DaemonLimits, max_buffered_bytes={5 * MIB}, write_timeout_seconds=0.3,
    read_timeout_seconds=0.6, upload_timeout_seconds=1, slow_upload_seconds=0.3,
    handshake_timeout_seconds=1, idle_timeout_seconds=1, max_http_connections={MAX_CONNECTIONS},
    max_grpc_connections={MAX_CONNECTIONS},
)
main()
"""


@pytest.fixture(scope="module")
def daemon(scorer):
    with Daemon("--threads", 1, command=[sys.executable, "-c", SERVE_WITH_LOW_LIMITS]) as daemon:
        yield daemon
    assert not daemon.get_events("fault") + daemon.get_events("library"), daemon.log
    assert all(line.startswith("{") for line in daemon.log.splitlines()), daemon.log


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


def read_status(connection):
    with HTTPResponse(connection) as response:
        response.begin()
        return response.status


def send_score_request(daemon, body):
    connection = HTTPConnection(daemon.http_address)
    connection.request("POST", "/segscore.v1.Quality/Score", body)
    return closing(connection)


def get_score_status(daemon, body):
    with send_score_request(daemon, body) as connection:
        return connection.getresponse().status


@pytest.mark.parametrize("chunked", [False, True])
def test_stalled_http_uploads_use_one_budget_and_time_out(daemon, stack, chunked):
    uploads = [
        stack.enter_context(start_http_upload(daemon.http_address, 2 * MIB, chunked=chunked))
        for _ in range(5)
    ]
    assert get_score_status(daemon, b"{}") == 200
    assert sorted(map(read_status, uploads)) == [408, 408, 429, 429, 429]
    assert get_score_status(daemon, b"{}".ljust(5 * MIB)) == 200


def test_a_slow_http_upload_times_out(daemon):
    with open_socket(daemon.http_address) as upload:
        head = "POST /segscore.v1.Quality/Score HTTP/1.1\r\nHost: localhost\r\nContent-Length: 999"
        upload.sendall(f"{head}\r\n\r\n".encode())
        while not select.select([upload], [], [], 0.1)[0]:
            upload.sendall(b" ")
        response = read_until_closed(upload)
    assert response.startswith(b"HTTP/1.1 408") and b"did not arrive in 1 seconds" in response


def test_an_unread_http_response_is_aborted(daemon):
    body = json.dumps({"segments": [{"source": "\x7f" * 99_999 + "é"}] * 45}, ensure_ascii=False)
    before = daemon.sum_metric("segscore_calls_total", face="http", code="CANCELLED")
    with send_score_request(daemon, body.encode()) as connection:
        wait_until(
            lambda: (
                daemon.sum_metric("segscore_calls_total", face="http", code="CANCELLED") > before
            ),
            10,
        )
        with pytest.raises((IncompleteRead, ConnectionError)):
            connection.getresponse().read()


def test_stalled_grpc_uploads_use_the_same_budget_and_time_out(daemon, stack):
    calls = [stack.enter_context(start_grpc_upload(daemon.address, 2**17)) for _ in range(4)]
    codes = sorted(call.exception(30).code().name for call in calls)
    assert codes == ["DEADLINE_EXCEEDED"] * 2 + ["RESOURCE_EXHAUSTED"] * 2


def test_an_upload_is_counted_before_its_timeout_once_the_process_grows():
    async def grow_during_upload():
        upload = asyncio.get_running_loop().create_future()
        waiter = asyncio.create_task(wait_for_uncounted_upload(upload, timeout_seconds=600))
        chunks = []
        while not waiter.done() and len(chunks) < 20:
            await asyncio.sleep(0.03)
            chunks.append(b"x" * (MAX_UNCOUNTED_BYTES // 2))
        return waiter.done(), upload.done()

    assert asyncio.run(grow_during_upload()) == (True, False)


def test_a_grpc_call_without_a_request_is_invalid(daemon):
    with grpc.insecure_channel(daemon.address) as channel, pytest.raises(grpc.RpcError) as error:
        channel.stream_unary("/segscore.v1.Quality/Score")(iter(()))
    assert error.value.code() == StatusCode.INVALID_ARGUMENT


def test_a_new_http_connection_evicts_the_oldest_idle_one(daemon, stack):
    idle = [stack.enter_context(open_socket(daemon.http_address)) for _ in range(MAX_CONNECTIONS)]
    assert get_score_status(daemon, b"{}") == 200
    assert select.select(idle, [], [], 0)[0] == idle[:1]


def test_grpc_connections_past_the_limit_are_closed(daemon, stack):
    connections = [stack.enter_context(open_socket(daemon.address)) for _ in range(12)]
    accepted_count = 0
    for connection in connections:
        # The server opens an accepted connection with its SETTINGS frame.
        with suppress(ConnectionError):
            accepted_count += bool(connection.recv(1))
    assert 0 < accepted_count <= MAX_CONNECTIONS


def test_idle_connections_are_closed_and_a_channel_reconnects(daemon, stack):
    stub = QualityStub(stack.enter_context(grpc.insecure_channel(daemon.address)))
    model_info = stub.GetModelInfo(wire.ModelInfoRequest(), wait_for_ready=True, timeout=30)
    connections, start = [], time.monotonic()
    for address, payload in (
        (daemon.http_address, b""),
        (daemon.http_address, b"GET /metrics HTTP/1.1\r\nHo"),
        (daemon.http_address, b"GET /metrics HTTP/1.1\r\nHost: localhost\r\n\r\n"),
        (daemon.address, b""),
    ):
        connections.append(stack.enter_context(open_socket(address)))
        connections[-1].sendall(payload)
    for connection in connections:
        read_until_closed(connection)
    assert 0.9 < time.monotonic() - start < 10
    with grpc.insecure_channel(daemon.address) as channel:
        states = []
        channel.subscribe(states.append, try_to_connect=True)
        ready, idle = grpc.ChannelConnectivity.READY, grpc.ChannelConnectivity.IDLE
        wait_until(lambda: states[-2:] == [ready, idle], 10)
        channel.unsubscribe(states.append)
    assert stub.GetModelInfo(wire.ModelInfoRequest()) == model_info
