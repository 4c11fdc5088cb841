"""Keeping a report and annotated copies in step with the files of a directory."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path

from segscore.checks.consistency import ConsistencyChecker
from segscore.checks.glossary import Glossary
from segscore.documents.formats import detect_format
from segscore.engine import Engine
from segscore.errors import InputError, SegscoreError
from segscore.project import Project, ProjectEngine
from segscore.result_cache import CachingEngine
from segscore.results import Result
from segscore_cli.batch import open_output
from segscore_cli.inputs import check_outputs_are_not_inputs
from segscore_cli.messages import print_error, print_status
from segscore_cli.watched_files import (
    OUTPUT_MARKER,
    FileState,
    Snapshot,
    WatchedFiles,
    get_file_state,
)
from segscore_exporters.annotate import annotate
from segscore_exporters.formats import write_results

REPORT_NAME = "report.html"
# The interval between attempts after a failed write, or with an unreachable daemon.
RETRY_SECONDS = 10.0
# Beyond the segments of the job, so that an undone edit is still cached.
_SPARE_CACHE_SIZE = 10_000


@dataclass(frozen=True)
class WatchOptions:
    directory: Path
    output_directory: Path
    languages: tuple[str, str] = ("", "")
    glossary: Glossary | None = None
    # Glossaries and memories, which are neither scored nor overwritten.
    reference_paths: Sequence[Path] = ()
    threshold: float | None = None
    all_segments: bool = False
    force: bool = False


def check_output_directory(directory: Path, output_directory: Path) -> None:
    """Raise `InputError` if `output_directory` may hold a file that `watch` did not write."""
    if directory.resolve().is_relative_to(output_directory.resolve()):
        raise InputError(f"-o {output_directory} contains the watched files: name another one")
    if (
        output_directory.exists()
        and not (output_directory / OUTPUT_MARKER).exists()
        and any(not path.name.startswith(".") for path in output_directory.iterdir())
    ):
        raise InputError(
            f"{output_directory} holds other files: name a new or empty directory with -o"
        )


def _can_annotate(snapshot: Snapshot) -> bool:
    streams = snapshot.document.iter_streams()
    return all(detect_format(stream) in ("xml", "po") for stream in streams)


class Watcher:
    def __init__(self, engine: Engine, project: Project, options: WatchOptions) -> None:
        """`project` is applied after the cache, so new decisions need no rescoring."""
        self._cache = CachingEngine(engine)
        self._engine, self._options = ProjectEngine(self._cache, project), options
        self._reference_paths = [*options.reference_paths, *project.paths]
        self._files = WatchedFiles(
            options.directory,
            options.languages,
            [options.output_directory, *self._reference_paths],
            self._report_error,
        )
        self._decision_paths = project.decisions.paths
        self._decision_states: list[FileState] = []
        self._results: dict[Path, list[Result]] = {}
        # What each output was last written from.
        self._written_inputs: dict[Path, object] = {}
        self._errors: dict[Path, str] = {}
        self._retry_time: float | None = None
        self._max_segment_count = 0

    def _report_error(self, path: Path, error: Exception | None) -> None:
        """Print `error`, unless it is the same as the last one for `path`."""
        if error is None:
            self._errors.pop(path, None)
        elif self._errors.get(path) != str(error):
            self._errors[path] = str(error)
            print_error(error)

    def poll_directory(self) -> None:
        """Update the outputs if a file or a decision has changed, or if a retry is due."""
        failed_paths = set(self._errors)
        # A file restored to its last readable content has not changed, but its error is obsolete.
        has_changed = self._files.poll_changes() or not failed_paths.issubset(self._errors)
        states = list(map(get_file_state, self._decision_paths))
        has_new_decisions = bool(self._results) and states != self._decision_states
        self._decision_states = states
        is_retry_due = self._retry_time is not None and time.monotonic() >= self._retry_time
        if not (has_changed or has_new_decisions or is_retry_due):
            return
        self._retry_time, miss_count = None, self._cache.miss_count
        previous_results = self._results
        if self._try_update(self._options.directory, self._score_files):
            self._write_outputs()
            if has_changed or self._results != previous_results:
                self._print_summary(self._cache.miss_count - miss_count)

    def _try_update(self, path: Path, update: Callable[[], None]) -> bool:
        """Run `update`. If it fails, report the error for `path` and schedule a retry."""
        try:
            update()
        except (SegscoreError, OSError) as error:
            self._report_error(path, error)
            self._retry_time = time.monotonic() + RETRY_SECONDS
            return False
        self._report_error(path, None)
        return True

    def _score_files(self) -> None:
        score_document = partial(
            self._engine.score_document,
            glossary=self._options.glossary,
            consistency=ConsistencyChecker(),
        )
        snapshots = sorted(self._files.snapshots.items())
        self._results = {path: list(score_document(snapshot)) for path, snapshot in snapshots}
        # The maximum, since a truncated PO or CSV file is valid and its rest will return.
        segment_count = sum(map(len, self._results.values()))
        self._max_segment_count = max(self._max_segment_count, segment_count)
        self._cache.trim_cache(self._max_segment_count + _SPARE_CACHE_SIZE)

    def _write_outputs(self) -> None:
        output_directory = self._options.output_directory
        for path, results in self._results.items():
            snapshot = self._files.snapshots[path]
            destination = output_directory / path.relative_to(self._options.directory)
            write_copy = partial(self._write_copy, destination, snapshot, results)
            self._update_output(destination, (snapshot, results), write_copy)
        report_path = output_directory / REPORT_NAME
        self._update_output(report_path, self._results, partial(self._write_report, report_path))

    def _update_output(self, path: Path, inputs: object, write: Callable[[], None]) -> None:
        is_current = self._written_inputs.get(path) == inputs and get_file_state(path)
        if is_current or self._try_update(path, write):
            self._written_inputs[path] = inputs

    def _prepare_output(self, path: Path) -> None:
        check_outputs_are_not_inputs([path], [*self._files.snapshots, *self._reference_paths])
        path.parent.mkdir(parents=True, exist_ok=True)
        (self._options.output_directory / OUTPUT_MARKER).touch()

    def _write_copy(self, path: Path, snapshot: Snapshot, results: list[Result]) -> None:
        if not _can_annotate(snapshot):
            return
        self._prepare_output(path)
        options = self._options
        with open_output(path, editable=True, force=options.force) as out:
            annotate(
                snapshot.document,
                results,
                out,
                all_segments=options.all_segments,
                threshold=options.threshold,
            )

    def _write_report(self, path: Path) -> None:
        self._prepare_output(path)
        with open_output(path, force=self._options.force) as out:
            write_results("html", chain.from_iterable(self._results.values()), out)

    def _print_summary(self, scored_count: int) -> None:
        results = list(chain.from_iterable(self._results.values()))
        attention_count = sum(r.needs_attention(self._options.threshold) for r in results)
        print_status(
            f"{time.strftime('%H:%M:%S')} Scored {scored_count:,} of {len(results):,} segments. "
            f"Need attention: {attention_count:,}."
        )
