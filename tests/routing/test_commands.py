"""The real commands and the real daemon."""

import base64
import json
import shutil
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import grpc
import pytest
from documents.samples import edit_content, read_segments
from processes import run_segscore

from segscore.documents import Change
from segscore.planning.quoting import QuoteOptions, quote
from segscore.v1 import routing_pb2 as wire
from segscore.v1.quality_pb2_grpc import QualityStub

BUDGET = ("--senior-share", "50%")


@pytest.fixture(scope="module")
def routed(example, daemon, tmp_path_factory):
    directory = tmp_path_factory.mktemp("routed") / "job"
    done = run_segscore("route", example, "--out", directory, *BUDGET, "--server", daemon.address)
    assert done.returncode == 0, done.stderr
    assert "Nothing is published" in done.stdout
    return directory


@pytest.fixture
def job(routed, tmp_path):
    return shutil.copytree(routed, tmp_path / "job")


def replace_target(lane, name, text, to=None):
    (to or lane).write_bytes(edit_content(lane.read_bytes(), {name: Change(text, locked=False)}))


def get_first_id(job, lane):
    segments = json.loads((job / "job.json").read_bytes())["segments"]
    return next(segment["id"] for segment in segments if segment["lane"] == lane)


def test_the_report_is_the_same_in_process(routed, example):
    done = run_segscore("route", example, *BUDGET, "--format", "json", "--threads", "1")
    assert done.stdout == (routed / "job.json").read_text("utf-8")
    assert sorted(path.name for path in routed.iterdir()) == [
        *("job.json", "kettle.de.edit.xliff", "kettle.de.senior.xliff", "original")
    ]


def test_lanes_are_returned_in_the_job_directory_or_elsewhere(job, tmp_path, example):
    senior, lane = job / "kettle.de.senior.xliff", job / "kettle.de.edit.xliff"
    senior_id, edit_id, mail = (
        get_first_id(job, "senior"),
        get_first_id(job, "edit"),
        tmp_path / "mail.xlf",
    )
    output = job / "merged.xliff"
    replace_target(lane, edit_id, "Von der Lektorin.", mail)
    refused = run_segscore("merge", job, mail, "-o", output)
    assert (refused.returncode, output.exists()) == (2, False)
    assert "missing lane" in refused.stderr

    replace_target(senior, senior_id, "Vom Lektor.")
    replace_target(mail, senior_id, "Auch von ihr.")
    done = run_segscore("merge", job, mail, "-o", output)
    assert done.returncode == 1
    assert "Auch von ihr." in done.stdout
    assert "Auch von ihr." in (job / "merges.jsonl").read_text("utf-8")
    changes = {senior_id: Change("Vom Lektor."), edit_id: Change("Von der Lektorin.")}
    assert output.read_bytes() == edit_content(example.read_bytes(), changes)
    # The earlier output lies among the lanes, but is not taken for one.
    assert json.loads(run_segscore("merge", job, "-o", output, "-f", "json").stdout)["edited"] == 1


def test_merging_again_keeps_a_proofread_result(job, tmp_path):
    output = tmp_path / "final.xliff"
    assert run_segscore("merge", job, "-o", output, "--allow-critical").returncode == 0
    replace_target(output, "1", "Korrekturgelesen.")
    refused = run_segscore("merge", job, "-o", output)
    assert (refused.returncode, "may hold edits" in refused.stderr) == (2, True)
    assert "Korrekturgelesen." in output.read_text("utf-8")


def test_an_empty_target_takes_as_long_as_in_a_quote(routed, scorer, example):
    job = json.loads((routed / "job.json").read_bytes())
    quoted = quote(scorer, example, QuoteOptions(list_segments=True))
    assert "unscored" in {segment["reason"] for segment in job["segments"]}
    assert [s["seconds"] for s in job["segments"]] == [s.seconds for s in quoted.segments]


def test_bad_input_leaves_everything_as_it_was(job, example, tmp_path):
    lane = job / "kettle.de.edit.xliff"
    (read_only := tmp_path / "a.ts").write_text("<TS></TS>")
    before = lane.read_bytes()
    for message, *arguments in (
        ("is an input", "merge", job, "-o", lane),
        ("has no job.json", "merge", tmp_path, "-o", tmp_path / "new"),
        ("already exists", "route", example, "--out", job),
        ("once for each lane", "quote", job),
        ("20% or 0.2", "route", example, "--publish-risk", "1"),
        ("only XLIFF", "route", read_only, "--out", tmp_path / "new"),
    ):
        done = run_segscore(*arguments)
        assert (done.returncode, message in done.stderr) == (2, True), done.stderr
    assert lane.read_bytes() == before
    assert not (tmp_path / "new").exists()


def test_over_grpc(daemon, routed, example):
    document = {"content": example.read_bytes(), "name": example.name}
    with grpc.insecure_channel(daemon.address, [("grpc.enable_http_proxy", 0)]) as channel:
        stub = QualityStub(channel)
        response = stub.Route(wire.RouteRequest(document=document, senior_share=0.5))
        assert [f.content for f in response.files] == [
            (routed / f.name).read_bytes() for f in response.files
        ]
        name = get_first_id(routed, "senior")
        senior, other = (file.content for file in response.files)
        lanes = [{"content": edit_content(senior, {name: Change("Neu.")})}, {"content": other}]
        merged = stub.Merge(wire.MergeRequest(document=document, job=response.job, lanes=lanes))
    assert {s.id: s.target for s in read_segments(merged.content)}[name] == "Neu."
    assert (merged.report.edited, merged.report.untouched_lanes) == (1, ["edit"])
    assert "unreviewed" in {segment.reason for segment in merged.report.critical_segments}


def test_over_http(daemon, example):
    def call(method, **body):
        request = Request(f"{daemon.url}/segscore.v1.Quality/{method}", json.dumps(body).encode())
        with build_opener(ProxyHandler({})).open(request) as response:
            return json.load(response)

    document = {"content": base64.b64encode(example.read_bytes()).decode(), "name": "a.xlf"}
    response = call("Route", document=document, publish_risk=0.3, senior_share=0.2)
    job, lanes = response["job"], [{"content": file["content"]} for file in response["files"]]
    published = [segment["risk"] for segment in job["segments"] if segment["lane"] == "publish"]
    assert job["expected_errors_let_through"] == pytest.approx(sum(published), abs=0.01)
    assert 0 < max(published) <= 0.3
    assert call("Merge", document=document, job=job, lanes=lanes)["content"] == document["content"]
    with pytest.raises(HTTPError, match="400"):
        call("Merge", document=document, job=job)
    with pytest.raises(HTTPError) as refused:
        call("Merge", document=document, lanes=lanes)
    assert b"send the job" in refused.value.read()
