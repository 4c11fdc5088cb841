"""The writing direction of a language."""

from functools import lru_cache
from typing import Literal

from babel.core import get_global

from segscore.languages import normalize_language_code

_RIGHT_TO_LEFT_SCRIPTS = {
    "adlm",
    "arab",
    "aran",
    "hebr",
    "mand",
    "nkoo",
    "rohg",
    "samr",
    "syrc",
    "thaa",
}


@lru_cache(maxsize=1024)
def get_text_direction(code: str) -> Literal["ltr", "rtl", "auto"]:
    """Return HTML's `dir` for `code`. "auto" is wrong for Arabic that starts with a Latin name."""
    language, *rest = normalize_language_code(code).split("-")
    likely_subtags = get_global("likely_subtags")
    likely_locale = likely_subtags.get(
        "_".join([language, *map(str.upper, rest[:1])])
    ) or likely_subtags.get(language, "")
    script = next(
        (tag for tag in (*rest, *likely_locale.lower().split("_")) if len(tag) == 4), None
    )
    return "auto" if script is None else "rtl" if script in _RIGHT_TO_LEFT_SCRIPTS else "ltr"
