"""An inverted index of word keys, searched by edit distance.

Tantivy selects the candidates by their bigrams, and RapidFuzz computes their distances. The filter
loses no match, since one edit destroys at most two bigrams of the query.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import cast

import tantivy
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein
from tantivy import Occur, Query

from segscore.memory.rates import MIN_PERCENT, compute_key_percent

# Marks both ends of a key, so that its first and last words are in two bigrams each.
_BOUNDARY = "|"
_WRITER_HEAP_BYTES = 200_000_000
# A candidate must share this many of the query's rarest bigrams. More would read longer postings.
_MIN_SHARED_BIGRAMS = 3
# The first search of a repetitive memory only raises the threshold for the second.
_CANDIDATE_LIMITS = (50, 20_000)


def rank_keys(key: str, keys: Sequence[str], min_percent: int, limit: int) -> list[tuple[int, int]]:
    """Return `(percent, index)` for the `limit` of `keys` that are closest to `key`, best first."""
    closest = process.extract(
        key,
        keys,
        scorer=Levenshtein.normalized_similarity,
        limit=limit,
        # The margin absorbs floating-point error; the integer percentage decides.
        score_cutoff=(min_percent - 0.5) / 100,
    )
    rated = ((compute_key_percent(key, other), index) for other, _, index in closest)
    return [(percent, index) for percent, index in rated if percent >= min_percent]


class FuzzyIndex:
    """Maps a key to the ids of similar keys. It is held in memory unless given a `directory`.

    The caller stores the keys: `get_keys` returns them for ids in descending order.
    """

    def __init__(
        self, get_keys: Callable[[list[int]], list[str]], directory: Path | None = None
    ) -> None:
        builder = tantivy.SchemaBuilder()
        builder.add_text_field("key", tokenizer_name="bigrams", index_option="basic")
        builder.add_unsigned_field("id", fast=True)
        self._schema, self._get_keys = builder.build(), get_keys
        self._index = tantivy.Index(self._schema, str(directory) if directory else None)
        analyzer = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.ngram(2, 2)).build()
        self._index.register_tokenizer("bigrams", analyzer)
        self._index.config_reader("manual")
        self._searcher = self._index.searcher()

    def add_keys(self, keys: Iterable[tuple[int, str]]) -> None:
        """Index each `(id, key)` of `keys`."""
        with self._index.writer(_WRITER_HEAP_BYTES, num_threads=1) as writer:
            for key_id, key in keys:
                document = tantivy.Document()
                document.add_unsigned("id", key_id)
                document.add_text("key", f"{_BOUNDARY}{key}{_BOUNDARY}")
                writer.add_document(document)
        self._index.reload()
        self._searcher = self._index.searcher()

    def search(self, key: str, min_percent: int, limit: int = 1) -> list[tuple[int, int]]:
        """Return `(percent, id)` for the `limit` closest keys from `min_percent` on, best first."""
        bigrams = map("".join, pairwise(f"{_BOUNDARY}{key}{_BOUNDARY}"))
        frequencies = sorted((self._searcher.doc_freq("key", b), b) for b in bigrams)
        threshold = max(min_percent, MIN_PERCENT)
        best: list[tuple[int, int]] = []
        for candidate_limit in _CANDIDATE_LIMITS:
            ids = self._find_candidates(frequencies, threshold, candidate_limit)
            is_complete = len(ids) < candidate_limit
            ids.sort(reverse=True)
            ranked = rank_keys(key, self._get_keys(ids), threshold, limit) if ids else []
            best = sorted({*best, *((percent, ids[i]) for percent, i in ranked)})[::-1][:limit]
            if len(best) == limit:
                threshold = best[-1][0] + 1
            if is_complete or threshold > 100:
                break
        return best

    def _find_candidates(
        self, frequencies: Sequence[tuple[int, str]], min_percent: int, limit: int
    ) -> list[int]:
        """`frequencies` has the query's bigrams with their document frequencies, rarest first."""
        max_missing = 2 * (len(frequencies) - 1) * (100 - min_percent) // 100
        rarest = frequencies[: max_missing + _MIN_SHARED_BIGRAMS]
        terms = [
            (Occur.Should, Query.term_query(self._schema, "key", bigram, "basic"))
            for frequency, bigram in rarest
            if frequency
        ]
        if len(terms) < (min_shared := len(rarest) - max_missing):
            return []
        hits = self._searcher.search(
            Query.boolean_query(terms, min_shared), limit, count=False
        ).hits
        ids = self._searcher.fast_field_values("id", [address for _, address in hits])
        return cast(list[int], ids)
