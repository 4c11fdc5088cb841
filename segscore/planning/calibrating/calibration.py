"""`calibrate`: fits a profile to timed segments, and cross-validates it."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from segscore.engine import Engine
from segscore.errors import InputError
from segscore.memory.internal_matches import InternalMatcher
from segscore.planning.calibrating.regression import (
    Array,
    TimingSamples,
    estimate_no_break_probabilities,
    fit_profile,
)
from segscore.planning.calibrating.timings import Timing, read_timings
from segscore.planning.discount_schedule import DiscountSchedule
from segscore.planning.effort_estimate import EffortEstimate
from segscore.planning.inputs import JobInput, JobItem, iter_job_items, iter_job_segments
from segscore.planning.profiles import Profile, format_language_pair
from segscore.segments import Segment
from segscore.word_count import count_words

MIN_SEGMENTS = 20
FOLD_COUNT = 5
# A median pace above this, or below its inverse, indicates a wrong time unit.
_MAX_PACE = 15
# With this `Profile.quality`, the estimate for a translation does not depend on its score.
_SOURCE_ONLY_QUALITY = -1.0
_SOURCE_ONLY_WARNING = (
    "The text from before editing is missing, so this profile estimates from the source alone and "
    'suits jobs with similar MT. If a table column holds the raw MT, name it "MT"; or use --before.'
)
_IMPUTED_WARNING = (
    "MT like the other segments' is assumed where the text before editing is missing."
)


@dataclass(frozen=True)
class CalibrateOptions:
    name: str = ""
    # The same files as they were before editing.
    before: JobInput = ()


@dataclass(frozen=True, slots=True)
class RelativeErrors:
    """Absolute errors on held-out rows, as fractions of the actual time."""

    # Of a fold's total.
    total: float
    # Of each segment.
    segment: float


@dataclass(frozen=True, slots=True)
class CalibrationResult:
    profile: Profile
    breaks: int
    # Repetitions and matches, which a quote prices by its grid.
    left_to_grid: int
    before: RelativeErrors
    after: RelativeErrors
    # Of a rate in words per hour, learnt from the same rows.
    flat: RelativeErrors
    warnings: tuple[str, ...]


def _iter_timings(times: JobInput | Iterable[Timing]) -> Iterator[Timing]:
    is_single_item = isinstance(times, str) or not isinstance(times, Iterable)
    for given in cast(Iterable[JobItem | Timing], [times] if is_single_item else times):
        if isinstance(given, Timing):
            yield given
            continue
        for item in iter_job_items([given]):
            yield from [Timing(item)] if isinstance(item, Segment) else read_timings(item)


def _deduplicate_timings(timings: Iterable[Timing]) -> list[Timing]:
    """Drop `timings` that repeat another file's: they would narrow the interval and leak
    into the held-out folds.
    """
    files: dict[object, str] = {}

    def is_new(timing: Timing) -> bool:
        s = timing.segment
        row = timing.editor, s.source, s.target, s.editing_seconds
        return files.setdefault(row, s.file) == s.file

    return list(filter(is_new, timings))


def _restore_drafts(timings: list[Timing], before: JobInput) -> list[Timing]:
    """Replace the segment of each of `timings` with its version in `before`, if it has one.

    Segments are paired by id and source, or else by source alone.
    """
    earlier: dict[object, Segment] = {}
    for segment in iter_job_segments(before):
        earlier.setdefault((segment.id, segment.source), segment)
        earlier.setdefault(segment.source, segment)
    if earlier and not any(timing.segment.source in earlier for timing in timings):
        raise InputError("the files from before editing share no source with the timed ones")

    def restore_draft(timing: Timing) -> Timing:
        timed = timing.segment
        if not (old := earlier.get((timed.id, timed.source)) or earlier.get(timed.source)):
            return timing
        old = replace(old, file=timed.file, editing_seconds=timed.editing_seconds)
        return Timing(old, timing.editor)

    return list(map(restore_draft, timings))


def _filter_undiscounted(timings: Iterable[Timing]) -> list[Timing]:
    grids: dict[tuple[str, str], DiscountSchedule] = defaultdict(DiscountSchedule)
    # Locks are ignored: tools lock finished segments, whose times are still valid.
    return [
        timing
        for timing in timings
        if not grids[timing.editor, timing.segment.file].assign_band(
            replace(timing.segment, locked=False, do_not_translate=False)
        )
    ]


def _drop_near_repetitions(timings: list[Timing]) -> list[Timing]:
    """A quote discounts near repetitions, so a pace that includes them would do so twice.

    They are kept if too few other `timings` remain.
    """
    min_percent = DiscountSchedule().min_match_percent
    matchers: dict[tuple[str, str], InternalMatcher] = defaultdict(
        lambda: InternalMatcher(min_percent)
    )
    distinct = [t for t in timings if not matchers[t.editor, t.segment.file].add_segment(t.segment)]
    return distinct if len(distinct) >= MIN_SEGMENTS else timings


def _impute_estimates(
    timings: list[Timing], estimates: list[EffortEstimate]
) -> list[EffortEstimate]:
    """Give each segment without a draft the mean MT quality of the segments that have one."""
    drafted = [w for timing, w in zip(timings, estimates, strict=True) if _has_draft(timing)]
    typical_seconds = sum(w.seconds / math.exp(w.editor_features[1]) for w in drafted)
    ratio = sum(w.seconds for w in drafted) / typical_seconds
    return [
        EffortEstimate(w.seconds * ratio, (w.editor_features[0], math.log(ratio), 0))
        if timing.draft_unknown
        else w
        for timing, w in zip(timings, estimates, strict=True)
    ]


def _has_draft(timing: Timing) -> bool:
    return not timing.draft_unknown and bool(timing.segment.target.strip())


def _cross_validate(rows: TimingSamples, row_weights: Array) -> list[RelativeErrors]:
    """Return the errors without a profile, with a fitted profile, and with a flat rate."""
    folds = np.empty(len(row_weights), np.int64)
    # Breaks are not predicted, so they are excluded from the errors.
    order = np.lexsort((np.random.default_rng(0).random(len(row_weights)), row_weights > 0.5))
    folds[order] = np.arange(len(row_weights)) % FOLD_COUNT
    errors = []
    for fold in range(FOLD_COUNT):
        train, test = rows[folds != fold], rows[(folds == fold) & (row_weights > 0.5)]
        profile = fit_profile(train, estimate_no_break_probabilities(train))
        flat = 3600 * test.words / profile.words_per_hour
        residuals = np.array([test.estimated, test.estimate_seconds(profile), flat]) - test.actual
        errors.append(np.c_[abs(residuals.sum(1)), abs(residuals).sum(1)] / test.actual.sum())
    return [RelativeErrors(*pair) for pair in np.mean(errors, 0).round(4).tolist()]


def calibrate(
    engine: Engine,
    times: JobInput | Iterable[Timing],
    options: CalibrateOptions | None = None,
    report: Callable[[int, int], None] = lambda done, total: None,
) -> CalibrationResult:
    """Fit a profile to `times`: paths, documents, or segments with `editing_seconds`."""
    options = options or CalibrateOptions()
    timed = [t for t in _iter_timings(times) if t.segment.editing_seconds]
    if not all(0 < (t.segment.editing_seconds or 0) < math.inf for t in timed):
        raise InputError("editing_seconds must be a number of seconds")
    timed = _deduplicate_timings(t for t in timed if count_words(t.segment.source))
    timings = _drop_near_repetitions(_filter_undiscounted(_restore_drafts(timed, options.before)))
    if len(timings) < MIN_SEGMENTS:
        raise InputError(
            f"a profile needs {MIN_SEGMENTS} timed segments that are neither repetitions nor "
            f"TM matches, and there are {len(timings)}"
        )
    unknown_count = sum(timing.draft_unknown for timing in timings)
    draft_count = sum(map(_has_draft, timings))
    # Too few drafts to tell a slow editor from poor MT: a quote must not count the MT twice.
    source_only = draft_count < min(unknown_count, MIN_SEGMENTS)
    if source_only:
        timings = [replace(t, draft_unknown=True) if _has_draft(t) else t for t in timings]
    drafts = [replace(t.segment, target="") if t.draft_unknown else t.segment for t in timings]
    results = engine.stream(replace(draft, do_not_translate=False) for draft in drafts)
    estimates: list[EffortEstimate] = []
    warnings: Counter[str] = Counter()
    for timing, draft, result in zip(timings, drafts, results, strict=True):
        estimates.append(
            EffortEstimate.from_segment(
                draft, result, scratch=not (timing.draft_unknown or draft.target.strip())
            )
        )
        warnings.update(result.warnings)
        report(len(estimates), len(timings))
    if unknown_count:
        warnings[_SOURCE_ONLY_WARNING if source_only else _IMPUTED_WARNING] = unknown_count
        estimates = estimates if source_only else _impute_estimates(timings, estimates)
    rows = TimingSamples.from_estimates(
        [draft.editing_seconds or 0 for draft in drafts],
        estimates,
        [count_words(draft.source, draft.source_lang) for draft in drafts],
        [timing.editor or timing.segment.file for timing in timings],
    )
    pace = float(np.median(rows.actual / rows.estimated))
    if not 1 / _MAX_PACE < pace < _MAX_PACE:
        ratio = f"{pace:,.0f} times longer" if pace > 1 else f"{1 / pace:,.0f} times shorter"
        raise InputError(
            f"the times are {ratio} than usual: if they are not in seconds, "
            'name the unit in the heading, as in "time (ms)" or "minutes"'
        )
    row_weights = estimate_no_break_probabilities(rows)
    before, after, flat = _cross_validate(rows, row_weights)
    profile = fit_profile(rows, row_weights, options.name or "unnamed", engine.info().signature)
    language_pairs = {format_language_pair(draft) for draft in drafts} - {""}
    profile = replace(profile, language_pairs=tuple(sorted(language_pairs)))
    return CalibrationResult(
        replace(profile, quality=_SOURCE_ONLY_QUALITY) if source_only else profile,
        int((row_weights <= 0.5).sum()),
        len(timed) - len(timings),
        before,
        after,
        flat,
        tuple(f"{text} Segments: {count:,}." for text, count in warnings.items()),
    )
