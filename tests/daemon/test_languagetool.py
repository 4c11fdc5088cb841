"""LanguageTool's protocol. Given `remote_server`, the client library contacts only that."""

import asyncio
import json
import random
import threading
from contextlib import AsyncExitStack, contextmanager

import pytest
import requests
from language_tool_python import LanguageTool
from stub_engine import StubEngine

from segscore.segments import Segment
from segscore_daemon.access import AccessPolicy
from segscore_daemon.handlers import RequestHandlers
from segscore_daemon.http_server import create_http_app, serve_http

SOURCE, TARGET = "😀 Close the valve for 5 minutes.", "😀 Die Banane für für 6 Minuten schließen."
FORM = {"srctext": SOURCE, "text": TARGET, "motherTongue": "en", "language": "de-DE"}


class BilingualClient(LanguageTool):
    """The library has no argument for the source."""

    def _create_params(self, text):
        return super()._create_params(text) | {"srctext": SOURCE}

    def _start_server_on_free_port(self):
        raise AssertionError("the client must not download or start a local server")


@contextmanager
def run_server(access):
    loop, stack = asyncio.new_event_loop(), AsyncExitStack()
    server = serve_http(create_http_app(RequestHandlers(StubEngine()), access), access, 0, 1)
    port = loop.run_until_complete(stack.enter_async_context(server))
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("no_proxy", "127.0.0.1")
            yield f"http://127.0.0.1:{port}/"
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.run_until_complete(stack.aclose())
        loop.close()


@pytest.fixture(scope="module")
def url():
    with run_server(AccessPolicy()) as url:
        yield url


def slice_utf16(text, span):
    start, end = 2 * span["offset"], 2 * (span["offset"] + span["length"])
    return text.encode("utf-16-le")[start:end].decode("utf-16-le")


def fetch_matches(url, **fields):
    response = requests.post(f"{url}v2/check", FORM | fields)
    assert response.status_code == 200, response.text
    return response.json()["matches"]


def test_a_client_library_gets_the_highlights(url):
    with BilingualClient("de-DE", mother_tongue="en", remote_server=url) as client:
        matches = {match.rule_id: match for match in client.check(TARGET)}
    mistranslation = matches["SEGSCORE_MISTRANSLATION"]
    assert TARGET[mistranslation.offset :][: mistranslation.error_length] == "Banane"
    assert matches["SEGSCORE_DOUBLED_WORD"].replacements == ["für"]
    assert matches["SEGSCORE_NUMBER"].rule_issue_type == "numbers"


def test_without_a_source_only_the_monolingual_checks_run(url):
    with LanguageTool("de-DE", remote_server=url) as client:
        assert client.correct(TARGET) == TARGET.replace("für für", "für")


@pytest.mark.parametrize(("text", "language"), [("Test", "en-US"), ("", "de"), ("Gut.", "auto")])
def test_a_clients_connection_test_succeeds(url, text, language):
    form = {"text": text, "language": language, "disabledCategories": "FOO"}
    response = requests.post(f"{url}v2/check", form).json()
    assert (response["software"]["apiVersion"], response["matches"]) == (1, [])
    assert "srctext" in response["warnings"]["incompleteResultsReason"]


def test_languages_are_the_models_with_their_regions(url):
    languages = requests.get(f"{url}v2/languages").json()
    assert {"name": "German (Austria)", "code": "de", "longCode": "de-AT"} in languages
    assert {language["code"] for language in languages} == {"de", "en"}


def test_an_omission_is_shown_in_the_target_without_a_replacement(url):
    target = "Das Ventil einige Minuten schließen. "
    (match,) = fetch_matches(url, srctext="Close the valve for 45 minutes. ", text=target)
    assert slice_utf16(target, match) == "schließen."
    assert "in the source" in match["message"] and match["replacements"] == []


def test_omegat_tags_are_not_words(url):
    source, target = "Close <g0>the valve</g0>.<x1/>", "<g0>Das Ventil</g0> schließen.<x1/>"
    assert fetch_matches(url, srctext=source, text=target) == []
    assert fetch_matches(url, srctext=source, text=target.removesuffix("<x1/>"))


def test_rules_and_severities_can_be_selected(url):
    def fetch_rules(**fields):
        return {match["rule"]["id"] for match in fetch_matches(url, **fields)}

    assert fetch_rules() - fetch_rules(disabledRules="X,SEGSCORE_NUMBER") == {"SEGSCORE_NUMBER"}
    assert "SEGSCORE_DOUBLED_WORD" not in fetch_rules(disabledCategories="SEGSCORE_MINOR")
    assert fetch_rules(enabledRules="SEGSCORE_NUMBER", enabledOnly="true") == {"SEGSCORE_NUMBER"}


def test_offsets_into_annotated_data_include_its_markup(url):
    data = json.dumps({"annotation": [{"markup": "<b>"}, {"text": "Zeit für für Tee."}]})
    (match,) = fetch_matches(url, srctext=None, text=None, data=data)
    assert match["offset"] == len("<b>Zeit ")


def test_utf16_ranges_select_the_highlighted_words(url):
    rng = random.Random(0)
    for _ in range(20):
        words = rng.choices(["😀", "𠮷野", "é", "Banane", "a&b=c", "+", "%", "x" * 45], k=8)
        target = " ".join(words)
        (result,) = StubEngine().score([Segment(SOURCE, target, "en", "de-DE")])
        for match, highlight in zip(
            fetch_matches(url, text=target), result.highlights, strict=True
        ):
            marked = slice_utf16(target, match)
            assert marked and marked == slice_utf16(match["context"]["text"], match["context"])
            assert highlight.side == "source" or marked == target[highlight.start : highlight.end]


@pytest.mark.parametrize(
    ("body", "expected_status", "expected_text"),
    [
        ("language=de", 400, "text and language"),
        ("text=a", 400, "text and language"),
        ("text=%FF&language=de", 400, "UTF-8"),
        ("data=[]&language=de", 400, "annotation"),
        ("text=a&language=de&model=none", 400, "model must be"),
        (f"language=de&text={'a' * 100_001}", 400, "the limit is 100,000"),
        (f"language=de&text={'a' * 2**22}", 413, "4 MiB"),
    ],
    ids=range(7),
)
def test_bad_requests_name_the_cause(url, body, expected_status, expected_text):
    response = requests.post(f"{url}v2/check", body)
    assert response.status_code == expected_status and expected_text in response.text


@pytest.mark.parametrize(("method", "path"), [("POST", "v2/check"), ("GET", "v2/languages")])
def test_the_access_rules_apply(method, path):
    token = {"Authorization": "Bearer secret"}
    cases = [{}, token, token | {"Origin": "http://other.test"}, token | {"Host": "other.test"}]
    with run_server(AccessPolicy(token="secret")) as url:
        responses = [requests.request(method, url + path, data=FORM, headers=h) for h in cases]
    assert [response.status_code for response in responses] == [401, 200, 403, 403]


def test_a_message_has_plain_words_and_one_kind_of_quotation_marks(url):
    (match,) = fetch_matches(url, srctext="", text="Das ist ist gut.")
    assert match["message"].startswith("Minor doubled word “ist ist”: ")
