"""Check that the target is in the expected language and script.

A finding is critical, or major under `_SHORT_BYTES`. It is minor where only word frequencies or
single characters show it. Without language codes, a target in the source's language is flagged.
"""

from functools import lru_cache

import regex
from babel import Locale

from segscore.checks.foreign_words import has_foreign_words
from segscore.checks.language_id import (
    are_confusable,
    detect_prefix_language,
    get_detectable_languages,
    identify_language,
)
from segscore.checks.locales import get_default_script, get_language_name, get_scripts
from segscore.checks.segment_text import SegmentText
from segscore.results import Highlight, Severity

_WORD = regex.compile(r"[\p{L}\p{M}]+")
_LATIN = regex.compile(r"\p{Latin}")
_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")
# In UTF-8. A finding on less text is major, not critical, and needs a declared language.
_SHORT_BYTES = 40
# More than a symbol, such as "Δ" or "μΩ".
_MIN_SCRIPT_BYTES = 6
_SAMPLE_CHARACTERS = 200
_WORD_SAMPLE_CHARACTERS = 2000
# The classifier knows these in more than their default script.
_MULTISCRIPT_LANGUAGES = ("sr", "uz", "zh")
# The classifier lacks these, but CLDR lists all their scripts, unlike those of rarer languages.
_SCRIPT_ONLY_LANGUAGES = (
    "bo", "ceb", "co", "dv", "ee", "fj", "haw", "mi", "ny", "rm", "sd", "sm", "su", "ti", "tn",
    "to", "ve", "wo", "yi",
)  # fmt: skip
_MIXED_SCRIPTS = {"Hans": "Hani", "Hant": "Hani", "Jpan": "Hani Hira Kana", "Kore": "Hang Hani"}


def check_language(source: SegmentText, target: SegmentText) -> list[Highlight]:
    prefix_language = detect_prefix_language(target.text)
    highlights = _check_detected_language(source, target, prefix_language)
    if highlights and highlights[0].severity == "critical":
        return highlights
    return (
        _check_script(source, target)
        or highlights
        or _check_short_target(source, target, prefix_language)
    )


def _check_short_target(
    source: SegmentText, target: SegmentText, prefix_language: str
) -> list[Highlight]:
    if not _is_detectable(target) or not has_foreign_words(source, target, prefix_language):
        return []
    if _may_name_language(source.text):
        return []
    message = f"The target may not be in {get_language_name(target.language)}."
    return [target.create_highlight(None, "minor", "language", 0.5, message)]


@lru_cache(maxsize=256)
def _compile_letter_pattern(language: str) -> regex.Pattern[str]:
    """Match a letter of `language`'s scripts, or a Latin one, which names may use."""
    scripts = {part for s in get_scripts(language) for part in _MIXED_SCRIPTS.get(s, s).split()}
    return regex.compile(
        "|".join(rf"\p{{Script={script}}}" for script in sorted({"Latn", *scripts}))
    )


def _check_script(source: SegmentText, target: SegmentText) -> list[Highlight]:
    """Highlight a `target` of any length whose letters are mostly in a wrong script."""
    expected = target.language
    if target.text.isascii() or not get_scripts(expected):
        return []
    if expected not in _SCRIPT_ONLY_LANGUAGES and expected not in get_detectable_languages():
        return []
    native_letter_count = len(
        _compile_letter_pattern(expected).findall(sample := target.text[:_SAMPLE_CHARACTERS])
    )
    if 2 * native_letter_count >= sum(map(str.isalpha, sample)) or _may_name_language(source.text):
        return []
    # The code may name a rarer script, as "ms-Arab" does.
    if _get_declared_script(target):
        return []
    new = "".join(word for word in _WORD.findall(sample) if word not in source.text)
    foreign = _compile_letter_pattern(expected).sub("", new)
    if len(foreign) <= native_letter_count or len(foreign.encode()) < _MIN_SCRIPT_BYTES:
        return []
    message = f"The target is not in the script of {get_language_name(expected)}."
    return [target.create_highlight(None, "critical", "language", 0.9, message)]


def _may_name_language(source: str) -> bool:
    """Whether `source` may be a language name, which menus show in its own script."""
    first = _WORD.search(source)
    return bool(first and len(source) < 40 and first[0] in Locale("en").languages.values())


def _get_declared_script(text: SegmentText) -> str:
    """Return the script subtag of `text`'s language code, such as "Latn", or ""."""
    subtags = text.language_code.replace("_", "-").split("-")
    return next((subtag.title() for subtag in subtags if len(subtag) == 4), "")


def _is_detectable(target: SegmentText) -> bool:
    language = target.language
    return language in get_detectable_languages() and (
        language in _MULTISCRIPT_LANGUAGES
        or _get_declared_script(target) in ("", get_default_script(language))
    )


def _check_detected_language(
    source: SegmentText, target: SegmentText, prefix_language: str
) -> list[Highlight]:
    expected = target.language
    # Fast paths, which nearly every correct translation takes.
    if are_confusable(prefix_language, expected):
        return []
    if not expected and prefix_language != (source.language or detect_prefix_language(source.text)):
        return []
    source_words, target_words = (
        _WORD.findall(side.text[:_WORD_SAMPLE_CHARACTERS]) for side in (source, target)
    )
    source_language = source.language or identify_language(source.text)
    # Words copied from the source, such as names and quotations, do not indicate the language.
    known_words = {word.lower() for word in source_words}
    new_words = [word for word in target_words if word.lower() not in known_words]
    if _is_reworded_source(source_words, target_words, new_words, source_language, expected):
        return _flag_untranslated(source, target, source_language, is_certain=bool(expected))
    if not _is_detectable(target):
        return []
    if 2 * len(_LATIN.findall(" ".join(source_words))) < sum(map(len, source_words)):
        # A name that the source transliterates gets its foreign spelling back.
        new_words = [word for word in new_words if not (word[0].isupper() and _LATIN.match(word))]
    new_text = " ".join(new_words)
    language = identify_language(new_text, expected)
    if not language or are_confusable(language, expected):
        return []
    if _is_ambiguous(new_text, language, expected) or _may_name_language(source.text):
        return []
    is_certain = len(target.text.encode()) >= _SHORT_BYTES
    if language == source_language:
        return _flag_untranslated(source, target, language, is_certain=is_certain)
    actual_name, expected_name = get_language_name(language), get_language_name(expected)
    message = f"The target seems to be in {actual_name}, not {expected_name}."
    severity: Severity = "critical" if is_certain else "major"
    return [target.create_highlight(None, severity, "language", 0.9, message)]


def _is_reworded_source(
    source_words: list[str],
    target_words: list[str],
    new_words: list[str],
    source_language: str,
    expected: str,
) -> bool:
    """Whether the target is in `source_language`, though `new_words` may be too few to show it."""
    if not source_language or are_confusable(source_language, expected):
        return False
    if expected and expected not in get_detectable_languages() and source_language != "en":
        # `expected` may be a dialect of `source_language`, as Swiss German is.
        return False
    names = {word for word in source_words if word[0].isupper()}
    prose = " ".join(word for word in target_words if word not in names)
    if len(prose.encode()) < _SHORT_BYTES or identify_language(prose, expected) != source_language:
        return False
    if _is_ambiguous(prose, source_language, expected):
        return False
    # A translated frame around a copied quotation is no untranslated target.
    new_text = " ".join(new_words)
    return 10 * len(new_text) < len(prose) or detect_prefix_language(new_text) == source_language


def _flag_untranslated(
    source: SegmentText, target: SegmentText, language: str, *, is_certain: bool
) -> list[Highlight]:
    message = f"The target is still in {get_language_name(language)}."
    severity: Severity = "critical" if is_certain else "major"
    link = source.trim_span()
    return [target.create_highlight(None, severity, "untranslated", 0.9, message, link)]


def _is_ambiguous(text: str, language: str, expected: str) -> bool:
    if {language, expected} == {"ja", "zh"}:
        # Both use Han characters, and a Japanese heading needs no kana.
        return not _KANA.search(text) if language == "ja" else len(text) < 25
    # Latin species names and phrases occur in every language.
    return language == "la" and len(text) < 100
