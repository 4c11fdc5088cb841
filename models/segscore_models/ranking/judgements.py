"""Human comparisons of several translations of one source."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from statistics import fmean

from segscore.segments import Segment
from segscore_models.data.example import Split
from segscore_models.data.files import assign_split, read_json_rows

# The remainders of `src_index` divided by 5. Half of the training rows keep a refit short.
WMT12_TRAINING, WMT12_REPORTING = (1, 2), (0,)
# A smaller difference between two ESA scores is within rater noise.
_MIN_ESA_GAP = 5


@dataclass(frozen=True)
class JudgedBatch:
    direction: str
    # Batches of one group share a source or a document, and so go to one fold.
    group: str
    source: str
    systems: tuple[str, ...]
    targets: tuple[str, ...]
    # Higher is better: the ESA score, or the rank with a minus sign.
    human: tuple[float, ...]
    # The indices of a better and a worse candidate.
    preferences: tuple[tuple[int, int], ...]

    @property
    def distinct(self) -> list[str]:
        return sorted(set(self.targets))

    def build_segments(self) -> list[Segment]:
        source_lang, target_lang = self.direction.split("-")
        return [Segment(self.source, text, source_lang, target_lang) for text in self.distinct]


def _iter_preferences(human: tuple[float, ...], min_gap: float) -> Iterator[tuple[int, int]]:
    for a, b in combinations(range(len(human)), 2):
        if abs(human[a] - human[b]) >= min_gap:
            yield (a, b) if human[a] > human[b] else (b, a)


def read_wmt12(data: Path, remainders: Collection[int]) -> list[JudgedBatch]:
    """Ties are left out, and so are pairs on which the judges split evenly."""
    rows = []
    votes: Counter[tuple[str, int, str, str]] = Counter()
    for row in read_json_rows(data / "wmt12-rank" / "rankings.jsonl.gz"):
        if row["src_index"] % 5 in remainders:
            systems, targets, human = zip(
                *((c["system"], c["text"], -c["rank"]) for c in row["candidates"]), strict=True
            )
            key = row["lp"], row["src_index"]
            votes.update((*key, systems[a], systems[b]) for a, b in _iter_preferences(human, 1))
            rows.append((key, row["src"], systems, targets, human))
    batches = []
    for key, source, systems, targets, human in rows:
        decided = tuple(
            (a, b)
            for a, b in _iter_preferences(human, 1)
            if votes[*key, systems[a], systems[b]] != votes[*key, systems[b], systems[a]]
        )
        batches.append(JudgedBatch(key[0], str(key[1]), source, systems, targets, human, decided))
    return batches


def read_esa(data: Path, split: Split) -> list[JudgedBatch]:
    """Machine translations only. The network was fitted on the training documents."""
    scores: dict[tuple[str, str, int, str], dict[tuple[str, str], list[float]]] = defaultdict(dict)
    for row in read_json_rows(data / "wmt24-esa" / "esa.jsonl.gz"):
        if assign_split(row["doc_id"]) == split and not row["system"].startswith("ref"):
            line_scores = scores[row["lp"], row["doc_id"], row["line_id"], row["src"]]
            line_scores.setdefault((row["system"], row["tgt"]), []).append(row["score"])
    batches = []
    for (direction, document, _, source), rated in sorted(scores.items()):
        systems, targets = zip(*sorted(rated), strict=True)
        human = tuple(fmean(rated[key]) for key in sorted(rated))
        decided = tuple(_iter_preferences(human, _MIN_ESA_GAP))
        batches.append(JudgedBatch(direction, document, source, systems, targets, human, decided))
    return batches
