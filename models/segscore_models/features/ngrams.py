"""Trigram counts and an interpolated Kneser-Ney model over them.

A word or n-gram is known by a 64-bit hash, so a table is a few sorted arrays and holds no text.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from hashlib import blake2b
from typing import Any

import numpy as np
from numpy.typing import NDArray

Arrays = dict[str, NDArray[Any]]
Keys = NDArray[np.uint64]
Sentences = Sequence[Sequence[str]]

ORDER = 3
_DISCOUNT = 0.75
# These cannot collide with words, which contain no space.
_START, _END = " start", " end"


@lru_cache(maxsize=1 << 18)
def _hash_word(word: str) -> int:
    return int.from_bytes(blake2b(word.encode(errors="replace"), digest_size=8).digest())


def hash_words(words: Iterable[str]) -> Keys:
    return np.fromiter(map(_hash_word, words), np.uint64)


def combine_keys(first: Keys, second: Keys) -> Keys:
    """Return the keys of the sequences `first` followed by `second`."""
    return first * np.uint64(0x9E3779B97F4A7C15) + second


def count_keys(name: str, keys: Keys, weights: NDArray[Any] | None = None) -> Arrays:
    """Return a table `name` of each key's count in `keys`, or of its sum of `weights`."""
    distinct, indices = np.unique(keys, return_inverse=True)
    sums = np.bincount(indices, weights, len(distinct))
    return {f"{name}.keys": distinct, name: sums.astype(np.float32)}


def look_up(table: Arrays, name: str, keys: Keys) -> NDArray[np.float64]:
    """Return the values of `keys` in `table[name]`, with 0 for a missing key."""
    known = table[f"{name}.keys"]
    if not len(known):
        return np.zeros(keys.shape)
    indices = known.searchsorted(keys).clip(max=len(known) - 1)
    return np.where(known[indices] == keys, table[name][indices], 0).astype(np.float64)


class _TokenStream:
    """Concatenated sentences. Each word, and each sentence's end, is one event."""

    def __init__(self, sentences: Sentences) -> None:
        start = [_START] * (ORDER - 1)
        words = hash_words(word for sentence in sentences for word in (*start, *sentence, _END))
        events = np.flatnonzero(words != np.uint64(_hash_word(_START)))
        # The n-gram of each length that ends at an event, and the words before that event.
        self.grams, self.contexts = {1: words[events]}, {1: np.zeros(len(events), np.uint64)}
        ending = words
        for n in range(2, ORDER + 1):
            self.contexts[n] = ending[events - 1]
            ending = combine_keys(np.roll(ending, 1), words)
            self.grams[n] = ending[events]
        sizes = np.array([len(sentence) + 1 for sentence in sentences])
        self._ends = sizes.cumsum()
        self._position = np.arange(len(events)) - np.repeat(self._ends - sizes, sizes)
        self._is_word = self._position < np.repeat(sizes - 1, sizes)

    def get_word_mask(self, n: int) -> NDArray[np.bool_]:
        """Return a mask of the events that end an `n`-gram without boundary markers."""
        return np.asarray(self._is_word & (self._position >= n - 1))

    def split_by_sentence(self, values: NDArray[np.float64]) -> list[NDArray[np.float64]]:
        return np.split(values, self._ends[:-1])


def fit_language_model(sentences: Sentences) -> Arrays:
    stream = _TokenStream(sentences)
    table: Arrays = {}
    for n in range(1, ORDER + 1):
        table |= count_keys(f"count{n}", stream.grams[n][stream.get_word_mask(n)])
        # Below the top order, an n-gram counts once for each word that it follows.
        events = slice(None) if n == ORDER else np.unique(stream.grams[n + 1], True)[1]
        grams, contexts = stream.grams[n][events], stream.contexts[n][events]
        table |= count_keys(f"mass{n}", grams) | count_keys(f"total{n}", contexts)
        table |= count_keys(f"kinds{n}", contexts[np.unique(grams, True)[1]])
        ascending = np.sort(table[f"count{n}"]) if len(table[f"count{n}"]) else np.zeros(1)
        running = ascending.cumsum(dtype=np.float64)
        table[f"quartiles{n}"] = ascending[running.searchsorted(running[-1] * np.arange(1, 4) / 4)]
    return table


@dataclass(frozen=True)
class LanguageModel:
    table: Arrays

    def compute_log_probabilities(self, sentences: Sentences) -> list[NDArray[np.float64]]:
        """Return log10 probabilities for the words of each of `sentences`, then for its end."""
        stream = _TokenStream(sentences)
        probability = np.full(len(stream.grams[1]), 1 / (len(self.table["mass1"]) + 1))
        for n in range(1, ORDER + 1):
            mass = look_up(self.table, f"mass{n}", stream.grams[n])
            total = look_up(self.table, f"total{n}", stream.contexts[n])
            kinds = look_up(self.table, f"kinds{n}", stream.contexts[n])
            mixed = (mass - _DISCOUNT).clip(min=0) + _DISCOUNT * kinds * probability
            probability = np.where(total > 0, mixed / total.clip(min=1), probability)
        return stream.split_by_sentence(np.log10(probability))

    def compute_perplexities(self, sentences: Sentences) -> NDArray[np.float64]:
        return np.array([10 ** -logs.mean() for logs in self.compute_log_probabilities(sentences)])

    def get_counts(self, sentences: Sentences, n: int = 1) -> list[NDArray[np.float64]]:
        """Return the corpus count of each `n`-gram of each of `sentences`."""
        stream = _TokenStream(sentences)
        counts = look_up(self.table, f"count{n}", stream.grams[n])
        return [events[n - 1 : -1] for events in stream.split_by_sentence(counts)]

    def get_quartiles(self, n: int = 1) -> list[float]:
        """Return the quartiles of the counts of the corpus's running `n`-grams, ascending."""
        return [float(count) for count in self.table[f"quartiles{n}"]]

    def get_count_at_rank(self, rank: int) -> float:
        """How often the corpus has its `rank`th commonest word, or its rarest if it has fewer."""
        commonest = np.sort(self.table["count1"])[-rank:]
        return float(commonest[0]) if len(commonest) else 0.0

    @property
    def word_count(self) -> float:
        return float(self.table["count1"].sum(dtype=np.float64))
