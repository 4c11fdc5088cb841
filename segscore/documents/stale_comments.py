"""Removing the comments of `segscore annotate` from segments whose target has changed."""

import re
from collections.abc import Container, Iterable, Iterator
from itertools import count, tee
from typing import IO

from segscore.documents.document import Document
from segscore.documents.document_stream import DocumentStream
from segscore.documents.formats import detect_format
from segscore.documents.xml.dialects import detect_dialect
from segscore.documents.xml.markup import Element, Markup, get_local_name
from segscore.documents.xml.rows import XML_NAMESPACE, Dialect, SegmentRow
from segscore.documents.xml.streaming import iter_units, rewrite_units
from segscore.documents.xml.trados_estimates import remove_estimates
from segscore.documents.xml.unit_serialization import list_unit_names
from segscore.documents.xml.unwrapping import remove_children, unwrap_element
from segscore.documents.xml.vendor_dialects import MemoQ, Phrase, Trados
from segscore.languages import normalize_language_code

# The forms in which annotations are signed: as an author, and as the prefix of an id or a type.
_AUTHOR, _PREFIX = r"segscore/\d+\b", r"segscore\d+-"
_SIGNATURE = re.compile(f"{_AUTHOR}|{_PREFIX}")
_PHRASE_LINE = re.compile(rf"(?:^|&#10;|\r?\n)\[{_AUTHOR}\] (?:(?!&#10;|\]\]>)[^\r\n])*")
_ITS = "{http://www.w3.org/2005/11/its}"
_MQ, _SDL = f"{{{MemoQ.namespace}}}", f"{{{Trados.namespace}}}"


def has_annotations(document: Document) -> bool:
    for stream in document.iter_streams():
        previous = ""
        for chunk in stream.iter_text():
            if _SIGNATURE.search(previous[-16:] + chunk):
                return True
            previous = chunk
    return False


def _filter_signed(elements: Iterable[Element], *attributes: str) -> list[Element]:
    return [e for e in elements if any(_SIGNATURE.match(e.get(name, "")) for name in attributes)]


def _list_markers(rows: Iterable[SegmentRow]) -> list[Element]:
    sides = (side for row in rows for side in (row.elements.source, row.elements.target))
    return [m for side in sides if side is not None for m in side.iterdescendants("{*}mrk")]


def _get_issue_list_id(marker: Element) -> str:
    return marker.get(f"{_ITS}locQualityIssuesRef", "").removeprefix("#").removeprefix("its=")


def _clean_unit(markup: Markup, changed: list[SegmentRow], unchanged: list[SegmentRow]) -> None:
    """Remove every annotation of the unit that does not belong to a row in `unchanged`."""
    unit = markup.element
    kept_markers, markers = _list_markers(unchanged), _list_markers(changed)
    kept_ids = {*map(_get_issue_list_id, kept_markers)}
    kept_ids |= {marker.get(f"{_MQ}ownerid", "") for marker in kept_markers}
    kept_prefixes = tuple(f"Segment {row.elements.key}: " for row in unchanged)

    def filter_stale(elements: Iterable[Element]) -> list[Element]:
        return [
            element
            for element in _filter_signed(
                elements, "from", "category", "creatoruser", f"{XML_NAMESPACE}id"
            )
            if element.get("id", element.get(f"{XML_NAMESPACE}id")) not in kept_ids
            if not (element.text or "").startswith(kept_prefixes)
        ]

    for element in filter_stale(unit.iterchildren("{*}note", f"{_ITS}locQualityIssues")):
        markup.remove_element(element)
    owner_ids: set[str] = set()
    for container in unit.iter("{*}notes", f"{_MQ}comments"):
        comments = filter_stale(container)
        owner_ids |= {comment.get("id", "") for comment in comments}
        if remove_children(markup, container, comments):
            markup.remove_element(container)
    for marker in markers:
        is_signed = _SIGNATURE.match(_get_issue_list_id(marker) or marker.get("id", ""))
        if is_signed or marker.get(f"{_MQ}ownerid") in owner_ids:
            unwrap_element(markup, marker)
    for comment in unit.iterchildren(f"{{{Phrase.namespace}}}comment"):
        span = markup.spans[comment]
        rest, line_count = _PHRASE_LINE.subn("", markup.text[span.inner_start : span.inner_end])
        if line_count and rest:
            markup.set_content(comment, rest)
        elif line_count:
            markup.remove_element(comment)
    changed_ids = {Trados().get_segment_id(row.elements) for row in changed}
    for definition in unit.iter(f"{_SDL}seg"):
        if definition.get("id") in changed_ids:
            remove_estimates(markup, lambda system: bool(_SIGNATURE.match(system)), definition)
    for row in changed:
        suffix = normalize_language_code(row.segment.target_lang) + f".{row.elements.key}" * bool(
            row.elements.key
        )
        for prop in unit.iterchildren("{*}prop"):
            if re.fullmatch(rf"x-{_PREFIX}\w+-{re.escape(suffix)}", prop.get("type", "")):
                markup.remove_element(prop)


def _clean_trados_definitions(markup: Markup, kept_ids: Container[str | None]) -> set[str | None]:
    """Remove our definitions that are not in `kept_ids`, and return their ids.

    A definition with a user's reply keeps the reply.
    """
    removed_ids: set[str | None] = set()
    for definitions in markup.element.iterchildren(f"{_SDL}cmt-defs"):
        emptied = [
            definition
            for definition in definitions
            if definition.get("id") not in kept_ids
            for comments in definition
            if remove_children(markup, comments, _filter_signed(comments, "user"))
        ]
        removed_ids |= {definition.get("id") for definition in emptied}
        if remove_children(markup, definitions, emptied) and remove_children(
            markup, markup.element, [definitions]
        ):
            markup.remove_element(markup.element)
    return removed_ids


def _partition_rows(
    dialect: Dialect, unit: Element, is_changed: Iterator[bool]
) -> tuple[list[SegmentRow], list[SegmentRow]]:
    changed: list[SegmentRow] = []
    unchanged: list[SegmentRow] = []
    for row in dialect.read_rows(unit) if get_local_name(unit) == dialect.unit_name else ():
        (changed if next(is_changed) else unchanged).append(row)
    return changed, unchanged


def _clean_xml(stream: DocumentStream, is_changed: Iterator[bool]) -> Iterator[str]:
    dialect = detect_dialect(stream)
    names = list_unit_names(dialect)
    kept_ids: set[str | None] = set()
    removed_ids: set[str | None] = set()
    if "doc-info" in names:
        # The definitions precede the units that refer to them, so the units are read first.
        is_changed, lookahead = tee(is_changed)
        for unit in iter_units(stream, names):
            stale = set(_list_markers(_partition_rows(dialect, unit, lookahead)[0]))
            kept_ids |= {m.get(f"{_SDL}cid") for m in unit.iter("{*}mrk") if m not in stale}

    def clean_element(markup: Markup) -> None:
        if get_local_name(markup.element) == "doc-info":
            removed_ids.update(_clean_trados_definitions(markup, kept_ids))
        changed, unchanged = _partition_rows(dialect, markup.element, is_changed)
        if changed:
            _clean_unit(markup, changed, unchanged)
        for marker in _list_markers(changed):
            if marker.get(f"{_SDL}cid", "") in removed_ids:
                unwrap_element(markup, marker)

    return rewrite_units(stream, names, clean_element)


def _clean_po(stream: DocumentStream, is_changed: Iterator[bool], out: IO[bytes]) -> None:
    from segscore.documents.po import PoCatalogue

    catalogue = PoCatalogue(stream)
    for entry in catalogue.entries:
        if next(is_changed):
            entry.lines[:] = [s for s in entry.lines if not re.match(rf"# \[{_AUTHOR}\] ", s)]
    catalogue.write(out)


def remove_stale_comments(
    document: Document, changed_indices: Container[int], out: IO[bytes]
) -> None:
    """Write `document` to `out` without our comments on the segments at `changed_indices`.

    The indices are into `document.segments()`. Users' comments are kept.
    """
    is_changed = (index in changed_indices for index in count())

    def clean_stream(stream: DocumentStream, stream_out: IO[bytes]) -> None:
        if detect_format(stream) == "po":
            _clean_po(stream, is_changed, stream_out)
        else:
            stream.write(_clean_xml(stream, is_changed), stream_out)

    document.rewrite(out, clean_stream)
