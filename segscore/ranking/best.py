"""Write a document with the best candidate for each of its segments."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import IO

from segscore.documents import Change, Document, edit
from segscore.ranking.candidates import Candidate, CandidateSet, build_candidate
from segscore.ranking.ranks import Ranking
from segscore.segments import Segment

# The lead in score that a higher-ranked candidate needs to replace an existing target.
# `benchmarks/ranking.py DATA margin` measures how often people agree at each margin.
MIN_REPLACEMENT_MARGIN = 25
_APPROVED_STATES = ("reviewed", "final")
_CONFIRMED_STATES = ("translated", *_APPROVED_STATES)


@dataclass(frozen=True, slots=True)
class Replacement:
    id: str
    source: str
    old_target: str
    # 0 for an empty target.
    old_score: float
    new_target: str
    new_score: float
    system: str


@dataclass(frozen=True, slots=True)
class ReplacementSummary:
    replacements: tuple[Replacement, ...]
    # Segments whose best candidate was not taken: for a lock, a state, a tag or a small margin.
    held_back: int

    @property
    def replaced_count(self) -> int:
        return len(self.replacements)


def _sort_candidates(candidate_set: CandidateSet, ranking: Ranking) -> list[int]:
    """Return indices by rank. Of tied ones, one that ends as the source does, then one approved."""
    source = candidate_set.segment.source
    ending = source[len(source.rstrip()) :]

    def get_sort_key(index: int) -> tuple[int, bool, str, bool]:
        target, state = (
            candidate_set.candidates[index].target,
            candidate_set.candidates[index].state,
        )
        return (
            ranking.ranks[index],
            target != target.rstrip() + ending,
            target,
            state not in _APPROVED_STATES,
        )

    return sorted(range(len(candidate_set.candidates)), key=get_sort_key)


def _may_replace(candidate: Candidate, segment: Segment, replace_confirmed: bool) -> bool:
    known = {(code.kind, code.id) for code in (*segment.source_codes, *segment.target_codes)}
    return (
        bool(candidate.target.strip())
        and not segment.locked
        and (segment.state not in _CONFIRMED_STATES or replace_confirmed)
        and (segment.state not in _APPROVED_STATES or candidate.state in _APPROVED_STATES)
        and all((code.kind, code.id) in known for code in candidate.target_codes)
    )


def write_best(
    document: Document,
    ranked: Iterable[tuple[CandidateSet, Ranking]],
    out: IO[bytes],
    *,
    replace_confirmed: bool = False,
) -> ReplacementSummary:
    """Write `document`, the contests' first file, with its clearly weaker targets replaced.

    Locked targets stay, and so do confirmed ones unless `replace_confirmed` is set.
    After an `InputError`, what was written is unusable: write through `atomic_write`.
    """
    changes, replacements, held_back = {}, [], 0
    for segment, (candidate_set, ranking) in zip(document.segments(), ranked, strict=True):
        if ranking.skipped:
            continue
        candidates = [
            replace(build_candidate(candidate_set.build_segment(c), "", segment), state=c.state)
            for c in candidate_set.candidates
        ]
        current = next((i for i, c in enumerate(candidates) if c.target == segment.target), None)
        is_empty = not segment.target.strip()
        old_score = 0.0 if current is None else ranking.scores[current]
        chosen = current
        for index in _sort_candidates(candidate_set, ranking):
            is_clearly_better = is_empty or (
                current is not None
                and ranking.ranks[index] < ranking.ranks[current]
                and ranking.scores[index] - old_score >= MIN_REPLACEMENT_MARGIN
            )
            if is_clearly_better and _may_replace(candidates[index], segment, replace_confirmed):
                chosen = index
                break
        held_back += chosen is None or ranking.ranks[chosen] != 1
        if chosen is None or chosen == current:
            continue
        new = candidates[chosen]
        state = new.state or ("draft" if segment.state else None)
        changes[segment.id] = Change(new.target, new.target_codes, state)
        old_fields = segment.id, segment.source, segment.target, old_score
        replacements.append(
            Replacement(
                *old_fields, new.target, ranking.scores[chosen], candidate_set.systems[chosen]
            )
        )
    edit(document, changes, out)
    return ReplacementSummary(tuple(replacements), held_back)
