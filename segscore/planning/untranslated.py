"""Recognizing a target that holds no translation."""

from segscore.languages import get_primary_language
from segscore.segments import Segment


def is_source_copy(segment: Segment) -> bool:
    """Between variants of one language, a copy is a real draft."""
    source_lang, target_lang = map(get_primary_language, (segment.source_lang, segment.target_lang))
    return segment.source.split() == segment.target.split() and not source_lang == target_lang != ""
