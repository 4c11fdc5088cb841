"""Building the job of one or more documents from their results."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, chain, pairwise, takewhile
from pathlib import Path, PureWindowsPath

from segscore.checks.consistency import ConsistencyChecker
from segscore.documents import Document
from segscore.documents.formats import detect_format
from segscore.documents.units import read_units
from segscore.engine import Engine
from segscore.errors import InputError
from segscore.planning.routing.editors import assign_editors
from segscore.planning.routing.job import (
    FORMAT_VERSION,
    LANES,
    LOCKED,
    LaneTotal,
    RoutedSegment,
    RoutingJob,
    compute_checksum,
)
from segscore.planning.routing.lane_assignment import (
    RouteOptions,
    assign_lanes,
    format_ids,
    iter_budget_warnings,
)
from segscore.planning.routing.repetitions import read_repetition_keys
from segscore.results import Result
from segscore.word_count import count_words

# Each segment with its word count.
type _CountedSegments = Sequence[tuple[RoutedSegment, float]]


def list_relative_names(documents: Sequence[Document], root: Path | None = None) -> list[str]:
    """Return the names of `documents` relative to `root`, or else to their common parent."""
    if root:
        names = [Path(os.path.relpath(document.name, root)).as_posix() for document in documents]
    else:
        # PureWindowsPath splits at both separators, so the client's system does not matter.
        paths = [PureWindowsPath(document.name).parts for document in documents]
        levels = zip(*(parts[:-1] for parts in paths), strict=False)
        depth = len(list(takewhile(lambda level: len(set(level)) == 1, levels)))
        names = ["/".join(parts[depth:]) for parts in paths]
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"{count} documents are named {name}: each needs its own name")
        if PureWindowsPath(name).root or ".." in PureWindowsPath(name).parts:
            raise InputError(f"{name} is not in the directory of the other documents")
    return names


def _sum_lane(segments: _CountedSegments, lane: str, editor: str = "") -> LaneTotal:
    own = [(s, words) for s, words in segments if s.lane == lane and editor in ("", s.editor)]
    return LaneTotal(
        lane,
        len(own),
        round(sum(words for _, words in own)),
        round(sum(segment.seconds or 0 for segment, _ in own), 1),
        round(sum(segment.risk or 0 for segment, _ in own), 2),
        editor,
    )


def _build_totals(segments: _CountedSegments, options: RouteOptions, model: str) -> RoutingJob:
    """Return a job that has the totals of `segments`, and no document."""
    totals = {lane: _sum_lane(segments, lane) for lane in (*LANES, LOCKED)}
    editors = [_sum_lane(segments, "senior", editor) for editor in options.senior_editors]
    editors += (_sum_lane(segments, "edit", editor) for editor in options.editors)
    return RoutingJob(
        FORMAT_VERSION,
        *("", "", "", "", ""),
        model=model,
        lanes=tuple(totals.values()),
        expected_errors_let_through=totals["publish"].expected_errors,
        warnings=(),
        segments=(),
        editors=tuple(editors),
        context=options.context,
    )


def _iter_warnings(jobs: Sequence[RoutingJob], options: RouteOptions) -> Iterator[str]:
    segments = [segment for job in jobs for segment in job.segments]
    yield from iter_budget_warnings(segments, options)
    locked = [
        f"{job.file}#{segment.id}" if len(jobs) > 1 else segment.id
        for job in jobs
        for segment in job.segments
        if (segment.lane, segment.reason) == (LOCKED, "critical")
    ]
    if locked:
        yield f"Locked in the file, but with a critical highlight: {format_ids(locked)}."
    if unscored := sum(segment.reason == "unscored" for segment in segments):
        yield f"In the edit lane with no score, and so not in its expected errors: {unscored:,}."


def _iter_unit_keys(document: Document, segment_count: int) -> Iterator[object]:
    """Yield an object for each segment, which the segments of one unit share."""
    if all(detect_format(stream) == "xml" for stream in document.iter_streams()):
        for unit in read_units(document):
            yield from [object()] * len(unit.segments)
    else:
        yield from (object() for _ in range(segment_count))


def _compute_job_id(*values: str) -> str:
    return hashlib.sha256(" ".join(values).encode(errors="replace")).hexdigest()[:12]


def build_multi_file_job(
    documents: Sequence[Document],
    results: Iterable[Iterable[Result]],
    options: RouteOptions,
    root: Path | None = None,
) -> RoutingJob:
    """Build one job, with one budget, for `documents`. `results` has the results of each.

    The paths in the job are relative to `root`, by default the documents' common parent.
    """
    names = list_relative_names(documents, root)
    checksums = list(map(compute_checksum, documents))
    words: list[float] = []
    counts = [0] * len(documents)
    warning_counts: Counter[str] = Counter()
    models: set[str] = set()

    def count_results() -> Iterator[Result]:
        for index, document_results in enumerate(results):
            for result in document_results:
                counts[index] += 1
                words.append(count_words(result.source, result.source_lang))
                warning_counts.update(result.warnings)
                models.add(result.model)
                yield result

    keys = read_repetition_keys(documents)
    segments = assign_lanes(count_results(), options, () if options.separate_repetitions else keys)
    if options.editors or options.senior_editors:
        unit_keys = list(chain.from_iterable(map(_iter_unit_keys, documents, counts, strict=True)))
        segments = assign_editors(segments, unit_keys, "senior", options.senior_editors)
        segments = assign_editors(segments, unit_keys, "edit", options.editors)

    counted, model = list(zip(segments, words, strict=True)), min(models, default="")
    languages = (code for d in documents for code in (d.source_lang, d.target_lang))
    lane_names = (segment.lane_name for segment in segments)
    job_id = _compute_job_id(*checksums, *languages, *lane_names, str(options.context))
    bounds = pairwise(accumulate(counts, initial=0))
    files = tuple(
        replace(
            _build_totals(counted[start:end], options, model),
            id=_compute_job_id(job_id, name),
            file=name,
            source_lang=document.source_lang,
            target_lang=document.target_lang,
            sha256=checksum,
            segments=tuple(segments[start:end]),
            is_member=True,
        )
        for document, name, checksum, (start, end) in zip(
            documents, names, checksums, bounds, strict=True
        )
    )
    warnings = (
        *_iter_warnings(files, options),
        *(f"For {count:,}: {text}" for text, count in warning_counts.items()),
    )
    return replace(
        _build_totals(counted, options, model), id=job_id, warnings=warnings, files=files
    )


def _unwrap_only_file(job: RoutingJob) -> RoutingJob:
    return replace(job.files[0], id=job.id, warnings=job.warnings, is_member=False)


def build_job(document: Document, results: Iterable[Result], options: RouteOptions) -> RoutingJob:
    """Build the job for `document`. `results` has one result for each of its segments."""
    return _unwrap_only_file(build_multi_file_job([document], [results], options))


def route_documents(
    engine: Engine,
    documents: Iterable[Document],
    options: RouteOptions | None = None,
    root: Path | None = None,
) -> RoutingJob:
    """Score `documents` as the files of one job, and pass them to `build_multi_file_job`."""
    options, documents, consistency = options or RouteOptions(), [*documents], ConsistencyChecker()
    if not documents:
        raise InputError("there are no documents to route")
    results = (
        engine.score_document(document, glossary=options.glossary, consistency=consistency)
        for document in documents
    )
    return build_multi_file_job(documents, results, options, root)


def route(engine: Engine, document: Document, options: RouteOptions | None = None) -> RoutingJob:
    return _unwrap_only_file(route_documents(engine, [document], options))
