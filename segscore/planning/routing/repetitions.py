"""Finding the segments of a job that repeat each other."""

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from segscore.documents import Document
from segscore.language_pairs import LanguageGroups, LanguagePair
from segscore.segments import Code, Segment
from segscore.word_count import count_words

# A shorter source under another key may be another word class, like "Open" as verb and adjective.
_MIN_UNAMBIGUOUS_WORDS = 4


class RepetitionKey(NamedTuple):
    # Equal for segments that are repetitions of each other.
    source: Hashable
    target: Hashable


def number_codes(segment: Segment) -> dict[str, int]:
    """Map the code ids of `segment` to their order of appearance, from 1."""
    ids = dict.fromkeys(code.id for code in (*segment.source_codes, *segment.target_codes))
    return {code_id: number for number, code_id in enumerate(ids, 1)}


def _normalize_codes(segment: Segment, codes: Sequence[Code]) -> Hashable:
    numbers = number_codes(segment)
    return tuple((code.offset, code.kind, numbers[code.id]) for code in codes)


def get_target_key(segment: Segment) -> Hashable:
    """Equal for equal targets, whatever ids their files give the codes."""
    return segment.target, _normalize_codes(segment, segment.target_codes)


def _read_document_keys(document: Document) -> Iterator[tuple[LanguagePair, RepetitionKey | None]]:
    from segscore.ranking.segment_matching import read_keyed_segments

    for segment, text, context, _ in read_keyed_segments(document):
        # A programmer writes `msgctxt` to keep equal sources apart, but every message has a key.
        is_distinct = bool(context) and (
            segment.datatype == "po"
            or count_words(segment.source, segment.source_lang) < _MIN_UNAMBIGUOUS_WORDS
        )
        source = (
            segment.source,
            _normalize_codes(segment, segment.source_codes),
            context if is_distinct else None,
            (segment.plural_category, segment.plural_rule, segment.max_length, segment.max_bytes),
        )
        key = RepetitionKey(source, get_target_key(segment)) if text else None
        yield (segment.source_lang, segment.target_lang), key


def read_repetition_keys(documents: Sequence[Document]) -> Iterator[RepetitionKey | None]:
    """Yield a key for each segment of `documents`, or None for one without source text."""
    entries = [entry for document in documents for entry in _read_document_keys(document)]
    groups = LanguageGroups(languages for languages, key in entries if key)
    for languages, key in entries:
        yield key and key._replace(source=(groups.assign_group(*languages), key.source))
