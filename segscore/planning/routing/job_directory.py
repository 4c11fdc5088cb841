"""A job's directory: job.json, the original documents, and their lane files."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from segscore.documents import Document, open_documents
from segscore.errors import InputError
from segscore.files import atomic_write, write_directory_atomically
from segscore.planning.routing.job import (
    TABLE_LIKE_SUFFIXES,
    RoutingJob,
    compute_checksum,
    read_job,
    serialize_json,
)
from segscore.planning.routing.lane_files import LaneFile, lane_files
from segscore.planning.routing.lane_tables import is_lane_table
from segscore.planning.routing.merging import MergeReport
from segscore.planning.routing.permissions import create_file, restrict_access

JOB_FILE = "job.json"
_REPORTS_FILE = "merges.jsonl"
ORIGINAL_DIRECTORY = "original"


def _get_original_path(directory: Path, job: RoutingJob) -> Path:
    return directory / ORIGINAL_DIRECTORY / job.relative_path


def is_job_directory(path: Path) -> bool:
    return (path / JOB_FILE).is_file() and (path / ORIGINAL_DIRECTORY).is_dir()


def _write_file(path: Path, content: Iterable[bytes], inputs: Sequence[Document]) -> None:
    """Write the new file `path`, no more accessible than any of `inputs`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    references = [document.content for document in inputs if isinstance(document.content, Path)]
    with create_file(path, next(iter(references), None)) as out:
        for reference in references[1:]:
            restrict_access(out, reference)
        out.writelines(content)


def write_folder(
    document: Document | Sequence[Document], job: RoutingJob, directory: Path
) -> list[LaneFile]:
    """Write `job` to the new or empty `directory`. Return the lane files, without content."""
    written, documents = [], [document] if isinstance(document, Document) else document
    with write_directory_atomically(directory) as temporary_directory:
        _write_file(temporary_directory / JOB_FILE, [serialize_json(job)], documents)
        for original, file_job in zip(job.pair_documents(documents), job.file_jobs, strict=True):
            path = _get_original_path(temporary_directory, file_job)
            _write_file(path, original.get_stream().iter_bytes(), [original])
            for file in lane_files(original, file_job):
                _write_file(temporary_directory / file.name, [file.content], [original])
                written.append(replace(file, content=b""))
    return written


class JobFolder:
    def __init__(self, path: Path) -> None:
        if not (path / JOB_FILE).is_file():
            raise InputError(
                f"{path} has no {JOB_FILE}: name the directory that `segscore route` made"
            )
        self.path, self.job = path, read_job(path / JOB_FILE)
        self._original_paths = [_get_original_path(path, job) for job in self.job.file_jobs]
        self.originals = [Document(original) for original in self._original_paths]
        self.original = self.originals[0]
        self.job_files = path / JOB_FILE, path / _REPORTS_FILE, *self._original_paths

    @contextmanager
    def open_output(self, path: Path, file_index: int | None = None) -> Iterator[BinaryIO]:
        """Write `path` atomically.

        A new file is no more accessible than the original at `file_index`, or by default any.
        """
        references = [] if path.exists() else self._original_paths
        with atomic_write(path) as file:
            for index, reference in enumerate(references):
                if file_index in (None, index):
                    restrict_access(file, reference)
            yield file

    def record_report(self, *reports: MergeReport) -> None:
        """Append `reports` to merges.jsonl, which keeps the text of each unmerged edit."""
        with self.open_output(self.path / _REPORTS_FILE) as file:
            file.writelines([self._read_reports(), *map(serialize_json, reports)])

    def check_replaceable(self, output: Path, file_index: int = 0) -> None:
        """Raise InputError if `output` may contain edits that are in no lane, as after
        proofreading.
        """
        if not (output.is_file() and output.stat().st_size) or self._is_merge_output(output):
            return
        if compute_checksum(Document(output)) != self.job.file_jobs[file_index].sha256:
            raise InputError(
                f"{output} exists, and is not as an earlier merge left it, so it may hold edits: "
                "write to another file, or delete it"
            )

    def _read_reports(self) -> bytes:
        path = self.path / _REPORTS_FILE
        return path.read_bytes() if path.exists() else b""

    def _is_merge_output(self, path: Path) -> bool:
        """Return whether `path` is the output of an earlier merge, and so not a lane file."""
        reports = self._read_reports()
        return bool(reports) and compute_checksum(Document(path)).encode() in reports

    def documents(
        self, paths: Iterable[Path] = (), excluded: Iterable[Path] = ()
    ) -> list[Document]:
        """Return the files in `paths`, by default the job's directory, except `excluded`.

        From a directory, only files that may be lane files are taken.
        """
        seen, found = {path.resolve() for path in (*self.job_files, *excluded)}, []
        for path in paths or [self.path]:
            for file in self._list_lane_candidates(path) if path.is_dir() else [path]:
                if file.resolve() not in seen:
                    seen.add(file.resolve())
                    found.append(Document(file))
        return found

    def _list_lane_candidates(self, directory: Path) -> list[Path]:
        """List the possible lane files under `directory`. Tools may change names and suffixes."""
        jobs = self.job.file_jobs
        names = {Path(job.get_lane_file_name(lane)).name for job in jobs for lane in job.used_lanes}
        suffixes = {Path(name).suffix for name in names}
        has_tables = any(job.has_table_suffix for job in jobs)

        def is_candidate(path: Path) -> bool:
            hidden = (part.startswith((".", "~$")) for part in path.relative_to(directory).parts)
            if not path.is_file() or any(hidden):
                return False
            is_table = path.suffix.lower() in TABLE_LIKE_SUFFIXES and path.name not in names
            if is_table and not (has_tables and is_lane_table(Document(path))):
                return False
            return not self._is_merge_output(path)

        known = (Path(document.name) for document in open_documents([directory]))
        others = directory.rglob("*") if self.job.files else directory.iterdir()
        with_same_suffix = (path for path in others if path.suffix in suffixes)
        return list(filter(is_candidate, sorted({*known, *with_same_suffix})))
