"""Errors that a user can correct. Their messages never quote segment text."""


class SegscoreError(Exception):
    """Shown to the user as it is, with no traceback."""


class InputError(SegscoreError):
    """A file, segment or option that cannot be used."""


class MissingLanguageError(InputError):
    """A readable file that has nothing in the requested languages."""


class ModelError(SegscoreError):
    """A model that cannot be fetched, built, loaded or run on the chosen device."""


class DaemonError(SegscoreError):
    """A daemon that cannot be started or reached."""
