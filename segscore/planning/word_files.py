"""Reading a Word file as sources to translate, one sentence to a segment."""

import re
from collections.abc import Iterator

from segscore.documents import Document
from segscore.documents.packages import get_member_stream, open_archive
from segscore.segments import Segment

_BODY_MEMBER = re.compile(r"word/document\d*\.xml")
_MARGIN_MEMBER = re.compile(r"word/(footnotes|endnotes|header|footer)\d*\.xml")


def is_word_file(document: Document) -> bool:
    stream = document.get_stream()
    if not stream.head.startswith(b"PK\x03\x04"):
        return False
    with open_archive(stream) as archive:
        return any(map(_BODY_MEMBER.fullmatch, archive.namelist()))


def _iter_paragraphs(document: Document) -> Iterator[str]:
    from segscore.documents.xml.streaming import iter_units
    from segscore.grading.texts import iter_visible_text

    stream = document.get_stream()
    with open_archive(stream) as archive:
        for pattern in (_BODY_MEMBER, _MARGIN_MEMBER):
            for name in sorted(filter(pattern.fullmatch, archive.namelist())):
                for paragraph in iter_units(get_member_stream(stream, archive, name), ["p"]):
                    yield "".join(iter_visible_text(paragraph))


def read_word_segments(document: Document) -> Iterator[Segment]:
    """Yield the sentences of the body, then of the notes, headers and footers."""
    from segscore.grading.sentences import split_sentences

    languages = document.source_lang, document.target_lang
    sentences = (
        sentence
        for paragraph in _iter_paragraphs(document)
        for sentence in split_sentences(paragraph, document.source_lang)
    )
    for number, sentence in enumerate(sentences, 1):
        yield Segment(sentence, "", *languages, str(number), document.name)
