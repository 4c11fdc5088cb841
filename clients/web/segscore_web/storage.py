"""The editor's state files, which only their owner can read."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from platformdirs import user_data_path

from segscore.errors import InputError
from segscore.files import atomic_write

JsonRecord = dict[str, Any]


def ensure_state_directory(output: Path) -> Path:
    """Create, if necessary, and return the directory of the editor's state for `output`."""
    root = Path(os.environ.get("SEGSCORE_EDITOR_DIR") or user_data_path("segscore") / "editor")
    directory = root / hashlib.sha256(os.fsencode(output.resolve())).hexdigest()[:16]
    for path in (root, directory):
        path.mkdir(0o700, parents=True, exist_ok=True)
    return directory


def write_private_file(path: Path, content: bytes) -> None:
    path.touch(0o600)
    with atomic_write(path) as file:
        file.write(content)


class JsonLinesLog:
    """A JSON Lines file. Each record states its version, and writes are synced to disk."""

    def __init__(self, path: Path, version: int) -> None:
        self._path, self._version = path, version

    def _encode_records(self, records: Iterable[JsonRecord]) -> bytes:
        versioned_records = ({"version": self._version, **record} for record in records)
        return "".join(f"{json.dumps(record)}\n" for record in versioned_records).encode()

    def read_records(self) -> Iterator[JsonRecord]:
        with suppress(FileNotFoundError), self._path.open("rb") as file:
            for line in file:
                try:
                    record = json.loads(line)
                except ValueError:
                    # Truncated by a crash or a full disk, and so never acknowledged.
                    continue
                if not isinstance(record, dict) or record.get("version") != self._version:
                    raise InputError(
                        f"{self._path}: written by another version of segscore "
                        f"(expected format version {self._version})"
                    )
                yield record

    def append_records(self, records: Iterable[JsonRecord]) -> None:
        if not (lines := self._encode_records(records)):
            return
        self._path.touch(0o600)
        with self._path.open("r+b") as file:
            file.seek(max(file.seek(0, os.SEEK_END) - 1, 0))
            is_truncated = file.read(1) not in (b"", b"\n")
            file.write(b"\n" * is_truncated + lines)
            file.flush()
            os.fsync(file.fileno())

    def replace_records(self, records: Iterable[JsonRecord]) -> None:
        write_private_file(self._path, self._encode_records(records))
