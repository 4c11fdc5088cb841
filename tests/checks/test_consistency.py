import json
from types import SimpleNamespace

import grpc
import pytest
from stub_engine import StubEngine
from typer.testing import CliRunner

from segscore.checks import consistency
from segscore.checks.consistency import ConsistencyChecker
from segscore.results import Highlight, Result
from segscore.segments import Segment
from segscore.v1 import quality_pb2, quality_pb2_grpc
from segscore_cli import options
from segscore_cli.main import app

JOB = {
    "a.jsonl": ("Open the lid.", "Öffnen Sie den Deckel."),
    "b.jsonl": ("Open the lid.", "Machen Sie den Deckel auf."),
    "c.jsonl": ("Close the lid.", "Öffnen Sie den Deckel."),
}
JOB_FINDINGS = [("b.jsonl", "inconsistency"), ("c.jsonl", "shared_target")]


def build_results(rows):
    for number, (source, target, language) in enumerate(rows, 1):
        yield Result("a.xlf", str(number), source, target, "en", language, score=80.0)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([], []),
        ([("Go on", "Mach weiter", "de"), ("Go  on ", " Mach\xa0weiter", "de")], []),
        ([("Open", "Offen", "de"), ("Open", "Öffnen", "de"), ("Open", "Offen", "de")], ["2"]),
        ([("Open", "Offen", "de"), ("Open", "Ouvrir", "fr")], []),
        ([("Open it", "Öffnen", "de"), ("Close it", "Öffnen", "de")], ["2"]),
        ([("Open the file", "Öffnen", "de"), ("&Open Files…", "Öffnen", "de")], []),
        ([("Plan A", "Plan", "de"), ("Plan", "Plan", "de")], ["2"]),
        ([("Open", "", "de"), ("Open", "Offen", "de"), ("Open", " ", "de")], []),
    ],
)
def test_which_segments_are_flagged(rows, expected):
    assert [
        r.id for r in ConsistencyChecker().flag_results(build_results(rows)) if r.highlights
    ] == expected


def test_the_highlight_names_the_earlier_segment_and_leaves_the_score():
    _, second = ConsistencyChecker().flag_results(
        build_results([("Open", "Offen", "de"), ("Open", " Auf ", "de")])
    )
    message = "The same source is translated differently in segment 1."
    expected = Highlight("target", 1, 4, "minor", "inconsistency", 0.5, message, suggestion="Offen")
    assert second.highlights == (expected,)
    assert second.score == 80.0


def test_only_least_recently_used_sources_are_evicted(monkeypatch):
    monkeypatch.setattr(consistency, "_GENERATION_BYTES", 1000)
    rows = [("Rare", "Selten", "de")]
    for number in range(50):
        rows += [(f"Line {number}", f"Zeile {number}", "de"), ("Common", "Oft", "de")]
    rows += [("Rare", "Rar", "de"), ("Common", "Häufig", "de")]
    assert [
        r.target for r in ConsistencyChecker().flag_results(build_results(rows)) if r.highlights
    ] == ["Häufig"]


def list_job_findings(results):
    return [
        (result.file, highlight.category)
        for result in results
        for highlight in result.highlights
        if highlight.message.endswith("segment 1 of a.jsonl.")
    ]


@pytest.fixture
def job_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, (source, target) in JOB.items():
        row = {"source": source, "target": target, "source_lang": "en", "target_lang": "de"}
        (tmp_path / name).write_text(json.dumps(row))
    return [tmp_path / name for name in JOB]


def test_the_library_compares_the_files_of_a_job(job_files):
    assert list_job_findings(StubEngine().score_documents(JOB)) == JOB_FINDINGS
    assert list_job_findings(StubEngine().score_document("b.jsonl")) == []


def test_the_command_compares_the_files_of_a_job(job_files, monkeypatch):
    monkeypatch.setattr(options, "open_engine", lambda *_, **__: StubEngine())
    output = CliRunner().invoke(app, ["score", *JOB, "-f", "jsonl"]).stdout
    rows = [
        json.loads(line, object_hook=lambda d: SimpleNamespace(**d)) for line in output.splitlines()
    ]
    assert list_job_findings(rows) == JOB_FINDINGS


def test_the_daemon_compares_the_files_of_a_job(job_files, daemon):
    first, *others = ({"name": path.name, "content": path.read_bytes()} for path in job_files)
    request = quality_pb2.ScoreDocumentRequest(document=first, other_documents=others)
    with grpc.insecure_channel(daemon.address) as channel:
        responses = list(quality_pb2_grpc.QualityStub(channel).ScoreDocument(request))
    assert list_job_findings(r for response in responses for r in response.results) == JOB_FINDINGS


@pytest.mark.parametrize(
    "fields",
    [
        [{"target_lang": "pl", "plural_category": category} for category in ("few", "many")],
        [{"file": name} for name in ("pl.csv", "cs.csv")],
    ],
)
def test_plural_forms_and_files_of_unknown_language_are_not_compared(fields):
    targets = ("Kilka plików", "Wiele plików")
    segments = [Segment("Some files", t, **f) for t, f in zip(targets, fields, strict=True)]
    results = StubEngine().score_document(SimpleNamespace(segments=lambda: iter(segments)))
    assert [result.highlights for result in results] == [(), ()]
