"""SARIF, JUnit and line output, and the pre-commit hook."""

import io
import json
import random
import re
import shlex
from dataclasses import replace
from pathlib import Path

import pytest
import yaml
from junitparser import JUnitXml
from stub_engine import StubEngine
from typer.testing import CliRunner

from segscore import Highlight, Result
from segscore_cli import options
from segscore_cli.main import app
from segscore_exporters.formats import write_results

NAME = "po files/de.po"
PO = """msgid ""
msgstr "Language: de\\nContent-Type: text/plain; charset=UTF-8\\n"

msgid "Close the valve."
msgstr "Das Ventil schließen."

#, python-brace-format
msgid "Delete {name}?"
msgstr "{nom} löschen?"

msgid "Wait."
msgstr ""
"""


@pytest.fixture(autouse=True)
def repository(tmp_path, monkeypatch):
    monkeypatch.setattr(options, "_open_base_engine", lambda *_: StubEngine())
    monkeypatch.chdir(tmp_path)
    Path(NAME).parent.mkdir()
    Path(NAME).write_text(PO, encoding="utf-8")


def run_score(*arguments):
    return CliRunner().invoke(app, ["score", *arguments], catch_exceptions=False)


def render(output_format, results):
    out = io.BytesIO()
    write_results(output_format, results, out)
    return out.getvalue()


def list_locations(run):
    locations = [result["locations"][0]["physicalLocation"] for result in run["results"]]
    return [(p["artifactLocation"]["uri"], p.get("region", {}).get("startLine")) for p in locations]


def test_sarif_has_the_file_and_line_of_each_finding():
    (run,) = json.loads(run_score(str(Path(NAME).resolve()), "-f", "sarif").stdout)["runs"]
    assert set(list_locations(run)) == {("po%20files/de.po", 9), ("po%20files/de.po", 12)}
    first, last = run["results"][0], run["results"][-1]
    assert first["level"] == "error" and re.search(r"\{\{n(ame|om)}}", first["message"]["text"])
    assert (last["ruleId"], last["level"]) == ("empty_target", "warning")
    rules = {rule["id"] for rule in run["tool"]["driver"]["rules"]}
    assert rules == {result["ruleId"] for result in run["results"]}


def test_sarif_gives_no_line_in_a_package_and_no_link_in_a_message():
    highlight = Highlight("target", 0, 6, "major", "url", 1.0, "Changed.")
    result = Result("a.sdlppx", "1", "a", "[b](c)", "", "", 50, highlights=(highlight,), line=7)
    (run,) = json.loads(render("sarif", [result]))["runs"]
    assert list_locations(run) == [("a.sdlppx", None)]
    assert r"\[b\](c)" in run["results"][0]["message"]["text"]


@pytest.mark.parametrize(
    ("gate", "expected_lines", "expected_exit_code"),
    [
        ([], [9, 12], 0),
        (["--fail-under", "95"], [5, 9, 12], 1),
        (["--fail-under", "44", "--allow-untranslated"], [9], 1),
        (["--fail-under", "1", "--allow-untranslated"], [], 0),
    ],
)
def test_failures_follow_the_gate(gate, expected_lines, expected_exit_code):
    completed = run_score(NAME, "-f", "junit", *gate)
    (suite,) = JUnitXml.fromstring(completed.stdout_bytes)
    locations = [c.result[0].text.splitlines()[0] for c in suite if c.is_failure]
    expected_locations = [f"{Path(NAME)}:{line}" for line in expected_lines]
    assert locations == expected_locations
    assert (suite.name, suite.tests, suite.failures) == (str(Path(NAME)), 3, len(expected_lines))
    assert completed.exit_code == expected_exit_code
    lines = run_score(NAME, "-f", "lines", *gate).stdout.splitlines()
    assert {line.partition(": ")[0] for line in lines} == set(expected_locations)


@pytest.mark.parametrize("arguments", [["-o", "a.sarif"], ["-f", "junit", "-o", "a.xml"]])
def test_a_report_from_another_machine_is_replaced(arguments):
    assert run_score(NAME, *arguments).exit_code == 0
    report = Path(arguments[-1])
    content = report.read_bytes()
    report.write_bytes(content + b"\n")
    assert run_score(NAME, *arguments).exit_code == 0
    assert report.read_bytes() == content


def test_any_text_gives_well_formed_output():
    rng = random.Random(0)
    for count in range(20):
        results = []
        for _ in range(count):
            text = "".join(rng.choices("a<&\"'\0\x1b\n\u2028\ud800\ufffe😀]>", k=9))
            highlights = (Highlight("target", 0, 9, "major", "tag", 1.0, text),)
            name = rng.choice(["a.po", "b<\udcff\n.po"])
            results.append(Result(name, text, text, text, "", "", 50, highlights=highlights))
        assert len(json.loads(render("sarif", results))["runs"][0]["results"]) == count
        assert JUnitXml.fromstring(render("junit", results)).failures == count
        lines = render("lines", results).decode()
        assert len(lines.splitlines()) == count and "\x1b" not in lines


def test_the_pre_commit_hook_rejects_a_broken_placeholder_but_not_an_empty_target():
    (hook,) = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())
    assert [n for n in (NAME, "app.ts", "de.pot") if re.search(hook["files"], n)] == [NAME]
    arguments = [*shlex.split(hook["entry"])[2:], *hook["args"], NAME]
    assert run_score(*arguments).exit_code == 1
    Path(NAME).write_text(PO.replace("{nom}", "{name}"), encoding="utf-8")
    assert run_score(*arguments).exit_code == 0


@pytest.mark.parametrize(("severity", "expected_exit_code"), [("critical", 1), ("major", 0)])
def test_the_hook_fails_on_a_critical_highlight_at_any_score(
    monkeypatch, severity, expected_exit_code
):
    class HighlightingEngine(StubEngine):
        def _score_segment(self, segment, glossary):
            highlight = Highlight("source", 0, 4, severity, "omission", 0.9, "Missing.")
            result = super()._score_segment(segment, glossary)
            return replace(result, score=59, highlights=(highlight,))

    monkeypatch.setattr(options, "_open_base_engine", lambda *_: HighlightingEngine())
    Path(NAME).write_text(PO.partition("#,")[0], encoding="utf-8")
    (hook,) = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())
    for hook_arguments in hook["args"], []:
        completed = run_score(*shlex.split(hook["entry"])[2:], *hook_arguments, NAME)
        assert completed.exit_code == expected_exit_code
        assert completed.stdout.count("omission") == expected_exit_code
        assert completed.stderr.count("with a critical highlight") == expected_exit_code
    assert run_score(NAME, "--fail-under", "44").exit_code == 0


@pytest.mark.parametrize("other_names", [[], [NAME]])
@pytest.mark.parametrize("name", ["truncated.xlf", "missing.po"])
def test_an_unreadable_file_is_an_error_in_the_report(name, other_names):
    Path("truncated.xlf").write_text("<xliff><file>")
    completed = run_score(name, *other_names, "-f", "junit", "--fail-under", "0")
    report = JUnitXml.fromstring(completed.stdout_bytes)
    assert (completed.exit_code, report.errors, report.failures) == (2, 1, 0)
    (case,) = [case for suite in report for case in suite if case.is_error]
    assert case.classname == name and case.result[0].message in completed.stderr
    assert run_score(name, *other_names, "-o", "a.sarif").exit_code == 2
    (run,) = json.loads(Path("a.sarif").read_bytes())["runs"]
    assert (run["results"][-1]["ruleId"], list_locations(run)[-1][0]) == ("unreadable_file", name)
    assert run["invocations"] == [{"executionSuccessful": False}]


def test_a_directory_run_counts_the_skipped_key_based_files():
    def create_files(*names):
        for path in map(Path, names):
            path.parent.mkdir(exist_ok=True)
            path.touch()

    create_files("package.json", "pom.xml", "values-night/colors.xml", ".cache/de.json")
    assert "--target-file" not in run_score(".").stderr
    create_files("values-fr/strings.xml", "locales/de.json", "app_pt_BR.properties", "ja/main.ftl")
    completed = run_score(".")
    assert completed.exit_code == 0 and "Key-based files skipped: 4," in completed.stderr
    assert "--target-file" not in run_score(NAME).stderr


PLURAL_PO = r"""msgid ""
msgstr "Language: de\nPlural-Forms: nplurals=2; plural=n != 1;\n"

#, c-format
msgid "%d file\nwas copied."
msgid_plural "%d files\nwere copied."
msgstr[0] "%d Datei\n"
"wurde kopiert."
msgstr[1] "Dateien\nwurden kopiert."
"""
PLURAL_TS = """<TS version="2.1" language="de"><context><message numerus="yes">
<source>%n file(s) in %1</source><translation>
<numerusform>%n Datei in %1</numerusform>
<numerusform>%n Dateien in %2</numerusform>
</translation></message></context></TS>
"""


@pytest.mark.parametrize(
    ("name", "content", "expected_line"), [("a.po", PLURAL_PO, 9), ("a.ts", PLURAL_TS, 4)]
)
def test_a_finding_has_the_line_and_index_of_its_plural_form(name, content, expected_line):
    Path(name).write_text(content)
    (run,) = json.loads(run_score(name, "-f", "sarif").stdout)["runs"]
    assert set(list_locations(run)) == {(name, expected_line)}
    assert run_score(name, "-f", "lines").stdout.startswith(
        f"{name}:{expected_line}: Plural form 1"
    )
    assert f'line="{expected_line}"' in run_score(name, "-f", "junit").stdout
