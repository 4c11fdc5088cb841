"""What each inline tag of a file stands for: its original markup, or its equivalent text."""

import threading
from collections.abc import Iterable, Iterator
from itertools import repeat

from segscore.documents import Document
from segscore.documents.document_stream import DocumentStream
from segscore.documents.formats import detect_format
from segscore.documents.xml.dialects import detect_dialect
from segscore.documents.xml.inline import InlineToken, tokenize_inline
from segscore.documents.xml.markup import Element, get_local_name
from segscore.documents.xml.streaming import iter_units

MAX_DESCRIPTION_CHARACTERS = 200
_TEXT_ATTRIBUTES = ("disp", "dispStart", "equiv-text", "equiv", "equivStart")
_TYPE_ATTRIBUTES = ("subType", "ctype", "type")


def _read_unit_definitions(unit: Element) -> dict[str, str]:
    """Return XLIFF 2's `data` and Phrase's `mark` elements in `unit`, by id."""
    definitions = {data.get("id", ""): data.text or "" for data in unit.iter("{*}data")}
    marks = ((mark.get("id", ""), mark.findtext("{*}content")) for mark in unit.iter("{*}mark"))
    return definitions | {id: content for id, content in marks if content}


def _describe_token(token: InlineToken, definitions: dict[str, str]) -> str:
    element = token.element
    reference = element.get("dataRef") or element.get("dataRefStart") or element.get("id", "")
    candidates = (
        *map(element.get, _TEXT_ATTRIBUTES),
        definitions.get(reference),
        element.text if token.component == "whole" else None,
        *map(element.get, _TYPE_ATTRIBUTES),
    )
    return next(filter(None, candidates), "")


def _iter_stream_descriptions(stream: DocumentStream) -> Iterator[dict[str, str]]:
    dialect = detect_dialect(stream)
    # Trados defines the tags of each `file` in its header.
    file_definitions: dict[str, str] = {}
    for unit in iter_units(stream, ["tag", dialect.unit_name]):
        if get_local_name(unit) == "tag":
            if len(unit):
                file_definitions[unit.get("id", "")] = unit[0].text or unit[0].get("name", "")
            continue
        for row in dialect.read_rows(unit):
            if not row.segment.source_codes:
                yield {}
                continue
            definitions = file_definitions or _read_unit_definitions(unit)
            descriptions = {c.id: definitions.get(c.id, "") for c in row.segment.source_codes}
            # Reversed, so that the opening tag describes a pair.
            for token in reversed(tokenize_inline(row.elements.source)):
                if token.code and (text := _describe_token(token, definitions)):
                    descriptions[token.code[1]] = text
            yield {id: text[:MAX_DESCRIPTION_CHARACTERS] for id, text in descriptions.items()}


def iter_tag_descriptions(document: Document) -> Iterator[dict[str, str]]:
    """Yield, for each segment of `document` in order, the descriptions by source code id."""
    for stream in document.iter_streams():
        is_xml = detect_format(stream) == "xml"
        yield from _iter_stream_descriptions(stream) if is_xml else repeat({})


class TagDescriptionIndex:
    """Reads `document` only as far as the segments that are looked up. Thread-safe."""

    def __init__(self, document: Document, segment_ids: Iterable[str]) -> None:
        self._unread = zip(segment_ids, iter_tag_descriptions(document), strict=False)
        self._by_segment_id: dict[str, dict[str, str]] = {}
        self._lock = threading.Lock()

    def describe_tags(self, segment_id: str) -> dict[str, str]:
        """Map the source code ids of the segment `segment_id` to their descriptions."""
        with self._lock:
            while segment_id not in self._by_segment_id and (item := next(self._unread, None)):
                self._by_segment_id[item[0]] = item[1]
            return self._by_segment_id.get(segment_id, {})
