"""The editor server's persistence and access control."""

import json
import os
import re
import signal
import stat
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from editor_driver import SAMPLE_SEGMENTS, EditorProcess, build_sdlxliff
from hypothesis import given, settings
from hypothesis import strategies as st
from processes import run_segscore

from segscore.documents import Document
from segscore.errors import InputError
from segscore.project import find_project
from segscore.results import as_dict
from segscore_cli.edit import _save_on_exit
from segscore_web import workspace as workspaces
from segscore_web.draft import SegmentEdit, serialize_target
from segscore_web.job import EditorJob
from segscore_web.review import apply_decision, apply_edits
from segscore_web.storage import JsonLinesLog
from segscore_web.tag_descriptions import iter_tag_descriptions
from segscore_web.working_file import WorkingFile, get_default_output_path
from segscore_web.workspace import EditorWorkspace


@pytest.fixture
def file(tmp_path):
    (tmp_path / "job.sdlxliff").write_bytes(build_sdlxliff())
    return tmp_path / "job.sdlxliff"


def open_workspace(file, output=None):
    return EditorWorkspace(WorkingFile(file, output or get_default_output_path(file)), file.parent)


def edit_target(workspace, id, target):
    old = workspace.draft.get_segment(id)
    new = replace(old, target=target, target_codes=(), state="draft")
    workspace.store_edits("tab", [SegmentEdit(new, (serialize_target(old),))])


def read_targets(path):
    return {segment.id: segment.target for segment in Document(path).segments()}


def list_conflicts(workspace):
    return [
        (text["reason"], text["segment"]["target"]) for text in workspace.draft.conflicts.values()
    ]


def test_access_is_limited_to_the_editor_page_and_its_owner(file, daemon, tmp_path):
    file.chmod(0o600)
    (tmp_path / "terms.csv").write_text("en,de\nlid,Klappe\n")
    editor = EditorProcess(file, "--server", daemon.address, "--glossary", tmp_path / "terms.csv")
    try:
        for path in (
            "document",
            "context",
            "store",
            "save",
            "decide",
            "make_way",
            "dismiss",
            "watch",
        ):
            assert editor.request(f"/editor/{path}", {}, Authorization="Bearer guess")[0] == 401
        assert editor.request("/editor/document", {}, Origin="http://example.org")[0] == 403
        assert editor.request("/editor/document", {}, Host="example.org")[0] == 403
        assert editor.request("/", Host="example.org")[0] == 403
        for path in ("/editor/document", "/../app.py", "/job.sdlxliff"):
            assert editor.request(path)[0] == 401
        status, page = editor.request("/")
        assert status == 200
        assert editor.token not in page
        for body in ([], {"edits": 1}, {"edits": [{"segment": 1}]}, {"visits": [{"id": "1"}]}):
            assert editor.request("/editor/store", body)[0] == 400

        segment = json.loads(editor.request("/editor/document", {})[1])["segments"][5]
        scored = editor.request("/segscore.v1.Quality/Score", {"segments": [segment]})[1]
        assert "terminology" in scored
        visit = dict.fromkeys(("visit", "started", "edited"), "1") | segment
        visit |= {"editing_seconds": 2, "keystrokes": 1, "confirmed": False}
        edit = {"segment": segment | {"target": "Geheim."}, "replaces": [[segment["target"], []]]}
        for _ in range(2):
            assert editor.request("/editor/store", {"edits": [edit], "visits": [visit]})[0] == 200
        second = run_segscore(
            "edit", file, env={"SEGSCORE_EDITOR_DIR": str(editor.state_directory)}
        )
        assert second.returncode == 2
        assert "already open" in second.stderr
    finally:
        assert editor.stop() == 0
    assert read_targets(get_default_output_path(file))["6"] == "Geheim."
    assert len(next(editor.state_directory.glob("*/times.jsonl")).read_text().splitlines()) == 1
    for path in (
        get_default_output_path(file),
        editor.state_directory,
        *editor.state_directory.rglob("*"),
    ):
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0, path
        assert path.is_dir() or editor.token not in path.read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.xlf"], "no such file"),
        (["table.csv"], "only XLIFF, TMX and PO"),
        (["job.sdlxliff", "-o", "job.sdlxliff"], "is an input"),
        (["job.sdlxliff", "-o", "shorter.sdlxliff"], "not an edited copy"),
        (["job.sdlxliff", "-o", "nowhere/job.sdlxliff"], "nowhere"),
        (["job.sdlxliff", "-o", "other.sdlxliff", "--in-place"], "without -o"),
    ],
)
def test_bad_input(file, monkeypatch, arguments, message):
    monkeypatch.chdir(file.parent)
    Path("table.csv").write_text("source,target\nYes,Ja\n")
    Path("shorter.sdlxliff").write_bytes(build_sdlxliff(SAMPLE_SEGMENTS[:2]))
    completed = run_segscore("edit", *arguments, env={"SEGSCORE_EDITOR_DIR": "private"})
    assert completed.returncode == 2
    assert re.fullmatch(f"segscore: .*{message}.*\n", completed.stderr)


def test_in_place_editing_autosaves_when_idle(file, monkeypatch):
    workspace = open_workspace(file, file)
    edit_target(workspace, "6", "Neu.")
    workspace.poll_and_autosave()
    assert file.read_bytes() == build_sdlxliff()
    monkeypatch.setattr(workspaces, "AUTOSAVE_SECONDS", -1)
    workspace.poll_and_autosave()
    workspace.poll_and_autosave()
    assert file.read_bytes() == build_sdlxliff().replace(b"Der Deckel ist rot.", b"Neu.")
    assert not workspace.notice


def test_a_newer_original_is_reported(file):
    workspace = open_workspace(file)
    assert not workspace.save_document()
    os.utime(file, (time.time() + 5,) * 2)
    workspace.poll_and_autosave()
    assert "lacks those changes" in workspace.notice
    assert open_workspace(file).notice == workspace.notice


def test_an_inapplicable_or_overwritten_edit_becomes_a_conflict(file):
    workspace = open_workspace(file, file)
    edit_target(workspace, "1", "Gespeichert.")
    workspace.save_document()
    edit_target(workspace, "3", "Gesperrt.")
    edit_target(workspace, "6", "Verwaist.")
    file.write_bytes(build_sdlxliff(SAMPLE_SEGMENTS[:5]))
    assert not workspace.save_document()
    assert file.read_bytes() == build_sdlxliff(SAMPLE_SEGMENTS[:5])
    expected = [
        ("unplaced", "Gesperrt."),
        ("unplaced", "Verwaist."),
        ("overwritten", "Gespeichert."),
    ]
    assert list_conflicts(workspace) == list_conflicts(open_workspace(file, file)) == expected
    workspace.dismiss_item(next(iter(workspace.draft.conflicts)))
    assert list_conflicts(open_workspace(file, file)) == expected[1:]


def test_an_unwritable_edit_does_not_block_other_edits(file):
    workspace = open_workspace(file, file)
    edit_target(workspace, "6", "Gespeichert.")
    workspace.save_document()
    for id, target in {"1": "Eins \0", "4": "Vier.", "6": "Glocke \a"}.items():
        edit_target(workspace, id, target)
    assert "ID 1 cannot be saved" in workspace.save_document()
    assert [read_targets(file)[id] for id in "146"] == [
        SAMPLE_SEGMENTS[0][1],
        "Vier.",
        "Gespeichert.",
    ]

    workspace = open_workspace(file, file)
    assert workspace.draft.get_segment("6").target == "Glocke \a"
    assert workspace.get_status("tab")["refused"] == {
        "1": "this format cannot hold the character U+0000",
        "6": "this format cannot hold the character U+0007",
    }
    edit_target(workspace, "1", "Eins.")
    edit_target(workspace, "6", "Glocke.")
    assert not workspace.save_document()
    assert [read_targets(file)[id] for id in "146"] == ["Eins.", "Vier.", "Glocke."]


@pytest.mark.parametrize("saved", [False, True])
def test_a_change_to_tags_alone_is_a_conflict(file, saved):
    workspace = open_workspace(file, file)
    before = workspace.draft.get_segment("2")
    edit_target(workspace, "2", before.target)
    if saved:
        workspace.save_document()
    file.write_bytes(build_sdlxliff().replace(b'Sie <g id="5">', b'<g id="5">Sie '))
    workspace.save_document()
    (text,) = workspace.draft.conflicts.values()
    offsets = [code["offset"] for code in text["segment"]["target_codes"]]
    expected = ("overwritten", []) if saved else ("replaced", [8, 17, 45])
    assert (text["reason"], offsets) == expected


@pytest.mark.skipif(not hasattr(signal, "SIGHUP"), reason="no terminal hang-up here")
def test_closing_the_terminal_saves(file, daemon):
    edit_target(workspace := open_workspace(file), "6", "Neu.")
    # Under nohup, the editor would inherit an ignored SIGHUP.
    inherited = signal.signal(signal.SIGHUP, signal.SIG_DFL)
    editor = EditorProcess(file, "--server", daemon.address)
    signal.signal(signal.SIGHUP, inherited)
    try:
        assert editor.request("/editor/store", {"edits": workspace.draft.build_records()})[0] == 200
        editor.process.send_signal(signal.SIGHUP)
        assert editor.process.wait(60) == 0
    finally:
        editor.stop(kill=True)
    assert read_targets(get_default_output_path(file))["6"] == "Neu."


def test_a_failed_save_keeps_the_file_and_the_edits(file):
    workspace = open_workspace(file, file)
    edit_target(workspace, "6", "Glocke")
    file.write_text("<xliff")
    assert "cannot be read" in workspace.save_document()
    assert file.read_text() == "<xliff"
    file.unlink()
    assert not workspace.save_document()
    assert read_targets(file)["6"] == "Glocke"


def test_a_journal_of_version_1_with_the_first_segment_fields_opens(file):
    source, target, _ = SAMPLE_SEGMENTS[5]
    segment = {"source": source, "target": "Neu.", "id": "6", "state": "draft"}
    segment |= {"source_lang": "en-GB", "target_lang": "de-DE", "target_codes": []}
    records = [
        {"version": 1, "segment": segment, "replaces": [[target, []]]},
        {"version": 1, "key": "a1", "reason": "replaced", "segment": segment | {"target": "Alt."}},
    ]
    file.with_name("journal.jsonl").write_text("".join(f"{json.dumps(r)}\n" for r in records))
    workspace = open_workspace(file)
    document = EditorJob(file, workspace.file.output, {"": workspace}).get_document("tab")
    assert (document["segments"][5]["target"], document["edited_ids"]) == ("Neu.", ["6"])
    assert [conflict["segment"]["target"] for conflict in document["aside"]] == ["Alt."]


def test_an_autosave_completes_the_output_directory(tmp_path, monkeypatch):
    output, workspaces_by_prefix = tmp_path / "output", {}
    output.mkdir()
    for name in ("a", "b"):
        (tmp_path / name).mkdir()
        (file := tmp_path / name / "job.sdlxliff").write_bytes(build_sdlxliff())
        workspaces_by_prefix[f"{name}/job/"] = open_workspace(file, output / name)
    job = EditorJob(tmp_path, output, workspaces_by_prefix)
    old = dict(job.list_segments())["b/job/6"]
    edits = [
        SegmentEdit(replace(old, id=id, target="Neu."), (serialize_target(old),))
        for id in ("b/job/6", "removed/6")
    ]
    job.store_edits("tab", edits)
    monkeypatch.setattr(workspaces, "AUTOSAVE_SECONDS", -1)
    job.poll_and_autosave()
    assert [read_targets(output / name)["6"] for name in "ab"] == [old.target, "Neu."]
    (conflict,) = job.get_document("tab")["aside"]
    job.dismiss_item(conflict["key"])
    assert (conflict["reason"], job.conflict_count) == ("unplaced", 0)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            build_sdlxliff(SAMPLE_SEGMENTS[:2]).replace(
                b"<!-- kept -->",
                b'<header><tag-defs><tag id="5"><bpt>&lt;b&gt;</bpt></tag></tag-defs></header>',
            ),
            [{}, {"5": "<b>", "6": ""}],
        ),
        (
            b'<xliff version="2.0" xmlns="urn:oasis:names:tc:xliff:document:2.0" srcLang="en">'
            b'<file id="f"><unit id="u"><originalData><data id="d">&lt;br&gt;</data></originalData>'
            b'<segment><source>A<ph id="1" dataRef="d"/>b<ph id="2" disp="{n}"/></source></segment>'
            b"</unit></file></xliff>",
            [{"1": "<br>", "2": "{n}"}],
        ),
    ],
)
def test_tag_descriptions(content, expected):
    assert list(iter_tag_descriptions(Document(content))) == expected


def test_editing_withdraws_only_unused_decisions_of_the_editor(file):
    file.write_bytes(build_sdlxliff([("Lid", "", ""), ("Lid", "", ""), ("Jug", "", "")]))
    job, project = EditorJob(file, file, {"": open_workspace(file, file)}), find_project([file])
    segments = dict(job.list_segments())
    acceptance = {"action": "accept", "segment": as_dict(segments["1"])}
    apply_decision(project, job, acceptance)
    external = project.decisions.accept_segment(segments["3"])
    for id, expected_count in [("1", 2), ("2", 1), ("3", 1)]:
        edit = SegmentEdit(replace(segments[id], target="Neu"), (serialize_target(segments[id]),))
        apply_edits(project, job, "tab", [edit])
        assert len(project.decisions.list_decisions()) == expected_count
    # This decision arrives after the edit of its segment.
    apply_decision(project, job, acceptance)
    assert project.decisions.list_decisions() == [external]


def test_files_of_one_name_are_told_apart_in_decisions(tmp_path):
    jobs, project = {}, find_project([tmp_path])
    for name in ("a", "b"):
        (tmp_path / name).mkdir()
        (file := tmp_path / name / "job.sdlxliff").write_bytes(build_sdlxliff())
        jobs[name] = EditorJob(file, file, {"": open_workspace(file, file)})
    segment = jobs["a"].find_segment("6")
    apply_decision(project, jobs["a"], {"action": "accept", "segment": as_dict(segment)})
    edit = SegmentEdit(replace(segment, target="Neu"), (serialize_target(segment),))
    for name, expected in [("b", [("a/job.sdlxliff", "6")]), ("a", [])]:
        apply_edits(project, jobs[name], "tab", [edit])
        assert [(d.file, d.segment_id) for d in project.decisions.list_decisions()] == expected


def test_stopping_without_changes_says_that_nothing_was_written(file, capsys):
    _save_on_exit(EditorJob(file, get_default_output_path(file), {"": open_workspace(file)}))
    assert "nothing was written" in capsys.readouterr().err


def test_a_log_skips_a_truncated_line_and_rejects_another_version(tmp_path):
    path = tmp_path / "log"
    path.write_text('{"version": 1, "n": 1}\n{"version": 1, "n')
    JsonLinesLog(path, 1).append_records([{"n": 2}])
    assert [record["n"] for record in JsonLinesLog(path, 1).read_records()] == [1, 2]
    with pytest.raises(InputError, match="another version"):
        list(JsonLinesLog(path, 2).read_records())


STEP_STRATEGY = st.tuples(
    st.sampled_from(["type", "type", "revert", "save", "kill", "other program"]),
    st.sampled_from(["1", "4", "6"]),
)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(STEP_STRATEGY, max_size=10))
def test_the_last_text_that_was_typed_or_written_is_never_lost(steps):
    with TemporaryDirectory() as directory:
        file = Path(directory, "job.sdlxliff")
        file.write_bytes(build_sdlxliff())
        workspace, expected, unsaved, expected_conflicts = (
            open_workspace(file, file),
            read_targets(file),
            set(),
            set(),
        )
        for number, (step, id) in enumerate(steps):
            text, on_disk = f"Text {number}.", read_targets(file)[id]
            if step in ("type", "revert"):
                expected[id] = text if step == "type" else on_disk
                edit_target(workspace, id, expected[id])
                unsaved = set(workspace.draft.unsaved)
            elif step == "save":
                assert not workspace.save_document()
                unsaved = set()
            elif step == "kill":
                workspace = open_workspace(file, file)
            else:
                file.write_bytes(file.read_bytes().replace(on_disk.encode(), text.encode()))
                workspace.poll_and_autosave()
                if id in unsaved:
                    expected_conflicts.add(text)
                else:
                    expected[id] = text
        assert not workspace.save_document()
        assert read_targets(file) == expected
        assert expected_conflicts <= {text for _, text in list_conflicts(workspace)}
