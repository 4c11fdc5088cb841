"""Near repetitions: matches between a source and the earlier sources of the same job."""

from collections import defaultdict

from segscore.language_pairs import LanguageGroups
from segscore.memory.fuzzy_index import FuzzyIndex, rank_keys
from segscore.memory.rates import MIN_PERCENT, SAME_WORDS_PERCENT, build_key
from segscore.segments import Segment

# Committing to the index is slow, so this many recent keys are compared one by one.
_MAX_UNINDEXED_KEYS = 2048
# The distance takes quadratic time, so a longer source is not compared.
_MAX_KEY_LENGTH = 1000


class _EarlierKeys:
    def __init__(self) -> None:
        self._known: set[str] = set()
        self._indexed: list[str] = []
        self._recent: list[str] = []
        self._index: FuzzyIndex | None = None

    def add_key(self, key: str, min_percent: int) -> int:
        if key in self._known:
            return SAME_WORDS_PERCENT
        found = rank_keys(key, self._recent, min_percent, 1)
        found += self._index.search(key, min_percent) if self._index else []
        self._known.add(key)
        self._recent.append(key)
        if len(self._recent) == _MAX_UNINDEXED_KEYS:
            indexed = self._indexed
            self._index = self._index or FuzzyIndex(lambda ids: [indexed[i] for i in ids])
            self._index.add_keys(enumerate(self._recent, len(indexed)))
            indexed += self._recent
            self._recent = []
        return max((percent for percent, _ in found), default=0)


class InternalMatcher:
    """Is given a job's segments in order, and keeps only the hashes of their words."""

    def __init__(self, min_percent: int) -> None:
        self._min_percent = max(min_percent, MIN_PERCENT)
        self._keys: dict[str, _EarlierKeys] = defaultdict(_EarlierKeys)
        self._languages = LanguageGroups()

    def add_segment(self, segment: Segment) -> int:
        """Return the best rate, at most 99, against earlier sources of its languages, or 0."""
        key = build_key(segment.source, segment.source_codes)
        keys = self._keys[self._languages.assign_group(segment.source_lang, segment.target_lang)]
        return keys.add_key(key, self._min_percent) if 0 < len(key) <= _MAX_KEY_LENGTH else 0
