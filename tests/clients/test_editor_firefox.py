"""The editor's main path in Firefox, with a real daemon. Playwright cannot drive a stock build."""

import shutil

import pytest
from editor_driver import EditorProcess, build_xliff
from processes import wait_until
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys

from segscore.documents import Document

REPEATED = ('Ask <x id="1"/> about the 2 lids.', 'Frage <x id="1"/> nach den 5 Deckeln.')


@pytest.fixture
def firefox():
    binary = shutil.which("firefox-esr") or shutil.which("firefox")
    if not (binary and (geckodriver := shutil.which("geckodriver"))):
        pytest.skip("there is no Firefox or no geckodriver on PATH")
    options = webdriver.FirefoxOptions()
    options.binary_location = binary
    options.add_argument("--headless")
    with webdriver.Firefox(options, webdriver.FirefoxService(geckodriver)) as driver:
        yield driver


def send_keys(driver, text, *modifiers):
    actions = ActionChains(driver)
    for key in modifiers:
        actions.key_down(key)
    actions.send_keys(text)
    for key in modifiers:
        actions.key_up(key)
    actions.perform()


def wait_for_text(driver, selector, text):
    script = "return document.querySelector(arguments[0])?.textContent ?? ''"
    wait_until(lambda: text in driver.execute_script(script, selector), 60, 0.1)


def test_retyping_replacing_accepting_and_saving(firefox, daemon, tmp_path):
    file = tmp_path / "job.xlf"
    file.write_bytes(build_xliff([REPEATED, REPEATED, ("Wait 3 days.", "Warte 8 Tage.")]))
    editor = EditorProcess(file, "--server", daemon.address)
    try:
        firefox.get(editor.url)
        wait_for_text(firefox, "#totals", "3 need attention")
        assert "5" in firefox.execute_script(
            'return [...CSS.highlights.get("critical")].map(String)'
        )
        send_keys(firefox, "a", Keys.CONTROL)
        send_keys(firefox, f"Frage {Keys.F8} nach den 2 Kappenx{Keys.BACKSPACE}.")
        send_keys(firefox, Keys.RETURN, Keys.CONTROL)
        wait_for_text(firefox, "#hint", "Updated 1 repetition")

        send_keys(firefox, "h", Keys.CONTROL)
        send_keys(firefox, f"Kappen{Keys.TAB}Deckeln")
        send_keys(firefox, Keys.RETURN, Keys.CONTROL)
        wait_for_text(firefox, "#hint", "Replaced 2 matches")
        send_keys(firefox, Keys.ESCAPE + Keys.DOWN)
        wait_for_text(firefox, ".row.active .number", "3")
        send_keys(firefox, Keys.RETURN, Keys.CONTROL, Keys.SHIFT)
        wait_for_text(firefox, '.row[data-id="3"] .score', "OK")
        send_keys(firefox, "s", Keys.CONTROL)
        wait_for_text(firefox, "#saving", "Saved in job.edited.xlf")
    finally:
        editor.stop(kill=True)
    saved = Document(tmp_path / "job.edited.xlf").segments()
    assert [(s.target, [code.offset for code in s.target_codes]) for s in saved] == [
        *[("Frage  nach den 2 Deckeln.", [6])] * 2,
        ("Warte 8 Tage.", []),
    ]
