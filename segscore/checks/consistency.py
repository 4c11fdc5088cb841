"""Check that sources and targets correspond one to one throughout the files of a job.

Texts that differ only in whitespace count as equal.
"""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from segscore.language_pairs import LanguageGroups
from segscore.results import Highlight, Result
from segscore.segments import Segment

_GENERATION_BYTES = 12_000_000
# A dictionary slot, its integer key, and the headers of its tuple, digest and strings.
_ENTRY_BYTES = 280
# A longer target is remembered only by its digest, and so is not suggested.
_MAX_SUGGESTION_CHARACTERS = 300
_WORD = re.compile(r"[^\s.,;:!?…'\"“”‘’«»()\-。，：！？]+")
_ARTICLES = frozenset(("a", "an", "the"))

# The digest of the other side, the file, the id, and the text to suggest.
type _Occurrence = tuple[int, str, str, str | None]


class _FirstOccurrenceCache:
    """The first occurrence of each recently seen text, in two bounded generations."""

    def __init__(self) -> None:
        self._young: dict[int, _Occurrence] = {}
        self._old: dict[int, _Occurrence] = {}
        self._size = 0

    def setdefault(self, key: int, occurrence: _Occurrence) -> _Occurrence:
        if key in self._young:
            return self._young[key]
        occurrence = self._old.get(key, occurrence)
        if self._size > _GENERATION_BYTES:
            self._old, self._young, self._size = self._young, {}, 0
        self._young[key] = occurrence
        self._size += _ENTRY_BYTES + len(occurrence[2]) + 2 * len(occurrence[3] or "")
        return occurrence


def _hash_wording(source: str) -> int:
    """Hash `source` without what a translation often cannot reflect: case, articles, plural."""
    words = _WORD.findall(source.casefold().replace("&", "").replace("_", ""))
    content = [word for word in words[:-1] if word not in _ARTICLES] + words[-1:]
    return hash("".join([word.removesuffix("s") for word in content]))


class ConsistencyChecker:
    """Remembers the segments of one job, and highlights those that contradict an earlier one.

    Scores are unchanged, since they may not depend on other segments.
    """

    def __init__(self) -> None:
        self._by_source, self._by_target = _FirstOccurrenceCache(), _FirstOccurrenceCache()
        self._languages = LanguageGroups()

    def flag_results(self, results: Iterable[Result]) -> Iterator[Result]:
        return (self._flag_result(result, "") for result in results)

    def score_segments(
        self, segments: Iterable[Segment], stream: Callable[[Iterator[Segment]], Iterator[Result]]
    ) -> Iterator[Result]:
        """Like `flag_results(stream(segments))`, but keeps the forms of a plural apart."""
        # Not `itertools.tee`, because `stream` may read ahead in another thread.
        plural_categories: deque[str] = deque()

        def iter_segments() -> Iterator[Segment]:
            for segment in segments:
                plural_categories.append(segment.plural_category)
                yield segment

        results = stream(iter_segments())
        return (self._flag_result(result, plural_categories.popleft()) for result in results)

    def _flag_result(self, result: Result, plural_category: str) -> Result:
        target = result.target.strip()
        if result.skipped or not target:
            return result
        languages = self._languages.assign_group(result.source_lang, result.target_lang)
        # Files without language codes may have different target languages.
        scope = (languages, plural_category, "" if result.target_lang else result.file)
        source_key = hash((scope, *result.source.split()))
        target_key = hash((scope, *target.split()))
        # A target with a major or critical finding must not replace another one.
        has_error = any(highlight.severity != "minor" for highlight in result.highlights)
        suggestion = None if has_error or len(target) > _MAX_SUGGESTION_CHARACTERS else target
        first = self._by_source.setdefault(
            source_key, (target_key, result.file, result.id, suggestion)
        )
        if first[0] != target_key:
            problem = "The same source is translated differently in"
            result = _add_highlight(result, "inconsistency", problem, first)
        wording = _hash_wording(result.source)
        first = self._by_target.setdefault(target_key, (wording, result.file, result.id, None))
        if first[0] != wording:
            problem = "The same target translates another source in"
            result = _add_highlight(result, "shared_target", problem, first)
        return result


def _add_highlight(result: Result, category: str, problem: str, first: _Occurrence) -> Result:
    _, file, segment_id, suggestion = first
    location = f"segment {segment_id}" if segment_id else "an earlier segment"
    if file != result.file:
        location += f" of {file}"
    highlight = Highlight(
        side="target",
        start=len(result.target) - len(result.target.lstrip()),
        end=len(result.target.rstrip()),
        severity="minor",
        category=category,
        # The difference is certain, but context often calls for it.
        confidence=0.5,
        message=f"{problem} {location}.",
        suggestion=suggestion,
    )
    return replace(result, highlights=(*result.highlights, highlight))
