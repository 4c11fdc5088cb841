"""A pytest plugin that hides the machine's Hunspell dictionaries from tests and subprocesses."""

import os


def pytest_configure():
    os.environ["SEGSCORE_DICTIONARIES"] = ""
