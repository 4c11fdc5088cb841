"""Dynamic-programming sentence alignment by embeddings and lengths.

The search is Gale and Church's ("A Program for Aligning Sentences in Bilingual
Corpora"), with the cosine similarity of the two sides added.
"""

from collections.abc import Sequence
from typing import NamedTuple
from unicodedata import east_asian_width

import numpy as np
from numpy.typing import NDArray

FloatArray = NDArray[np.float64]

MAX_LINK_SENTENCES = 5
# How many sentences of the source and of the target one link may hold.
_LINK_SHAPES = (
    *((1, 1), (2, 2)),
    *((count, 1) for count in range(2, MAX_LINK_SENTENCES + 1)),
    *((1, count) for count in range(2, MAX_LINK_SENTENCES + 1)),
)
_OMISSION, _ADDITION = len(_LINK_SHAPES), len(_LINK_SHAPES) + 1
_STEPS = (*_LINK_SHAPES, (1, 0), (0, 1))

# These were chosen on the development split of NTREX.
# The score of an unaligned sentence, in units of cosine similarity.
_GAP_SCORE = 0.07
# A short text's mean and trend are mostly its content, so both estimates are shrunk.
_MEAN_SHRINKAGE, _TREND_SHRINKAGE = 2.0, 1.0
# Short sentences vary more in length.
_LENGTH_SMOOTHING = 20


class SentenceLink(NamedTuple):
    """An omission has no target, and an addition no source."""

    source: range
    target: range


def measure_length(text: str) -> int:
    """Return the length of `text`, counting each CJK character as three letters."""
    return len(text) + 2 * sum(east_asian_width(character) == "W" for character in text)


def _remove_language_and_length(vectors: NDArray[np.float32], lengths: FloatArray) -> FloatArray:
    """Subtract the components of `vectors` that encode only language and length."""
    weights = lengths / lengths.mean()
    mean = np.average(vectors, axis=0, weights=weights)
    sizes = np.sqrt(lengths) / 5
    sizes -= np.average(sizes, weights=weights)
    trend = weights * sizes @ (vectors - mean) / (weights * sizes @ sizes + _TREND_SHRINKAGE)
    language = mean * len(lengths) / (len(lengths) + _MEAN_SHRINKAGE)
    return np.asarray(vectors - language - np.outer(sizes, trend))


class EmbeddedSentences:
    """Prefix sums that give the embedding and length of any run of sentences."""

    def __init__(self, sentences: Sequence[str], vectors: NDArray[np.float32]) -> None:
        lengths = np.array([measure_length(sentence) for sentence in sentences], float)
        weighted = _remove_language_and_length(vectors, lengths) * lengths[:, None]
        self.sums = np.vstack([np.zeros(vectors.shape[1]), weighted.cumsum(axis=0)])
        ends = np.concatenate([[0], lengths.cumsum()])
        sizes = range(1, MAX_LINK_SENTENCES + 1)
        self.lengths = {size: ends[size:] - ends[:-size] for size in sizes}
        self.norms = {
            size: np.linalg.norm(self.sums[size:] - self.sums[:-size], axis=1) + 1e-9
            for size in sizes
        }

    def compute_unit_vectors(self, runs: Sequence[range]) -> FloatArray:
        """Return the normalized embedding of each of `runs`."""
        vectors = np.array([self.sums[run.stop] - self.sums[run.start] for run in runs])
        return np.asarray(vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9))


def _search_links(
    source: EmbeddedSentences, target: EmbeddedSentences, products: FloatArray, ratio: float
) -> list[SentenceLink]:
    rows, columns = products.shape
    additions = _GAP_SCORE * np.arange(columns)
    best = np.empty((rows, columns))
    steps = np.full((rows, columns), _ADDITION, np.int8)
    best[0] = additions
    for row in range(1, rows):
        gains = np.full((len(_LINK_SHAPES) + 1, columns), -np.inf)
        gains[_OMISSION] = best[row - 1] + _GAP_SCORE
        for step, (source_count, target_count) in enumerate(_LINK_SHAPES):
            if source_count > row or target_count >= columns:
                continue
            first = row - source_count
            strip = products[row] - products[first]
            cosine = (strip[target_count:] - strip[:-target_count]) / source.norms[source_count][
                first
            ]
            cosine /= target.norms[target_count]
            expected, actual = (
                ratio * source.lengths[source_count][first],
                target.lengths[target_count],
            )
            length_penalty = (
                np.log((actual + _LENGTH_SMOOTHING) / (expected + _LENGTH_SMOOTHING)) ** 2
            )
            gains[step, target_count:] = best[first, :-target_count] + cosine - length_penalty
        # Any run of additions may follow, which a running maximum finds for the whole row.
        reached = gains.max(axis=0) - additions
        running = np.maximum.accumulate(reached)
        steps[row] = np.where(running > reached, _ADDITION, gains.argmax(axis=0))
        best[row] = running + additions
    links, row, column = [], rows - 1, columns - 1
    while row or column:
        source_count, target_count = _STEPS[steps[row, column]]
        links.append(
            SentenceLink(range(row - source_count, row), range(column - target_count, column))
        )
        row, column = row - source_count, column - target_count
    return links[::-1]


def find_best_links(source: EmbeddedSentences, target: EmbeddedSentences) -> list[SentenceLink]:
    """Return links that cover each sentence of `source` and `target` once, in order."""
    products = source.sums @ target.sums.T
    # The whole texts cannot give the ratio of lengths: half of the translation may be missing.
    ratios = [
        target.lengths[len(link.target)][link.target[0]]
        / source.lengths[len(link.source)][link.source[0]]
        for link in _search_links(source, target, products, 1.0)
        if link.source and link.target
    ]
    return _search_links(source, target, products, float(np.median([1.0, *ratios])))
