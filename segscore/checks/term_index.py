"""Find glossary terms in a text, in time independent of the glossary's size."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

import regex

from segscore.checks.glossary_term import ReversedTerm, Term
from segscore.checks.locales import parse_language
from segscore.checks.segment_text import UNSPACED_SCRIPTS, SegmentText, fold_text

# Each character of an unspaced script is a word here. "C++" and "C#" are not "C".
WORD = regex.compile(
    rf"(?V1)[\p{{Katakana}}ー]+|[{UNSPACED_SCRIPTS}]|[[\p{{L}}\p{{M}}\p{{N}}\xad\u200c\u200d]--[{UNSPACED_SCRIPTS}]]+[+#]*"
)
VOWELS = "aeiouyаеиоуыэюяіїєьαεηιουωاوي"
_MAX_WORDS = 40


@dataclass(frozen=True, slots=True)
class TermMatch:
    start: int
    end: int
    terms: list[Term]
    # False when the words only match by stem, as a presumed inflection of the term.
    certain: bool


class TermIndex:
    def __init__(self, terms: Iterable[Term]) -> None:
        # Keyed by the stems of a term's words. Every prefix of a key is stored too, so a search
        # stops at the first word that continues no term.
        self._alternatives: dict[str, list[Term]] = {}
        self._prefixes: set[str] = set()
        self._directions: set[tuple[str, str]] = set()
        for term in terms:
            self._directions.add((term.source_lang, term.target_lang))
            key = ""
            for word in WORD.findall(term.source)[:_MAX_WORDS]:
                self._prefixes.add(key)
                key += " " + _get_stem(fold_text(word))
            if key and term.target.strip():
                self._alternatives.setdefault(key, []).append(term)

    def supports_direction(self, source_lang: str, target_lang: str) -> bool:
        source, target = parse_language(source_lang), parse_language(target_lang)
        return any(
            _matches_language(a, source) and _matches_language(b, target)
            for a, b in self._directions
        )

    def find_matches(self, side: SegmentText, target_language: str) -> Iterator[TermMatch]:
        """Yield the longest term at each position of `side`: "hard disk", not "disk"."""
        words = list(WORD.finditer(side.text))
        stems = [_list_possible_stems(word[0], side.language) for word in words]
        first = 0
        while first < len(words):
            longest, next_index = None, first + 1
            keys = [""]
            for last in range(first, len(words)):
                keys = [f"{key} {stem}" for key in keys for stem in stems[last]]
                if terms := [term for key in keys for term in self._alternatives.get(key, ())]:
                    start, end = words[first].start(), words[last].end()
                    if occurrence := _match_terms(side, start, end, terms, target_language):
                        longest, next_index = occurrence, last + 1
                keys = [key for key in keys if key in self._prefixes]
                if not keys:
                    break
            if longest:
                yield longest
            first = next_index


def _match_terms(
    side: SegmentText, start: int, end: int, terms: list[Term], target_language: str
) -> TermMatch | None:
    written = side.text[start:end]
    terms = [
        term
        for term in terms
        if _matches_language(term.source_lang, side.language)
        and _matches_language(term.target_lang, target_language)
        # In a source of unknown language, the German "Gift" would match the English word.
        and (side.language or not isinstance(term, ReversedTerm))
        # The acronyms "IT" and "WHO" are not the words "it" and "who".
        and not (term.source.isupper() and len(term.source) < 5 and term.source not in written)
    ]
    words = _split_folded_words(written)
    exact = [term for term in terms if _split_folded_words(term.source) == words]
    if not exact and side.language in ("en", ""):
        exact = [term for term in terms if _is_plural(words, _split_folded_words(term.source))]
    if exact or side.language == "en":
        return TermMatch(start, end, exact, certain=True) if exact else None
    return TermMatch(start, end, terms, certain=False) if terms else None


def _matches_language(code: str, language: str) -> bool:
    return not language or parse_language(code) in ("", language)


def _split_folded_words(text: str) -> list[str]:
    return [fold_text(word) for word in WORD.findall(text)]


def _is_plural(words: list[str], singulars: list[str]) -> bool:
    return len(words) == len(singulars) and all(
        word in (one, one + "s", one + "es", one.removesuffix("y") + "ies")
        for word, one in zip(words, singulars, strict=True)
    )


def _get_stem(word: str) -> str:
    return word[:3] + word[3:].rstrip(VOWELS)


@lru_cache(maxsize=20_000)
def _list_possible_stems(written: str, language: str) -> tuple[str, ...]:
    """Return the stems of `written` after removing endings of up to three letters.

    Korean allows shorter stems, as its words are short and include particles.
    """
    word = fold_text(written)
    min_length = 2 if language == "ko" else 3 if language == "en" else 4
    lengths = range(len(word), max(len(word) - 3, min(min_length, len(word))) - 1, -1)
    return tuple(dict.fromkeys(_get_stem(word[:length]) for length in lengths))
