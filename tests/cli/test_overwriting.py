import os
import stat
import sys

import pytest
from documents.samples import build_tmx, build_tu, build_unit, build_xliff1, make_result
from typer.testing import CliRunner

from segscore.engine import Engine
from segscore.errors import InputError
from segscore.overwriting import write_protected
from segscore.segments import as_segment
from segscore_cli import options
from segscore_cli.main import app


class FakeEngine(Engine):
    """Scores 30 for each segment, after calling `on_stream`."""

    embed = info = get_small_model = None

    def on_stream(self):
        pass

    def stream(self, pairs, **options):
        self.on_stream()
        return (make_result(as_segment(pair), highlights=[]) for pair in pairs)

    def close(self):
        pass


@pytest.fixture(autouse=True)
def engine(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.xlf").write_text(
        build_xliff1(build_unit("Oil the chain.", "Kette ölen.")), "utf-8"
    )
    (tmp_path / "b.xlf").write_text(
        build_xliff1(build_unit("Oil the chain.", "Öl die Kette.")), "utf-8"
    )
    (tmp_path / "a.tmx").write_text(build_tmx(build_tu("en", "Oil it.", "de", "Ölen.")), "utf-8")
    (tmp_path / "a.txt").write_text("Oil the chain guard.\nThe chain guard is loose.\n")
    engine = FakeEngine()
    monkeypatch.setattr(options, "open_engine", lambda *_, **__: engine)
    return engine


def run_command(command):
    return CliRunner().invoke(app, command.split(), catch_exceptions=False)


@pytest.mark.parametrize(
    ("command", "output_name"),
    [
        ("annotate a.xlf -o out.xlf", "out.xlf"),
        ("annotate a.xlf --remove -o out.xlf", "out.xlf"),
        ("annotate a.xlf b.xlf -o checked", "checked/b.xlf"),
        ("terms a.txt --monolingual --source-lang en -o out.csv", "out.csv"),
        ("terms a.txt --monolingual --source-lang en --min-score .01 -o out.tbx", "out.tbx"),
        ("rank a.xlf b.xlf --method score --best -o out.xlf", "out.xlf"),
        ("rank a.xlf b.xlf --method score --best -o out.txt", "out.txt"),
        ("score a.tmx --min-score 50 -o out.tmx", "out.tmx"),
        ("score a.tmx --min-score 50 -o out.tmx", "out.removed.tmx"),
    ],
)
def test_an_edited_output_is_replaced_only_with_force(tmp_path, command, output_name):
    output = tmp_path / output_name
    assert run_command(command).exit_code == run_command(command).exit_code == 0
    output.write_bytes(edited := output.read_bytes() + b"<!-- proofread -->")
    refused = CliRunner().invoke(app, command.split())
    assert refused.exit_code != 0 and "--force" in f"{refused.exception}{refused.stderr}"
    assert output.read_bytes() == edited
    assert run_command(f"{command} --force").exit_code == 0
    assert b"proofread" not in output.read_bytes()


REPORT_COMMANDS = ["score a.xlf", "rank a.xlf b.xlf --method score"]


@pytest.mark.parametrize("command", REPORT_COMMANDS)
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("terms.csv", "source,target,source_lang,target_lang,score,count\nchain,Kette\n"),
        ("best.csv", "id,source,target,source_lang,target_lang,system,rank,score\n1,a,b,,,x,1,9\n"),
        ("pairs.jsonl", '{"source": "chain", "target": "Kette"}\n'),
        ("notes.txt", "Ask the client.\n"),
        ("c.xlf", build_xliff1(build_unit("chain", "Kette"))),
    ],
)
def test_a_report_replaces_another_kind_of_file_only_with_force(tmp_path, command, name, content):
    (path := tmp_path / name).write_text(content)
    with pytest.raises(InputError, match="not recognised as a report"):
        run_command(f"{command} -f csv -o {name}")
    assert path.read_text() == content
    assert run_command(f"{command} -f csv -o {name} --force").exit_code == 0


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "txt", "html", "xlsx"])
def test_a_report_is_replaced_without_its_record(tmp_path, monkeypatch, suffix):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "a.txt"))
    for _ in range(2):
        assert run_command(f"score a.xlf -o report.{suffix}").exit_code == 0


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "txt"])
def test_reports_of_different_commands_replace_each_other(suffix):
    for command in REPORT_COMMANDS * 2:
        assert run_command(f"{command} -o report.{suffix}").exit_code == 0


def test_a_report_does_not_replace_an_unchanged_glossary():
    assert run_command("terms a.txt --monolingual --source-lang en -o out.csv").exit_code == 0
    with pytest.raises(InputError, match="not recognised as a report"):
        run_command("score a.xlf -o out.csv")


def test_a_file_annotated_in_place_does_not_count_as_an_output():
    assert run_command("annotate b.xlf --in-place").exit_code == 0
    assert run_command("annotate a.xlf -o b.xlf").exit_code == 2


@pytest.mark.parametrize(
    ("arguments", "name"), [("--in-place", "a.xlf"), ("-o b.xlf --force", "b.xlf"), ("-o c", "c")]
)
def test_a_save_during_the_run_is_kept(engine, tmp_path, arguments, name):
    saved = (tmp_path / "a.xlf").read_bytes() + b"<!-- saved -->"

    def save_file():
        (tmp_path / "saving").write_bytes(saved)
        (tmp_path / "saving").replace(tmp_path / name)

    engine.on_stream = save_file
    result = run_command(f"annotate a.xlf {arguments}")
    assert result.exit_code == 2 and "changed by another program" in result.stderr
    assert (tmp_path / name).read_bytes() == saved


def test_in_place_leaves_a_read_only_file_and_annotates_the_others(tmp_path):
    (tmp_path / "a.xlf").chmod(0o444)
    result = run_command("annotate a.xlf b.xlf --in-place")
    assert result.exit_code == 2 and "a.xlf is read-only" in result.stderr
    assert [b"<note" in (tmp_path / n).read_bytes() for n in ("a.xlf", "b.xlf")] == [False, True]


@pytest.mark.skipif(sys.platform == "win32" or os.geteuid(), reason="chown needs the superuser")
def test_in_place_keeps_the_owner_and_the_mode_or_refuses(tmp_path, monkeypatch):
    os.chown(path := tmp_path / "a.xlf", 1234, 5678)
    path.chmod(0o640)
    assert run_command("annotate a.xlf --in-place").exit_code == 0
    status = path.stat()
    assert (status.st_uid, status.st_gid, stat.S_IMODE(status.st_mode)) == (1234, 5678, 0o640)

    def deny_chown(*arguments):
        raise PermissionError

    monkeypatch.setattr(os, "chown", deny_chown)
    result = run_command("annotate a.xlf --remove --in-place")
    assert result.exit_code == 2 and "owner" in result.stderr and b"<note" in path.read_bytes()


def test_an_unwritable_state_directory_does_not_fail_the_write(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "a.txt"))
    (path := tmp_path / "empty.xlf").touch()
    with write_protected(path) as file:
        file.write(b"content")
    assert path.read_bytes() == b"content"


@pytest.mark.parametrize("min_score", ["-1", "500", "nan"])
def test_a_cleaning_threshold_outside_the_scale_is_refused(tmp_path, min_score):
    with pytest.raises(InputError, match="from 0 to 100"):
        run_command(f"score a.tmx --min-score={min_score} -o out.tmx")
    assert not list(tmp_path.glob("out*"))


@pytest.mark.parametrize("name", ["a.tmx", "out.tmx"])
def test_removed_units_cannot_replace_the_memory_or_the_output(name):
    with pytest.raises(InputError, match=r"is an input|both name"):
        run_command(f"score a.tmx --min-score 50 -o out.tmx --removed {name} --force")


def test_an_untranslated_segment_fails_the_gate_unless_allowed(tmp_path):
    content = build_xliff1(build_unit("Oil it.", "Ölen.") + build_unit("Wipe it.", "", 'id="2"'))
    (tmp_path / "half.xlf").write_text(content, "utf-8")
    result = run_command("score half.xlf --fail-under 20")
    assert result.exit_code == 1 and "Wipe it." in result.stdout
    assert run_command("score half.xlf --fail-under 20 --allow-untranslated").exit_code == 0
