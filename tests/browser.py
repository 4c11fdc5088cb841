"""The machine's own Chromium, driven by Playwright."""

import shutil
from contextlib import contextmanager

import pytest

EXECUTABLE_NAMES = ("chromium", "chromium-browser", "google-chrome")


@contextmanager
def launch_chromium():
    path = next(filter(None, map(shutil.which, EXECUTABLE_NAMES)), None)
    if path is None:
        pytest.skip("there is no Chromium on PATH")
    from playwright.sync_api import expect, sync_playwright

    # A long timeout, for loaded machines. A wait ends as soon as its condition holds.
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])
