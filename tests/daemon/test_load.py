import json
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

import grpc
import psutil
import pytest
from processes import COMMAND, Daemon, wait_until

from segscore import DaemonError, InputError
from segscore.engine import CHUNK_SEGMENTS
from segscore.scoring.loading.bundles import export_bundle
from segscore.scoring.loading.registry import resolve_model_directory
from segscore.v1 import quality_pb2 as wire
from segscore.v1.quality_pb2_grpc import QualityStub
from segscore_client import Client

StatusCode = grpc.StatusCode
PAIR = ("The secret door is open.", "Die Geheimtür ist offen.", "en", "de")
# Takes minutes to score, so the tests cancel it early.
SLOW_SEGMENTS = [
    {"source": f"{i} " + "secret word " * 50, "target": f"{i} " + "Geheimwort " * 50}
    for i in range(4000)
]
SLOW_XLIFF = '<xliff version="1.2"><file><body>{}</body></file></xliff>'.format(
    "".join(
        "<trans-unit><source>{source}</source><target>{target}</target></trans-unit>".format(**row)
        for row in SLOW_SEGMENTS
    )
).encode()
# Megabytes of results at no cost, since nothing is translated.
UNTRANSLATED_JSONL = (
    json.dumps({"source": "secret " * 150, "target": ""}) + "\n"
).encode() * 20_000
SERVE_WITH_LOW_LIMITS = """
import functools
from segscore_daemon import handlers, limits, server
from segscore_cli.main import main
bulk = limits.PriorityQueueConfig("bulk", thread_count=1, max_calls=2, max_bytes=30 * 2**20)
handlers.DaemonLimits = functools.partial(
    limits.DaemonLimits, bulk=bulk, max_live_streams=1, write_timeout_seconds=2
)
server.GRACE_SECONDS = 2
main()
"""


def start_limited_daemon():
    return Daemon("--threads", 1, command=[sys.executable, "-c", SERVE_WITH_LOW_LIMITS])


@pytest.fixture(scope="module")
def limited_daemon(scorer):
    with start_limited_daemon() as daemon:
        yield daemon
    assert not daemon.get_events("fault") + daemon.get_events("library"), daemon.log
    assert all(line.startswith("{") for line in daemon.log.splitlines()), daemon.log
    assert "secret" not in daemon.log.lower()


@pytest.fixture
def stub(limited_daemon):
    # With a fixed window, a reader that stops soon stops the sender.
    with grpc.insecure_channel(limited_daemon.address, [("grpc.http2.bdp_probe", 0)]) as channel:
        yield QualityStub(channel)
    wait_until_idle(limited_daemon)


def count_bulk_calls(daemon):
    return daemon.sum_metric("segscore_admitted_calls", lane="bulk")


def wait_until_idle(daemon):
    """Fail if `daemon` continues its work, which would take minutes."""
    process = psutil.Process(daemon.process.pid)
    wait_until(lambda: not count_bulk_calls(daemon), 30)
    wait_until(lambda: process.cpu_percent(0.3) < 5, 30)


def post_score_request(daemon, body):
    connection = HTTPConnection(daemon.http_address)
    connection.request("POST", "/segscore.v1.Quality/Score", json.dumps(body))
    return closing(connection)


def test_a_full_queue_rejects_only_its_own_calls_and_the_client_retries(
    limited_daemon, stub, scorer
):
    jobs = [stub.Score.future(wire.ScoreRequest(segments=SLOW_SEGMENTS)) for _ in range(2)]
    wait_until(lambda: count_bulk_calls(limited_daemon) == 2)
    with pytest.raises(grpc.RpcError) as rejection:
        stub.Score(wire.ScoreRequest(segments=SLOW_SEGMENTS[:40]))
    assert rejection.value.code() == StatusCode.RESOURCE_EXHAUSTED
    with post_score_request(limited_daemon, {"segments": SLOW_SEGMENTS[:40]}) as connection:
        response = connection.getresponse()
        assert (response.status, response.headers["Retry-After"]) == (429, "1")
    with Client(limited_daemon.address) as client, ThreadPoolExecutor(1) as thread:
        assert client.score([PAIR]) == scorer.score([PAIR])
        assert client.score([PAIR] * 20) == scorer.score([PAIR] * 20)
        rejection_count = limited_daemon.sum_metric(
            "segscore_calls_total", code="RESOURCE_EXHAUSTED"
        )
        retrying_call = thread.submit(client.score, [PAIR] * 40)
        wait_until(
            lambda: (
                limited_daemon.sum_metric("segscore_calls_total", code="RESOURCE_EXHAUSTED")
                > rejection_count
            )
        )
        assert all(job.cancel() for job in jobs)
        assert len(retrying_call.result()) == 40


@pytest.mark.parametrize("method", ["Score", "Embed", "AnnotateDocument"])
def test_a_deadline_stops_the_work(limited_daemon, stub, method):
    request = {
        "Score": wire.ScoreRequest(segments=SLOW_SEGMENTS),
        "Embed": wire.EmbedRequest(texts=[row["source"] * 2 for row in SLOW_SEGMENTS]),
        "AnnotateDocument": wire.AnnotateDocumentRequest(document={"content": SLOW_XLIFF}),
    }[method]
    with pytest.raises(grpc.RpcError) as timeout_error:
        getattr(stub, method)(request, timeout=1.5)
    assert timeout_error.value.code() == StatusCode.DEADLINE_EXCEEDED
    wait_until(
        lambda: limited_daemon.sum_metric(
            "segscore_calls_total", method=method, code="DEADLINE_EXCEEDED"
        ),
        30,
    )


def test_a_disconnect_cancels_an_http_call(limited_daemon):
    with post_score_request(limited_daemon, {"segments": SLOW_SEGMENTS}):
        wait_until(lambda: count_bulk_calls(limited_daemon))
    wait_until_idle(limited_daemon)
    assert limited_daemon.sum_metric("segscore_calls_total", face="http", code="CANCELLED") == 1


def test_killing_a_client_cancels_its_stream(limited_daemon):
    script = (
        "import sys; from segscore_client import Client\n"
        "for _ in Client(sys.argv[1]).score_bytes(sys.stdin.buffer.read()): pass"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script, limited_daemon.address], stdin=subprocess.PIPE
    ) as p:
        before = limited_daemon.sum_metric("segscore_segments_total")
        p.stdin.write(SLOW_XLIFF)
        p.stdin.close()
        wait_until(lambda: limited_daemon.sum_metric("segscore_segments_total") > before)
        p.kill()
    wait_until_idle(limited_daemon)


def test_a_stalled_reader_blocks_no_other_call_and_times_out(limited_daemon, stub):
    before = limited_daemon.sum_metric("segscore_segments_total")
    stalled = stub.ScoreDocument(
        wire.ScoreDocumentRequest(document={"content": UNTRANSLATED_JSONL})
    )
    next(stalled)
    with Client(limited_daemon.address) as client:
        assert len(client.score([PAIR] * 40)) == 40
    wait_until_idle(limited_daemon)
    assert limited_daemon.sum_metric("segscore_segments_total") - before < 10_000
    with pytest.raises(grpc.RpcError) as abort_error:
        list(stalled)
    assert "read nothing" in abort_error.value.details()


def test_live_streams_are_counted(limited_daemon, stub):
    def generate_no_requests():
        time.sleep(60)
        yield from ()

    first = stub.ScoreLive(generate_no_requests())
    wait_until(lambda: limited_daemon.sum_metric("segscore_live_streams"))
    with Client(limited_daemon.address) as client:
        with pytest.raises(DaemonError, match="RESOURCE_EXHAUSTED"):
            list(client.live([(PAIR, 1)]))
        first.cancel()
        wait_until(lambda: not limited_daemon.sum_metric("segscore_live_streams"))
        edits = [({"id": i, "source": "secret " * 500, "target": ""}, 1) for i in range(1200)]
        assert len(list(client.live(edits))) == 1200


@pytest.mark.parametrize(
    ("method", "message", "cause"),
    [
        ("Score", lambda: wire.ScoreRequest(segments=[{}] * 100_001), "100,000 segments"),
        ("Embed", lambda: wire.EmbedRequest(texts=[""] * 4097), "4,096 texts"),
        ("Score", lambda: wire.ScoreRequest(segments=[{"source": "a" * 31 * 2**20}]), "is full"),
        ("Score", lambda: wire.ScoreRequest(segments=[{"source": "a" * 66 * 2**20}]), "larger"),
    ],
)
def test_a_call_over_a_limit_is_rejected(stub, method, message, cause):
    with pytest.raises(grpc.RpcError) as rejection:
        getattr(stub, method)(message())
    assert (
        rejection.value.code() == StatusCode.RESOURCE_EXHAUSTED
        and cause in rejection.value.details()
    )


def test_metrics_and_the_log_record_calls_without_their_text(limited_daemon):
    before = limited_daemon.sum_metric("segscore_call_seconds_count", lane="keystroke")
    with Client(limited_daemon.address) as client:
        client.score([PAIR])
        with pytest.raises(InputError):
            list(client.score_bytes(b"<secret", "secret.xlf"))
        assert (
            limited_daemon.sum_metric("segscore_model_info", signature=client.info().signature) == 1
        )
    assert limited_daemon.sum_metric("segscore_call_seconds_count", lane="keystroke") == before + 1
    assert "secret" not in limited_daemon.fetch_metrics()
    line = wait_until(
        lambda: [e for e in limited_daemon.get_events("call") if e["code"] == "INVALID_ARGUMENT"]
    )[-1]
    assert (line["method"], line["face"], line["level"]) == ("ScoreDocument", "grpc", "info")


def test_sigterm_cancels_calls_after_the_grace_period(scorer):
    with start_limited_daemon() as daemon, grpc.insecure_channel(daemon.address) as channel:
        job = QualityStub(channel).Score.future(wire.ScoreRequest(segments=SLOW_SEGMENTS))
        with post_score_request(daemon, {"segments": SLOW_SEGMENTS}):
            wait_until(lambda: count_bulk_calls(daemon) == 2)
            # Repeat SIGTERM until the process exits.
            wait_until(lambda: daemon.process.terminate() or daemon.process.poll() is not None, 50)
        assert daemon.stop() == 0 and job.exception().code() in (
            StatusCode.UNAVAILABLE,
            StatusCode.CANCELLED,
        )
    assert all(line.startswith("{") for line in daemon.log.splitlines()), daemon.log


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_a_reload_while_the_model_loads_does_not_end_the_daemon():
    with subprocess.Popen([*COMMAND, "serve", "--port", "0"], stderr=subprocess.PIPE) as process:
        wait_until(
            lambda: "numpy" in Path(f"/proc/{process.pid}/maps").read_text(), interval_seconds=0.002
        )
        process.send_signal(signal.SIGUSR1)
        first_line = process.stderr.readline()
        process.terminate()
    assert b'"started"' in first_line


def test_a_model_is_swapped_without_dropping_a_call(scorer, tiny, tmp_path):
    export_bundle(tiny / "model", tmp_path / "new")
    current = tmp_path / "current"

    def swap_to(directory):
        current.unlink()
        current.symlink_to(directory)
        daemon.process.send_signal(signal.SIGUSR1)

    current.symlink_to(resolve_model_directory())
    with Daemon("--model", current) as daemon, Client(daemon.address) as client:
        old = client.info().signature
        document = client.score_bytes(UNTRANSLATED_JSONL + b'{"source": "a", "target": "b"}')
        job = client.stream([PAIR] * 3 * CHUNK_SEGMENTS)
        next(document), next(job)
        swap_to(tmp_path / "missing")
        wait_until(
            lambda: client.score([PAIR])[0].model == old and daemon.get_events("swap_failed")
        )
        swap_to(tmp_path / "new")
        wait_until(lambda: client.score([PAIR])[0].model.startswith("tiny:"))
        *_, last = document
        assert (last.model, last.score > 0) == (old, True)
        *_, last = job
        assert last.model != old and "Another model" in last.warnings[-1]
        files = psutil.Process(daemon.process.pid).open_files
        wait_until(lambda: sum(file.path.endswith("words.npy") for file in files()) == 1, 30)
        assert not daemon.sum_metric("segscore_calls_total", code="INTERNAL")


def test_a_client_balances_load_over_two_daemons_and_fails_over(scorer, daemon):
    pairs = [(f"Door {i // 100}", f"Tür {i // 100}") for i in range(6 * CHUNK_SEGMENTS)]
    with Daemon() as other, Client(f"{daemon.address}, grpc://{other.address}") as client:

        def get_call_counts():
            return [d.sum_metric("segscore_calls_total", method="Score") for d in (daemon, other)]

        wait_until(lambda: client.score([PAIR]) and get_call_counts()[1])
        wait_until(lambda: client.score([PAIR]) and get_call_counts()[0])
        before = get_call_counts()
        for _ in range(10):
            client.score([PAIR])
        assert get_call_counts() == [before[0] + 5, before[1] + 5]
        documents = [client.score_bytes(UNTRANSLATED_JSONL) for _ in range(2)]
        assert [next(document).id for document in documents] == ["1", "1"]
        # While suspended it accepts calls but never responds, so they are in flight at the kill.
        other.process.send_signal(signal.SIGSTOP)
        with ThreadPoolExecutor(1) as thread:
            job = thread.submit(client.score, pairs)
            wait_until(
                lambda: daemon.sum_metric("segscore_calls_total", method="Score") > before[0] + 5
            )
            other.process.kill()
            assert job.result() == scorer.score(pairs)
        for document in documents:
            assert [result.id for result in document] == [str(i) for i in range(2, 20_001)]


def test_stopping_one_of_two_busy_daemons_loses_no_call(daemon):
    with Daemon() as other, Client(f"{daemon.address},{other.address}") as client:

        def call_until_exit():
            while other.process.poll() is None:
                assert client.score([("Door", "")])[0].skipped == "no_target"

        with ThreadPoolExecutor(12) as threads:
            callers = [threads.submit(call_until_exit) for _ in range(12)]
            wait_until(lambda: other.sum_metric("segscore_calls_total") > 50)
            assert other.stop() == 0
        assert [caller.exception() for caller in callers] == [None] * 12


@pytest.mark.parametrize("address", ["127.0.0.1:1,", "127.0.0.1:1,[::1]:1", "127.0.0.1:x,b"])
def test_a_bad_list_of_daemons(address):
    with pytest.raises(InputError, match="list"):
        Client(address)
