import json
import re

import pytest
from stub_engine import StubEngine
from typer.testing import CliRunner

from segscore import InputError
from segscore.planning.quoting import quote
from segscore.project import Settings, find_project, open_project_engine
from segscore.project.planning import build_quote_options, build_route_options
from segscore_cli import options
from segscore_cli.main import app

PAIRS = [
    ("It holds 3 litres.", "Er fasst 8 Liter."),
    ("Use a soft brush.", "Nehmen Sie eine Banane."),
    ("Open the lid.", "Öffnen Sie den Deckel."),
    ("Open the lid.", "Machen Sie den Deckel auf."),
]


def write_job(path, pairs=PAIRS):
    units = "".join(
        f'<trans-unit id="{number}"><source>{source}</source><target>{target}</target></trans-unit>'
        for number, (source, target) in enumerate(pairs, 1)
    )
    path.parent.mkdir(exist_ok=True)
    path.write_text(
        '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2"><file original="a" '
        f'source-language="en" target-language="de"><body>{units}</body></file></xliff>',
        "utf-8",
    )
    return path


def run_command(*arguments, exit_code=0):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == exit_code, result.output
    return result.stdout


def score_rows(*arguments):
    return list(map(json.loads, run_command("score", *arguments, "-f", "jsonl").splitlines()))


@pytest.fixture
def job(tmp_path, monkeypatch):
    monkeypatch.setattr(options, "_open_base_engine", lambda *_: StubEngine())
    run_command("init", tmp_path)
    return write_job(tmp_path / "first/job.xlf")


def test_the_template_is_valid_with_and_without_its_comments(job, tmp_path):
    assert find_project(job).settings == Settings()
    path = tmp_path / "segscore.toml"
    path.write_text(re.sub(r"(?m)^# (?=\w+ = |\[\[)", "", path.read_text()))
    (tmp_path / "memory.tmx").touch()
    (tmp_path / "terms.csv").touch()
    settings = find_project(job).settings
    assert (len(settings.rules), settings.publish_risk, settings.grid["95"]) == (2, 0.05, 50)
    assert build_route_options(find_project(job)).senior_hours == 8
    with pytest.raises(InputError, match="already exists"):
        run_command("init", tmp_path)
    assert find_project(job).settings.rules


def test_a_job_reaches_zero_and_stays_there_in_the_next_job(job, tmp_path):
    assert "Need attention: 2" in run_command("score", job, "--fail-under", 64, exit_code=1)
    run_command("dismiss", job, 1, "--category", "number", "--note", "Other model")
    run_command("accept", job, 2)
    next_job = write_job(tmp_path / "second/job.xlf", PAIRS[::-1])
    for path in (job, next_job, tmp_path):
        assert "Need attention: 0" in run_command("score", path, "--fail-under", 64)
    assert [row["accepted"] for row in score_rows(next_job)] == [False, False, True, False]
    assert "Need attention: 2" in run_command("score", job, "--no-project")
    assert "Accepted by a reviewer." in run_command("score", job, "-f", "html")
    assert "segscore" not in run_command("annotate", job)

    write_job(job, [(source, target.replace("8", "9")) for source, target in PAIRS])
    assert "Need attention: 1" in run_command("score", job)


def test_decisions_are_listed_and_undone(job, tmp_path):
    run_command("dismiss", job, "--text", "banane", "--note", "A pun")
    run_command("accept", job, 1, 3)
    assert "dismissed mistranslation 'Banane'  Note: 'A pun'" in run_command("decisions", tmp_path)
    first, *others = map(json.loads, run_command("decisions", job, "-f", "jsonl").splitlines())
    assert (first["target"], len(others)) == (PAIRS[0][1], 2)
    run_command("undo", tmp_path, first["id"])
    run_command("undo", job, 2, 3)
    assert run_command("decisions", tmp_path) == ""


def test_an_inconsistency_can_be_dismissed(job):
    assert score_rows(job)[3]["highlights"]
    run_command("dismiss", job, 4)
    assert not score_rows(job)[3]["highlights"]


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        (["dismiss"], "name segment ids"),
        (["dismiss", 3], "no highlight"),
        (["dismiss", 5], "has 2 highlights"),
        (["accept", 1, 99], "no segment with the id '99'"),
        (["accept", 1, "--no-project"], "need a project"),
        (["undo", 1], "has no decision"),
    ],
)
def test_bad_input_stores_nothing(job, tmp_path, arguments, problem):
    write_job(job, [*PAIRS, ("A pear or a plum.", "Eine Banane oder eine Banane.")])
    with pytest.raises(InputError, match=problem):
        run_command(arguments[0], job, *arguments[1:])
    assert not (tmp_path / "segscore.decisions").exists()


def test_the_command_line_takes_precedence(job, tmp_path):
    (tmp_path / "segscore.toml").write_text("[thresholds]\nweak_below = 95\nfail_under = 50")
    assert "Need attention: 4 (below 95," in run_command("score", job, exit_code=1)
    assert "attention below 95" in run_command("score", job, "-f", "html", "--fail-under", 0)
    everywhere, fewer = (
        run_command("annotate", job),
        run_command("annotate", job, "--threshold", 64),
    )
    assert everywhere.count("<note") > fewer.count("<note")


def test_rates_apply_and_reference_files_are_not_billed(job, tmp_path):
    (tmp_path / "terms.csv").write_text("source,target\nlid,Deckel")
    (tmp_path / "segscore.toml").write_text(
        "glossaries = ['terms.csv']\n[rates]\nrate = 600\ncurrency = 'CHF'\ngrid.repetition = 0"
    )

    def get_quote(*arguments):
        return json.loads(run_command("quote", *arguments, "-f", "json"))

    explicit = "--rate", 600, "--currency", "CHF", "--grid", "repetition=0"
    assert get_quote(tmp_path)["price"] == get_quote(job, "--no-project", *explicit)["price"]
    assert get_quote(tmp_path, "--currency", "EUR")["currency"] == "EUR"
    project = find_project(job)
    quoted = quote(open_project_engine(project, StubEngine()), job, build_quote_options(project))
    assert float(quoted.price) == float(get_quote(tmp_path)["price"])
    with pytest.raises(InputError, match="is an input"):
        run_command("score", job, "-o", tmp_path / "terms.csv", "--force")


def test_a_projects_memory_is_used_and_not_scored(job, tmp_path):
    write_job(tmp_path / "memory.xlf", PAIRS[2:3])
    (tmp_path / "segscore.toml").write_text("memories = ['memory.xlf']")
    rows = score_rows(tmp_path)
    assert len(rows) == len(PAIRS)
    assert "|tm:" in rows[0]["model"]
    with open_project_engine(find_project(job), StubEngine()) as engine:
        assert next(engine.score_document(job)).model == rows[0]["model"]


def test_an_id_that_several_files_have_needs_its_file(job, tmp_path):
    write_job(tmp_path / "second/other.xlf", PAIRS[::-1])
    with pytest.raises(InputError, match=r"write the id as 'first/job\.xlf#1'"):
        run_command("accept", tmp_path, 1)
    assert "other.xlf#3  dismissed" in run_command("dismiss", tmp_path, "other.xlf#3")


def test_route_and_merge_follow_decisions(job, tmp_path):
    (tmp_path / "segscore.toml").write_text("checks.mistranslation = 'critical'")
    write_job(job, [(PAIRS[0][0], "Er fasst 8 Banane."), *PAIRS[1:3]])
    run_command("accept", job, 3)
    arguments = "--senior-share", "100%", "-o", (lanes := tmp_path / "lanes"), "-f", "json"
    routed = json.loads(run_command("route", job, *arguments))
    assert [segment["lane"] for segment in routed["segments"]] == ["senior", "senior", "publish"]

    def merge_lanes(exit_code):
        arguments = lanes, "-o", tmp_path / "merged.xlf", "-f", "json"
        report = json.loads(run_command("merge", *arguments, exit_code=exit_code))
        return [segment["id"] for segment in report["critical_segments"]]

    assert merge_lanes(1) == ["1", "2"]
    run_command("accept", job, 2)
    run_command("dismiss", job, 1, "--category", "number")
    assert merge_lanes(1) == ["1"]
    run_command("dismiss", job, 1)
    assert merge_lanes(0) == []


def test_a_decision_names_its_file_by_its_path_in_the_project(tmp_path):
    (tmp_path / "segscore.toml").touch()
    write_job(tmp_path / "manual" / "guide.xlf")
    other = write_job(tmp_path / "ui" / "guide.xlf", PAIRS[::-1])
    with pytest.raises(InputError, match=r"write the id as 'manual/guide\.xlf#1'"):
        run_command("accept", tmp_path, "guide.xlf#1")
    run_command("accept", tmp_path, "manual/guide.xlf#1")
    run_command("accept", other, "2")
    listed = re.findall(r"\S+#\d", run_command("decisions", tmp_path))
    assert sorted(listed) == ["manual/guide.xlf#1", "ui/guide.xlf#2"]
