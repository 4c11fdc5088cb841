"""BLEU, METEOR and n-gram overlap, with the other candidates as pseudo-references."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from statistics import fmean

_BLEU_ORDER = 4
_CHARACTER_NGRAM_SIZE = 4
# METEOR's weight of recall, and the size and shape of its penalty for fragments.
_ALPHA, _GAMMA, _BETA = 0.85, 0.6, 0.2


def _number_repeats(items: Iterable[Hashable]) -> list[tuple[Hashable, int]]:
    """Make repeats in `items` distinct, so that set intersection gives clipped counts."""
    seen: Counter[Hashable] = Counter()
    numbered = []
    for item in items:
        seen[item] += 1
        numbered.append((item, seen[item]))
    return numbered


def _extract_ngrams(items: Sequence[str], n: int) -> frozenset[Hashable]:
    return frozenset(_number_repeats(zip(*(items[i:] for i in range(n)), strict=False)))


class _NgramProfile:
    def __init__(self, tokens: Sequence[str]) -> None:
        self.words = [_extract_ngrams(tokens, n + 1) for n in range(_BLEU_ORDER)]
        self.characters = _extract_ngrams(" ".join(tokens), _CHARACTER_NGRAM_SIZE)
        self.length = max(len(tokens), 1)

    def compute_metrics(self, other: _NgramProfile) -> dict[str, float]:
        """Score this text with `other` as the reference.

        METEOR matches exact words only, and a fragment ends where no bigram matches.
        """
        hits = [
            len(ngrams & reference_ngrams)
            for ngrams, reference_ngrams in zip(self.words, other.words, strict=True)
        ]
        precision, recall = hits[0] / self.length, hits[0] / other.length
        f_mean = hits[0] and precision * recall / (_ALPHA * precision + (1 - _ALPHA) * recall)
        fragmentation = (hits[0] - hits[1]) / hits[0] if hits[0] else 1
        smoothed = (
            (hit + 1) / (len(ngrams) + 1) for hit, ngrams in zip(hits, self.words, strict=True)
        )
        brevity = min(1 - other.length / self.length, 0)
        shared = len(self.characters & other.characters)
        return {
            "meteor": f_mean * (1 - _GAMMA * fragmentation**_BETA),
            "precision": precision,
            "recall": recall,
            "fragmentation": fragmentation,
            "bleu": math.exp(fmean(map(math.log, smoothed)) + brevity),
            "character_precision": shared / max(len(self.characters), 1),
            "character_recall": shared / max(len(other.characters), 1),
        }


def compute_pseudo_reference_metrics(candidates: Sequence[Sequence[str]]) -> list[dict[str, float]]:
    """Return, for each of two or more token lists, its mean metrics against the others."""
    texts, rows = [_NgramProfile(tokens) for tokens in candidates], []
    for text in texts:
        metrics = [text.compute_metrics(other) for other in texts if other is not text]
        rows.append(
            {f"contrast_{name}": fmean(row[name] for row in metrics) for name in metrics[0]}
        )
    return rows
