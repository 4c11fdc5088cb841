"""Monolingual term extraction: score candidates and group their inflected forms."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray

from segscore.checks.segment_text import fold_text
from segscore.terms.candidates import Floats, Integers, TermCandidates
from segscore.terms.forest import Forest
from segscore.terms.statistics import compute_statistics
from segscore.terms.termhood import compute_termhood

# The letters that plural and case endings are mostly made of.
_ENDING = regex.compile(r"(?<=\p{L}{4})[aeiouysxnmаеиоуыэюяіїєьймхвαεηιουωσν]{1,3}$")
_ENGLISH_ENDING = regex.compile(r"(?:(?<=..[^su])s|(?<=..)(?:ies|y)|(?<=ss|us|x|ch|sh)es?)$")


class TermOccurrence(NamedTuple):
    text: str
    start: int
    end: int
    # Within a longer term that recurs.
    is_nested: bool


@dataclass
class ExtractedTerm:
    """A term in all its forms."""

    score: float = 0
    spellings: Counter[str] = field(default_factory=Counter)
    occurrences: list[TermOccurrence] = field(default_factory=list)

    @property
    def canonical_form(self) -> str:
        """The shortest spelling, preferring one without a sentence-initial capital."""
        return min(self.spellings, key=lambda s: (len(s), s[0].isupper(), -self.spellings[s], s))


def _score_candidates(candidates: TermCandidates, forest: Forest | None) -> Floats:
    """Return a score from 0 to 1 for each of `candidates`. The term threshold is 0.5."""
    if not len(candidates):
        return np.empty(0)
    values = compute_statistics(candidates)
    return (
        forest.predict_termhood(values)
        if forest
        else compute_termhood(values, candidates.general.language)
    )


def extract_terms(
    candidates: TermCandidates, min_score: float, forest: Forest | None
) -> list[ExtractedTerm]:
    """Return the terms whose best form reaches `min_score`.

    A term that occurs only inside longer terms is omitted.
    """
    ending = _ENGLISH_ENDING if candidates.general.language == "en" else _ENDING
    stems = np.unique(
        [ending.sub("", fold_text(word)) for word in candidates.words], return_inverse=True
    )[1]
    words = np.nan_to_num(candidates.gather_word_values(stems), nan=-1)
    lemma = np.unique(words, axis=0, return_inverse=True)[1]
    best = np.zeros(len(candidates))
    np.maximum.at(best, lemma, _score_candidates(candidates, forest))
    occurrences = np.flatnonzero(best[lemma[candidates.candidate]] >= min_score)
    numbers, firsts, lasts = (
        lemma[candidates.candidate[occurrences]],
        candidates.token[occurrences],
        candidates.last_token[occurrences],
    )
    unnested = _find_unnested(numbers, firsts, lasts)
    kept = np.stack([numbers, firsts, lasts, unnested], axis=1)[np.isin(numbers, numbers[unnested])]
    terms: dict[int, ExtractedTerm] = defaultdict(ExtractedTerm)
    for number, first, last, is_unnested in kept.tolist():
        term = terms[number]
        term.score = float(best[number])
        term.spellings[candidates.get_surface_form(first, last)] += 1
        start, end = int(candidates.start[first]), int(candidates.end[last])
        term.occurrences.append(
            TermOccurrence(candidates.texts[candidates.text[first]], start, end, not is_unnested)
        )
    return list(terms.values())


def _find_unnested(terms: Integers, firsts: Integers, lasts: Integers) -> NDArray[np.bool_]:
    """Return a mask of the occurrences that are not inside a longer recurring term."""
    recurs = np.bincount(terms)[terms] > 1
    # How far the recurring terms reach that start at each token, and those that start before it.
    from_here = np.full(lasts.max(initial=0) + 1, -1)
    np.maximum.at(from_here, firsts[recurs], lasts[recurs])
    from_before = np.append(-1, np.maximum.accumulate(from_here))
    unnested: NDArray[np.bool_] = (from_here[firsts] <= lasts) & (from_before[firsts] < lasts)
    return unnested
