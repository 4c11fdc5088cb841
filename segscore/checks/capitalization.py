"""Check the capitals of a target against its source."""

import re
from collections.abc import Iterator
from functools import cache

import regex
from babel import Locale

from segscore.checks.common_words import load_common_words
from segscore.checks.surface_text import MASK, SurfaceText
from segscore.results import Highlight

_FIRST_WORD = regex.compile(r"[\s\"“„«¿¡(\[_&]*(\p{L}[\p{L}\p{M}_&]*+)(?!\))")
_TWO_CAPITALS = regex.compile(r"\b\p{Lu}{2}\p{Ll}{3,}\b")
_REGULAR_TWO_CAPITALS = re.compile("IJ|[KMGT]B(?:it|yte)")
_LONG_WORD = re.compile(r"[^\W\d_]{3,}")
_MIN_ORDINARY_ZIPF = 4.2
_CAPITALIZED_NOUN_LANGUAGES = ("de", "lb", "gsw")
# Georgian has Unicode capitals, but does not start sentences with them.
_UNCASED_LANGUAGES = ("ka",)


@cache
def _get_english_proper_words() -> frozenset[str]:
    """Return the words that English capitalizes anywhere and most languages do not."""
    english = Locale("en")
    names = (english.languages, english.months["format"]["wide"], english.days["format"]["wide"])
    words = {name.split()[0] for group in names for name in group.values()}
    return frozenset({*words, *(word[:3] for word in words), "I"})


def _convert_to_upper(text: str, language: str) -> str:
    return (text.replace("i", "İ") if language in ("tr", "az") else text).upper()


def check_capitalization(source: SurfaceText, target: SurfaceText) -> Iterator[Highlight]:
    if target.language in _UNCASED_LANGUAGES or source.language in _UNCASED_LANGUAGES:
        return
    yield from _check_all_capitals(source, target) or _check_first_letter(source, target)
    for match in _TWO_CAPITALS.finditer(target.text):
        word = match[0]
        # A name may take a prefix, as in Zulu "UThabo", and an acronym an ending: "PCkben".
        is_in_source = word[1:4] in source.text or re.search(rf"\b{word[:2]}s?\b", source.text)
        if not is_in_source and not _REGULAR_TWO_CAPITALS.match(word):
            message = f"“{word}” starts with two capitals."
            yield target.create_finding(match.span(), "capitalization", message, word.title())


def _check_all_capitals(source: SurfaceText, target: SurfaceText) -> list[Highlight]:
    text = target.text
    if source.text.isupper() == text.isupper() or text.lower() == text.upper():
        return []
    capitalized, other = (target, source) if text.isupper() else (source, target)
    # One word in capitals may be an acronym, as may any number of them in a caseless script.
    words = _LONG_WORD.findall(capitalized.text)
    if len(words) < 2 or not all(word.isupper() for word in words):
        return []
    if not any(word.islower() for word in _LONG_WORD.findall(other.text)):
        return []
    span = (len(text) - len(text.lstrip()), len(text.rstrip()))
    if capitalized is target:
        message = "The target is in capitals, but the source is not."
        return [target.create_finding(span, "capitalization", message)]
    message = "The source is in capitals, but the target is not."
    upper = None if MASK in text else _convert_to_upper(text.strip(), target.language)
    return [target.create_finding(span, "capitalization", message, upper)]


def _check_first_letter(source: SurfaceText, target: SurfaceText) -> list[Highlight]:
    source_match, match = _FIRST_WORD.match(source.text), _FIRST_WORD.match(target.text)
    if not source_match or not match or target.has_code(0, match.start(1)):
        return []
    source_word, word = source_match[1], match[1]
    # A name or a command that word order has moved to the start keeps its case.
    if word[0].isupper() == source_word[0].isupper() or source.has_code(0, 0):
        return []
    if (
        not word[0].islower()
        or not word.islower()
        or not source_word.replace("_", "").replace("&", "").istitle()
    ):
        return []
    is_in_source = re.search(rf"\b{re.escape(word)}\b", source.text)
    if is_in_source and load_common_words(target.language).get(word, 0) < _MIN_ORDINARY_ZIPF:
        return []
    if source.language in _CAPITALIZED_NOUN_LANGUAGES and len(source.text.split()) < 4:
        return []
    if source_word in _get_english_proper_words() and len(source.text.split()) < 4:
        return []
    message = "The source starts with a capital, but the target does not."
    capitalized = _convert_to_upper(word[0], target.language) + word[1:]
    return [target.create_finding(match.span(1), "capitalization", message, capitalized)]
