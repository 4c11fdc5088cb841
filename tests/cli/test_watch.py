import random
from dataclasses import replace
from pathlib import Path

import pytest
from documents.samples import build_unit, build_xliff1, strip_annotations
from stub_engine import StubEngine
from typer.testing import CliRunner

from segscore.documents import Document
from segscore.errors import DaemonError, InputError
from segscore.project import find_project
from segscore.result_cache import CachingEngine
from segscore.segments import Code, Segment
from segscore_cli import options, watch, watcher
from segscore_cli.main import app
from segscore_cli.watcher import Watcher, WatchOptions, check_output_directory

SOURCES = ["Close the valve.", "Open the lid.", "Wait a moment."]
TARGETS = ["Das Ventil schließen.", "Die Banane öffnen.", "Einen Moment warten."]
CORRECTED = [TARGETS[0], "Den Deckel öffnen.", TARGETS[2]]


def build_content(targets):
    pairs = enumerate(zip(SOURCES, targets, strict=True))
    units = [build_unit(source, target, f'id="{index}"') for index, (source, target) in pairs]
    return build_xliff1("\n".join(units)).encode()


class RecordingEngine(StubEngine):
    def __init__(self):
        super().__init__()
        self.targets, self.error = [], None

    def _score_segment(self, segment, glossary):
        if self.error:
            raise self.error
        self.targets.append(segment.target)
        return super()._score_segment(segment, glossary)


class Job:
    def __init__(self, directory):
        self.path, self.output_directory = directory / "de/a.xlf", directory / "out"
        self.copy = self.output_directory / "de/a.xlf"
        self.path.parent.mkdir()
        self.path.write_bytes(build_content(TARGETS))
        self.engine, self.project = RecordingEngine(), find_project(directory)
        self.watcher = Watcher(
            self.engine, self.project, WatchOptions(directory, self.output_directory)
        )

    def poll(self, count=2):
        """Return the targets that were scored in `count` polls."""
        self.engine.targets.clear()
        for _ in range(count):
            self.watcher.poll_directory()
        return list(self.engine.targets)

    def read_report(self):
        return (self.output_directory / "report.html").read_text(encoding="utf-8")


@pytest.fixture
def job(tmp_path, monkeypatch):
    monkeypatch.setattr(watcher, "RETRY_SECONDS", 0)
    job = Job(tmp_path)
    assert job.poll() == TARGETS
    return job


def test_only_changed_segments_are_rescored(job):
    assert b"segscore/1" in job.copy.read_bytes() and "Banane" in job.read_report()
    assert strip_annotations(job.copy.read_bytes()) == job.path.read_bytes()
    job.path.write_bytes(build_content(CORRECTED))
    assert job.poll() == [CORRECTED[1]]
    assert job.copy.read_bytes() == build_content(CORRECTED) and "Banane" not in job.read_report()


def test_polling_ignores_outputs_and_changes_no_file(job, tmp_path):
    def read_states():
        return {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}

    states = read_states()
    assert job.poll(6) == [] and read_states() == states
    assert job.path.read_bytes() == build_content(TARGETS)
    # Nor does a watcher with another output directory read them.
    other = Watcher(job.engine, job.project, WatchOptions(tmp_path, tmp_path / "other"))
    for _ in range(4):
        other.poll_directory()
    assert list((tmp_path / "other").rglob("*.xlf")) == [tmp_path / "other/de/a.xlf"]


def test_a_half_written_file_keeps_the_previous_outputs(job, capsys):
    previous, content = job.copy.read_bytes(), build_content(CORRECTED)
    for size in (0, *sorted(random.Random(0).sample(range(1, len(content) - 2), 10))):
        job.path.write_bytes(content[:size])
        assert job.poll() == [] and job.copy.read_bytes() == previous
        assert "Banane" in job.read_report()
    assert "malformed XML" in capsys.readouterr().err
    job.poll(4)
    assert capsys.readouterr().err == ""
    job.path.write_bytes(content)
    assert job.poll() == [CORRECTED[1]]


def test_a_file_is_not_read_while_it_grows(job, capsys):
    capsys.readouterr()
    for size in range(10, 100, 10):
        job.path.write_bytes(build_content(CORRECTED)[:size])
        job.poll(1)
    assert capsys.readouterr().err == ""


def test_saving_by_rename(job):
    temporary, backup = job.path.with_name("A1B2.tmp"), job.path.with_name("C3D4.tmp")
    job.path.with_name("~$a.xlf").write_bytes(b"owner")
    temporary.write_bytes(build_content(CORRECTED))
    job.path.rename(backup)
    assert job.poll(1) == [] and "Banane" in job.read_report()
    temporary.rename(job.path)
    assert job.poll() == [CORRECTED[1]]
    assert [path.name for path in job.copy.parent.iterdir()] == ["a.xlf"]


def test_a_renamed_file_is_reported_under_its_new_name_without_rescoring(job):
    job.path.rename(job.path.with_name("b.xlf"))
    assert job.poll() == []
    assert "b.xlf" in job.read_report() and "a.xlf" not in job.read_report()


def test_a_locked_file_is_read_when_it_is_released(job, monkeypatch):
    def deny_access(path):
        raise PermissionError(13, "Permission denied", str(path))

    job.path.write_bytes(build_content(CORRECTED))
    with monkeypatch.context() as patch:
        patch.setattr(Path, "read_bytes", deny_access)
        assert job.poll(3) == []
    assert job.poll(1) == [CORRECTED[1]]


def test_an_edited_copy_is_kept_until_it_is_moved(job, capsys):
    job.copy.write_bytes(b"edited")
    job.path.write_bytes(build_content(CORRECTED))
    job.poll(5)
    assert job.copy.read_bytes() == b"edited" and "Banane" not in job.read_report()
    assert capsys.readouterr().err.count("may hold edits") == 1
    job.copy.unlink()
    job.poll(1)
    assert job.copy.read_bytes() == build_content(CORRECTED)


def test_a_link_to_the_translators_file_is_not_written_even_with_force(job, tmp_path):
    job.copy.unlink()
    job.copy.symlink_to(job.path)
    watch_options = WatchOptions(tmp_path, job.output_directory, force=True)
    job.watcher = Watcher(job.engine, job.project, watch_options)
    assert job.poll() == TARGETS and job.path.read_bytes() == build_content(TARGETS)


def test_scoring_is_retried_after_a_daemon_error(job):
    job.engine.error = DaemonError("unreachable")
    job.path.write_bytes(build_content(CORRECTED))
    assert job.poll(3) == []
    job.engine.error = None
    assert job.poll(1) == [CORRECTED[1]]


def test_a_decision_updates_the_outputs_without_rescoring(job):
    job.project.decisions.accept_segment(list(Document(job.path).segments())[1])
    assert job.poll(1) == [] and job.copy.read_bytes() == job.path.read_bytes()


def test_a_table_is_reported_but_not_copied(job, tmp_path):
    (tmp_path / "b.csv").write_text("source,target\nHello.,Hallo.\n")
    assert job.poll() == ["Hallo."] and "Hallo." in job.read_report()
    assert not (job.output_directory / "b.csv").exists()


@pytest.mark.parametrize("name", [".", "..", "de"])
def test_an_output_directory_with_other_files_is_refused(job, tmp_path, name):
    check_output_directory(tmp_path, job.output_directory)
    with pytest.raises(InputError, match=r"watched files|other files"):
        check_output_directory(tmp_path, tmp_path / name)


def test_the_command_applies_the_project_and_stops_on_interrupt(tmp_path, monkeypatch):
    def interrupt_when_written(seconds):
        if (tmp_path / "de-checked/report.html").exists() or next(polls) == 3:
            raise KeyboardInterrupt

    polls, job = iter(range(4)), Job(tmp_path)
    (tmp_path / "segscore.toml").write_text('[checks]\nmistranslation = "off"\n')
    monkeypatch.setattr(options, "_open_base_engine", lambda *_: job.engine)
    monkeypatch.setattr(watch.time, "sleep", interrupt_when_written)
    completed = CliRunner().invoke(app, ["watch", str(job.path.parent)], catch_exceptions=False)
    assert completed.exit_code == 0 and "Scored 3 of 3 segments" in completed.stderr
    assert (tmp_path / "de-checked/a.xlf").read_bytes() == job.path.read_bytes()


def test_cached_results_equal_fresh_ones():
    rng, engine = random.Random(0), CachingEngine(StubEngine())
    for _ in range(20):
        segments = [
            Segment(rng.choice(SOURCES), rng.choice([*TARGETS, ""]), id=str(i), line=i)
            for i in rng.sample(range(99), 5)
        ]
        results = engine.score(segments)
        assert results == StubEngine().score(segments)
        assert [result.line for result in results] == [segment.line for segment in segments]
        engine.trim_cache(rng.randrange(12))


def test_text_inside_a_tag_is_part_of_the_cache_key():
    engine = CachingEngine(StubEngine())
    segment = Segment("a", "b", target_codes=(Code(0, "empty", "1", "5 mg"),))
    engine.score([segment, replace(segment, target_codes=(Code(0, "empty", "1", "50 mg"),))])
    assert engine.miss_count == 2


def test_a_summary_follows_the_error_of_a_restored_file(job, capsys):
    content = job.path.read_bytes()
    job.path.write_bytes(content[:-30])
    job.poll()
    assert "a.xlf" in capsys.readouterr().err
    job.path.write_bytes(content)
    assert job.poll(4) == []
    assert capsys.readouterr().err.count("Scored 0 of 3 segments") == 1
