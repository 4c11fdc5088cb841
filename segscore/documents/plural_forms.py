"""Plural forms, as one joined segment or as a segment for each CLDR category."""

from collections.abc import Collection, Mapping
from functools import lru_cache
from itertools import accumulate

from babel.core import Locale, UnknownLocaleError

from segscore.languages import get_primary_language
from segscore.results import FormLocation
from segscore.segments import Code

PLURAL_CATEGORIES = ("zero", "one", "two", "few", "many", "other")


def join_plural_forms(forms: list[str]) -> tuple[str, tuple[Code, ...]]:
    """Join `forms` into one text, a line for each, with a code where each later one starts."""
    starts = accumulate(len(form) + 1 for form in forms[:-1])
    codes = (Code(offset, "empty", f"form{number}") for number, offset in enumerate(starts, 1))
    return "\n".join(forms), tuple(codes)


def locate_plural_forms(
    source_codes: tuple[Code, ...], target_codes: tuple[Code, ...], lines: list[int]
) -> tuple[FormLocation, ...]:
    """Pair the codes from `join_plural_forms` with `lines`. A missing form gets the last line."""
    if not target_codes:
        return ()
    later_forms = (
        FormLocation(source.offset, target.offset, lines[min(index, len(lines) - 1)])
        for index, (source, target) in enumerate(zip(source_codes, target_codes, strict=True), 1)
    )
    return FormLocation(0, 0, lines[0]), *later_forms


def list_plural_sources(sources: Mapping[str, str]) -> tuple[str, ...]:
    """Return the distinct texts of `sources`, keyed by category or index, general plural last."""
    ordered = [sources[name] for name in PLURAL_CATEGORIES if name in sources]
    texts = ordered or list(sources.values())
    return tuple(reversed(dict.fromkeys(reversed(texts))))


@lru_cache(maxsize=256)
def _list_required_categories(language: str) -> frozenset[str]:
    """Categories that only fractions or millions select, such as French `many`, are optional."""
    try:
        return frozenset(map(Locale(get_primary_language(language)).plural_form, range(200)))
    except UnknownLocaleError, ValueError:
        return frozenset()


def list_target_categories(
    source_categories: Collection[str], target_categories: Collection[str], target_lang: str
) -> list[str]:
    """List the categories that the target has, and those that `target_lang` needs."""
    names = {*target_categories, *_list_required_categories(target_lang)} or source_categories
    return [name for name in PLURAL_CATEGORIES if name in names]
