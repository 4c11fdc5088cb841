import ipaddress
import json
import secrets
import socket
import subprocess
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import pytest
from processes import COMMAND, run_segscore, wait_until

from segscore.engine import CHUNK_SEGMENTS
from segscore.results import as_dict

pytestmark = pytest.mark.skipif(not find_spec("ray"), reason="the cluster extra is not installed")


@pytest.fixture(scope="module")
def cluster(scorer):
    # Short, because Ray puts sockets in it.
    with TemporaryDirectory() as directory, pytest.MonkeyPatch.context() as patch:
        for name, value in {
            "RAY_TMPDIR": directory,
            "RAY_USAGE_STATS_ENABLED": "0",
            # On any system, this keeps Ray on loopback.
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": secrets.token_hex(),
        }.items():
            patch.setenv(name, value)
        command = [sys.executable, Path(__file__).with_name("ray_cluster.py")]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(command, **pipes, text=True) as process:
            process.address, raylet = process.stdout.readline().split()
            process.second = psutil.Process(int(raylet))
            yield process


def iter_scoring_workers(node):
    for worker in node.children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            has_model = any("words.npy" in file.path for file in worker.open_files())
            if has_model and "Map" in " ".join(worker.cmdline()):
                yield worker


def iter_listening_addresses(root):
    for process in psutil.Process(root).children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            for connection in process.net_connections():
                if connection.status == psutil.CONN_LISTEN:
                    yield ipaddress.ip_address(connection.laddr.ip.removeprefix("::ffff:"))


def test_output_matches_local_scoring_after_a_node_is_killed(cluster, scorer, tmp_path):
    # More than one dataset's worth, and the last segment disagrees with the first.
    pairs = [(f"Open door {i // 64}.", f"Tür {i // 64} öffnen.") for i in range(9 * CHUNK_SEGMENTS)]
    pairs.append(("Open door 0.", "Öffnen Sie Tür 0."))
    memory, out = tmp_path / "memory.jsonl", tmp_path / "out.jsonl"
    memory.write_text("\n".join(json.dumps({"source": s, "target": t}) for s, t in pairs))
    command = [*COMMAND, "score", memory, "-o", out, "--ray", cluster.address]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as job:
        workers = wait_until(
            lambda: list(iter_scoring_workers(cluster.second)) or job.poll() is not None, 300, 0.2
        )
        assert job.poll() is None, job.stderr.read()
        assert {address.is_loopback for address in iter_listening_addresses(cluster.pid)} == {True}
        workers[0].kill()
        print(file=cluster.stdin, flush=True)
        log = job.communicate(timeout=600)[1]
    assert job.returncode == 0 and "Traceback" not in log, log
    assert not cluster.second.is_running()
    results = [json.loads(line) for line in out.read_text("utf-8").splitlines()]
    assert results == [as_dict(result) for result in scorer.score_document(memory)]
    assert results[-1]["highlights"][-1]["category"] == "inconsistency"


def test_cluster_scorer_embeds_and_rejects_a_node_with_another_model(cluster, scorer):
    script = """
import json, sys
from segscore.cluster import ClusterScorer
with ClusterScorer(sys.argv[1]) as cluster:
    print(json.dumps([cluster.embed(["Tür", "door"]).tolist(), cluster.info().signature]))
    cluster._identity = "another"
    cluster.score([("a", "b")])
"""
    command = [sys.executable, "-c", script, cluster.address]
    completed = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert (
        "ModelError: the Ray node" in completed.stderr
        and "the command has another" in completed.stderr
    )
    assert json.loads(completed.stdout) == [
        scorer.embed(["Tür", "door"]).tolist(),
        scorer.info().signature,
    ]


def test_an_address_with_no_cluster_fails_immediately(example):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        closed_address = f"127.0.0.1:{closed.getsockname()[1]}"
        for address, cause in [(closed_address, "no Ray cluster answers"), ("local", "HOST:PORT")]:
            completed = run_segscore("score", example, "--ray", address)
            assert (completed.returncode, cause in completed.stderr) == (2, True)
