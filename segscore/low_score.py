"""The minor highlight that explains a low score when no other highlight does.

It never changes a score, or whether a segment needs attention.
"""

from dataclasses import replace

from segscore.results import WEAK_BELOW, Highlight, Result

LOW_SCORE_CATEGORY = "uncertainty"


def _get_threshold(result: Result) -> float:
    return WEAK_BELOW if result.weak_below is None else result.weak_below


def _has_low_score(result: Result) -> bool:
    return result.score is not None and result.score < _get_threshold(result)


def is_unexplained(result: Result) -> bool:
    """Whether `result` has a low score, and at most minor findings of the checks."""
    return _has_low_score(result) and not any(
        highlight.from_network or highlight.severity != "minor" for highlight in result.highlights
    )


def explain_low_score(result: Result, reason: Highlight | None = None) -> Result:
    """Add `reason` to `result` if it is unexplained, or remove it if the score is not low.

    `reason` defaults to a highlight on the whole target, for callers without word predictions.
    """
    if not _has_low_score(result):
        remaining = tuple(h for h in result.highlights if h.category != LOW_SCORE_CATEGORY)
        is_unchanged = len(remaining) == len(result.highlights)
        return result if is_unchanged else replace(result, highlights=remaining)
    if not (is_unexplained(result) and (text := result.target.strip())):
        return result
    start = result.target.index(text)
    reason = reason or Highlight(
        "target",
        start,
        start + len(text),
        "minor",
        LOW_SCORE_CATEGORY,
        result.hter or 0.0,
        f"The score is below {_get_threshold(result):g}. Compare the translation with the source.",
        from_network=True,
    )
    highlights = sorted((*result.highlights, reason), key=lambda h: (h.side, h.start, h.end))
    return replace(result, highlights=tuple(highlights))
