"""`TranslationMemory`: looks up segments in one or more bilingual files."""

import hashlib
import os
import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Self

from segscore.documents import Document, open_documents
from segscore.documents.formats import detect_format
from segscore.errors import InputError
from segscore.language_pairs import LanguagePair, are_pairs_compatible
from segscore.memory.index_cache import get_language_pair, open_unit_index
from segscore.memory.rates import MIN_PERCENT, SAME_WORDS_PERCENT
from segscore.memory.unit_index import UnitIndex
from segscore.scoring.preprocessing.validation import is_scorable
from segscore.segments import MemoryMatch, Pair, Segment, as_segment

type StrPath = str | os.PathLike[str]


class _MemoryFile:
    def __init__(self, path: Path, report: Callable[[str], None]) -> None:
        # Report a missing or unreadable file now. The units are read at the first lookup.
        if path.exists() and not (path.is_file() or path.is_dir()):
            raise InputError(f"{path}: a memory must be a regular file")
        detect_format(Document(path).get_stream())
        self.path, self.resolved_path, self._report = path, os.path.realpath(path), report
        self._indexes: dict[LanguagePair, UnitIndex] = {}
        # Cached, so that each content is announced once, however many indexes it needs.
        self._announce = cache(lambda sha256: report(f"Indexing {path}."))
        self._empty_pairs: list[LanguagePair] = []
        self._status: tuple[int, ...] = ()
        self.sha256 = ""
        self._refresh()

    def _refresh(self) -> None:
        """Drop the open indexes if the file changed. If it is gone, they stay in use."""
        try:
            stat = self.path.stat()
        except FileNotFoundError:
            return
        if (status := (stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)) != self._status:
            self.close()
            with self.path.open("rb") as file:
                self.sha256 = hashlib.file_digest(file, "sha256").hexdigest()
            self._status = status

    def get_index(self, segment: Segment) -> UnitIndex:
        self._refresh()
        languages = get_language_pair(segment)
        if languages not in self._indexes:
            announce = partial(self._announce, self.sha256)
            index = open_unit_index(self.path, self.sha256, languages, announce)
            is_reported = any(are_pairs_compatible(languages, pair) for pair in self._empty_pairs)
            self._indexes[languages] = index
            if not (index.unit_count or is_reported):
                self._empty_pairs.append(languages)
                pair = (
                    f" for {segment.source_lang} to {segment.target_lang}" if all(languages) else ""
                )
                self._report(f"Warning: {self.path} has no approved translations{pair}.")
        return self._indexes[languages]

    def close(self) -> None:
        self._empty_pairs.clear()
        while self._indexes:
            self._indexes.popitem()[1].close()


class TranslationMemory:
    """`paths` are bilingual files or directories of them. Threads may share it.

    A file is indexed at the first lookup, and again when it changes.
    `report` receives status messages and warnings. At equal rates, an earlier file wins, and
    within a file a later unit.
    """

    def __init__(
        self, paths: StrPath | Iterable[StrPath], report: Callable[[str], None] = lambda _: None
    ) -> None:
        given = [paths] if isinstance(paths, str | os.PathLike) else paths
        # The paths are made absolute, since "-" would mean standard input.
        found = (d.name for path in given for d in open_documents([Path(path).absolute()]))
        self._files = [_MemoryFile(Path(name), report) for name in dict.fromkeys(found)]
        self._lock = threading.Lock()
        self._resolve_path = lru_cache(maxsize=64)(os.path.realpath)

    @property
    def paths(self) -> list[Path]:
        return [file.path for file in self._files]

    @property
    def signature(self) -> str:
        return hashlib.sha256("".join(f.sha256 for f in self._files).encode()).hexdigest()[:8]

    def _get_indexes(self, segment: Segment) -> list[UnitIndex]:
        """A file that is both scored and named as a memory does not approve its own segments."""
        own_path = self._resolve_path(segment.file.replace("\0", ""))
        return [file.get_index(segment) for file in self._files if file.resolved_path != own_path]

    def find_matches(
        self, pair: Pair, *, previous_source: str = "", min_percent: int = 75, limit: int = 5
    ) -> list[MemoryMatch]:
        """Return up to `limit` distinct matches for the source of `pair`, best first.

        `previous_source` is that of the segment before, and makes context matches possible.
        """
        if min_percent < MIN_PERCENT or limit < 1:
            raise InputError(
                f"min_percent must be at least {MIN_PERCENT} and limit at least 1, "
                f"not {min_percent} and {limit}"
            )
        segment = as_segment(pair)
        if not is_scorable(replace(segment, target=segment.source, target_codes=())):
            return []
        with self._lock:
            indexes = self._get_indexes(segment)
            matches = [
                match
                for index in indexes
                for match in index.find_exact_matches(segment, previous_source, limit)
            ]
            if limit > 1 or not matches:
                for index in indexes:
                    matches += index.find_fuzzy_matches(segment, min_percent, limit)
        distinct: dict[tuple[str, str], MemoryMatch] = {}
        for match in sorted(matches, key=lambda match: -match.percent):
            distinct.setdefault((match.source, match.target), match)
        return [match for match in distinct.values() if match.percent >= min_percent][:limit]

    def _find_scoring_match(self, segment: Segment, previous_source: str) -> MemoryMatch | None:
        with self._lock:
            indexes = self._get_indexes(segment)
            same_target = filter(None, (index.find_same_target(segment) for index in indexes))
            exact = (m for i in indexes for m in i.find_exact_matches(segment, previous_source, 1))
            match = max(same_target, key=lambda match: match.percent, default=None)
            # A target for nearly the same source says less than an exact match does.
            if not match or match.percent == SAME_WORDS_PERCENT:
                return max(exact, key=lambda match: match.percent, default=match)
            return match

    def attach_matches(self, pairs: Iterable[Pair]) -> Iterator[Segment]:
        """Yield each of `pairs` with the `memory_match` that scoring compares it with.

        That is an identical unit, else a fuzzy match with the same target, else an exact match.
        """
        for segment, previous_source in _iter_with_previous_source(map(as_segment, pairs)):
            match = is_scorable(segment) and self._find_scoring_match(segment, previous_source)
            yield replace(segment, memory_match=match) if match else segment

    def attach_best_matches(
        self, pairs: Iterable[Pair], min_percent: int = 75
    ) -> Iterator[Segment]:
        """Yield each of `pairs` with the best match for its source, which a quote prices."""
        for segment, previous_source in _iter_with_previous_source(map(as_segment, pairs)):
            matches = self.find_matches(
                segment, previous_source=previous_source, min_percent=min_percent, limit=1
            )
            yield replace(segment, memory_match=matches[0]) if matches else segment

    def close(self) -> None:
        with self._lock:
            for file in self._files:
                file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _iter_with_previous_source(segments: Iterable[Segment]) -> Iterator[tuple[Segment, str]]:
    """Yield each of `segments` with the last nonempty source before it in the same file."""
    file = previous_source = ""
    for segment in segments:
        if segment.file != file:
            file, previous_source = segment.file, ""
        yield segment, previous_source
        previous_source = segment.source if segment.source.strip() else previous_source
