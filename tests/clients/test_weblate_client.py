"""The parts of the Weblate check that need no Weblate. weblate/run tests the whole."""

import shutil
import subprocess
from types import SimpleNamespace

import pytest
from clients.servers import run_recording_server
from lxml import html
from processes import Daemon

from segscore.results import WEAK_BELOW
from segscore_weblate.description import render_description
from segscore_weblate.options import CheckOptions, ScoreUnavailableError
from segscore_weblate.results import WeblateHighlight, WeblateResult
from segscore_weblate.scores import get_results
from segscore_weblate.segments import WeblateCode, WeblateSegment, build_segment

WRONG_SEGMENT = WeblateSegment("🙂 Wait 10 minutes.", "🙂 Warten Sie 40 Minuten.", "en", "de")


class FakeCache(dict):
    def set(self, key, value, timeout):
        self[key] = value

    def get_many(self, keys):
        return {key: self[key] for key in keys if key in self}

    def set_many(self, data, timeout):
        self.update(data)


@pytest.mark.parametrize(
    ("markup", "text", "codes"),
    [
        ("", "", []),
        ('🙂 <g id="1">a</g> &amp; b', "🙂 a & b", [(2, "open", "1"), (3, "close", "1")]),
        (
            'a<x id="2"/> <ph id="3">&lt;br<sub>c</sub></ph>b',
            "a b",
            [(1, "empty", "2"), (2, "empty", "3")],
        ),
        (
            '<bpt id="1" rid="r">[</bpt>a<ept id="2" rid="r">]</ept>',
            "a",
            [(0, "open", "r"), (1, "close", "r")],
        ),
        ('<mrk mtype="term">a</mrk>', "a", []),
        ("<b>a", "<b>a", []),
        ("a &nbsp;", "a &nbsp;", []),
    ],
)
def test_markup_becomes_text_and_codes(markup, text, codes):
    segment = build_segment("Source", markup, "en", "de", xml=True)
    assert (segment.target, segment.target_codes) == (
        text,
        tuple(WeblateCode(*code) for code in codes),
    )
    assert build_segment("Source", markup, "en", "de", xml=False).target == markup


def test_the_daemon_reads_the_codes(daemon):
    lost = build_segment('Press <g id="1">Start</g>.', "Drücken Sie Start.", "en", "de", xml=True)
    options = CheckOptions(daemon.url, timeout_seconds=60)
    tag, number, again = get_results([lost, WRONG_SEGMENT, WRONG_SEGMENT], options, FakeCache())
    assert "tag" in [highlight.category for highlight in tag.highlights]
    assert number == again
    assert number.is_weak(0)
    assert "40" in [
        mark.text
        for mark in html.fromstring(render_description([WRONG_SEGMENT], [number])).iter("mark")
    ]


@pytest.mark.parametrize(
    ("score", "severity", "weak"),
    [
        (WEAK_BELOW, "minor", False),
        (WEAK_BELOW - 0.1, "minor", True),
        (99, "major", True),
        (None, "minor", False),
    ],
)
def test_is_weak_matches_the_library(score, severity, weak):
    result = WeblateResult(score, "", (WeblateHighlight("target", 0, 1, severity, "tag", ""),))
    assert result.is_weak(CheckOptions().threshold) == weak


def test_overlapping_highlights_and_markup_are_shown_as_text():
    text, message = "<i>a</i> b c", '"><u>'
    highlights = (
        WeblateHighlight("target", 0, 10, "minor", "style", message),
        WeblateHighlight("target", 9, 12, "critical", "number", message),
    )
    page = html.fromstring(
        render_description(
            [WeblateSegment("", text, "", "")],
            [WeblateResult(63.9, "acceptable", highlights, (message,))],
        )
    )
    assert [mark.text for mark in page.iter("mark")] == ["<i>a</i> ", "b", " c"]
    assert page.text_content().startswith(f"63/100, acceptable{text}Minor style: {message}")
    assert not page.xpath("//i | //u")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("SEGSCORE_URL", "127.0.0.1:8551"),
        ("SEGSCORE_URL", "http://127.0.0.1:port"),
        ("SEGSCORE_TOKEN", "two\nlines"),
        ("SEGSCORE_THRESHOLD", 101),
        ("SEGSCORE_TIMEOUT_SECONDS", "2"),
        ("SEGSCORE_RETRY_SECONDS", 0),
    ],
)
def test_a_bad_setting_is_named(name, value):
    with pytest.raises(ScoreUnavailableError, match=f"^{name} must"):
        CheckOptions.from_settings(SimpleNamespace(**{name: value}))


def test_after_a_failure_only_a_background_task_retries(caplog):
    cache = FakeCache()
    with run_recording_server() as server:
        for in_background, calls in ((False, 1), (False, 1), (True, 2)):
            with pytest.raises(ScoreUnavailableError, match="not a segscore daemon"):
                get_results(
                    [WRONG_SEGMENT],
                    CheckOptions(server.url, timeout_seconds=60),
                    cache,
                    in_background=in_background,
                )
            assert len(server.paths) == calls
    assert "not a segscore daemon" in caplog.text
    assert "Minuten" not in caplog.text


def test_nothing_goes_through_a_proxy_or_follows_a_redirect(monkeypatch):
    with (
        run_recording_server() as third_party_server,
        run_recording_server(third_party_server.url) as redirecting,
    ):
        monkeypatch.setenv("http_proxy", third_party_server.url)
        monkeypatch.setenv("no_proxy", "")
        with pytest.raises(ScoreUnavailableError, match="HTTP status 307"):
            get_results(
                [WRONG_SEGMENT], CheckOptions(redirecting.url, timeout_seconds=60), FakeCache()
            )
    assert third_party_server.paths == []


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is not installed")
def test_tls_needs_a_trusted_certificate(scorer, tmp_path):
    command = "openssl req -x509 -newkey ed25519 -nodes -out cert -keyout key -subj /CN=daemon"
    command += " -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    with Daemon("--tls-cert", tmp_path / "cert", "--tls-key", tmp_path / "key") as daemon:

        def score_over_tls(ca_file):
            options = CheckOptions(
                f"https://{daemon.http_address}", "", ca_file, timeout_seconds=60
            )
            return get_results([WRONG_SEGMENT], options, FakeCache())

        assert score_over_tls(str(tmp_path / "cert"))[0].score < 40
        for ca_file, reason in (("", "not trusted"), (__file__, "PEM")):
            with pytest.raises(ScoreUnavailableError, match=reason):
                score_over_tls(ca_file)
