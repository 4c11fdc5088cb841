"""Training labels derived from a project's decisions."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from segscore.engine import Engine
from segscore.project import DecisionStore, Project, ProjectEngine
from segscore.results import Result, Side
from segscore.segments import Segment
from segscore_models.data.example import ErrorSpan, Example
from segscore_models.training.loss import SYNTHETIC_GROUP

DECISION_GROUP = f"{SYNTHETIC_GROUP}/decisions"
# An accepted segment scores 100, which a sigmoid output cannot reach.
MAX_QUALITY = 0.95


@dataclass(frozen=True)
class DecidedSegments:
    """`store` holds no text, so `segments` supply it. Those without a decision are ignored."""

    store: DecisionStore
    segments: Iterable[Segment]


def _build_spans(result: Result, side: Side) -> tuple[ErrorSpan, ...]:
    return tuple(
        ErrorSpan(highlight.start, highlight.end, highlight.severity != "minor")
        for highlight in result.highlights
        if highlight.side == side and (highlight.from_network or highlight.severity != "minor")
    )


def _iter_examples(results: Iterable[Result]) -> Iterator[Example]:
    for result in results:
        # A dismissed finding of an exact check is no false alarm of the network.
        if result.score is not None and (
            result.accepted or any(highlight.from_network for highlight in result.dismissed)
        ):
            yield Example(
                DECISION_GROUP,
                result.source,
                result.target,
                result.source_lang,
                result.target_lang,
                quality=min(max(result.score, result.base_score or 0) / 100, MAX_QUALITY),
                hter=0.0 if result.accepted else None,
                has_major=result.risk,
                source_spans=_build_spans(result, "source"),
                target_spans=_build_spans(result, "target"),
            )


def label_decisions(decided: DecidedSegments, base_engine: Engine) -> list[Example]:
    """Label each distinct decided segment with `base_engine`'s result after its decisions."""
    segments = filter(decided.store.find_decisions, decided.segments)
    results = ProjectEngine(base_engine, Project(decisions=decided.store)).stream(segments)
    return list({example.texts: example for example in _iter_examples(results)}.values())
