"""Polling a directory for saved translation files.

Polling also works on network shares, which send no change events, and sees a save by rename as
one change.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from segscore.documents import Document, open_documents
from segscore.errors import InputError
from segscore.segments import Segment
from segscore_exporters.formats import is_report

# An empty file that identifies an output directory of `watch`.
OUTPUT_MARKER = ".segscore-watch"

# The times of modification and of status change, the size and the inode. None for a missing file.
type FileState = tuple[int, int, int, int] | None


def get_file_state(path: Path) -> FileState:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A file's content in memory, so that the file is open only for one read."""

    document: Document
    parsed_segments: list[Segment]

    def segments(self) -> Iterator[Segment]:
        return iter(self.parsed_segments)


class WatchedFiles:
    """Holds, in `snapshots`, the last readable version of each file under `directory`."""

    def __init__(
        self,
        directory: Path,
        languages: tuple[str, str],
        excluded_paths: Sequence[Path],
        report_error: Callable[[Path, Exception | None], None],
    ) -> None:
        """`report_error` gets the error of each attempt to read a file, or None on success."""
        self._directory, self._languages, self._report_error = directory, languages, report_error
        self._excluded_paths = {path.resolve() for path in excluded_paths}
        self._polled_states: dict[Path, FileState] = {}
        self._read_states: dict[Path, FileState] = {}
        self.snapshots: dict[Path, Snapshot] = {}

    def _is_excluded(self, path: Path) -> bool:
        resolved = path.resolve()
        return not self._excluded_paths.isdisjoint((resolved, *resolved.parents)) or any(
            os.path.lexists(parent / OUTPUT_MARKER) for parent in resolved.parents
        )

    def poll_changes(self) -> bool:
        """Read each changed file whose state held for two polls. Return whether any differs."""
        paths = (Path(document.name) for document in open_documents([self._directory]))
        states = {path: get_file_state(path) for path in paths if os.path.isfile(path)}  # noqa: PTH113 (never raises)
        previous_states, self._polled_states = self._polled_states, states
        previous_snapshots = dict(self.snapshots)
        for path in sorted(states.keys() | self._read_states.keys()):
            state = states.get(path)
            if state != previous_states.get(path) or state == self._read_states.get(path):
                continue
            if state is None:
                del self._read_states[path]
                self.snapshots.pop(path, None)
                self._report_error(path, None)
            else:
                self._read_file(path, state)
        return self.snapshots != previous_snapshots

    def _read_file(self, path: Path, state: FileState) -> None:
        if self._is_excluded(path) or is_report(path):
            self._read_states[path] = state
            return
        try:
            content = path.read_bytes()
        # Retried on the next poll: Windows denies access while a program saves.
        except OSError as error:
            self._report_error(path, error)
            return
        if get_file_state(path) != state:
            return
        self._read_states[path] = state
        previous = self.snapshots.get(path)
        if not previous or previous.document.content != content:
            document = Document(content, str(path), *self._languages)
            try:
                self.snapshots[path] = Snapshot(document, list(document.segments()))
            except InputError as error:
                self._report_error(path, error)
                return
        self._report_error(path, None)
