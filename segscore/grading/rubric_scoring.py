"""Compute rubric marks for aligned segments, and aggregate them by document."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from segscore.checks.locales import get_language_name, parse_language
from segscore.engine import Engine
from segscore.grading.alignment_search import measure_length
from segscore.grading.feature_matrix import ProgressCallback, build_feature_matrix
from segscore.grading.grader import parse_grader
from segscore.grading.records import GradedDocument, GradedSegment, GradeOptions
from segscore.grading.rubric import ZERO_MARKS, Marks
from segscore.grading.sentences import has_final_punctuation
from segscore.grading.serious_errors import ErrorEstimate, compute_document_limit, limit_points
from segscore.results import Highlight, Result
from segscore.scoring.loading.small_models import require_small_model
from segscore.segments import Pair, as_segment

VALIDATION_NOTICE = (
    "The rubric was fitted and validated on trainees' translations from English to Chinese. "
    "Elsewhere it finds clear faults, but may not tell good work from excellent."
)
SERIOUS_ERRORS_WARNING = (
    "The marks are below the sentences' mean, because serious meaning errors seem frequent: "
    "compare the translation with its source."
)
_DEFAULT_OPTIONS = GradeOptions()

# A segment has an estimate if it has a score.
_EstimatedSegment = tuple[GradedSegment, ErrorEstimate | None]


def _is_untranslated(result: Result) -> bool:
    """Whether `result`'s whole target is in the wrong language, which earns 0 points."""
    return any(
        highlight.severity == "critical"
        and highlight.category in ("untranslated", "language")
        and highlight.end - highlight.start > 0.8 * len(result.target.strip())
        for highlight in result.highlights
    )


def _grade_unscored(result: Result) -> GradedSegment:
    """Give 0 points to an omitted or added sentence, and no marks to a name or heading."""
    if result.skipped == "no_target" and any(map(str.isalnum, result.source)):
        message = "This was not translated."
        highlight = Highlight("source", 0, len(result.source), "critical", "omission", 1.0, message)
    elif (
        result.skipped == "no_text"
        and not result.source.strip()
        and has_final_punctuation(result.target)
    ):
        message = "This is not in the source."
        highlight = Highlight("target", 0, len(result.target), "major", "addition", 1.0, message)
    else:
        return GradedSegment(result, None)
    return GradedSegment(replace(result, highlights=(highlight,)), ZERO_MARKS)


def _iter_estimated_segments(
    engine: Engine, pairs: Iterable[Pair], options: GradeOptions, report: ProgressCallback | None
) -> Iterator[_EstimatedSegment]:
    grader = parse_grader(require_small_model(engine, "grader"))
    matrix = build_feature_matrix(engine, list(map(as_segment, pairs)), options, report)
    predictions = grader.predict_points(matrix), grader.predict_points(matrix.drop_comparisons())
    for result, peers, error_features, *points in zip(
        matrix.results,
        matrix.peer_counts.tolist(),
        matrix.error_features,
        *predictions,
        strict=True,
    ):
        result = replace(result, model=f"{result.model}|grader:{grader.digest}")
        if result.score is None:
            yield _grade_unscored(result), None
            continue
        estimate = grader.serious_errors.estimate_error(result, error_features)
        if _is_untranslated(result):
            yield GradedSegment(result, ZERO_MARKS), estimate
        else:
            marks, standalone_marks = (
                Marks.from_parts(limit_points(parts, estimate.limit_strength)) for parts in points
            )
            shift = round(marks.total - standalone_marks.total, 1)
            yield GradedSegment(result, marks, peers, shift), estimate


def grade(
    engine: Engine,
    pairs: Iterable[Pair],
    options: GradeOptions = _DEFAULT_OPTIONS,
    report: ProgressCallback | None = None,
) -> list[GradedSegment]:
    """Grade each of `pairs`, in order. Pairs with the same source are compared."""
    return [segment for segment, _ in _iter_estimated_segments(engine, pairs, options, report)]


def _iter_warnings(results: Sequence[Result]) -> Iterator[str]:
    pairs = ((parse_language(r.source_lang), parse_language(r.target_lang)) for r in results)
    for pair in dict.fromkeys(pairs):
        if pair != ("en", "zh"):
            name = " to ".join(map(get_language_name, pair)) if all(pair) else "unnamed languages"
            yield (
                f"The rubric's points were validated on English to Chinese, not on {name}: "
                "small differences between translations mean little."
            )
    yield from dict.fromkeys(warning for result in results for warning in result.warnings)
    for error, count in Counter(result.error for result in results if result.error).items():
        yield f"Not graded, because {error}. Segments: {count:,}."


def _aggregate_segments(file: str, estimated: Sequence[_EstimatedSegment]) -> GradedDocument:
    """Average the marks by length, and limit them for serious errors. Locked ones are excluded."""
    segments = [segment for segment, _ in estimated]
    counted = [(s.result, s.marks) for s in segments if s.marks and not s.result.locked]
    warnings = tuple(_iter_warnings([segment.result for segment in segments]))
    if not counted:
        return GradedDocument(file, None, 0.0, 0.0, warnings, tuple(segments))
    weights = np.array(
        [measure_length(r.source.strip() or r.target.strip()) for r, _ in counted], float
    )
    weights /= weights.sum()
    mean_points = weights @ [marks.parts for _, marks in counted]
    # Repetitions of a sentence are not independent evidence.
    estimates = {
        (segment.result.source, segment.result.target): estimate
        for segment, estimate in estimated
        if estimate and not segment.result.locked
    }
    limit_strength = compute_document_limit(list(estimates.values()))
    document_marks = Marks.from_parts(limit_points(mean_points, limit_strength))
    if document_marks != Marks.from_parts(mean_points):
        warnings = (SERIOUS_ERRORS_WARNING, *warnings)
    return GradedDocument(
        file,
        document_marks,
        round(float(weights @ [result.skipped == "no_target" for result, _ in counted]), 4),
        round(float(weights @ [result.skipped == "no_text" for result, _ in counted]), 4),
        warnings,
        tuple(segments),
    )


def grade_documents(
    engine: Engine,
    documents: Iterable[tuple[str, Iterable[Pair]]],
    options: GradeOptions = _DEFAULT_OPTIONS,
    report: ProgressCallback | None = None,
) -> list[GradedDocument]:
    """Grade `documents`, each a name and its segments, together as one class."""
    loaded = [(name, list(pairs)) for name, pairs in documents]
    all_pairs = (pair for _, pairs in loaded for pair in pairs)
    graded = iter(list(_iter_estimated_segments(engine, all_pairs, options, report)))
    return [_aggregate_segments(name, [next(graded) for _ in pairs]) for name, pairs in loaded]
