"""Extract a job's terms without a glossary."""

from segscore.terms.density import term_density
from segscore.terms.forest import Forest
from segscore.terms.pipeline import FoundTerm, TermOptions, find_terms
from segscore.terms.term_translations import SegmentName, TermTranslation

__all__ = [
    "Forest",
    "FoundTerm",
    "SegmentName",
    "TermOptions",
    "TermTranslation",
    "find_terms",
    "term_density",
]
