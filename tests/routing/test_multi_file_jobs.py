"""One budget for many files, named editors, repetitions, and the commands on a directory."""

import json
import re
from dataclasses import replace

import pytest
from documents.samples import build_unit, build_xliff1, edit_content, read_segments
from routing.jobs import PARAGRAPH, PLAIN, RoutedFiles, RoutedJob
from routing.simulation import DOCUMENTS, TABLES
from stub_engine import StubEngine
from typer.testing import CliRunner

from segscore import InputError
from segscore.documents import Change
from segscore.planning.routing import RouteOptions, write_folder
from segscore.results import Highlight
from segscore.v1 import routing_pb2 as wire
from segscore_cli import options
from segscore_cli.main import app
from segscore_daemon.calls import dispatch_call

REPEATED = "Rinse the filter weekly.", "Filter spülen."


def build_file(*pairs):
    units = (build_unit(*pair, f'id="{n}"') for n, pair in enumerate(pairs, 1))
    return build_xliff1("\n".join(units)).encode()


def build_steps(numbers):
    return build_file(*((f"Step {n}.", f"Schritt {n}.") for n in numbers))


def list_targets(file):
    return [segment.target for segment in read_segments(file.content)]


def list_lane_names(routed):
    return [[segment.lane_name for segment in job.segments] for job in routed.job.files]


def run_command(*arguments, exit_code=0):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == exit_code, result.output
    return result.stdout


def test_the_senior_budget_goes_to_the_riskiest_of_all_files():
    contents = {"a.xlf": build_steps([1, 2, 3]), "b.xlf": build_steps([9, 4, 8])}
    routed = RoutedFiles(contents, lambda s: int(s.source[5]) / 10, senior_share=1 / 3)
    assert list_lane_names(routed) == [["edit"] * 3, ["senior", "edit", "senior"]]
    assert [total.segments for total in routed.job.lanes] == [2, 4, 0, 0]
    assert [*routed.files] == ["edit/a.edit.xlf", "senior/b.senior.xlf", "edit/b.edit.xlf"]


def test_editors_get_contiguous_parts_with_equal_hours():
    contents = {"a.xlf": build_steps(range(4)), "b.xlf": build_steps(range(4, 9))}
    routed = RoutedFiles(contents, editors=["a", "b", "c"])
    assert "".join(name[-1] for file in list_lane_names(routed) for name in file) == "aaabbbccc"
    assert [(t.editor, t.seconds) for t in routed.job.editors] == [(e, 180) for e in "abc"]
    del routed.files["edit.b/b.edit.b.xlf"]
    with pytest.raises(InputError, match=r"no file has come back for edit\.b of b\.xlf"):
        routed.merge_lanes()


def test_a_unit_stays_with_one_editor():
    routed = RoutedFiles({"a.sdlxliff": PARAGRAPH.encode()}, editors=["a", "b"])
    assert list_lane_names(routed) == [["edit.a", "edit.a"]]


@pytest.mark.parametrize("editors", [["a", "A"], [""], ["../a"], ["a.b"]])
def test_unusable_editor_names_are_refused(editors):
    with pytest.raises(InputError, match="editor"):
        RouteOptions(editors=editors)


@pytest.fixture
def repeated():
    other = REPEATED[0], "Jede Woche den Filter spülen."
    contents = {"a.xlf": build_file(REPEATED, REPEATED), "b.xlf": build_file(REPEATED, other)}
    contents["c.xlf"] = build_file((REPEATED[0], ""))
    return RoutedFiles(contents, lambda s: 0.9 if s.file == "a.xlf" else 0.01, publish_risk=0.1)


def test_repetitions_share_a_lane_and_follow_its_edit(repeated):
    assert {name for file in list_lane_names(repeated) for name in file} == {"senior"}
    assert [s.seconds for job in repeated.job.files for s in job.segments] == [60, 0, 0, 60, 60]
    repeated.replace_text("senior/a.senior.xlf", "Filter spülen.", "Filter abspülen.", 1)
    merged = repeated.merge_lanes()
    assert list(map(list_targets, merged.values())) == [
        ["Filter abspülen.", "Filter abspülen."],
        ["Filter abspülen.", "Jede Woche den Filter spülen."],
        ["Filter abspülen."],
    ]
    assert [file.report.propagated for file in merged.values()] == [("2",), ("1",), ("1",)]


def test_a_confirmed_repetition_keeps_its_target(repeated):
    name = "senior/a.senior.xlf"
    changes = {"1": Change("Filter abspülen."), "2": Change(state="translated")}
    repeated.files[name] = edit_content(repeated.files[name], changes)
    assert list_targets(repeated.merge_lanes()["a.xlf"]) == ["Filter abspülen.", "Filter spülen."]


def test_a_repetition_that_cannot_take_the_edit_is_a_conflict(repeated):
    repeated.replace_text("senior/a.senior.xlf", "Filter sp", '<g id="9">Filter</g> absp', 1)
    merged = repeated.merge_lanes()["b.xlf"]
    assert list_targets(merged)[0] == "Filter spülen."
    assert [(c.id, c.reason) for c in merged.report.conflicts] == [("1", "not_propagated")]


def test_an_error_in_a_propagated_edit_is_reported_in_each_file():
    content = build_file(("It holds 3 litres.", "Er fasst 3 Liter."))
    routed = RoutedFiles({"a.xlf": content, "b.xlf": content})
    routed.replace_text("edit/a.edit.xlf", "3 Liter", "30 Liter")
    reports = [file.report for file in routed.merge_lanes().values()]
    assert [[s.reason for s in r.critical_segments] for r in reports] == [["introduced"]] * 2


def test_equal_sources_with_other_contexts_are_no_repetitions():
    po = "".join(f'msgctxt "{c}"\nmsgid "Open"\nmsgstr "Öffnen"\n\n' for c in ("verb", "state"))
    units = "".join(build_unit("Open", "Öffnen", f'id="{n}" resname="key{n}"') for n in (1, 2))
    routed = RoutedFiles({"a.po": po.encode(), "b.xlf": build_xliff1(units).encode()})
    assert {s.repetition for job in routed.job.files for s in job.segments} == {0}


def test_a_file_without_its_marker_is_matched_by_source_or_refused():
    same = build_steps([3, 4])
    routed = RoutedFiles({"a.xlf": build_steps([1, 2]), "b.xlf": same, "c.xlf": same})

    def rename_file(name):
        content = routed.files.pop(f"edit/{name}.edit.xlf").replace(b"Schritt 1", b"Stufe 1")
        routed.files[f"mail {name}.xlf"] = re.sub(b"<!--.*-->", b"", content)

    rename_file("a")
    assert list_targets(routed.merge_lanes()["a.xlf"]) == ["Stufe 1.", "Schritt 2."]
    rename_file("b")
    with pytest.raises(InputError, match=r"may belong to b\.xlf or c\.xlf"):
        routed.merge_lanes()


@pytest.mark.parametrize("name", ["../a.xlf", "/a.xlf", "..\\a.xlf"])
def test_a_job_cannot_name_a_file_outside_its_directory(name):
    routed = RoutedFiles({"a.xlf": build_steps([1])})
    routed.job = replace(routed.job, files=(replace(routed.job.files[0], file=name),))
    with pytest.raises(InputError, match="not a path inside"):
        routed.merge_lanes()


def test_a_job_of_format_version_1_merges(tmp_path):
    job, directory = RoutedJob(PLAIN, ["edit"]), tmp_path / "job"
    write_folder(job.original, job.job, directory)
    segments = [{"id": str(number), "lane": "edit", "reason": ""} for number in range(1, 9)]
    record = {"format_version": 1, "id": job.job.id, "file": "sample", "sha256": job.job.sha256}
    record |= dict.fromkeys(["source_lang", "target_lang", "model"], "")
    record |= {"lanes": [], "expected_errors_let_through": 0, "warnings": [], "segments": segments}
    (directory / "job.json").write_text(json.dumps(record))
    lane = directory / "sample.edit"
    assert f"segscore copy: lane edit of job {job.job.id}." in lane.read_text()
    lane.write_text(lane.read_text().replace("Schritt 2", "Stufe 2"))
    run_command("merge", directory, lane, "-o", tmp_path / "merged.xlf")
    assert (tmp_path / "merged.xlf").read_text() == PLAIN.replace("Schritt 2", "Stufe 2")


def test_a_directory_goes_through_route_merge_and_compare(tmp_path, monkeypatch):
    monkeypatch.setattr(options, "_open_base_engine", lambda *_: StubEngine())
    job, final = tmp_path / "job", tmp_path / "final"
    contents = {"de/a.xlf": DOCUMENTS["xliff1"], "de/ui/a.po": DOCUMENTS["po"]}
    contents = {name: text.encode() for name, text in contents.items()}
    contents |= {"de/b.mqxlz": DOCUMENTS["package"], "de/c.csv": TABLES["csv"]}
    contents["memory.tmx"] = DOCUMENTS["tmx"].encode()
    for name, content in contents.items():
        (job / name).parent.mkdir(parents=True, exist_ok=True)
        (job / name).write_bytes(content)
    report = run_command(
        "route", job, "-o", job / "lanes", "--editors", "ana,bo", "--editors", "cy"
    )
    assert re.search(r"(?m)^  cy .* edit\.cy/$", report)
    (job / "lanes/hours.csv").write_text("editor,hours\nana,2\n")
    for lane in (job / "lanes").rglob("a.edit.*.xlf"):
        segments = [s for s in read_segments(lane.read_bytes()) if not s.locked]
        changes = {s.id: Change("Aufrecht lagern.") for s in segments if not s.target}
        lane.write_bytes(edit_content(lane.read_bytes(), changes))

    arguments = "merge", job / "lanes", "-o", final, "-f", "json"
    files = json.loads(run_command(*arguments, exit_code=1))["files"]
    assert {file["file"]: len(file["propagated"]) for file in files} == {
        "de/a.xlf": 0,
        "de/b.mqxlz": 1,
        "de/c.csv": 1,
        "de/ui/a.po": 0,
    }
    assert (final / "de/ui/a.po").read_bytes() == contents["de/ui/a.po"]
    assert (final / "de/c.csv").read_bytes() == TABLES["csv"].replace(
        b"upright.;", b"upright.;Aufrecht lagern."
    )
    comparison = json.loads(run_command("compare", job, final, "-f", "json"))
    assert (comparison["total"]["edited"], comparison["only_before"]) == (3, ["memory.tmx"])

    (final / "de/c.csv").write_text("source,target\nproofread,gelesen\n")
    with pytest.raises(InputError, match="may hold edits"):
        run_command(*arguments)


def test_the_daemon_routes_and_merges_several_documents():
    documents = [{"name": name, "content": build_file(REPEATED)} for name in ("a.xlf", "x/a.xlf")]
    request = wire.RouteRequest(documents=documents, editors=["ana"], context=0)
    response = dispatch_call("Route", StubEngine(), request)
    assert [file.name for file in response.files] == [
        "edit.ana/a.edit.ana.xlf",
        "edit.ana/x/a.edit.ana.xlf",
    ]
    first, second = (file.content for file in response.files)
    lanes = [{"content": second}, {"content": first.replace(b"Filter sp", b"Sieb sp")}]
    request = wire.MergeRequest(documents=documents, job=response.job, lanes=lanes)
    files = dispatch_call("Merge", StubEngine(), request).files
    assert [(f.report.file, list(f.report.propagated), list_targets(f)) for f in files] == [
        ("a.xlf", [], ["Sieb spülen."]),
        ("x/a.xlf", ["1"], ["Sieb spülen."]),
    ]


def test_the_summary_shows_an_editor_who_changed_nothing(tmp_path):
    contents = {"a.xlf": build_file(REPEATED), "b.xlf": build_file(REPEATED)}
    routed = RoutedFiles(contents | {"c.xlf": build_steps([1])}, editors=["ana", "ben"])
    write_folder(routed.originals, routed.job, tmp_path / "lanes")
    lane = tmp_path / "lanes/edit.ana/a.edit.ana.xlf"
    lane.write_bytes(lane.read_bytes().replace(b"Filter sp", b"Filter absp"))
    output = run_command("merge", tmp_path / "lanes", "-o", tmp_path / "final")
    assert "Lane edit.ana: 2 of 2 segments changed or confirmed." in output
    assert "Lane edit.ben: 0 of 1 segments changed or confirmed." in output
    assert re.findall(r"Nothing was changed or confirmed in the (\S+)", output) == ["edit.ben"]


def test_a_disagreement_between_deliveries_is_printed_once(tmp_path):
    routed = RoutedFiles({"a.xlf": build_steps([1])})
    write_folder(routed.originals, routed.job, tmp_path / "lanes")
    deliveries = [tmp_path / "Stufe.xlf", tmp_path / "Phase.xlf"]
    for path in deliveries:
        path.write_bytes(routed.files["edit/a.edit.xlf"].replace(b"Schritt", path.stem.encode()))
    output = run_command(
        "merge", tmp_path / "lanes", *deliveries, "-o", tmp_path / "o", exit_code=1
    )
    assert [output.count(text) for text in ("Conflict:", "Stufe 1.", "Phase 1.")] == [1, 1, 1]


def test_a_missing_editor_is_named_once():
    routed = RoutedFiles({"a.xlf": build_steps([1]), "b.xlf": build_steps([2])})
    routed.files.clear()
    with pytest.raises(
        InputError, match=r"lane: no file has come back for edit of a\.xlf, b\.xlf;"
    ):
        routed.merge_lanes()


def test_an_unreviewed_critical_highlight_keeps_its_message():
    routed = RoutedFiles({"a.xlf": build_steps([1])})
    (file,) = routed.job.files
    highlight = Highlight("target", 0, 7, "critical", "mistranslation", 0.9, "Another meaning.")
    entry = replace(file.segments[0], critical_highlights=(highlight,))
    routed.job = replace(routed.job, files=(replace(file, segments=(entry,)),))
    (critical,) = routed.merge_lanes()["a.xlf"].report.critical_segments
    assert critical.messages == ("Another meaning.",)


def test_compare_writes_every_output(tmp_path, monkeypatch):
    monkeypatch.setattr(options, "_open_base_engine", lambda *_: StubEngine())
    path, page, record = tmp_path / "a.xlf", tmp_path / "c.html", tmp_path / "c.json"
    path.write_bytes(build_steps([1]))
    run_command("compare", path, path, "-o", page, "-o", record)
    assert "<html" in page.read_text("utf-8")
    assert json.loads(record.read_bytes())
