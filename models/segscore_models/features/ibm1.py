"""IBM model 1: the probability of one word as the translation of another."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from segscore_models.features.ngrams import (
    Arrays,
    Keys,
    Sentences,
    combine_keys,
    hash_words,
    look_up,
)

ITERATIONS = 5
# Longer pairs are skipped: their cost is the product of the two lengths, for little gain.
MAX_TOKENS = 100
# Less likely translations are left out of the table.
MIN_PROBABILITY = 1e-3
_NULL_WORD = " nothing"
_BLOCK_PAIRS = 4000


def _encode_sentences(sentences: Sentences) -> tuple[Keys, list[NDArray[np.intp]]]:
    keys = hash_words(word for sentence in sentences for word in sentence)
    vocabulary, numbers = np.unique(keys, return_inverse=True)
    return vocabulary, np.split(numbers, np.cumsum([len(s) for s in sentences])[:-1])


def fit_lexicon(given: Sentences, produced: Sentences) -> Arrays:
    usable = [
        ([_NULL_WORD, *a], b)
        for a, b in zip(given, produced, strict=True)
        if 0 < len(b) <= MAX_TOKENS >= len(a)
    ] or [([_NULL_WORD], [_NULL_WORD])]
    given_keys, given_words = _encode_sentences([a for a, _ in usable])
    produced_keys, produced_words = _encode_sentences([b for _, b in usable])
    width = len(produced_keys)

    # Each block lists, for each produced word, the table cell of every given word in its pair.
    blocks: list[tuple[NDArray[Any], NDArray[Any], NDArray[Any]]] = []
    for first in range(0, len(usable), _BLOCK_PAIRS):
        part = slice(first, first + _BLOCK_PAIRS)
        pairs = list(zip(given_words[part], produced_words[part], strict=True))
        cells = np.concatenate([np.add.outer(b, a * width).ravel() for a, b in pairs])
        given_counts = np.repeat([len(a) for a, _ in pairs], [len(b) for _, b in pairs])
        distinct, cell_indices = np.unique(cells, return_inverse=True)
        blocks.append((distinct, cell_indices.astype(np.int32), given_counts))
    cells = np.concatenate([distinct for distinct, _, _ in blocks])
    cells.sort()
    cells = cells[np.append(True, cells[1:] != cells[:-1])]
    blocks = [
        (cells.searchsorted(block_cells), cell_indices, given_counts)
        for block_cells, cell_indices, given_counts in blocks
    ]

    rows, probability = cells // width, np.ones(len(cells))
    for _ in range(ITERATIONS):
        expected = np.zeros(len(cells))
        for block_cells, cell_indices, given_counts in blocks:
            posteriors = probability[block_cells][cell_indices]
            posteriors /= np.add.reduceat(posteriors, given_counts.cumsum() - given_counts).repeat(
                given_counts
            )
            expected[block_cells] += np.bincount(cell_indices, posteriors)
        probability = expected / np.bincount(rows, expected)[rows]

    kept = probability >= MIN_PROBABILITY
    keys = combine_keys(given_keys[rows[kept]], produced_keys[cells[kept] % width])
    order = keys.argsort()
    return {
        "probability.keys": keys[order],
        "probability": probability[kept][order].astype(np.float32),
        "given": rows[kept][order].astype(np.int32),
        "vocabulary": given_keys,
    }


@dataclass(frozen=True)
class Lexicon:
    table: Arrays

    def get_probabilities(
        self, given: Sequence[str], produced: Sequence[str]
    ) -> NDArray[np.float64]:
        """Return a matrix with a row for each `given` word and a column for each `produced` one."""
        keys = combine_keys(hash_words(given)[:, None], hash_words(produced)[None, :])
        return look_up(self.table, "probability", keys)

    def compute_log_probability(self, given: Sequence[str], produced: Sequence[str]) -> float:
        """Return log10 of the probability of the sentence `produced`, conditional on `given`."""
        means = self.get_probabilities([_NULL_WORD, *given], produced).mean(axis=0)
        return float(np.log10(means + MIN_PROBABILITY / 100).sum())

    def count_translations(
        self, sentences: Sentences, threshold: float
    ) -> list[NDArray[np.float64]]:
        """Count, for each word of `sentences`, the translations more likely than `threshold`."""
        vocabulary = self.table["vocabulary"]
        likely = self.table["given"][self.table["probability"] > threshold]
        table = {"n.keys": vocabulary, "n": np.bincount(likely, minlength=len(vocabulary))}
        return [look_up(table, "n", hash_words(sentence)) for sentence in sentences]
