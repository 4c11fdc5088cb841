"""Rank the candidates of each candidate set."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, tee
from typing import Literal

from segscore.checks.glossary import Glossary
from segscore.engine import Engine
from segscore.errors import InputError
from segscore.ranking.candidates import Candidate, CandidateSet, CandidateSetLike, to_candidate_set
from segscore.ranking.features import extract_features
from segscore.ranking.ranker import Ranker, parse_ranker
from segscore.results import GRADES, Result
from segscore.scoring.loading.small_models import require_small_model
from segscore.segments import Segment

RankMethod = Literal["combined", "score"]

_SortKey = tuple[float, ...]

# Findings of the checks that take precedence over the ranker's prediction.
_BLOCKING_FINDINGS = {
    ("tag", "major"),
    ("tag", "critical"),
    ("number", "critical"),
    ("terminology", "major"),
}


@dataclass(frozen=True, slots=True)
class RankOptions:
    method: RankMethod = "combined"
    glossary: Glossary | None = None

    def __post_init__(self) -> None:
        if self.method not in ("combined", "score"):
            raise InputError(f'method must be "combined" or "score", not {self.method!r}')


@dataclass(frozen=True, slots=True)
class Ranking:
    file: str
    id: str
    source: str
    source_lang: str
    target_lang: str
    # These four have one item for each candidate, in the order given.
    candidates: tuple[str, ...]
    systems: tuple[str, ...]
    # One more than the number of better candidates.
    ranks: tuple[int, ...]
    # 0 for a candidate with no score.
    scores: tuple[float, ...]
    # Why no candidate has a score, in which case they all tie.
    skipped: str | None
    warnings: tuple[str, ...]
    model: str


def _list_distinct_segments(candidate_set: CandidateSet) -> list[Segment]:
    """Return the distinct segments, sorted so that rounding ignores the input order."""
    segments = {candidate_set.build_segment(c) for c in candidate_set.candidates or [Candidate("")]}
    return sorted(segments, key=lambda segment: (segment.target, repr(segment.target_codes)))


def _has_blocking_finding(result: Result) -> bool:
    return any((h.category, h.severity) in _BLOCKING_FINDINGS for h in result.highlights)


def _is_translation(result: Result) -> bool:
    return (result.score or 0) >= GRADES["deficient"]


def _compute_sort_keys(results: Sequence[Result], ranker: Ranker | None) -> list[_SortKey]:
    """Order `results` by having a score, no blocking finding, `ranker`, then score.

    A higher key is better.
    """
    scored = [result for result in results if result.score is not None]
    win_probabilities = iter(
        ranker.predict_win_probabilities(extract_features(scored))
        if ranker and len(scored) > 1
        else ()
    )
    # A copy of the source keeps every tag and number, but must rank below a faulty translation.
    has_faulty_translation = any(
        _has_blocking_finding(result) and _is_translation(result) for result in scored
    )
    return [
        ()
        if result.score is None
        else (
            has_faulty_translation and _is_translation(result),
            not _has_blocking_finding(result),
            float(next(win_probabilities, 0)),
            result.score,
        )
        for result in results
    ]


def _merge_whitespace_variants(
    segments: Sequence[Segment], sort_keys: Sequence[_SortKey]
) -> list[_SortKey]:
    """Give `segments` that differ only in trailing whitespace their best sort key.

    Some tools add a space to every line.
    """
    keys = [(s.target.rstrip(), s.target_codes) for s in segments]
    keyed = list(zip(keys, sort_keys, strict=True))
    return [max(sort_key for other, sort_key in keyed if other == key) for key in keys]


def rank(
    engine: Engine, entries: Iterable[CandidateSetLike], options: RankOptions | None = None
) -> Iterator[Ranking]:
    """Yield a ranking for each of `entries`, in order, in constant memory."""
    options = options or RankOptions()
    is_combined = options.method == "combined"
    ranker = parse_ranker(require_small_model(engine, "ranker")) if is_combined else None
    lookahead, candidate_sets = tee(
        (c, _list_distinct_segments(c)) for c in map(to_candidate_set, entries)
    )
    stream = engine.stream(
        (segment for _, segments in lookahead for segment in segments),
        attention=ranker is not None,
        glossary=options.glossary,
    )
    for number, (candidate_set, segments) in enumerate(candidate_sets, 1):
        results = list(islice(stream, len(segments)))
        indices = [segments.index(candidate_set.build_segment(c)) for c in candidate_set.candidates]
        distinct_keys = _merge_whitespace_variants(segments, _compute_sort_keys(results, ranker))
        sort_keys = [distinct_keys[index] for index in indices]
        notes = (note for r in results for note in (*r.warnings, r.error) if note)
        input_segment = candidate_set.segment
        yield Ranking(
            input_segment.file,
            input_segment.id or str(number),
            input_segment.source,
            input_segment.source_lang,
            input_segment.target_lang,
            tuple(candidate.target for candidate in candidate_set.candidates),
            candidate_set.systems,
            tuple(1 + sum(other > key for other in sort_keys) for key in sort_keys),
            tuple(results[index].score or 0.0 for index in indices),
            results[-1].skipped if all(result.skipped for result in results) else None,
            tuple(dict.fromkeys((*candidate_set.warnings, *notes))),
            results[0].model + (f"|ranker:{ranker.digest}" if ranker else ""),
        )
