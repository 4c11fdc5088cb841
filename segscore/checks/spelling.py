"""Check spelling with Hunspell, where a dictionary of the target's language is installed."""

from collections.abc import Iterator
from difflib import get_close_matches
from functools import lru_cache
from itertools import islice

import regex

from segscore.checks.common_words import load_common_words
from segscore.checks.dictionaries import SpellFunction, load_dictionaries
from segscore.checks.glossary import Glossary
from segscore.checks.locales import get_default_script
from segscore.checks.segment_text import MAX_FINDINGS, fold_text
from segscore.checks.surface_text import MASK, SurfaceText
from segscore.results import Highlight

# A word outside any identifier, path or option. Of a hyphenated word, the last part.
_WORD = regex.compile(
    rf"(?<![\w'’/\\@#$%=&<\xad{MASK}]|\w\.|(?<!\w)[.-]|\b\w-)\p{{L}}[\p{{L}}\p{{M}}\u200c]*+"
    rf"(?:['’·][\p{{L}}\p{{M}}]++)*+(?![\w/\\@=&>(\xad{MASK}-]|\.\w)"
)
_LETTERS = regex.compile(r"[\p{L}\p{M}]+")
_SENTENCE_START = regex.compile(r"(?r)(?:^|[.!?:]\s)[\s\"“„«¿¡(]*")
_MIN_WORD_LENGTH, _MAX_WORD_LENGTH = 3, 40
_CAPITALIZED_NOUN_LANGUAGES = ("de", "lb")
# How much more frequent, on the Zipf scale, a correction must be than a word in common use.
_MIN_ZIPF_GAIN = 1.5
_MAX_NAME_ZIPF = 4.5
_MAX_NAME_LENGTH_CHANGE = 3


@lru_cache(maxsize=50_000)
def _is_correct(word: str, dictionaries: tuple[SpellFunction, ...]) -> bool:
    spellings = {word, word.replace("’", "'"), f"{word}."}
    return any(is_correct(spelling) for is_correct in dictionaries for spelling in spellings)


@lru_cache(maxsize=64)
def _get_alphabet(language: str) -> str:
    letters = set("".join(islice(load_common_words(language), 3000)))
    return "".join(sorted(filter(str.isalpha, letters)))


@lru_cache(maxsize=10_000)
def _find_correction(word: str, language: str, dictionaries: tuple[SpellFunction, ...]) -> str:
    """Return the most frequent correct word that is one edit from `word`, or "".

    Hunspell's own `suggest` takes up to seconds for a word, and its result depends on a timer.
    """
    zipfs = load_common_words(language)
    splits = [(word[:index], word[index:]) for index in range(len(word) + 1)]
    candidates = [head + tail[1] + tail[0] + tail[2:] for head, tail in splits[1:-2]]
    candidates += [head + tail[1:] for head, tail in splits[1:-1] if head[-1] == tail[0]]
    # The other edits are too many to look up, so only those that give a common word count.
    edits = [head + tail[1:] for head, tail in splits[1:-1]] + [
        head + letter + rest
        for head, tail in splits
        for rest in (tail, tail[1:])
        for letter in _get_alphabet(language)
    ]
    candidates += [edit for edit in edits if edit.casefold() in zipfs and edit[1:] != word]
    candidates.sort(key=lambda candidate: -zipfs.get(candidate.casefold(), 0))
    for candidate in candidates:
        if candidate[0].isupper() == word[0].isupper() and _is_correct(candidate, dictionaries):
            return candidate
    return ""


def check_spelling(
    source: SurfaceText, target: SurfaceText, glossary: Glossary | None
) -> Iterator[Highlight]:
    if not (dictionaries := load_dictionaries(target.language_code)):
        return
    matches = [
        match
        for match in _WORD.finditer(target.text)
        if _MIN_WORD_LENGTH <= len(match[0]) <= _MAX_WORD_LENGTH
        and match[0][1:] == match[0][1:].lower()
    ]
    unknown = [match for match in matches if not _is_correct(match[0], dictionaries)]
    # A text that is mostly unknown is in another language or script.
    if not unknown or len(unknown) > max(len(matches) / 2, 2):
        return
    source_words = set(_LETTERS.findall(fold_text(source.unmasked)))
    for match in unknown[: 2 * MAX_FINDINGS]:
        word, folded = match[0], fold_text(match[0])
        parts = [part for part in _LETTERS.findall(folded) if len(part) >= _MIN_WORD_LENGTH]
        if any(part in source_words for part in parts) or target.has_code(
            match.start() + 1, match.end() - 1
        ):
            continue
        if glossary and any(_is_in_glossary(part, glossary) for part in parts):
            continue
        may_be_name = not word.islower() and _may_be_name(source, target, match)
        if may_be_name and word[0].isupper():
            continue
        correction = _find_correction(word, target.language, dictionaries)
        # Without capitals, only a long anagram of a common word is unlikely to be a name.
        is_anagram = len(word) > 4 and sorted(word) == sorted(correction)
        if may_be_name and not (is_anagram and correction in load_common_words(target.language)):
            continue
        if _is_misspelled(word, correction, target.language):
            message = f"“{word}” is not in the dictionary."
            yield target.create_finding(match.span(), "spelling", message, correction or None)


@lru_cache(maxsize=4)
def _collect_glossary_words(glossary: Glossary) -> frozenset[str]:
    """Return the words of both sides, since a glossary applies in either direction."""
    texts = (
        term.source if term.forbidden else f"{term.source} {term.target}" for term in glossary.terms
    )
    return frozenset(_LETTERS.findall(fold_text(" ".join(texts))))


def _is_in_glossary(folded_word: str, glossary: Glossary) -> bool:
    """Whether `folded_word` is a word of an approved term, with an ending of up to 3 letters."""
    words, length = _collect_glossary_words(glossary), len(folded_word)
    stem_lengths = (length, *range(max(length - 3, 4), length))
    return any(folded_word[:stem_length] in words for stem_length in stem_lengths)


def _may_be_name(source: SurfaceText, target: SurfaceText, match: regex.Match[str]) -> bool:
    """Whether the capitalized or caseless `match` is an inflected or transliterated name."""
    is_capitalized_anyway = target.language in _CAPITALIZED_NOUN_LANGUAGES or _SENTENCE_START.match(
        target.text, 0, match.start()
    )
    if match[0][0].isupper() and not is_capitalized_anyway:
        return True
    zipfs = load_common_words(source.language)
    names = [
        word
        for word in _LETTERS.findall(source.text[:2000])
        if word[0].isupper() and zipfs.get(word.casefold(), 0) < _MAX_NAME_ZIPF
    ]
    if get_default_script(source.language) != get_default_script(target.language):
        return any(abs(len(name) - len(match[0])) <= _MAX_NAME_LENGTH_CHANGE for name in names)
    return bool(get_close_matches(match[0], names, 1, 0.75))


def _is_misspelled(word: str, correction: str, language: str) -> bool:
    """Dictionaries lack many terms and loanwords, so an unknown word needs more evidence."""
    zipfs = load_common_words(language)
    # Nearly every short abbreviation is one edit from a word.
    if len(word) == _MIN_WORD_LENGTH and sorted(word) != sorted(correction):
        return False
    if (zipf := zipfs.get(word.casefold())) is not None:
        return zipfs.get(correction.casefold(), 0) - zipf >= _MIN_ZIPF_GAIN
    return bool(correction)
