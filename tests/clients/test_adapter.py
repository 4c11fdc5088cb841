import os
import subprocess
import sys
from pathlib import Path

from clients.servers import run_recording_server

ROOT = Path(__file__).parents[2]
ADAPTER = ROOT / "examples" / "adapter.py"


def run_adapter(address, source, target):
    return subprocess.run(
        [sys.executable, ADAPTER, source, target, "en", "de"],
        capture_output=True,
        encoding="utf-8",
        env=os.environ | {"SEGSCORE_HTTP": address},
    )


def test_the_adapter_prints_the_score_and_the_highlighted_words(daemon):
    printed = run_adapter(
        daemon.http_address, "🙂 Wait 10 minutes.", "🙂 Warten Sie 40 Minuten."
    ).stdout
    assert int(printed.partition("/100")[0]) < 40
    assert "critical number “40”" in printed
    assert run_adapter(daemon.http_address, "Wait.", "").stdout == "no_target\n"


def test_the_adapter_reports_an_unreachable_daemon():
    with run_recording_server() as server:
        failed = run_adapter(f"127.0.0.1:{server.server_port}", "Wait.", "Warten.")
    assert (failed.returncode, failed.stderr) == (1, "No score: the daemon does not answer.\n")


def test_the_adapter_has_fewer_than_30_lines():
    assert len(ADAPTER.read_text(encoding="utf-8").splitlines()) < 30
