"""Weblate's own test settings, with the check added as the manual says."""

from weblate.settings_test import *  # noqa: F403

CHECK_LIST = (
    "weblate.checks.same.SameCheck",
    "weblate.checks.markup.XMLTagsCheck",
    "segscore_weblate.checks.SegscoreCheck",
)
SEGSCORE_TOKEN = "a token for tests"
# Generous, for busy machines.
SEGSCORE_TIMEOUT_SECONDS = 60
SEGSCORE_RETRY_SECONDS = 1
COMPRESS_ENABLED = COMPRESS_OFFLINE = False
