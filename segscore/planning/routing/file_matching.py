"""Finding the file of a multi-file job that each returned lane file belongs to."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import PureWindowsPath

from segscore.documents import Document
from segscore.documents.job_marker import read_job_markers
from segscore.documents.table_editing import is_table
from segscore.errors import InputError
from segscore.planning.routing.job import RoutingJob
from segscore.planning.routing.lane_tables import convert_lane_table
from segscore.planning.routing.unit_comparison import remove_whitespace


def _read_sources(document: Document) -> set[str]:
    return {remove_whitespace(segment.source) for segment in document.segments()} - {""}


def _count_common_suffix(path: str, other: str) -> int:
    """Return the number of equal trailing components of two paths."""
    pairs = list(zip(*(PureWindowsPath(p).parts[::-1] for p in (path, other)), strict=False))
    return next((index for index, (a, b) in enumerate(pairs) if a != b), len(pairs))


class FileMatcher:
    """Matches by job marker. A file that lost its marker is matched by name, or else by source."""

    def __init__(self, jobs: Sequence[RoutingJob], originals: Sequence[Document]) -> None:
        self._jobs, self._originals = jobs, originals
        self._lanes = [(i, job, lane) for i, job in enumerate(jobs) for lane in job.used_lanes]

    @cached_property
    def _sources(self) -> list[set[str]]:
        return list(map(_read_sources, self._originals))

    def _match_name(self, name: str) -> set[int]:
        lengths = [
            (_count_common_suffix(name, job.get_lane_file_name(lane)), index)
            for index, job, lane in self._lanes
        ]
        longest = max((length for length, _ in lengths), default=0)
        return {index for length, index in lengths if length == longest > 0}

    def _match_sources(self, lane: Document) -> set[int]:
        """Return the files that have at least half of the sources of `lane`, if none has more."""
        sources = _read_sources(lane)
        counts = [len(sources & known) for known in self._sources]
        min_count = max(*counts, len(sources) / 2, 1)
        return {index for index, count in enumerate(counts) if count >= min_count}

    def find_file_index(self, lane: Document) -> int:
        if len(self._jobs) == 1:
            return 0
        document = convert_lane_table(lane, ()) if is_table(lane) else lane
        markers = read_job_markers(document)
        indices = {i for i, job, name in self._lanes if job.get_marker(name) in markers}
        if len(indices) > 1:
            raise InputError(f"{lane.name} holds several lanes: unpack it, and merge its files")
        indices = indices or self._match_name(lane.name)
        if not indices and not markers:
            indices = self._match_sources(document)
        if not indices:
            raise InputError(
                f"{lane.name} is from another job: its job id, name and source text fit no file "
                "of this one; move it away, or give it the name that it was sent under"
            )
        if len(indices) > 1:
            names = " or ".join(self._jobs[index].file for index in sorted(indices))
            raise InputError(
                f"{lane.name} may belong to {names}: give it the path that it was sent under"
            )
        return indices.pop()
