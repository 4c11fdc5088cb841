"""Parsing and normalization of language codes and names."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache

from babel.core import Locale, get_global

_CODE_PATTERN = re.compile(r"(?i)[a-z]{2,3}([-_]([a-z]{2}|[a-z]{4}|\d{3}))*")
_MAX_NAME_WORDS = 4
# Hard-coded, because CLDR stores each in a separate file, and loading those is slower than a job.
_ENDONYMS = """
    ar العربية, bg български, bn বাংলা, ca català, cs čeština, da dansk, de Deutsch, el Ελληνικά,
    en English, en-GB UK English, en-US US English, es español, et eesti, fa فارسی, fi suomi,
    fr français, he עברית, hi हिन्दी, hr hrvatski, hu magyar, id Bahasa Indonesia, is íslenska,
    it italiano, ja 日本語, ko 한국어, lt lietuvių, lv latviešu, ms Bahasa Melayu, nl Nederlands,
    no norsk, pl polski, pt português, pt-BR português Brasil, ro română, ru русский,
    sk slovenčina, sl slovenščina, sr srpski, sr српски, sv svenska, sw Kiswahili, th ไทย,
    tr Türkçe, uk українська, vi Tiếng Việt, zh 中文, zh-Hans 简体中文, zh-Hant 繁體中文
"""
_COMMON_LANGUAGES = [entry.strip().split(" ", 1) for entry in _ENDONYMS.split(",")]


def _split_words(label: str) -> list[str]:
    return re.findall(r"[^\W_]+", label.lower())


def _index_by_name(names: Iterable[Iterable[str]]) -> dict[str, list[str]]:
    return {" ".join(_split_words(name)): _split_words(code) for code, name in names}


@cache
def _get_languages_by_name() -> dict[str, list[str]]:
    return _index_by_name([*Locale("en").languages.items(), *_COMMON_LANGUAGES])


@cache
def _get_varieties_by_name() -> dict[str, list[str]]:
    english = Locale("en")
    usual = [("GB", "UK"), ("US", "USA"), ("419", "LatAm")]
    return _index_by_name([*english.territories.items(), *english.scripts.items(), *usual])


def _split_name(label: str) -> tuple[list[str], list[str]]:
    """Return the subtags of the language name that starts `label`, and those of the rest."""
    words = _split_words(label)
    if not _CODE_PATTERN.fullmatch(label):
        for size in range(min(len(words), _MAX_NAME_WORDS), 0, -1):
            if named := _get_languages_by_name().get(" ".join(words[:size])):
                rest = _get_varieties_by_name().get(" ".join(words[size:]), words[size:])
                # "German (de-AT)" states its language twice.
                return (rest, []) if rest[:1] == named[:1] else (named, rest)
    return [], words


@lru_cache(maxsize=1024)
def normalize_language_code(code: str) -> str:
    """Return the canonical `code`: "de-at" for "DE_at", "deu-AT" or "German (Austria)"."""
    named, rest = _split_name(code)
    first, *others = named + rest or [""]
    language = str(get_global("language_aliases").get(first, first)).partition("_")[0]
    return "-".join([language, *others])


@lru_cache(maxsize=1024)
def get_primary_language(code: str) -> str:
    """Return the language subtag of `code`: "de" for "DE_at", "deu" or "Deutsch", or ""."""
    return normalize_language_code(code).partition("-")[0]


def find_closest_codes(requested_code: str, codes: Iterable[str]) -> list[str]:
    """Return the `codes` that equal `requested_code` or, if none does, share its language."""
    related = [
        code for code in codes if get_primary_language(code) == get_primary_language(requested_code)
    ]
    return [
        code
        for code in related
        if normalize_language_code(code) == normalize_language_code(requested_code)
    ] or related


def is_language(label: str) -> bool:
    """Whether a label is a code or a name, such as "pt_BR", "Deutsch" or "English (US)"."""
    if not _CODE_PATTERN.fullmatch(label):
        # Brackets may hold anything, but "English notes" and "German." are not languages.
        name = re.sub(r"\s*[(\[].+[)\]]$", "", label)
        named, rest = _split_name(name)
        is_variety = not rest or rest in _get_varieties_by_name().values()
        if not (named and is_variety) or name.endswith((".", "!", "?")):
            return False
    language = get_primary_language(label)
    return language in get_global("likely_subtags") and language in Locale("en").languages


def is_obscure_code(label: str) -> bool:
    """Whether `label` is three letters that are a code only by chance, like "new" or "tab"."""
    return (
        bool(re.fullmatch("[A-Za-z]{3}", label))
        and label.lower() not in _get_languages_by_name()
        and all(get_primary_language(label) != code for code, _ in _COMMON_LANGUAGES)
    )
