"""The decisions file: one JSON object a line, sorted by id.

Line order and duplicates do not matter, and an undone decision leaves a tombstone, so the union of
two versions' lines is their merge.

A line added to `.gitattributes` makes git merge the file in that way.
"""

import codecs
import json
import os
import stat
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from segscore.errors import InputError
from segscore.files import atomic_write
from segscore.project.decisions import Decision, build_decision, compute_content_digest
from segscore.results import Highlight, as_dict
from segscore.segments import Segment

DECISIONS_FILE = "segscore.decisions"
FORMAT_VERSION = 1
MAX_FILE_BYTES = 64 * 2**20
LOCK_TIMEOUT_SECONDS = 20
_CONFLICT_MARKERS = (b"<<<<<<<", b"=======", b">>>>>>>", b"|||||||")
_GIT_ATTRIBUTE = f"{DECISIONS_FILE} merge=union".encode()


class _Record(NamedTuple):
    """Ordered by precedence. `line` is written back verbatim, which keeps unknown keys."""

    time: datetime
    line: bytes
    decision: Decision


def _require_regular_file(path: Path) -> None:
    """Raise unless `path` is missing or a regular file: a link could redirect a write."""
    if os.path.lexists(path) and not stat.S_ISREG(path.lstat().st_mode):
        raise InputError(f"{path} must be a regular file, not a link, directory or device")


def _decode_record(line: bytes, name: str) -> _Record:
    from segscore.versioned import decode_versioned_json

    remedy = "correct or delete that line"
    decision = decode_versioned_json(
        line, Decision, name=name, max_version=FORMAT_VERSION, error_type=InputError, remedy=remedy
    )
    try:
        time = datetime.fromisoformat(decision.time).astimezone(UTC)
    except ValueError, OverflowError:
        raise InputError(f"{name} is damaged (`time` is not an ISO 8601 time): {remedy}") from None
    return _Record(time, line, decision)


def _encode_record(decision: Decision, previous: _Record | None) -> _Record:
    time = datetime.now(UTC)
    if previous and previous.time.year < datetime.max.year:
        # The previous writer's clock may be ahead of this one.
        time = max(time, previous.time + timedelta(milliseconds=1))
    decision = replace(decision, time=time.isoformat(timespec="milliseconds"))
    fields = {name: value for name, value in as_dict(decision).items() if value}
    text = json.dumps(fields | {"format_version": FORMAT_VERSION}, ensure_ascii=False)
    return _Record(time, text.encode(errors="replace"), decision)


def _iter_records(path: Path) -> Iterator[_Record]:
    _require_regular_file(path)
    if not path.exists():
        return
    if (size := path.stat().st_size) > MAX_FILE_BYTES:
        raise InputError(f"{path} has {size:,} bytes; the limit is {MAX_FILE_BYTES:,}")
    lines = path.read_bytes().removeprefix(codecs.BOM_UTF8).splitlines()
    for number, line in enumerate(lines, 1):
        if line.strip() and not line.startswith(_CONFLICT_MARKERS):
            yield _decode_record(line.strip(), f"{path}, line {number},")


def _read_latest_records(paths: Iterable[Path]) -> dict[str, _Record]:
    records = (record for path in paths for record in _iter_records(path))
    return {record.decision.id: record for record in sorted(records, key=lambda r: r[:2])}


def _get_file_state(path: Path) -> tuple[int, ...]:
    try:
        status = path.lstat()
    except FileNotFoundError, NotADirectoryError:
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _add_git_attribute(directory: Path) -> None:
    """Make git merge the decisions file in `directory` as a union of lines."""
    path = directory / ".gitattributes"
    _require_regular_file(path)
    content = path.read_bytes() if path.exists() else b""
    if _GIT_ATTRIBUTE not in content:
        with atomic_write(path) as file:
            file.write(b"\n".join([*content.splitlines(), _GIT_ATTRIBUTE, b""]))


class DecisionStore:
    """The decisions in `path` and in the read-only `other_paths`. For None, there are none.

    Threads and processes may share the files. Lookups use the state of the last `refresh`, which
    every write and every `ProjectEngine` call performs.
    """

    def __init__(self, path: Path | None, other_paths: Sequence[Path] = ()) -> None:
        self.path = path
        self.paths = [path, *other_paths] if path else []
        self._lock = threading.RLock()
        self._file_states: list[tuple[int, ...]] = []
        self._records: dict[str, _Record] = {}
        self._by_content: dict[str, list[Decision]] = {}
        self.refresh()

    def refresh(self) -> None:
        """Read the files again if one has changed."""
        with self._lock:
            if (states := list(map(_get_file_state, self.paths))) != self._file_states:
                self._set_records(_read_latest_records(self.paths))
                self._file_states = states

    def _set_records(self, records: dict[str, _Record]) -> None:
        by_content: dict[str, list[Decision]] = {}
        for *_, decision in records.values():
            if decision.action != "undo":
                by_content.setdefault(decision.content, []).append(decision)
        self._records, self._by_content = records, by_content

    def list_decisions(self) -> list[Decision]:
        """Return the decisions that are not undone, oldest first."""
        self.refresh()
        return [r.decision for r in self._records.values() if r.decision.action != "undo"]

    def find_decisions(self, segment: Segment) -> list[Decision]:
        if not self._by_content:
            return []
        candidates = self._by_content.get(compute_content_digest(segment), ())
        return [d for d in candidates if d.matches_language(segment.target_lang)]

    def is_accepted(self, segment: Segment) -> bool:
        return any(decision.action == "accept" for decision in self.find_decisions(segment))

    def accept_segment(self, segment: Segment, note: str = "") -> Decision:
        return self.add_decisions([(segment, None)], note)[0]

    def dismiss_highlight(self, segment: Segment, highlight: Highlight, note: str = "") -> Decision:
        return self.add_decisions([(segment, highlight)], note)[0]

    def add_decisions(
        self, subjects: Iterable[tuple[Segment, Highlight | None]], note: str = ""
    ) -> list[Decision]:
        """Dismiss each highlight of `subjects`, or for None accept the segment, in one write."""
        root = self.path.parent if self.path else None
        return self._write_decisions([build_decision(*subject, note, root) for subject in subjects])

    def undo_decisions(self, ids: Iterable[str]) -> list[Decision]:
        """Undo and return the decisions with `ids`. If one is unknown, raise and undo none."""
        by_id, ids = {d.id: d for d in self.list_decisions()}, list(dict.fromkeys(ids))
        if unknown := [decision_id for decision_id in ids if decision_id not in by_id]:
            raise InputError(f"no decision has the id {unknown[0]!r}")
        # Each file gets its own tombstones, so that they also hold where it is read alone.
        for store in map(DecisionStore, self.paths) if self.paths[1:] else [self]:
            store._write_decisions([Decision(i, "undo") for i in ids if i in store._records])
        self.refresh()
        return [by_id[decision_id] for decision_id in ids]

    @contextmanager
    def _lock_file(self, path: Path) -> Iterator[None]:
        from filelock import SoftFileLock, Timeout

        # Unlike `FileLock`, it leaves no file in the project, and works between users of a share.
        lock_path = path.with_name(f".{path.name}.lock")
        try:
            with self._lock, SoftFileLock(lock_path, timeout=LOCK_TIMEOUT_SECONDS):
                yield
        except Timeout:
            raise InputError(
                f"{path} stayed locked for {LOCK_TIMEOUT_SECONDS} s: "
                f"if no other segscore is running, delete {lock_path}"
            ) from None

    def _write_decisions(self, decisions: Sequence[Decision]) -> list[Decision]:
        if not decisions:
            return []
        if self.path is None:
            raise InputError("decisions need a project, and none is in use")
        with self._lock_file(self.path):
            self.refresh()
            records = dict(self._records)
            own_records = _read_latest_records([self.path]) if self.paths[1:] else records
            # The first of equal decisions names the file and segment.
            for decision in {d.id: d for d in reversed(decisions)}.values():
                record = _encode_record(decision, records.pop(decision.id, None))
                records[decision.id] = own_records[decision.id] = record
            content = b"".join(own_records[key].line + b"\n" for key in sorted(own_records))
            if len(content) > MAX_FILE_BYTES:
                raise InputError(f"{self.path} would exceed the limit of {MAX_FILE_BYTES:,} bytes")
            if not self.path.exists():
                _add_git_attribute(self.path.parent)
            with atomic_write(self.path) as file:
                file.write(content)
            self._set_records(records)
            self._file_states[0] = _get_file_state(self.path)
        return [records[decision.id].decision for decision in decisions]
