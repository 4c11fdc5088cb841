import json
import shutil
import subprocess
import threading
from dataclasses import replace

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from processes import Daemon, run_segscore

from segscore import Code, DaemonError, InputError, Segment
from segscore.checks.glossary import Glossary, Term
from segscore.documents import Document
from segscore_client import Client

CORRECT_SEGMENT = Segment("The shop has 2 doors.", "Der Laden hat 2 Türen.", "en", "de", id="a")
WRONG_SEGMENT = replace(CORRECT_SEGMENT, target="Der Laden hat 7 Türen. 🚪")
GLOSSARY = Glossary([Term("shop", "Geschäft")])


@pytest.fixture(scope="module")
def client(daemon):
    with Client(daemon.address) as client:
        yield client


def test_daemon_results_match_the_library(client, scorer):
    segments = [
        CORRECT_SEGMENT,
        WRONG_SEGMENT,
        replace(CORRECT_SEGMENT, target=""),
        replace(CORRECT_SEGMENT, source_codes=(Code(0, "empty", "1"),)),
    ]
    options = {"attention": True, "glossary": GLOSSARY}
    assert client.score(segments, **options) == scorer.score(segments, **options)
    assert client.info() == scorer.info()
    assert client.score([]) == []


def test_results_preserve_segment_order(client):
    results = client.score(replace(CORRECT_SEGMENT, id=str(i)) for i in range(2200))
    assert [result.id for result in results] == [str(i) for i in range(2200)]


def test_one_bad_segment_does_not_fail_its_batch(client):
    bad, good = client.score([replace(CORRECT_SEGMENT, target="a" * 200_000), CORRECT_SEGMENT])
    assert (bad.score, bad.skipped) == (None, "invalid") and "limit" in bad.error
    assert good.score > 0


def test_a_document_sent_as_bytes(client, scorer, example):
    assert list(client.score_bytes(example.read_bytes(), str(example))) == list(
        scorer.score_document(example)
    )


def test_annotating_and_removing_through_the_daemon(client, example):
    original = example.read_bytes()
    annotated = client.annotate_bytes(original)
    assert annotated != original
    assert list(Document(annotated, "a").segments()) == list(Document(original, "a").segments())
    assert client.annotate_bytes(annotated, remove=True) == original


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "no content"), (b"<xliff version='1.2'>\n<file></xliff>", "line 2")],
)
def test_a_bad_document_is_an_invalid_argument(client, example, content, cause):
    # The name is that of a good file, which the daemon must not open.
    with pytest.raises(InputError, match=cause):
        list(client.score_bytes(content, str(example)))


def test_a_newer_revision_supersedes_a_pending_one(client):
    # While the first is being scored, the others wait.
    slow = Segment("One more word. " * 400, "Noch ein Wort. " * 400, id="slow")
    edits = [
        (slow, 1),
        *((WRONG_SEGMENT, n) for n in range(1, 30)),
        (CORRECT_SEGMENT, 30),
        (WRONG_SEGMENT, 29),
    ]
    responses = [(result.target, n) for result, n in client.live(edits) if result.id == "a"]
    assert responses[-1] == (CORRECT_SEGMENT.target, 30)
    assert len(responses) < 10


def test_an_open_live_stream_responds_and_keeps_its_glossary(client):
    responded = threading.Event()

    def generate_edits():
        yield WRONG_SEGMENT, 1
        assert responded.wait(60)
        yield CORRECT_SEGMENT, 2

    categories = []
    for result, _ in client.live(generate_edits(), glossary=GLOSSARY):
        categories.append({h.category for h in result.highlights} & {"number", "terminology"})
        responded.set()
    assert categories == [{"number", "terminology"}, {"terminology"}]


def test_a_malformed_request_is_an_invalid_argument(daemon):
    with grpc.insecure_channel(daemon.address) as channel:
        unary = channel.unary_unary("/segscore.v1.Quality/Score")
        live = channel.stream_stream("/segscore.v1.Quality/ScoreLive")
        for call in (unary.future(b"\xff"), live(iter([b"\xff"]))):
            assert call.code() == grpc.StatusCode.INVALID_ARGUMENT


def test_health(daemon):
    with grpc.insecure_channel(daemon.address) as channel:
        for service in ("", "segscore.v1.Quality"):
            request = health_pb2.HealthCheckRequest(service=service)
            assert health_pb2_grpc.HealthStub(channel).Check(request).status == 1


@pytest.mark.skipif(not shutil.which("grpcurl"), reason="grpcurl is not installed")
def test_grpcurl_lists_and_calls_the_service(daemon, scorer):
    def run_grpcurl(*arguments):
        return subprocess.check_output(["grpcurl", "-plaintext", *arguments], text=True)

    assert "segscore.v1.Quality" in run_grpcurl(daemon.address, "list")
    request = json.dumps(
        {"segments": [{"source": CORRECT_SEGMENT.source, "target": CORRECT_SEGMENT.target}]}
    )
    (result,) = json.loads(run_grpcurl("-d", request, daemon.address, "segscore.v1.Quality/Score"))[
        "results"
    ]
    assert (
        result["score"] == scorer.score([(CORRECT_SEGMENT.source, CORRECT_SEGMENT.target)])[0].score
    )


@pytest.mark.parametrize("option", ["--port", "--http-port"])
def test_a_port_in_use_is_an_error(daemon, option):
    completed = run_segscore("serve", "--port", 0, option, daemon.address.rpartition(":")[2])
    assert (completed.returncode, "port in use" in completed.stderr) == (2, True)


def test_sigterm_lets_a_call_finish_and_no_text_is_logged(scorer):
    lines = (json.dumps({"source": f"Secret {i}", "target": f"Geheim {i}"}) for i in range(400))
    with Daemon() as daemon, Client(daemon.address) as client:
        with pytest.raises(InputError):
            list(client.score_bytes(b'{"source": "Secret", '))
        results = client.score_bytes("\n".join(lines).encode())
        next(results)
        daemon.process.terminate()
        assert len(list(results)) == 399
        assert daemon.stop() == 0
        with pytest.raises(DaemonError, match="no daemon answers"):
            client.info()
    assert "Secret" not in daemon.log and "Traceback" not in daemon.log


def test_embeds_like_the_library(scorer, daemon):
    texts = ["The kettle is empty.", "Der Wasserkocher ist leer.", "Die Steuern steigen.", " "]
    vectors = scorer.embed(texts)
    with Client(daemon.address) as client:
        assert (client.embed(texts) == vectors).all()
    english, german, unrelated, blank = vectors
    assert english @ german > english @ unrelated + 0.05
    assert not blank.any()
    assert (scorer.embed(texts[:1])[0] == english).all()
