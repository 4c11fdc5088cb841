import base64
import json
import shutil
import ssl
import subprocess
from contextlib import closing
from http.client import HTTPConnection, HTTPSConnection

import pytest
from processes import Daemon, run_segscore

from segscore import DaemonError
from segscore.results import as_dict
from segscore_client import Client
from segscore_daemon.access import AccessPolicy

PAIR = {"source": "It weighs 2 kg.", "target": "Es wiegt 9 kg.", "source_lang": "en"}


def post_request(daemon, method, body, headers=None, tls=None):
    address = daemon.http_address
    connection = HTTPSConnection(address, context=tls) if tls else HTTPConnection(address)
    data = body if isinstance(body, bytes) else json.dumps(body)
    connection.request("POST", f"/segscore.v1.Quality/{method}", data, headers or {})
    with connection.getresponse() as response:
        reply = response.status, json.load(response)
    connection.close()
    return reply


def test_http_results_match_the_library_with_the_same_field_names(daemon, scorer):
    expected = json.loads(
        json.dumps(as_dict(scorer.score([PAIR])[0])),
        object_hook=lambda fields: {k: v for k, v in fields.items() if v is not None},
    )
    assert post_request(daemon, "Score", {"segments": [PAIR]}) == (200, {"results": [expected]})
    assert post_request(daemon, "Score", b"") == (200, {"results": []})


def test_a_document_over_http(daemon, example):
    document = {"content": base64.b64encode(example.read_bytes()).decode()}
    _, reply = post_request(daemon, "AnnotateDocument", {"document": document})
    assert b"<note" in base64.b64decode(reply["content"])


@pytest.mark.parametrize(
    "body", [b"{", b"\xff", b"[1]", {"segment": []}, {"segments": [{"source": 3}]}, {"segments": 1}]
)
def test_a_bad_body_is_an_invalid_argument(daemon, body):
    status, reply = post_request(daemon, "Score", body)
    assert (status, reply["code"]) == (400, "INVALID_ARGUMENT")


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://pages.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Host": "pages.example", "Origin": "http://pages.example"},
        {"Host": "127.0.0.1.pages.example"},
    ],
)
def test_a_foreign_origin_or_host_is_rejected(daemon, headers):
    assert post_request(daemon, "GetModelInfo", {}, headers)[0] == 403
    assert post_request(daemon, "GetModelInfo", {}, {"Origin": daemon.url})[0] == 200


@pytest.mark.parametrize(
    ("host", "is_allowed"),
    [("192.0.2.7:80", True), ("qe.example", True), ("other.example", False), ("[", False)],
)
def test_a_public_daemon_allows_ip_addresses_and_configured_hosts(host, is_allowed):
    assert (
        AccessPolicy("0.0.0.0", "token", allowed_hosts=("QE.example",)).is_allowed_host(host)
        is is_allowed
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--host", "0.0.0.0"], "token"),
        (["--tls-cert", "a.pem"], "--tls-key"),
        (["--tls-cert", __file__, "--tls-key", __file__], "PEM"),
    ],
)
def test_unsafe_or_invalid_settings_are_rejected(arguments, cause):
    completed = run_segscore("serve", "--port", 0, *arguments)
    assert (completed.returncode, cause in completed.stderr) == (2, True)


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is not installed")
def test_both_transports_support_a_token_and_tls(scorer, tmp_path):
    cert, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-out", cert, "-keyout", key]
    subprocess.run([*request.split(), *names], check=True, capture_output=True)
    tls = ssl.create_default_context(cafile=cert)
    with Daemon("--token", "sesame", "--tls-cert", cert, "--tls-key", key) as daemon:
        assert Client(daemon.address, token="sesame", tls_ca=cert).score([PAIR])[0].score > 0
        listed = Client(f"{daemon.address},{daemon.address}", token="sesame", tls_ca=cert)
        assert listed.score([PAIR])[0].score > 0
        for token in (None, "wrong"):
            with pytest.raises(DaemonError, match="UNAUTHENTICATED"):
                list(Client(daemon.address, token=token, tls_ca=cert).live([(PAIR, 1)]))
        with pytest.raises(DaemonError, match="no daemon answers"):
            Client(daemon.address, token="sesame").info()
        assert post_request(daemon, "Score", {}, {"Authorization": "Bearer sesame"}, tls)[0] == 200
        assert post_request(daemon, "Score", {}, {"Authorization": "Bearer wrong"}, tls)[0] == 401
        with closing(HTTPSConnection(daemon.http_address, context=tls)) as connection:
            connection.request("GET", "/metrics")
            assert connection.getresponse().status == 401
    assert "sesame" not in daemon.log
