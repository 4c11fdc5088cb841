"""`quote`: assigns each segment of a job its band, time and difficulty."""

import os
from collections.abc import Callable, Iterable, Iterator
from itertools import islice, tee
from pathlib import Path

from segscore.engine import CHUNK_SEGMENTS, Engine
from segscore.errors import InputError
from segscore.planning.difficulty import DifficultyClassifier
from segscore.planning.discount_schedule import DiscountSchedule
from segscore.planning.effort_estimate import EffortEstimate
from segscore.planning.inputs import JobInput, JobItem, as_job_items, iter_job_segments
from segscore.planning.profiles import Profile, format_language_pair, get_default_profile
from segscore.planning.quoting.analysis import AnalyzedSegment, analyze_segments
from segscore.planning.quoting.job_files import find_job_files
from segscore.planning.quoting.options import QuoteOptions
from segscore.planning.quoting.records import Quote, QuotedSegment
from segscore.planning.quoting.totals import AWAITING_MT, FROM_SCRATCH, UNSCORED, QuoteAccumulator
from segscore.results import Result
from segscore.segments import Segment
from segscore.word_count import count_words

_EMPTY_SEGMENT = Segment("", "")
_UNSCORED_WARNING = "What could not be scored is priced as typical machine translation."
_OTHER_MODEL_WARNING = "The profile was learnt with another model: calibrate again."
_MEMORY_WARNING = "{} is not in the quote, since it looks like a translation memory."
_NO_DIFFICULTY_WARNING = (
    "Difficulty is left out, since this model has none: run `segscore model refit`."
)
_NO_EFFORT_WARNING = (
    "Times come from the sources alone, until `segscore model refit` fits this model's."
)


def _expand_directories(
    job: JobInput, options: QuoteOptions, warnings: list[str]
) -> Iterator[JobItem]:
    """Yield the items of `job`, with the work in each directory in its place."""
    for item in as_job_items(job):
        if isinstance(item, str | os.PathLike) and Path(item).is_dir():
            files = find_job_files(Path(item), options.memory.paths if options.memory else [])
            warnings += (_MEMORY_WARNING.format(path.name) for path in files.undeclared_memories)
            yield from files.work
        else:
            yield item


def _score_segments(
    engine: Engine, analyzed: Iterable[AnalyzedSegment]
) -> Iterator[tuple[AnalyzedSegment, Result]]:
    analyzed, engine_input = tee(analyzed)
    # What the grid alone prices needs no score. A placeholder bounds the engine's read-ahead.
    results = engine.stream(
        item.segment if item.is_found_fuzzy or not item.band else _EMPTY_SEGMENT
        for item in engine_input
    )
    return zip(analyzed, results, strict=True)


def _estimate_undiscounted(
    segment: Segment, result: Result, expect_mt: bool
) -> tuple[str, EffortEstimate]:
    if result.grade:
        return result.grade, EffortEstimate.from_segment(segment, result)
    if segment.target.strip():
        return UNSCORED, EffortEstimate.from_segment(segment)
    return AWAITING_MT if expect_mt else FROM_SCRATCH, EffortEstimate.from_segment(
        segment, scratch=not expect_mt
    )


def _estimate_discounted(
    item: AnalyzedSegment, result: Result, percent: float, profile: Profile, options: QuoteOptions
) -> float:
    """Return `percent` of the seconds to translate `item` from scratch.

    Finding a fuzzy match never raises the price: the editor can still start from the MT.
    """
    scratch = EffortEstimate.from_segment(item.segment, scratch=True)
    seconds = percent / 100 * profile.estimate_seconds(scratch)
    if not item.is_found_fuzzy:
        return seconds
    _, undiscounted = _estimate_undiscounted(item.segment, result, options.expect_mt)
    return min(seconds, profile.estimate_seconds(undiscounted))


def _describe_other_languages(profile: Profile, segment: Segment) -> str:
    pair = format_language_pair(segment)
    if not (pair and profile.language_pairs) or pair in profile.language_pairs:
        return ""
    learnt = ", ".join(profile.language_pairs)
    return f"The profile was learnt for {learnt}, so its pace may not hold for {pair}."


def _is_same_model(profile: Profile, signature: str) -> bool:
    """Compare `profile.model` with `signature`, ignoring the device and the version."""
    return profile.model.partition("|")[0] in ("", signature.partition("|")[0])


def quote(
    engine: Engine,
    job: JobInput,
    options: QuoteOptions | None = None,
    report: Callable[[int], None] = lambda done: None,
) -> Quote:
    """Estimate hours and price for `job`: any number of paths, documents, segments or pairs."""
    options = options or QuoteOptions()
    profile, grid = options.profile or get_default_profile(), DiscountSchedule(options.grid)
    model, classifier = engine.info(), DifficultyClassifier(engine)
    totals = QuoteAccumulator(options, profile, grid, classifier.head)
    model_warnings = [] if _is_same_model(profile, model.signature) else [_OTHER_MODEL_WARNING]
    model_warnings += [] if classifier.is_available else [_NO_DIFFICULTY_WARNING]
    model_warnings += [] if engine.get_small_model("effort") else [_NO_EFFORT_WARNING]
    job_warnings: list[str] = []
    segments = iter_job_segments(_expand_directories(job, options, job_warnings))
    analyzed = analyze_segments((s for s in segments if s.source.strip()), grid, options)
    scored, done = _score_segments(engine, analyzed), 0
    while chunk := list(islice(scored, CHUNK_SEGMENTS)):
        new_results = [result for item, result in chunk if not item.band]
        difficulties = iter(classifier.predict_sentences(new_results))
        for item, result in chunk:
            segment = item.segment
            if band := item.band:
                seconds = _estimate_discounted(item, result, grid.percents[band], profile, options)
            else:
                band, estimate = _estimate_undiscounted(segment, result, options.expect_mt)
                seconds = profile.estimate_seconds(estimate)
                totals.warnings.update(
                    [*result.warnings, *model_warnings, *[_UNSCORED_WARNING] * (band == UNSCORED)]
                )
            if seconds and (warning := _describe_other_languages(profile, segment)):
                totals.warnings[warning] += 1
            if item.memory:
                totals.memories.add(item.memory)
            quoted = QuotedSegment(
                segment.file,
                segment.id,
                segment.source,
                band,
                round(count_words(segment.source, segment.source_lang), 3),
                round(seconds, 1),
                result.score,
                None if item.band else next(difficulties),
                item.match_percent,
            )
            totals.add_segment(quoted, item.category)
        report(done := done + len(chunk))
    if not done:
        raise InputError("there is no text to quote")
    return totals.build_quote(model.signature, job_warnings)
