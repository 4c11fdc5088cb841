"""Locale, script and language name lookups in CLDR."""

from functools import lru_cache

from babel import Locale, UnknownLocaleError
from babel.core import get_global
from babel.localedata import locale_identifiers

from segscore.languages import get_primary_language


@lru_cache(maxsize=1024)
def parse_language(code: str) -> str:
    """Return the primary language of `code`, or "" for codes like "und" or "target"."""
    language = get_primary_language(code)
    return language if len(language) in (2, 3) and language not in _PLACEHOLDER_CODES else ""


_PLACEHOLDER_CODES = ("und", "mul", "mis", "zxx", "xx", "src", "tgt", "trg")


@lru_cache(maxsize=256)
def find_locale(code: str) -> Locale | None:
    """Return the CLDR locale for `code`, falling back to its primary language."""
    language = parse_language(code)
    if not language:
        return None
    for name in ("_".join([language, *code.replace("-", "_").split("_")[1:]]), language):
        try:
            return Locale.parse(name)
        except UnknownLocaleError, ValueError:
            continue
    return None


@lru_cache(maxsize=256)
def get_default_script(language: str) -> str:
    """Return the usual script of `language`, such as "Cyrl", or "" if it is unknown."""
    likely = get_global("likely_subtags").get(language)
    return str(likely).split("_")[1] if likely else ""


@lru_cache(maxsize=256)
def get_scripts(language: str) -> frozenset[str]:
    """Return the default script of `language` and those of its other locales."""
    tags = (tag.split("_") for tag in locale_identifiers() if tag.startswith(f"{language}_"))
    return frozenset(
        filter(None, {get_default_script(language), *(t[1] for t in tags if len(t[1]) == 4)})
    )


def get_language_name(language: str) -> str:
    return str(Locale("en").languages.get(language, language))
