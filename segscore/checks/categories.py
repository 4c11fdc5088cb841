"""The categories that the checks give to their highlights."""

from segscore.results import Highlight

TYPOGRAPHIC_CATEGORIES = frozenset(
    (
        *("accelerator", "bracket", "capitalization", "character", "doubled_word", "name"),
        *("punctuation", "quotation", "script", "spelling", "whitespace"),
        *("inconsistency", "plural", "shared_target"),
    )
)
CHECK_CATEGORIES = TYPOGRAPHIC_CATEGORIES | {
    *("language", "length", "memory", "number", "omission", "repetition", "tag", "terminology"),
    *("untranslated", "url"),
}


def is_typographic(highlight: Highlight) -> bool:
    """Whether `highlight` is a minor finding that affects neither scores nor other highlights."""
    return highlight.severity == "minor" and highlight.category in TYPOGRAPHIC_CATEGORIES


def hides_network_highlights(highlight: Highlight) -> bool:
    """Whether `highlight` replaces the network's on its words, which may be more severe."""
    is_uncertain = highlight.severity == "minor" and highlight.category in ("number", "language")
    return not is_uncertain and not is_typographic(highlight)
