"""Scoring several files with per-file error handling, and opening a command's output."""

import codecs
import os
import sqlite3
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, BinaryIO, Protocol

import typer

from segscore.checks.consistency import ConsistencyChecker
from segscore.errors import InputError
from segscore.overwriting import write_protected, write_report
from segscore.results import Result
from segscore.segments import Segment
from segscore_cli.messages import EXIT_PIPE_CLOSED, print_error
from segscore_cli.report_files import check_report_path

if TYPE_CHECKING:
    from segscore.checks.glossary import Glossary
    from segscore.engine import Engine

# The cache limit for one document, and the size charged per segment in addition to its text.
_MAX_CACHED_CHARACTERS, _OVERHEAD_CHARACTERS = 32_000_000, 400

ForceOption = Annotated[
    bool, typer.Option("--force", help="Replace an output file that may hold someone's edits.")
]


class NamedSegments(Protocol):
    @property
    def name(self) -> str: ...

    def segments(self) -> Iterator[Segment]: ...


class _PrefetchedDocument:
    """Parses `document` before the model loads, to report errors early and count segments.

    A document too large to cache is parsed again, which costs 1% of the time to score it.
    """

    def __init__(self, document: NamedSegments) -> None:
        self._document = document
        self._cached_segments: list[Segment] = []
        self.segment_count = characters = 0
        for segment in document.segments():
            self.segment_count += 1
            characters += len(segment.source) + len(segment.target) + _OVERHEAD_CHARACTERS
            if characters <= _MAX_CACHED_CHARACTERS:
                self._cached_segments.append(segment)
            else:
                self._cached_segments.clear()

    def segments(self) -> Iterator[Segment]:
        return iter(self._cached_segments) if self._cached_segments else self._document.segments()


class FileBatch:
    def __init__(
        self,
        open_engine: Callable[[], Engine],
        report_progress: Callable[[str, int, int], None],
        glossary: Glossary | None,
        attention: bool = False,
    ) -> None:
        self._open_engine, self._report_progress = open_engine, report_progress
        self._glossary, self._attention = glossary, attention
        self._engine: Engine | None = None
        self._consistency = ConsistencyChecker()
        self.finished_count = self.failed_count = 0

    def score_document(self, document: NamedSegments) -> Iterator[Result]:
        prefetched = _PrefetchedDocument(document)
        if not (total := prefetched.segment_count):
            return
        engine = self._engine = self._engine or self._open_engine()
        self._report_progress(document.name, 0, total)
        results = engine.score_document(
            prefetched,
            attention=self._attention,
            glossary=self._glossary,
            consistency=self._consistency,
        )
        for scored_count, result in enumerate(results, 1):
            self._report_progress(document.name, scored_count, total)
            yield result

    @contextmanager
    def catch_input_error(self) -> Iterator[None]:
        """Count one file as finished, or print its `InputError` and count it as failed."""
        try:
            yield
            self.finished_count += 1
        except InputError as error:
            print_error(error)
            self.failed_count += 1

    def close(self) -> None:
        if self._engine:
            self._engine.close()


@contextmanager
def _open_stdout() -> Iterator[BinaryIO]:
    try:
        try:
            yield sys.stdout.buffer
        finally:
            _flush_stdout()
    except BrokenPipeError:
        # The reader closed the pipe, as `| head` does.
        sys.exit(EXIT_PIPE_CLOSED)


def _flush_stdout() -> None:
    try:
        sys.stdout.buffer.flush()
    except OSError:
        # Python would flush again at exit, print a traceback and change the exit status.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise


@contextmanager
def open_output(
    path: Path | None, format: str | None = None, *, editable: bool = False, force: bool = False
) -> Iterator[BinaryIO]:
    """Open `path`, or standard output for None.

    An `editable` output replaces a file only as `write_protected` allows. A report replaces only
    a report, unless `force` is set.
    """
    if path is None:
        output = _open_stdout()
    elif editable:
        output = write_protected(path, force=force)
    else:
        if not force:
            check_report_path(path)
        output = write_report(path)
    try:
        with output as file:
            if path and format == "csv":
                # Excel reads a file as UTF-8 only if it starts with a byte order mark.
                file.write(codecs.BOM_UTF8)
            yield file
    except sqlite3.OperationalError as error:
        # Large jobs are sorted and indexed in temporary SQLite databases.
        raise OSError(f"cannot write to the temporary directory: {error}") from None
