import csv
import json
import shutil
import subprocess
import sys

import pytest
from processes import COMMAND, parse_output_rows, run_segscore

from segscore.documents import Document
from segscore.results import as_dict


def write_jsonl(path, *pairs):
    path.write_text("\n".join(json.dumps({"source": s, "target": t}) for s, t in pairs))
    return path


def test_library_command_and_daemon_agree(scorer, daemon, example):
    expected = [as_dict(result) for result in scorer.score_document(example, attention=True)]
    command = ("score", example, "--format", "jsonl", "--attention")
    assert parse_output_rows(run_segscore(*command)) == expected
    assert parse_output_rows(run_segscore(*command, "--server", daemon.address)) == expected


def test_a_real_file(scorer, shared):
    path = shared / "catfiles/xcode-focusios/de-focus-ios.xliff"
    results = parse_output_rows(run_segscore("score", path, "-f", "jsonl"))
    assert sum(result["score"] is not None for result in results) == 258


def test_the_table_lists_errors_and_a_summary(daemon, example):
    completed = run_segscore("score", example, "--server", daemon.address)
    assert 'Critical number "17"' in completed.stdout
    assert "Scored 7" in completed.stdout and "1 not translated" in completed.stdout
    assert (completed.returncode, completed.stderr) == (0, "")


def test_control_characters_and_markup_do_not_reach_the_terminal(daemon, tmp_path):
    path = write_jsonl(tmp_path / "a.jsonl", ("[red]Stop[/x] \x1b[2J", "Halt \x1b]0;a\x07"))
    shown = run_segscore("score", path, "--server", daemon.address).stdout
    assert "[red]Stop[/x]" in shown and "\x1b" not in shown


def test_csv_opens_in_a_spreadsheet_as_text(daemon, tmp_path):
    path = write_jsonl(tmp_path / "a.jsonl", ("=SUM(A1)", 'Zwei\n"Zeilen", größer'))
    assert (
        run_segscore("score", path, "-o", tmp_path / "a.csv", "--server", daemon.address).returncode
        == 0
    )
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        (row,) = csv.DictReader(file)
    assert (row["source"], row["target"]) == ("'=SUM(A1)", 'Zwei\n"Zeilen", größer')


@pytest.mark.parametrize(("limit", "status"), [(0, 0), (50, 1)])
def test_fail_under(daemon, example, limit, status):
    completed = run_segscore("score", example, "--fail-under", limit, "--server", daemon.address)
    assert (completed.returncode, "Scored 7" in completed.stdout) == (status, True)


def test_a_bad_file_is_reported_and_the_others_finish(daemon, example, tmp_path):
    (tmp_path / "bad.xlf").write_text("<xliff version='1.2'><file>")
    files = (tmp_path / "bad.xlf", tmp_path / "missing.tmx", example)
    completed = run_segscore("score", *files, "-f", "jsonl", "--server", daemon.address)
    assert (completed.returncode, len(completed.stdout.splitlines())) == (2, 8)
    assert "bad.xlf" in completed.stderr and "missing.tmx" in completed.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.xlf", "-o", "old.csv"], "missing.xlf"),
        (["in.jsonl", "-o", "in.jsonl"], "is an input"),
        (["in.jsonl", "-o", "out.xlf"], "--format"),
        (["in.jsonl", "-o", "nowhere/out.csv"], "No such file"),
        (["in.jsonl", "-o", "old.csv", "--model", "."], "not a model directory"),
        (["in.jsonl", "--min-score", "50"], "CLEAN.tmx"),
        (["in.jsonl", "--glossary", "missing.tbx"], "missing.tbx"),
    ],
)
def test_bad_input_gets_a_message_and_changes_nothing(tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    write_jsonl(tmp_path / "in.jsonl", ("Yes", "Ja"))
    (tmp_path / "old.csv").write_text("file,id,source,target,source_lang,target_lang,score,grade,")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    completed = run_segscore("score", *arguments)
    assert (completed.returncode, completed.stdout) == (2, "")
    assert cause in completed.stderr and "Traceback" not in completed.stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_cleaning_a_memory(daemon, tmp_path):
    unit = (
        '<tu><tuv xml:lang="en"><seg>I have 3 apples.</seg></tuv>'
        '<tuv xml:lang="de"><seg>Ich habe {} Äpfel.</seg></tuv></tu>'
    )
    memory = '<tmx version="1.4"><header srclang="en"/><body>{}</body></tmx>'
    (tmp_path / "a.tmx").write_text(memory.format(unit.format(8) + unit.format(3)), "utf-8")
    arguments = ("--min-score", 50, "-o", tmp_path / "b.tmx", "--server", daemon.address)
    assert run_segscore("score", tmp_path / "a.tmx", *arguments).returncode == 0
    assert [s.target for s in Document(tmp_path / "b.tmx").segments()] == ["Ich habe 3 Äpfel."]
    removed = Document(tmp_path / "b.removed.tmx").segments()
    assert [s.target for s in removed] == ["Ich habe 8 Äpfel."]


def test_annotating_a_directory_keeps_its_layout_and_the_originals(daemon, example, tmp_path):
    (tmp_path / "job" / "de").mkdir(parents=True)
    original = shutil.copy(example, tmp_path / "job" / "de" / "a.xlf")
    completed = run_segscore(
        "annotate", tmp_path / "job", "-o", tmp_path / "out", "--server", daemon.address
    )
    annotated = tmp_path / "out" / "de" / "a.xlf"
    assert completed.returncode == 0 and b"<note" in annotated.read_bytes()
    assert run_segscore("annotate", original, "-o", original).returncode == 2
    assert run_segscore("annotate", annotated, "--remove", "--in-place").returncode == 0
    assert annotated.read_bytes() == original.read_bytes() == example.read_bytes()


def test_help_imports_no_heavy_library():
    script = "import sys, segscore_cli.main; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert not loaded & {"numpy", "onnxruntime", "grpc", "lxml", "torch", "aiohttp", "babel"}


def test_directory_search_skips_reports_the_glossary_and_earlier_output(daemon, example, tmp_path):
    shutil.copy(example, tmp_path)
    (tmp_path / "terms.csv").write_text("source,target\nkettle,Wasserkocher\n")
    options = ("--glossary", tmp_path / "terms.csv", "--server", daemon.address)
    for name in ("a.xlsx", "a.csv", "a.jsonl", "a.jsonl"):
        assert (
            "Scored 7," in run_segscore("score", tmp_path, "-o", tmp_path / name, *options).stderr
        )
    for _ in range(2):
        completed = run_segscore("annotate", tmp_path, "-o", tmp_path / "checked", *options)
        assert (completed.returncode, "Scored 7," in completed.stderr) == (0, True)


def test_a_trailing_slash_names_a_directory(example, tmp_path):
    assert run_segscore("annotate", example, "--remove", "-o", f"{tmp_path}/new/").returncode == 0
    assert (tmp_path / "new" / example.name).is_file()


@pytest.mark.parametrize("format", ["table", "jsonl"])
def test_a_closed_pipe_is_not_a_failed_gate(daemon, example, format):
    command = [*COMMAND, "score", example, "-f", format, "--server", daemon.address]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)
