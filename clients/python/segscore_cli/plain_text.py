"""Command-specific advice for a plain text file that was read as a table."""

from collections.abc import Iterator
from contextlib import contextmanager

from segscore.errors import InputError


@contextmanager
def replace_plain_text_advice(advice: str) -> Iterator[None]:
    """In a `NO_HEADER` error, replace the advice for `segscore score` with `advice`."""
    from segscore.documents.tables import NO_HEADER

    try:
        yield
    except InputError as error:
        location, cause, _ = str(error).partition(NO_HEADER)
        if not cause:
            raise
        raise InputError(f"{location}{cause}; {advice}") from None
