"""File permissions for a job's files, which hold the text of the document that was routed."""

import os
import stat
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

_OWNER_READ_WRITE = stat.S_IRUSR | stat.S_IWUSR


def restrict_access(file: BinaryIO, reference: Path) -> None:
    """Remove from `file` the group and other permissions that `reference` does not grant."""
    status, reference_status = os.fstat(file.fileno()), reference.stat()
    mode = stat.S_IMODE(status.st_mode) & (reference_status.st_mode | _OWNER_READ_WRITE)
    if status.st_gid != reference_status.st_gid:
        try:
            os.fchown(file.fileno(), -1, reference_status.st_gid)
        except OSError:
            # The file's group gets only what `reference` grants to others.
            mode &= ~stat.S_IRWXG | (mode & stat.S_IRWXO) << 3
    # Some file systems have no modes to set.
    with suppress(PermissionError):
        os.fchmod(file.fileno(), mode)


def create_file(path: Path, reference: Path | None) -> BinaryIO:
    """Open the new file `path`, no more accessible than `reference` if that is given."""
    if reference is None:
        return path.open("xb")
    mode = (reference.stat().st_mode | _OWNER_READ_WRITE) & 0o666
    file = open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode))  # noqa: SIM115
    restrict_access(file, reference)
    return file
