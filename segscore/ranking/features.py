"""The ranker's features for a candidate. None needs an optional dependency."""

import math
from collections.abc import Sequence
from statistics import fmean

import regex

from segscore.ranking.pseudo_reference_metrics import compute_pseudo_reference_metrics
from segscore.results import Result, Side, WordAttention

FeatureRow = dict[str, float]

# Typographic errors that a style checker reports.
SPACING_ERROR = regex.compile(r"\s[,.)](?!\d)|\(\s|,(?=\p{L})")
LOWER_CASE_START = regex.compile(r"^\P{L}*\p{Ll}")
_CAPITAL_START = regex.compile(r"^\P{L}*\p{Lu}")


def _get_words(result: Result, side: Side) -> list[WordAttention]:
    return [word for word in result.attention if word.side == side]


def _get_tokens(result: Result, side: Side) -> list[str]:
    text: str = getattr(result, side)
    return [text[word.start : word.end].lower() for word in _get_words(result, side)]


def _compute_logit(probability: float) -> float:
    return math.log((probability + 0.02) / (1.02 - probability))


def _extract_network_features(result: Result) -> FeatureRow:
    row = {
        "network_score": _compute_logit((result.score or 0) / 100),
        "network_risk": _compute_logit(result.risk or 0),
        "network_hter": _compute_logit(min(result.hter or 0, 1)),
    }
    sides: tuple[Side, ...] = ("source", "target")
    for side in sides:
        words = _get_words(result, side)
        row[f"network_{side}_error"] = _compute_logit(fmean([w.error for w in words] or [1]))
        row[f"network_{side}_similarity"] = fmean([w.similarity for w in words] or [0])
    return row


def _extract_surface_features(result: Result, tokens: Sequence[str]) -> FeatureRow:
    source, count = set(_get_tokens(result, "source")), max(len(tokens), 1)
    lost_capital = _CAPITAL_START.match(result.source) and LOWER_CASE_START.match(result.target)
    return {
        "log_tokens": math.log(count),
        "log_characters": math.log(len(result.target) + 1),
        "type_token_ratio": len(set(tokens)) / count,
        "commas": tokens.count(",") / count,
        "copied_words": sum(token.isalpha() and token in source for token in tokens) / count,
        "spacing_slips": math.log1p(len(SPACING_ERROR.findall(result.target))),
        "lost_capital": float(bool(lost_capital)),
    }


def extract_features(results: Sequence[Result]) -> list[FeatureRow]:
    """Return a row for each of `results`: two or more distinct translations.

    They must have the same source, and be scored with attention.
    """
    tokens = [_get_tokens(result, "target") for result in results]
    reference_metrics = compute_pseudo_reference_metrics(tokens)
    if len(results) == 2:
        # Agreement between two is mutual, and says nothing about which is right.
        reference_metrics[1] = reference_metrics[0]
    return [
        _extract_network_features(result) | _extract_surface_features(result, words) | agreement
        for result, words, agreement in zip(results, tokens, reference_metrics, strict=True)
    ]
