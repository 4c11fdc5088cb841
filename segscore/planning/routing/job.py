"""The routing record (job.json), which is both the report and the input of merging."""

import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath, PureWindowsPath

from segscore.documents import Document
from segscore.documents.discovery import TABLE_SUFFIXES
from segscore.errors import InputError
from segscore.results import Highlight, as_dict
from segscore.versioned import decode_versioned_json

# Version 2 added `files`, editors, repetitions and `context`.
FORMAT_VERSION = 2
# In order of precedence, for conflicting edits to a segment that belongs to neither lane.
LANES = ("senior", "edit", "publish")
# Not a lane: segments that the file locks or marks do-not-translate stay so in every lane file.
LOCKED = "locked"
TABLE_LIKE_SUFFIXES = (*TABLE_SUFFIXES, ".txt", ".json")
EDITOR_NAME = r"[\w-](?:[\w -]{0,38}[\w-])?"


@dataclass(frozen=True, slots=True)
class RoutedSegment:
    id: str
    lane: str
    # "critical", "risk", "accepted", "highlight", "warning", "unscored", "repetition" or "".
    reason: str = ""
    risk: float | None = None
    seconds: float | None = None
    # Lets merging tell whether a reviewer has dismissed them since.
    critical_highlights: tuple[Highlight, ...] = ()
    editor: str = ""
    # Equal for the repetitions of one source throughout the job, and otherwise 0.
    repetition: int = 0

    @property
    def lane_name(self) -> str:
        """The lane and any editor, as in "edit.anna". Each name has its own lane files."""
        return f"{self.lane}.{self.editor}" if self.editor else self.lane


@dataclass(frozen=True, slots=True)
class LaneTotal:
    lane: str
    segments: int
    words: int
    seconds: float
    # The sum of the risks: how many of the segments are expected to hold a major error.
    expected_errors: float
    editor: str = ""


@dataclass(frozen=True, slots=True)
class RoutingJob:
    """The job of one document or, with totals of its own, of the documents in `files`."""

    format_version: int
    id: str
    # The document's relative path, the languages that it was opened with, and its checksum.
    file: str
    source_lang: str
    target_lang: str
    sha256: str
    model: str
    lanes: tuple[LaneTotal, ...]
    # The expected errors of the publish lane, which is not reviewed.
    expected_errors_let_through: float
    warnings: tuple[str, ...]
    segments: tuple[RoutedSegment, ...]
    # The totals of each named editor.
    editors: tuple[LaneTotal, ...] = ()
    # The number of neighbouring segments in a lane file. None for the whole document.
    context: int | None = None
    files: tuple[RoutingJob, ...] = ()
    # Whether this job is one of another job's `files`.
    is_member: bool = False

    @property
    def file_jobs(self) -> tuple[RoutingJob, ...]:
        return self.files or (self,)

    @property
    def used_lanes(self) -> list[str]:
        """The `lane_name` of each lane file, in order of precedence."""
        names = dict.fromkeys((s.lane, s.lane_name) for s in self.segments)
        return [name for lane in LANES for own_lane, name in names if own_lane == lane]

    @property
    def relative_path(self) -> PurePosixPath:
        return PurePosixPath(self.file or "document")

    def get_lane_file_name(self, lane_name: str) -> str:
        """Return the path of a lane file, relative to the job's directory."""
        path = self.relative_path
        name = f"{path.stem}.{lane_name}{path.suffix}"
        is_plain_xliff = path.suffix.lower() in (".xlf", ".xliff")
        if self.context is not None and not (is_plain_xliff or self.has_table_suffix):
            name += ".xlf"
        return str(lane_name / path.parent / name) if self.is_member else name

    @property
    def has_table_suffix(self) -> bool:
        return self.file.lower().endswith(TABLE_LIKE_SUFFIXES)

    def get_marker(self, lane_name: str) -> str:
        """Return the label that identifies a lane file. It holds only ASCII words."""
        lane, _, editor = lane_name.partition(".")
        suffix = f" {hashlib.sha256(editor.encode()).hexdigest()[:8]}" if editor else ""
        return f"lane {lane}{suffix} of job {self.id}"

    def validate(self) -> None:
        """Raise InputError if this job, which may come from a request, cannot be used safely."""
        if self.format_version > FORMAT_VERSION:
            raise InputError(
                f"the job was routed by a newer segscore (format version {self.format_version}, "
                f"supported up to {FORMAT_VERSION}): upgrade to merge it"
            )
        for job in self.file_jobs:
            path = PureWindowsPath(job.file)
            if path.root or ".." in path.parts or Path(job.file).drive:
                raise InputError(f"the job's file {job.file!r} is not a path inside a directory")
            for lane, editor in {(segment.lane, segment.editor) for segment in job.segments}:
                if lane not in (*LANES, LOCKED) or not re.fullmatch(f"|{EDITOR_NAME}", editor):
                    raise InputError(f"the job's record does not fit the segments of {job.file}")

    def pair_documents(self, documents: Sequence[Document]) -> list[Document]:
        """Return the one of `documents` that was routed as each of `file_jobs`."""
        self.validate()
        by_checksum = {compute_checksum(document): document for document in documents}
        expected = {job.sha256 for job in self.file_jobs}
        for checksum, document in by_checksum.items():
            if checksum not in expected:
                raise InputError(f"{document.name} is not the file that was routed, or has changed")
        paired = []
        for job in self.file_jobs:
            if not (found := by_checksum.get(job.sha256)):
                raise InputError(f"the original of {job.file} is missing")
            name = job.file if job.is_member else found.name
            paired.append(Document(found.content, name, job.source_lang, job.target_lang))
        return paired


def compute_checksum(document: Document) -> str:
    digest = hashlib.sha256()
    for chunk in document.get_stream().iter_bytes():
        digest.update(chunk)
    return digest.hexdigest()


def serialize_json(record: object) -> bytes:
    return json.dumps(as_dict(record), ensure_ascii=False).encode(errors="replace") + b"\n"


def read_job(path: Path) -> RoutingJob:
    job = decode_versioned_json(
        path.read_bytes(),
        RoutingJob,
        name=path,
        max_version=FORMAT_VERSION,
        error_type=InputError,
        remedy="name a directory that `segscore route` wrote",
    )
    job.validate()
    return job
