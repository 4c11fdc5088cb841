"""Behaviour that differs on Windows: simulated elsewhere, and real there."""

import io
import os
import signal
import stat
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import pytest

from segscore import files
from segscore_cli import windows_console
from segscore_web.storage import ensure_state_directory, write_private_file

windows_only = pytest.mark.skipif(sys.platform != "win32", reason="needs Windows")


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "_RENAME_RETRY_SECONDS", (0, 0))
    (tmp_path / "job.xlf").write_bytes(b"old")
    return tmp_path / "job.xlf"


def simulate_sharing_violations(monkeypatch, count):
    error, replace = PermissionError(13, "Access is denied"), Path.replace
    error.winerror = 32
    errors = [error] * count

    def replace_or_fail(source, destination):
        if errors:
            raise errors.pop()
        return replace(source, destination)

    monkeypatch.setattr(Path, "replace", replace_or_fail)


def assert_write_fails_and_changes_nothing(path):
    with (
        pytest.raises(PermissionError, match="open in another program") as caught,
        files.atomic_write(path) as file,
    ):
        file.write(b"new")
    assert Path(caught.value.filename) == path.resolve()
    assert (path.read_bytes(), list(path.parent.iterdir())) == (b"old", [path])


def test_a_file_that_is_briefly_in_use_is_checked_again_and_replaced(path, monkeypatch):
    simulate_sharing_violations(monkeypatch, 2)
    checks = []
    with files.atomic_write(path, before_replace=lambda: checks.append(path.read_bytes())) as file:
        file.write(b"new")
    assert (path.read_bytes(), checks) == (b"new", [b"old"] * 3)


def test_a_file_that_stays_in_use_is_named_and_kept(path, monkeypatch):
    simulate_sharing_violations(monkeypatch, 3)
    assert_write_fails_and_changes_nothing(path)


@windows_only
def test_an_open_file_is_named_and_kept(path):
    with path.open("rb"):
        assert_write_fails_and_changes_nothing(path)


def test_a_failed_write_over_a_read_only_file_leaves_no_temporary_file(path):
    path.chmod(stat.S_IRUSR)
    with suppress(KeyError), files.atomic_write(path):
        raise KeyError
    assert list(path.parent.iterdir()) == [path]


def test_redirected_output_in_an_ansi_code_page_becomes_utf8(monkeypatch):
    stream = io.TextIOWrapper(io.BytesIO(), "cp1252")
    monkeypatch.setattr(sys, "stdout", stream)
    monkeypatch.setattr(sys, "stderr", None)
    windows_console.use_utf8_output()
    print("Łódź 東京", end="", flush=True)
    assert stream.buffer.getvalue() == "Łódź 東京".encode()


@pytest.mark.parametrize(
    ("event", "expected"),
    [(0, []), (1, [signal.SIGTERM]), (2, [signal.SIGTERM, "wait"])],
    ids=["ctrl+c", "ctrl+break", "close"],
)
def test_console_events_become_sigterm(monkeypatch, event, expected):
    calls = []
    monkeypatch.setattr(signal, "raise_signal", calls.append)
    fake_time = SimpleNamespace(sleep=lambda _: calls.append("wait"))
    monkeypatch.setattr(windows_console, "time", fake_time)
    assert (windows_console.handle_console_event(event), calls) == (bool(expected), expected)


@windows_only
def test_the_close_event_wakes_an_event_loop_before_the_process_is_killed():
    script = """
import asyncio, threading
from segscore_cli.windows_console import handle_console_event
from segscore_daemon.process import wait_for_stop_signal

async def main():
    thread = threading.Timer(0.2, handle_console_event, [2])
    thread.daemon = True
    thread.start()
    await wait_for_stop_signal()
    print("saved", thread.is_alive())

asyncio.run(main())
"""
    options = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True, "timeout": 25}
    assert subprocess.run([sys.executable, "-c", script], **options).stdout == "saved True\n"


def test_only_its_owner_can_read_the_editor_s_journal(tmp_path, monkeypatch):
    monkeypatch.setenv("SEGSCORE_EDITOR_DIR", str(tmp_path))
    journal = ensure_state_directory(tmp_path / "job.xlf") / "journal.jsonl"
    write_private_file(journal, b"text")
    if os.name == "nt":
        # There, mode 0o700 gives the directory an access control list that its files inherit.
        listing = subprocess.run(["icacls", journal], capture_output=True, text=True).stdout
        assert "OWNER RIGHTS" in listing and "BUILTIN\\Users" not in listing
    else:
        assert [stat.S_IMODE(p.stat().st_mode) for p in (journal.parent, journal)] == [0o700, 0o600]
