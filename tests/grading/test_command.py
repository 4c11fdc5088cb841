import base64
import json
import re
import shutil
import urllib.request

import docx
import grpc
import pytest
from processes import parse_output_rows, run_segscore

from segscore.grading import GradedDocument, Text, grade_class
from segscore.grading.rubric import MAX_POINTS
from segscore.results import as_dict
from segscore.v1 import grading_pb2 as wire
from segscore.v1.messages import from_message
from segscore.v1.quality_pb2_grpc import QualityStub


def test_json_lines_are_those_of_score_with_marks(scorer, daemon, example):
    lines = parse_output_rows(
        run_segscore("grade", example, "-f", "jsonl", "--server", daemon.address)
    )
    results = list(scorer.score_document(example))
    assert [line["score"] for line in lines] == [result.score for result in results]
    for line, result in zip(lines, results, strict=True):
        assert set(line) >= {*as_dict(result), *MAX_POINTS}
        if line["score"] is not None:
            assert line["total"] == pytest.approx(line["adequacy"] + line["fluency"])
            assert line["model"].startswith(f"{result.model}|grader:")


def test_grades_a_directory_of_mixed_submissions(class_directory, students, graded, tmp_path):
    shutil.copytree(class_directory / "students", submission_directory := tmp_path / "class")
    shutil.copy(class_directory / "source.txt", submission_directory)
    (submission_directory / "free.txt").unlink()
    document = docx.Document()
    for line in students["free"].text.splitlines():
        document.add_paragraph(line)
    document.save(submission_directory / "free.DOCX")
    (submission_directory / "~$free.docx").write_bytes(b"lock")
    (submission_directory / "scan.pdf").write_bytes(b"%PDF-1.7")
    arguments = (
        "--source",
        submission_directory / "source.txt",
        submission_directory,
        "--feedback",
        tmp_path / "pages",
    )
    process = run_segscore("grade", *arguments)
    assert process.returncode == 2 and "scan.pdf: a PDF" in process.stderr
    totals = dict(re.findall(r"(\w+)(?: +[\d.]+){4} +([\d.]+)", process.stdout))
    assert totals == {name: f"{document.marks.total:.1f}" for name, document in graded.items()}
    assert "validated on English to Chinese" in process.stdout
    assert {page.stem for page in (tmp_path / "pages").iterdir()} == {"index", *students}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("source.txt students", "name their source with --source"),
        ("--source source.txt students -o students/free.txt", "is an input"),
        ("--source source.txt students --feedback students", "new or empty directory"),
        ("--source absent.txt students", "absent.txt"),
        ("students/free.txt", "name their source with --source"),
        ("--source source.txt students --feedback new -o new/free.html", "could replace"),
        ("--source source.txt students --feedback new -o absent/class.csv", "no such directory"),
    ],
)
def test_bad_input(class_directory, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(shutil.copytree(class_directory, tmp_path / "class"))
    process = run_segscore("grade", *arguments.split())
    assert process.returncode == 2 and cause in process.stderr and "Traceback" not in process.stderr
    assert not (tmp_path / "class" / "new").exists()


def test_a_cat_file_is_not_graded_as_a_whole_text(class_directory, example):
    process = run_segscore("grade", "--source", class_directory / "source.txt", example)
    assert process.returncode == 2 and "no separate source" in process.stderr


def test_translation_of_another_source_gets_a_warning(scorer, students, graded):
    other = Text("kettle", "Never immerse the base in water. Descale the kettle every month.")
    (document,) = grade_class(scorer, other, [students["careful"]])
    assert "Little of this matches" in document.warnings[0]
    assert not any("Little of" in w for each in graded.values() for w in each.warnings)


def test_grpc_matches_the_library(daemon, source, students, graded):
    def to_message(text):
        return {"name": text.name, "content": text.text.encode()}

    request = wire.GradeRequest(
        source=to_message(source), documents=map(to_message, students.values())
    )
    with grpc.insecure_channel(daemon.address) as channel:
        stub = QualityStub(channel)
        documents = stub.Grade(request).documents
        assert [from_message(GradedDocument, d) for d in documents] == list(graded.values())
        with pytest.raises(grpc.RpcError) as error_info:
            stub.Grade(wire.GradeRequest(source=to_message(source), segments=[{"source": "a"}]))
        assert error_info.value.code() == grpc.StatusCode.INVALID_ARGUMENT


@pytest.mark.parametrize("as_file", [False, True])
def test_http(daemon, as_file):
    pair = {"source": "It is raining.", "target": "Es regnet."}
    content = base64.b64encode(json.dumps(pair).encode()).decode()
    body = {"documents": [{"content": content}]} if as_file else {"segments": [pair]}
    url = f"{daemon.url}/segscore.v1.Quality/Grade"
    with urllib.request.urlopen(url, json.dumps(body).encode()) as response:
        (document,) = json.load(response)["documents"]
    assert document["marks"] == document["segments"][0]["marks"]
    assert document["marks"]["total"] > 70
