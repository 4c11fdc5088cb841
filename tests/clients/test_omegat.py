"""The plugin in real OmegaT, against a real daemon. The tests share one window.

On Debian they need omegat, default-jdk-headless, xvfb, xdotool, openbox and fonts-dejavu-core.
"""

import signal
import subprocess
import sys
import time
import zipfile
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from clients.omegat.driver import INSTALLER, MISSING_PROGRAMS, OmegaT, prepare_project
from clients.omegat.mock_daemon import SCORES, run_mock_daemon
from clients.servers import run_recording_server
from processes import Daemon

pytestmark = pytest.mark.skipif(
    bool(MISSING_PROGRAMS), reason=f"not installed: {', '.join(MISSING_PROGRAMS)}"
)

TOKEN = "a-token"
FILES = {
    "a.po": [
        ("The hotel has 12 rooms.", ""),
        ("The water is cold.", "Das Wasser ist kalt."),
        (
            "🙂🙂 The <g0>red</g0> house has 14 windows<x1/> and 260 doors.",
            "🙂🙂 Das <g0>rote</g0> Haus hat <x1/>41 Fenster und Türen.",
        ),
        ("The book is on the table.", "Das Buch liegt auf dem Tisch."),
    ],
    "b.po": [
        ("The dog is sleeping in the garden.", "Der Hund schläft im Garten."),
        ("Close the <b>window</b> now.", "Schließen Sie jetzt das Fenster."),
    ],
}
# ASCII, since xdotool types other letters unreliably.
CORRECT_TARGET = "Das Hotel hat 12 Zimmer."
WRONG_TARGET = CORRECT_TARGET.replace("12", "75")


@pytest.fixture(scope="module")
def service(scorer):
    """A daemon that a test may stop, and start again on the same port."""
    with ExitStack() as stack:

        def start_daemon(*arguments):
            service.daemon = stack.enter_context(Daemon("--token", TOKEN, *arguments))

        service = SimpleNamespace(start=start_daemon)
        start_daemon()
        yield service


@pytest.fixture(scope="module")
def third_party_server():
    with run_recording_server() as server:
        yield server


@pytest.fixture(scope="module")
def omegat(service, third_party_server, tmp_path_factory):
    directory = tmp_path_factory.mktemp("omegat")
    prepare_project(directory, FILES, f"address={service.daemon.url}\ntoken={TOKEN}\n")
    proxy = ["Host=127.0.0.1", f"Port={third_party_server.server_port}"]
    options = [f"-Dhttp.proxy{option}" for option in proxy]
    with OmegaT(directory, *options, "-Dhttp.nonProxyHosts=") as omegat:
        yield omegat
    assert "at segscore.omegat" not in omegat.read_error_log()


def replace_first_target(omegat, text):
    """Replace the first segment's target."""
    omegat.wait_for_focus("EditorTextArea3")
    while (entry := omegat.read_state().entry) != "1":
        omegat.press_keys("ctrl+p")
        omegat.wait_for_state(lambda state, entry=entry: state.entry != entry)
    omegat.press_keys("ctrl+a")
    omegat.type_text(text)
    return omegat.wait_for_state(lambda state: state.target == text)


def configure_plugin(omegat, address, token, threshold):
    omegat.wait_for_focus("EditorTextArea3")
    omegat.read_state("Segscore...")
    omegat.wait_for_focus("JButton")
    fields = {"a": "JTextField", "t": "JPasswordField", "w": "JFormattedTextField"}
    for (key, field), value in zip(fields.items(), (address, token, threshold), strict=True):
        omegat.press_keys(f"alt+{key}")
        omegat.wait_for_focus(field)
        omegat.press_keys("ctrl+a")
        omegat.type_text(str(value))
    omegat.press_keys("Tab")
    omegat.wait_for_focus("JButton")
    omegat.press_keys("space")


def parse_score(state):
    return int(state.pane.partition("/100")[0]) if "/100" in state.pane else None


def get_underlined_numbers(state):
    return {words for words, tooltip in state.underlines if " number: " in tooltip}


def wait_for_score(omegat):
    return omegat.wait_for_state(
        lambda state: parse_score(state) is not None and state.focus == "EditorTextArea3"
    )


def test_later_segments_are_underlined_at_correct_offsets_around_emoji_and_tags(omegat):
    state = omegat.wait_for_state(get_underlined_numbers)
    assert (state.entry, state.pane) == ("1", "Not translated yet.")
    assert get_underlined_numbers(state) == {"41"}


def test_next_weak_segment_skips_good_ones_and_crosses_files(omegat):
    omegat.press_keys("ctrl+shift+j")
    state = omegat.wait_for_state(
        lambda state: state.entry != "1" and len(get_underlined_numbers(state)) > 1
    )
    assert state.entry == "3"
    assert get_underlined_numbers(state) == {"41", "260"}
    assert "“260” in the source" in state.pane

    omegat.press_keys("ctrl+shift+j")
    state = omegat.wait_for_state(lambda state: state.entry != "3" and "<b>" in state.pane)
    assert state.entry == "6"
    omegat.wait_for_state(lambda state: "&lt;b&gt;" in dict(state.underlines).get("<b>", ""))


def test_a_wrong_translation_is_flagged_and_clears_when_corrected(omegat):
    replace_first_target(omegat, WRONG_TARGET)
    state = omegat.wait_for_state(
        lambda state: parse_score(state) is not None and "75" in get_underlined_numbers(state)
    )
    assert parse_score(state) < 40
    assert "Critical number  “75”" in state.pane
    assert "to post-edit" in state.pane

    replace_first_target(omegat, CORRECT_TARGET)
    state = omegat.wait_for_state(
        lambda state: parse_score(state) is not None and "75" not in get_underlined_numbers(state)
    )
    assert parse_score(state) >= 64
    assert "number" not in state.pane


def test_editing_continues_while_the_daemon_is_suspended(omegat, service):
    replace_first_target(omegat, WRONG_TARGET)
    wait_for_score(omegat)
    service.daemon.process.send_signal(signal.SIGSTOP)
    try:
        omegat.press_keys("Home")
        omegat.type_text("Gut. ")
        state = omegat.wait_for_state(lambda state: state.target == f"Gut. {WRONG_TARGET}")
        assert parse_score(state) is None
        # For a moment an underline stays with its words. The other is in the third segment.
        assert get_underlined_numbers(state) <= {"75", "41"}
        omegat.wait_for_state(
            lambda state: (
                state.pane.startswith("No score.") and "75" not in get_underlined_numbers(state)
            )
        )
    finally:
        service.daemon.process.send_signal(signal.SIGCONT)
    omegat.wait_for_state(
        lambda state: parse_score(state) is not None and "75" in get_underlined_numbers(state)
    )


def test_the_plugin_reconnects_automatically(omegat, service):
    service.daemon.stop()
    replace_first_target(omegat, CORRECT_TARGET.replace("12", "99"))
    state = omegat.wait_for_state(lambda state: "does not answer" in state.pane)
    assert parse_score(state) is None
    service.start("--http-port", service.daemon.http_address.split(":")[1])
    omegat.wait_for_state(
        lambda state: parse_score(state) is not None and "99" in get_underlined_numbers(state)
    )


def test_settings_are_checked_applied_and_saved(omegat, service):
    configure_plugin(omegat, "ftp://127.0.0.1", TOKEN, 64)
    omegat.wait_for_state(
        lambda state: "must look like" in str(state.labels) and state.focus == "JButton"
    )
    omegat.press_keys("Escape")
    replace_first_target(omegat, CORRECT_TARGET)

    configure_plugin(omegat, service.daemon.url, "wrong", 64)
    omegat.wait_for_state(lambda state: "token is missing or wrong" in state.pane)
    configure_plugin(omegat, service.daemon.http_address, TOKEN, 100)
    wait_for_score(omegat)
    omegat.press_keys("ctrl+shift+j")
    assert omegat.wait_for_state(lambda state: state.entry != "1").entry == "2"

    saved = omegat.directory / "config" / "segscore.properties"
    assert "threshold=100" in saved.read_text()
    assert saved.stat().st_mode & 0o077 == 0


def test_text_goes_through_no_proxy_and_follows_no_redirect(omegat, third_party_server):
    replace_first_target(omegat, CORRECT_TARGET)
    with run_recording_server(redirect_to=third_party_server.url) as redirecting:
        configure_plugin(omegat, redirecting.url, TOKEN, 64)
        omegat.wait_for_state(lambda state: "HTTP status 307" in state.pane)
    assert not [path for path in third_party_server.paths if "segscore" in path]
    assert "Zimmer" not in omegat.read_error_log()


def test_a_typing_score_is_refined_and_shows_its_suggestion(omegat):
    with run_mock_daemon(typing_model="fast") as daemon:
        configure_plugin(omegat, daemon.url, TOKEN, 64)
        replace_first_target(omegat, WRONG_TARGET)
        state = omegat.wait_for_state(lambda state: parse_score(state) == SCORES["fast"])
        assert "Misspelt. Suggestion: “<b>Der”" in state.pane
        omegat.wait_for_state(lambda state: "Suggestion: “&lt;b&gt;Der”" in str(state.underlines))
        daemon.is_default_ready.set()
        omegat.wait_for_state(lambda state: parse_score(state) == SCORES["accurate"])
    assert [typing for typing, target in daemon.requests if target == WRONG_TARGET] == [True, False]


def test_a_daemon_with_one_model_scores_typed_text_once(omegat):
    with run_mock_daemon(typing_model="accurate") as daemon:
        daemon.is_default_ready.set()
        configure_plugin(omegat, daemon.url, TOKEN, 64)
        # The second segment's underline shows that the default model has responded.
        omegat.wait_for_state(lambda state: str(state.underlines).count("Misspelt.") > 1)
        replace_first_target(omegat, "Das Hotel.")
        wait_for_score(omegat)
        # Longer than REFINEMENT_DELAY_MILLISECONDS.
        time.sleep(1)
    assert [typing for typing, target in daemon.requests if target == "Das Hotel."] == [True]


def test_the_pane_and_the_settings_survive_a_restart(omegat, service):
    configure_plugin(omegat, service.daemon.url, TOKEN, 64)
    replace_first_target(omegat, WRONG_TARGET)
    omegat.press_keys("Return")
    omegat.wait_for_state(lambda state: state.entry == "2")
    omegat.close_project_and_quit()
    assert "SEGSCORE" in (omegat.directory / "config" / "uiLayout.xml").read_text()
    with OmegaT(omegat.directory) as restarted:
        assert wait_for_score(restarted).labels.count("Segscore") == 1
        restarted.wait_for_state(lambda state: "75" in get_underlined_numbers(state))


def test_the_installer_builds_java_8_bytecode_or_reports_a_missing_jar(tmp_path):
    command = [sys.executable, INSTALLER, "--config-dir", tmp_path]
    subprocess.run(command, check=True)
    with zipfile.ZipFile(tmp_path / "plugins" / "segscore.jar") as jar:
        assert jar.read("segscore/omegat/Plugin.class")[6:8] == (52).to_bytes(2)
    failed = subprocess.run([*command, "--omegat", "none.jar"], capture_output=True, text=True)
    assert failed.returncode == 2
    assert failed.stderr == "error: none.jar is not a file: name your OmegaT.jar with --omegat\n"
