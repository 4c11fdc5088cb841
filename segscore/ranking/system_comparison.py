"""Compare systems over a whole job, with paired bootstrap confidence intervals."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from segscore.ranking.ranks import Ranking

_RESAMPLE_COUNT = 2000
# The bootstrap is overconfident with fewer wins and losses: three wins would be significant.
_MIN_DIFFERENCES = 10


@dataclass(frozen=True, slots=True)
class SystemRank:
    system: str
    segments: int
    # The number of segments in which it ranked first, alone or tied.
    firsts: int
    mean_rank: float
    mean_score: float


@dataclass(frozen=True, slots=True)
class PairwiseComparison:
    """Over the segments that both have. `system` won at least as often as `other`."""

    system: str
    other: str
    wins: int
    losses: int
    ties: int
    # Wins minus losses as a fraction of the segments, and its 95% interval.
    margin: float
    low: float
    high: float
    significant: bool


@dataclass(frozen=True, slots=True)
class SystemComparison:
    # By mean rank.
    standings: tuple[SystemRank, ...]
    duels: tuple[PairwiseComparison, ...]
    # The system that is significantly better than every other, or "".
    best: str


def _compare_pair(system: str, other: str, wins: int, losses: int, ties: int) -> PairwiseComparison:
    if wins < losses:
        return _compare_pair(other, system, losses, wins, ties)
    count = wins + losses + ties
    # A segment is a win, a loss or a tie, so resampling the segments is one multinomial draw.
    probabilities = np.array([wins, losses, ties]) / count
    samples = np.random.default_rng(0).multinomial(count, probabilities, _RESAMPLE_COUNT)
    margins = np.quantile((samples[:, 0] - samples[:, 1]) / count, [0.025, 0.975])
    low, high = margins.round(4).tolist()
    significant = low > 0 and wins + losses >= _MIN_DIFFERENCES
    margin = round((wins - losses) / count, 4)
    return PairwiseComparison(system, other, wins, losses, ties, margin, low, high, significant)


def compare(rankings: Iterable[Ranking]) -> SystemComparison:
    """Aggregate `rankings` by system. A repeat with the same translations counts once."""
    seen: set[int] = set()
    ranks_and_scores: dict[str, list[tuple[int, float]]] = defaultdict(list)
    outcomes: dict[tuple[str, str], Counter[int]] = defaultdict(Counter)
    for r in rankings:
        entries = sorted(zip(r.systems, r.ranks, r.scores, r.candidates, strict=True))
        key = hash((r.source, *entries))
        if r.skipped or len(entries) < 2 or key in seen:
            continue
        seen.add(key)
        for system, rank, score, _ in entries:
            ranks_and_scores[system].append((rank, score))
        for (system, rank, *_), (other, other_rank, *_) in combinations(entries, 2):
            outcomes[system, other][(rank < other_rank) - (rank > other_rank)] += 1
    system_ranks = [
        _summarize_system(system, observations) for system, observations in ranks_and_scores.items()
    ]
    system_ranks.sort(key=lambda s: (s.mean_rank, -s.mean_score, s.system))
    order = {system_rank.system: index for index, system_rank in enumerate(system_ranks)}
    comparisons = [
        _compare_pair(*pair, counts[1], counts[-1], counts[0]) for pair, counts in outcomes.items()
    ]
    comparisons.sort(key=lambda comparison: (order[comparison.system], order[comparison.other]))
    significant_wins = Counter(
        comparison.system for comparison in comparisons if comparison.significant
    )
    best = next(
        (system for system, count in significant_wins.items() if count == len(order) - 1), ""
    )
    return SystemComparison(tuple(system_ranks), tuple(comparisons), best)


def _summarize_system(system: str, observations: list[tuple[int, float]]) -> SystemRank:
    rank, score = np.mean(observations, axis=0).round(3).tolist()
    return SystemRank(
        system, len(observations), sum(rank == 1 for rank, _ in observations), rank, score
    )
