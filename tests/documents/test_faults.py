"""A process that is killed, or a disk that fills, while a file is being written."""

import errno
import os
import resource
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from documents.samples import annotate_content, build_unit, build_xliff1
from processes import COMMAND, run_segscore
from routing.jobs import RoutedJob

from segscore import files
from segscore.files import atomic_write
from segscore.planning.routing import write_folder

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's O_TMPFILE")

JOB = build_xliff1(
    "\n".join(build_unit(f"Step {n % 9}.", "Schritt.", f'id="{n}"') for n in range(400))
)
# The real command, sent SIGKILL after its output is written but before it is renamed.
SIGKILL_SCRIPT = """
import os, signal, sys
from segscore_cli.main import main

left = int(sys.argv.pop(1))
def fsync(file):
    global left
    if not (left := left - 1):
        os.kill(os.getpid(), signal.SIGKILL)
os.fsync = fsync
main()
"""


def read_directory(directory):
    paths = (p for p in directory.rglob("*") if p.is_file() and p.name != "merges.jsonl")
    return {path: path.read_bytes() for path in paths}


@pytest.fixture
def work_directory(tmp_path):
    """An annotated file, a job with an edit, and an output that `merge` must not corrupt."""
    (tmp_path / "marked.xlf").write_bytes(annotate_content(JOB))
    (tmp_path / "merged.xlf").write_bytes(JOB.encode())
    job = RoutedJob(JOB, ["senior", "edit"])
    write_folder(job.original, job.job, tmp_path / "job")
    (tmp_path / "job/sample.edit").write_bytes(job.files["edit"].replace(b"Schritt", b"Stufe"))
    return tmp_path


def build_arguments(command, work_directory):
    if command == "annotate":
        return ["annotate", work_directory / "marked.xlf", "--in-place", "--remove"]
    return ["merge", work_directory / "job", "-o", work_directory / "merged.xlf"]


@pytest.mark.parametrize(("command", "at_file"), [("annotate", 1), ("merge", 1), ("merge", 2)])
def test_kill_9_changes_nothing_and_leaves_nothing(work_directory, command, at_file):
    before = read_directory(work_directory)
    killed = subprocess.run(
        [
            sys.executable,
            "-c",
            SIGKILL_SCRIPT,
            str(at_file),
            *build_arguments(command, work_directory),
        ]
    )
    assert killed.returncode == -signal.SIGKILL
    assert read_directory(work_directory) == before
    assert run_segscore(*build_arguments(command, work_directory)).returncode == 0
    assert read_directory(work_directory).keys() == before.keys()
    assert read_directory(work_directory) != before


def test_kill_9_while_the_scores_are_awaited(work_directory, daemon):
    before = read_directory(work_directory)
    arguments = [
        "annotate",
        work_directory / "marked.xlf",
        "--in-place",
        "--server",
        daemon.address,
    ]
    daemon.process.send_signal(signal.SIGSTOP)
    try:
        with subprocess.Popen([*COMMAND, *arguments]) as process:
            wait_for_output(process, work_directory)
            process.kill()
    finally:
        daemon.process.send_signal(signal.SIGCONT)
    assert read_directory(work_directory) == before


def wait_for_output(process, directory):
    while not any(f"{directory}/#" in link for link in iter_open_files(process)):
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0.05)


def iter_open_files(process):
    for link in Path(f"/proc/{process.pid}/fd").iterdir():
        with suppress(FileNotFoundError):
            yield str(link.readlink())


@pytest.mark.parametrize("command", ["annotate", "merge"])
def test_a_write_over_the_file_size_limit_changes_nothing(work_directory, command):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))

    before = read_directory(work_directory)
    arguments = [*COMMAND, *build_arguments(command, work_directory)]
    completed = subprocess.run(
        arguments, preexec_fn=limit_file_size, capture_output=True, text=True
    )
    assert completed.returncode == 2
    assert completed.stderr.endswith(f".xlf: {os.strerror(errno.EFBIG)}\n")
    assert read_directory(work_directory) == before


def test_a_full_disk_changes_nothing(work_directory, tmp_path_factory):
    """Uses a small tmpfs in a private mount namespace."""
    private = ["unshare", "--map-root-user", "--mount"]
    disk = tmp_path_factory.mktemp("disk")
    mount = f"mount -t tmpfs -o size=16k none {disk}"
    if not shutil.which("unshare") or subprocess.run([*private, *mount.split()]).returncode:
        pytest.skip("cannot mount a private disk")
    script = f"""{mount} && cd {disk} && echo earlier > out.xlf
        "$@" merge {work_directory}/job -o merged.xlf; echo $?
        "$@" annotate {work_directory}/marked.xlf --remove -o out.xlf --force; echo $?
        ls -A; cat out.xlf"""
    completed = subprocess.run(
        [*private, "sh", "-c", script, "sh", *COMMAND], capture_output=True, text=True
    )
    assert completed.stdout.split() == ["2", "2", "out.xlf", "earlier"]
    assert completed.stderr.count(f".xlf: {os.strerror(errno.ENOSPC)}") == 2


@pytest.mark.parametrize("nameless", [True, False])
def test_a_file_is_replaced_atomically_with_its_permissions(tmp_path, monkeypatch, nameless):
    if not nameless:
        monkeypatch.setattr(files, "_FILE_DESCRIPTOR_DIRECTORY", tmp_path / "absent")
    (path := tmp_path / ("語" * 85)).write_text("old")
    path.chmod(0o640)
    with pytest.raises(KeyError), atomic_write(path) as file:
        file.write(b"half")
        raise KeyError
    assert read_directory(tmp_path) == {path: b"old"}
    with atomic_write(path) as file:
        file.write(b"new")
    assert (read_directory(tmp_path), path.stat().st_mode & 0o777) == ({path: b"new"}, 0o640)


@pytest.mark.parametrize("exists", [True, False])
def test_a_directory_is_written_atomically(tmp_path, exists):
    directory = tmp_path / "lanes"
    if exists:
        directory.mkdir()
    with pytest.raises(KeyError), files.write_directory_atomically(directory) as partial:
        (partial / "a").write_text("half")
        raise KeyError
    assert list(tmp_path.rglob("*")) == [directory] * exists
    with files.write_directory_atomically(directory) as partial:
        (partial / "a").write_text("whole")
    assert sorted(tmp_path.rglob("*")) == [directory, directory / "a"]
