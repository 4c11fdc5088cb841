"""Rank alternative translations of each segment, and compare systems over a job."""

from segscore.ranking.best import write_best
from segscore.ranking.candidates import Candidate, CandidateSet
from segscore.ranking.ranks import Ranking, RankOptions, rank
from segscore.ranking.readers import read_contests
from segscore.ranking.system_comparison import SystemComparison, compare

__all__ = [
    "Candidate",
    "CandidateSet",
    "RankOptions",
    "Ranking",
    "SystemComparison",
    "compare",
    "rank",
    "read_contests",
    "write_best",
]
