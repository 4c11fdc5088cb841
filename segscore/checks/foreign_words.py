"""Check the language of a target that is too short for the classifier alone."""

import regex

from segscore.checks.common_words import UNLISTED_ZIPF, load_common_words
from segscore.checks.language_id import are_confusable, compute_language_probabilities
from segscore.checks.locales import get_scripts
from segscore.checks.segment_text import SegmentText, fold_text

_WORD = regex.compile(r"[\p{L}\p{M}]+")
# Accelerators and invisible characters.
_WORD_SPLITTER = regex.compile(r"[&_](?=\p{L})|\p{Cf}")
_NON_LATIN = regex.compile(r"[^\P{L}\p{Latin}]")
_HAN = regex.compile(r"\p{Han}")
_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")
_MAX_CHARACTERS = 100
# Against the expected language, for words that are on no list.
_MIN_ODDS = 30
# Summed over the words, on the Zipf scale.
_MIN_GAP, _MIN_UNLISTED_GAP = 2.0, 0.8
_CANDIDATE_LANGUAGES = 2


def has_foreign_words(source: SegmentText, target: SegmentText, prefix_language: str) -> bool:
    """Whether the words that `target` does not share with `source` are in another language.

    `prefix_language` is the result of `detect_prefix_language` for `target`.
    """
    expected = target.language
    if len(target.text) > _MAX_CHARACTERS:
        return False
    if expected in ("ja", "zh") and _has_foreign_characters(source.text, target.text, expected):
        return True
    if are_confusable(prefix_language, expected):
        return False
    # A name that the source transliterates gets its foreign spelling back.
    if _NON_LATIN.search(source.text):
        return False
    words = _list_new_words(source.text, target.text)
    if sum(map(len, words)) < 3:
        return False
    if "Latn" not in get_scripts(expected):
        return not _NON_LATIN.search(target.text)
    return _are_foreign_by_frequency(words, expected)


def _list_new_words(source: str, target: str) -> list[str]:
    """Return the distinct words of `target` that `source` lacks, case-folded, without acronyms."""
    source, target = (_WORD_SPLITTER.sub("", text).replace("İ", "I") for text in (source, target))
    # The translation of an acronym is one too.
    has_capitals = source.isupper() and len(source) > 5
    words = (w.casefold() for w in _WORD.findall(target) if has_capitals or not w.isupper())
    known = fold_text(source)
    # A run of one letter is a unit or part of a date pattern.
    return [w for w in dict.fromkeys(words) if len(set(w)) > 1 and fold_text(w) not in known]


def _has_foreign_characters(source: str, target: str, expected: str) -> bool:
    """Whether Chinese has kana, or Japanese has no kana and a character outside its encoding."""
    if expected == "zh":
        return len(_KANA.findall(target)) > 1 and not _KANA.search(source)
    new_characters = set(_HAN.findall(target)) - set(source)
    return not _KANA.search(target) and not all(c.encode("cp932", "ignore") for c in new_characters)


def _are_foreign_by_frequency(words: list[str], expected: str) -> bool:
    common_words = load_common_words(expected)
    unlisted = [word for word in words if word not in common_words]
    if not common_words or not unlisted:
        return False
    is_mostly_unlisted = 2 * sum(map(len, unlisted)) > sum(map(len, words))
    probabilities = compute_language_probabilities(" ".join(words))
    ranked = sorted(filter(None, probabilities), key=probabilities.__getitem__, reverse=True)
    if are_confusable(ranked[0], expected):
        return False
    own = sum(probabilities[language] for language in ranked if are_confusable(language, expected))
    if is_mostly_unlisted and probabilities[ranked[0]] >= _MIN_ODDS * own:
        return True

    def sum_frequencies(language: str) -> float:
        return sum(load_common_words(language).get(word, UNLISTED_ZIPF) for word in words)

    min_gap = _MIN_UNLISTED_GAP if is_mostly_unlisted else _MIN_GAP
    return any(
        sum_frequencies(language) - sum_frequencies(expected) >= min_gap
        for language in ranked[:_CANDIDATE_LANGUAGES]
        if not are_confusable(language, expected)
    )
