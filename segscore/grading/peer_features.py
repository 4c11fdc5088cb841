"""Agreement features that use a sentence's other translations as pseudo-references.

MoBiL (Yuan, Sharoff and Babych) uses machine translations in the same way.
"""

import zlib
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from segscore.grading.alignment_search import measure_length
from segscore.grading.features import PeerTranslation

AGREEMENT_FEATURES = (
    *("unusual_share", "unusual_amount", "unusual_errors", "unusual_unmatched"),
    *("missing", "closest", "shortness"),
)
# Enough to estimate n-gram frequencies, and keeps the cost linear in the size of a class.
MAX_PEERS = 64
_NEAREST_PEER_COUNT = 5
# An n-gram used by this fraction of the peers has about a third of a unique n-gram's weight.
_RARITY_SCALE = 0.03


def _extract_ngrams(text: str, size: int) -> set[str]:
    letters = "".join(filter(str.isalnum, text)) or text
    return {letters[i : i + size] for i in range(max(len(letters) - size, 0) + 1)}


def _build_ngram_matrix(
    translations: Sequence[PeerTranslation], peers: Sequence[int], size: int
) -> tuple[NDArray[np.bool_], NDArray[np.int64]]:
    """Return which of the `peers`' n-grams each translation has, and its n-gram count."""
    ngram_sets = [_extract_ngrams(translation.text, size) for translation in translations]
    columns = {
        ngram: i for i, ngram in enumerate(sorted({p for n in peers for p in ngram_sets[n]}))
    }
    matrix = np.zeros((len(translations), len(columns)), bool)
    for row, ngrams in zip(matrix, ngram_sets, strict=True):
        row[[columns[ngram] for ngram in ngrams if ngram in columns]] = True
    return matrix, np.array([len(ngrams) for ngrams in ngram_sets])


def compute_agreement_features(translations: Sequence[PeerTranslation]) -> NDArray[np.float64]:
    """Return `AGREEMENT_FEATURES` for each of a sentence's distinct `translations`."""
    shuffled_indices = sorted(
        range(len(translations)), key=lambda n: zlib.crc32(translations[n].text.encode())
    )
    peers = shuffled_indices[:MAX_PEERS]
    lengths = np.log([measure_length(translation.text) for translation in translations])
    scores = np.array([translations[n].score for n in peers])
    # Weight references by score, and exclude each translation from its own references.
    peer_weights = np.exp((scores - scores.max()) / 18) * (
        np.arange(len(translations))[:, None] != peers
    )
    peer_weights /= peer_weights.sum(axis=1, keepdims=True)

    # N-grams of about a syllable and a word: 1 and 2 characters in Chinese, 3 and 6 in English.
    wide = Counter(
        measure_length(translations[n].text) > 2 * len(translations[n].text) for n in peers
    )
    ngram_size = 1 if wide[True] > wide[False] else 3
    short, short_counts = _build_ngram_matrix(translations, peers, ngram_size)
    long, long_counts = _build_ngram_matrix(translations, peers, 2 * ngram_size)
    unusual = (long * np.exp(-(peer_weights @ long[peers]) / _RARITY_SCALE)).sum(axis=1)
    unusual += long_counts - long.sum(axis=1)
    expected = (peer_weights @ short[peers]) ** 2
    overlap = (
        2 * (short @ short[peers].T.astype(float)) / np.add.outer(short_counts, short_counts[peers])
    )

    word_features = []
    for translation, weights in zip(translations, peer_weights, strict=True):
        shared = np.array(
            [[word in translations[n].text for n in peers] for word in translation.words]
        )
        rarity = np.exp(-(shared @ weights) / _RARITY_SCALE)
        word_features.append(
            (np.sqrt(rarity @ translation.errors), np.mean(rarity * (1 - translation.similarities)))
        )
    return np.column_stack(
        [
            unusual / long_counts,
            np.sqrt(unusual / ngram_size),
            word_features,
            (expected * ~short).sum(axis=1) / expected.sum(axis=1),
            np.sort(overlap * (peer_weights > 0), axis=1)[:, -_NEAREST_PEER_COUNT:].mean(axis=1),
            (np.median(lengths) - lengths).clip(min=0),
        ]
    )
