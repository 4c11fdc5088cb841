"""Atomic writes of files and directories."""

import os
import secrets
import shutil
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from segscore.errors import InputError

_FILE_DESCRIPTOR_DIRECTORY = Path("/proc/self/fd")
# Windows's errors for a file that another process has open: access denied, sharing violation.
_FILE_IN_USE_ERRORS = (5, 32)
# A virus scanner, an indexer or a sync client holds a new file for a moment.
_RENAME_RETRY_SECONDS = (0.05, 0.1, 0.2, 0.4, 0.8)


def get_cache_directory() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("SEGSCORE_CACHE") or user_cache_path("segscore"))


def _make_temporary_path(path: Path) -> Path:
    # Short enough for any file system, even at four bytes to a character.
    return path.with_name(f".{path.name[:50]}.{secrets.token_hex(4)}.partial")


def _open_anonymous_file(directory: Path) -> BinaryIO | None:
    """Open an O_TMPFILE file in `directory`, or return None where that is unsupported.

    The file is deleted when the process ends, unless it has been linked.
    """
    if not (hasattr(os, "O_TMPFILE") and _FILE_DESCRIPTOR_DIRECTORY.is_dir()):
        return None
    try:
        return os.fdopen(os.open(directory, os.O_TMPFILE | os.O_RDWR, 0o666), "w+b")
    except OSError:
        return None


def _link_anonymous_file(file: BinaryIO, path: Path) -> None:
    # `os.link` follows the symlink to the open file only when given a directory descriptor.
    directory_descriptor = os.open(_FILE_DESCRIPTOR_DIRECTORY, os.O_RDONLY)
    try:
        os.link(str(file.fileno()), path, src_dir_fd=directory_descriptor)
    finally:
        os.close(directory_descriptor)


@contextmanager
def _report_errors_as(path: Path, temporary_path: Path) -> Iterator[None]:
    """Make an OSError about `temporary_path` name `path`, which the user asked for."""
    try:
        yield
    except OSError as error:
        if error.filename is None or temporary_path.name in f"{error.filename}{error.filename2}":
            error.filename = str(path)
        raise


def _copy_permissions(original: Path, copy: Path) -> None:
    """Copy the mode and, as far as this user may, the owner, group and access control list."""
    status = original.stat()
    if hasattr(os, "chown"):
        for owner in ((-1, status.st_gid), (status.st_uid, -1)):
            with suppress(OSError):
                os.chown(copy, *owner)
    if hasattr(os, "listxattr"):
        with suppress(OSError):
            for name in os.listxattr(original):
                with suppress(OSError):
                    os.setxattr(copy, name, os.getxattr(original, name))
    shutil.copymode(original, copy)


def replace_path(
    source: Path, destination: Path, before_attempt: Callable[[], None] | None = None
) -> None:
    """Like `os.replace`, but retry briefly while Windows reports either path as in use."""
    for delay in (*_RENAME_RETRY_SECONDS, None):
        if before_attempt:
            before_attempt()
        try:
            source.replace(destination)
            return
        except PermissionError as error:
            if getattr(error, "winerror", None) not in _FILE_IN_USE_ERRORS:
                raise
            if delay is None:
                message = "cannot be replaced: it is read-only, or open in another program"
                raise PermissionError(error.errno, message, str(destination)) from error
            time.sleep(delay)


@contextmanager
def atomic_write(
    path: Path, new_mode: int | None = None, *, before_replace: Callable[[], None] | None = None
) -> Iterator[BinaryIO]:
    """Replace `path` only if the block finishes, keeping its permissions or giving `new_mode`.

    `before_replace` runs once the content is on disk, and can raise to keep the old file.
    Where O_TMPFILE is unsupported, a killed process may leave a hidden `.partial` file.
    """
    if path.exists() and not path.is_file():
        # A pipe or device cannot be replaced, only written to.
        with _report_errors_as(path, _make_temporary_path(path)), path.open("wb") as file:
            yield file
        return
    path = path.resolve()
    temporary_path, anonymous_file = _make_temporary_path(path), _open_anonymous_file(path.parent)
    try:
        with _report_errors_as(path, temporary_path):
            with anonymous_file or temporary_path.open("x+b") as file:
                written = (
                    _FILE_DESCRIPTOR_DIRECTORY / str(file.fileno())
                    if anonymous_file
                    else temporary_path
                )
                if path.exists():
                    _copy_permissions(path, written)
                elif new_mode is not None:
                    written.chmod(new_mode)
                yield file
                file.flush()
                os.fsync(file.fileno())
                if anonymous_file:
                    _link_anonymous_file(file, temporary_path)
            replace_path(temporary_path, path, before_replace)
    finally:
        # Windows does not delete a file that got a read-only mode from `path`.
        with suppress(OSError):
            temporary_path.chmod(stat.S_IWUSR)
        temporary_path.unlink(missing_ok=True)


def require_empty_directory(path: Path) -> None:
    """Raise InputError unless `path` is a new or empty directory that can be written."""
    is_empty = path.is_dir() and all(entry.match(".*.partial") for entry in path.iterdir())
    if path.exists() and not is_empty:
        raise InputError(f"{path} already exists: name a new or empty directory")
    # Fail early, before the caller computes the content.
    nearest = next(candidate for candidate in (path, *path.resolve().parents) if candidate.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise InputError(f"{path} cannot be written: {nearest} is not a writable directory")


@contextmanager
def write_directory_atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary directory, whose files move to `path` only if the block finishes.

    `path` must be new or empty.
    """
    require_empty_directory(path)
    path = path.resolve()
    # An existing directory is not replaced: it may be a mount point or a shell's working directory.
    exists = path.exists()
    temporary_path = _make_temporary_path(path / path.name if exists else path)
    try:
        with _report_errors_as(path, temporary_path):
            temporary_path.mkdir(parents=True)
            yield temporary_path
            for written in filter(Path.is_file, temporary_path.rglob("*")):
                with written.open("r+b") as file:
                    os.fsync(file.fileno())
            if exists:
                for entry in sorted(temporary_path.iterdir()):
                    replace_path(entry, path / entry.name)
            else:
                replace_path(temporary_path, path)
    finally:
        shutil.rmtree(temporary_path, ignore_errors=True)
