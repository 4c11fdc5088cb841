"""Write files that people edit (CAT files, memories, glossaries) without losing their edits.

Outputs are recognized by SHA-256 digests in the user's state directory. These records hold no text
or file names.
"""

import hashlib
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from platformdirs import user_state_path

from segscore.errors import InputError
from segscore.files import atomic_write

_WRITE_BITS = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH
# Precedes the digest in the record of a report, which sets it apart from an editable output.
_REPORT_PREFIX = b"report:"


class _FileState(NamedTuple):
    digest: bytes
    size: int
    mode: int
    owner: tuple[int, int]


def _read_state(file: BinaryIO) -> _FileState:
    file.seek(0)
    digest = hashlib.file_digest(file, "sha256").hexdigest().encode()  # type: ignore[call-overload]
    status = os.fstat(file.fileno())
    return _FileState(digest, status.st_size, status.st_mode, (status.st_uid, status.st_gid))


def _get_state(path: Path) -> _FileState | None:
    if not path.exists():
        return None
    with path.open("rb") as file:
        return _read_state(file)


def _get_record_path(path: Path) -> Path:
    """Return the file that holds the digest of the last output written to `path`."""
    name = hashlib.sha256(os.fsencode(path.resolve())).hexdigest()[:32]
    return user_state_path("segscore") / "outputs" / name


def _is_unchanged_output(path: Path, state: _FileState, prefix: bytes = b"") -> bool:
    try:
        return _get_record_path(path).read_bytes() == prefix + state.digest
    except OSError:
        return False


def _record_output(path: Path, state: _FileState, prefix: bytes = b"") -> None:
    # The output is complete. Without its record, the next run only asks for --force.
    with suppress(OSError):
        record_path = _get_record_path(path)
        record_path.parent.mkdir(0o700, parents=True, exist_ok=True)
        with atomic_write(record_path, 0o600) as file:
            file.write(prefix + state.digest)


@contextmanager
def write_protected(
    path: Path, *, force: bool = False, in_place: bool = False
) -> Iterator[BinaryIO]:
    """Like `atomic_write`, but raise `InputError` where replacing `path` could lose an edit.

    An existing file must be empty or this function's unchanged output, unless `force` is set, or
    `in_place` says that the block reads it. A read-only file, or one that changes while the block
    runs, is never replaced.
    """
    if path.exists() and not path.is_file():
        with atomic_write(path) as file:
            yield file
        return
    initial = _get_state(path)
    # The mode bits also bind the superuser, for whom `os.access` is always true.
    if initial and not (initial.mode & _WRITE_BITS and os.access(path, os.W_OK)):
        raise InputError(f"{path} is read-only: make it writable, or write to another file")
    if initial and initial.size and not (force or in_place or _is_unchanged_output(path, initial)):
        raise InputError(
            f"{path} exists and is not an unchanged output of segscore, so it may hold edits: "
            "write to another file, or add --force to replace it"
        )

    def check_unchanged() -> None:
        if _get_state(path) != initial:
            raise InputError(f"{path} was changed by another program meanwhile, and is left as is")

    with atomic_write(path, before_replace=check_unchanged) as file:
        if initial and not force and _read_state(file).owner != initial.owner:
            raise InputError(
                f"{path} cannot be replaced without changing its owner or group: "
                "write to another file, or add --force"
            )
        yield file
        written = _read_state(file)
    # A file changed in place is still the only copy of its author's work.
    if not in_place:
        _record_output(path, written)


def is_unchanged_report(path: Path) -> bool:
    """Whether `path` holds exactly what `write_report` last wrote to it."""
    state = _get_state(path)
    return state is not None and _is_unchanged_output(path, state, _REPORT_PREFIX)


@contextmanager
def write_report(path: Path) -> Iterator[BinaryIO]:
    """Like `atomic_write`, and record the content for `is_unchanged_report`."""
    with atomic_write(path) as file:
        yield file
    with suppress(OSError):
        if path.is_file() and (state := _get_state(path)):
            _record_output(path, state, _REPORT_PREFIX)
