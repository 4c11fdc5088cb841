"""Combines the network's prediction and the checks' findings into a segment's result."""

from collections.abc import Sequence
from dataclasses import replace
from operator import mul

from segscore.checks.categories import is_typographic
from segscore.low_score import explain_low_score, is_unexplained
from segscore.results import GRADES, WEAK_BELOW, Highlight, Result, get_grade
from segscore.scoring.inference.predictions import Prediction, SegmentOutput
from segscore.scoring.postprocessing.calibration import OutputCalibration, sigmoid
from segscore.scoring.postprocessing.highlights import WordPredictions, merge_highlights
from segscore.scoring.postprocessing.source_copy import (
    MAX_COPY_HTER,
    MAX_COPY_RISK,
    SUSPICIOUS_COPY_QUALITY,
    adjust_copy_score,
    is_acceptable_copy,
    is_probable_name,
)
from segscore.segments import Segment

# A check's finding is near certain, so a major or critical one caps the predicted score.
_SCORE_CAPS = {"critical": GRADES["acceptable"] - 4, "major": WEAK_BELOW - 2}
_MINOR_FACTOR = 0.97
_WORST_WINDOW_MARGIN = 0.2
_MIN_APPROVED_QUALITY, _MAX_APPROVED_RISK = 0.95, 0.01


def build_unscored_result(segment: Segment, signature: str) -> Result:
    return Result(
        segment.file,
        segment.id,
        segment.source,
        segment.target,
        segment.source_lang,
        segment.target_lang,
        locked=segment.locked,
        model=signature,
        line=segment.line,
        form_locations=segment.form_locations,
    )


def _apply_penalties(score: float, findings: Sequence[Highlight]) -> float:
    caps = [
        _SCORE_CAPS[finding.severity] for finding in findings if finding.severity in _SCORE_CAPS
    ]
    score *= _MINOR_FACTOR ** min(sum(not is_typographic(finding) for finding in findings), 3)
    # The cap scales with `score`, so that capped segments keep their predicted order.
    return min([score, *(cap * (0.7 + 0.003 * score) for cap in caps)])


def _compute_score_and_risk(
    base_score: float,
    base_risk: float,
    findings: Sequence[Highlight],
    highlights: Sequence[Highlight],
) -> tuple[float, float]:
    score = _apply_penalties(base_score, findings)
    if any(highlight.severity != "minor" for highlight in highlights):
        score = min(score, GRADES["standard"] - 1)
    confidences = (finding.confidence for finding in findings if finding.severity != "minor")
    return round(score, 2), round(max([base_risk, *confidences]), 4)


def rescore_result(result: Result, highlights: Sequence[Highlight]) -> Result:
    """Return `result` with `highlights`, and the score and risk that follow from them."""
    if result.base_score is None or result.base_risk is None:
        return replace(result, highlights=tuple(highlights))
    findings = [h for h in highlights if not h.from_network]
    score, risk = _compute_score_and_risk(result.base_score, result.base_risk, findings, highlights)
    grade = get_grade(score)
    return replace(result, score=score, grade=grade, risk=risk, highlights=tuple(highlights))


def _average_windows(prediction: Prediction, values: Sequence[float]) -> float:
    """Return the mean of `values`, one for each window, weighted by the windows' lengths."""
    lengths = [length for _, length in prediction.windows]
    return sum(map(mul, values, lengths, strict=True)) / sum(lengths)


def _compute_hter(prediction: Prediction) -> float:
    hters = [sigmoid(logits[SegmentOutput.HTER]) for logits, _ in prediction.windows]
    return _average_windows(prediction, hters)


def compute_quality(prediction: Prediction, calibration: OutputCalibration) -> float:
    """Return the windows' length-weighted mean quality, capped just above the worst one."""
    qualities = [calibration.compute_window_quality(logits) for logits, _ in prediction.windows]
    return min(_average_windows(prediction, qualities), min(qualities) + _WORST_WINDOW_MARGIN)


def build_result(
    unscored_result: Result,
    prediction: Prediction,
    findings: Sequence[Highlight],
    calibration: OutputCalibration,
    attention: bool,
    *,
    is_copy: bool = False,
    is_approved: bool = False,
) -> Result:
    """Fill in the scores and highlights of `unscored_result`.

    `is_copy` is set if its sides differ only in their syntax. With `is_approved`, they are
    identical to a translation memory's, and only `findings` can count against them.
    """
    quality = compute_quality(prediction, calibration)
    hter = _compute_hter(prediction)
    risk = calibration.compute_risk(prediction)
    calibration = calibration.select_for_pair(
        unscored_result.source_lang, unscored_result.target_lang
    )
    source = WordPredictions(
        "source",
        unscored_result.source,
        unscored_result.source_lang,
        prediction.source,
        calibration,
    )
    target = WordPredictions(
        "target",
        unscored_result.target,
        unscored_result.target_lang,
        prediction.target,
        calibration,
    )
    is_trusted = is_approved or is_acceptable_copy(unscored_result, findings, target, is_copy)
    if is_approved:
        quality, hter, risk = (
            max(quality, _MIN_APPROVED_QUALITY),
            0.0,
            min(risk, _MAX_APPROVED_RISK),
        )
    elif is_trusted:
        quality, hints = adjust_copy_score(unscored_result, quality, is_copy)
        hter, risk = min(hter, MAX_COPY_HTER), min(risk, MAX_COPY_RISK)
        findings = [*findings, *hints]
    elif is_probable_name(unscored_result, target, quality):
        # A major finding still caps the score.
        quality = max(quality, SUSPICIOUS_COPY_QUALITY)
    highlights = merge_highlights(source, target, findings, from_network=not is_trusted)
    score, capped_risk = _compute_score_and_risk(100 * quality, risk, findings, highlights)
    result = replace(
        unscored_result,
        score=score,
        grade=get_grade(score),
        risk=capped_risk,
        base_score=round(100 * quality, 2),
        base_risk=round(risk, 4),
        hter=round(hter, 4),
        highlights=highlights,
        attention=(*source.build_attention(target), *target.build_attention(source))
        if attention
        else (),
    )
    if not is_unexplained(result):
        return result
    reasons = filter(None, (side.highlight_most_doubtful_words() for side in (target, source)))
    return explain_low_score(result, max(reasons, key=lambda h: h.confidence, default=None))
