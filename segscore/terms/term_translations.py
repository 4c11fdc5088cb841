"""Group the occurrences of a term by their translation."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from segscore.checks.segment_text import fold_text
from segscore.checks.term_index import WORD
from segscore.checks.terminology import is_term_used
from segscore.segments import Segment

# Each costs a pass over the occurrences, and a word with more translations is not a term.
_MAX_TRANSLATIONS = 8
# The weight of a mutual alignment. A guessed alignment has weight 1.
_MUTUAL_ALIGNMENT_WEIGHT = 2


@dataclass(frozen=True, slots=True)
class SegmentName:
    file: str
    id: str


@dataclass(frozen=True, slots=True)
class TermTranslation:
    target: str
    segments: tuple[SegmentName, ...]


class AlignedOccurrence(NamedTuple):
    segment: Segment
    folded_target: str
    # The aligned words, or "" where they are unclear.
    phrase: str
    is_guess: bool
    # Whether the source has the term in the form that is listed.
    is_canonical_form: bool


def group_translations(occurrences: Sequence[AlignedOccurrence]) -> tuple[TermTranslation, ...]:
    """Group `occurrences` by translation, the most frequent first.

    An occurrence joins a group if the glossary check would accept it. So inflections,
    compounds and shortenings are one translation, and a wrong alignment is harmless in
    a segment that contains the main translation elsewhere.
    """
    translations: list[TermTranslation] = []
    while len(translations) < _MAX_TRANSLATIONS and (
        counts := _count_weighted_phrases(occurrences)
    ):
        main_phrase = min(counts, key=lambda phrase: (-counts[phrase], len(phrase)))
        # A single guess can establish a variant translation, but not the main one.
        if counts[main_phrase] < _MUTUAL_ALIGNMENT_WEIGHT and not translations:
            break
        equivalents = {phrase for phrase in counts if _are_equivalent(phrase, main_phrase)}
        names: dict[SegmentName, None] = {}
        others = []
        for occurrence in occurrences:
            if fold_text(occurrence.phrase) in equivalents or is_term_used(
                main_phrase, occurrence.folded_target
            ):
                names[SegmentName(occurrence.segment.file, occurrence.segment.id)] = None
            else:
                others.append(occurrence)
        forms = {
            w for w in equivalents if is_term_used(w, main_phrase) and is_term_used(main_phrase, w)
        } | {main_phrase}
        label = _choose_label(
            [occurrence for occurrence in occurrences if fold_text(occurrence.phrase) in forms]
        )
        translations.append(TermTranslation(label, tuple(names)))
        occurrences = others
    return tuple(sorted(translations, key=lambda translation: -len(translation.segments)))


def _count_weighted_phrases(occurrences: Sequence[AlignedOccurrence]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for occurrence in occurrences:
        if occurrence.phrase:
            counts[fold_text(occurrence.phrase)] += (
                1 if occurrence.is_guess else _MUTUAL_ALIGNMENT_WEIGHT
            )
    return counts


def _are_equivalent(phrase: str, main_phrase: str) -> bool:
    """Whether one phrase has all the words of the other.

    In an unspaced script, this allows an extra particle or reordered characters.
    """
    words, main_words = set(WORD.findall(phrase)), set(WORD.findall(main_phrase))
    return words <= main_words or main_words <= words or is_term_used(phrase, main_phrase)


def _choose_label(occurrences: Sequence[AlignedOccurrence]) -> str:
    """Prefer a phrase for the term's canonical form, without a sentence-initial capital."""
    phrases = [u.phrase for u in occurrences if u.is_canonical_form] or [
        u.phrase for u in occurrences
    ]
    counts = Counter(map(fold_text, phrases))
    return min(phrases, key=lambda w: (-counts[fold_text(w)], len(w), w[0].isupper()))
