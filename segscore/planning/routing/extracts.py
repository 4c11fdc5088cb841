"""Extracts: generated XLIFF 1.2 files that hold a document's segments and nothing else.

A lane with limited context is an extract, so no note, key or embedded original can reach it.
Tables are merged by way of extracts too.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from segscore.documents import Change, Document
from segscore.documents.document_stream import DocumentStream
from segscore.documents.formats import detect_format
from segscore.documents.job_marker import format_job_marker
from segscore.documents.xml.inline import is_segment_mark
from segscore.documents.xml.markup import Markup, escape_text, format_element
from segscore.documents.xml.streaming import rewrite_units
from segscore.languages import normalize_language_code
from segscore.planning.routing.repetitions import number_codes
from segscore.planning.routing.rewriting import rewrite_document
from segscore.segments import Code, Segment

_LANGUAGE_TAG = re.compile("[A-Za-z]{2,3}(-[A-Za-z0-9]{1,8})*")
_CODE_ELEMENTS = {"open": "bx", "close": "ex", "empty": "x"}
_STATE_NAMES = {"draft": "needs-review-translation", "reviewed": "signed-off"}
# Private-use characters stand for those that XML forbids.
_FORBIDDEN = (*range(9), 11, 12, *range(14, 32), 0xFFFE, 0xFFFF)
_ENCODING = {code: 0x10FF00 + index for index, code in enumerate(_FORBIDDEN)}
_DECODING = {value: code for code, value in _ENCODING.items()}


class ExtractRow(NamedTuple):
    # The segment's 1-based position in its document, or whatever a returned table has instead.
    id: str
    segment: Segment
    is_locked: bool = False
    comment: str = ""


def decode_text(text: str) -> str:
    return text.translate(_DECODING)


def _encode_text(text: str) -> str:
    return escape_text(text.translate(_ENCODING))


def _format_side(text: str, codes: Sequence[Code], numbers: dict[str, int]) -> str:
    fragments, position = [], 0
    for code in codes:
        element = format_element(_CODE_ELEMENTS[code.kind], {"id": str(numbers[code.id])})
        fragments += [_encode_text(text[position : code.offset]), element]
        position = code.offset
    return "".join([*fragments, _encode_text(text[position:])])


def _format_unit(row: ExtractRow) -> str:
    segment, numbers, unit_id = row.segment, number_codes(row.segment), row.id.translate(_ENCODING)
    # `resname` identifies a unit after a tool has renumbered the ids.
    attributes = {"id": unit_id, "resname": f"segment-{unit_id}", "xml:space": "preserve"}
    if row.is_locked:
        attributes["translate"] = "no"
    if segment.max_length is not None:
        attributes |= {"maxwidth": str(segment.max_length), "size-unit": "char"}
    state = {"state": _STATE_NAMES.get(segment.state, segment.state)} if segment.state else {}
    children = (
        format_element("source", {}, _format_side(segment.source, segment.source_codes, numbers)),
        format_element(
            "target", state, _format_side(segment.target, segment.target_codes, numbers)
        ),
        format_element("note", {}, _encode_text(row.comment)) if row.comment else "",
    )
    return format_element("trans-unit", attributes, "".join(children)) + "\n"


def _format_language(code: str) -> str:
    """Return `code` as an `xs:language`: "de-DE" for "de_DE", "de" for "Deutsch", else "und"."""
    normalized, hyphenated = normalize_language_code(code), code.replace("_", "-")
    return next(filter(_LANGUAGE_TAG.fullmatch, (hyphenated, normalized)), "und")


def build_extract(rows: Sequence[ExtractRow], job_markers: Iterable[str] = ()) -> bytes:
    first = rows[0].segment if rows else Segment("", "")
    attributes = f' source-language="{_format_language(first.source_lang)}"'
    if first.target_lang:
        attributes += f' target-language="{_format_language(first.target_lang)}"'
    notes = "".join(f"<note>{format_job_marker(marker)}</note>" for marker in job_markers)
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">\n'
        f'<file original="extract" datatype="plaintext"{attributes}>\n'
        f"<header>{notes}</header>\n<body>\n{''.join(map(_format_unit, rows))}"
        "</body></file></xliff>\n"
    ).encode(errors="replace")


def _remove_segmentation(markup: Markup) -> None:
    markers = list(filter(is_segment_mark, markup.element.iterfind("{*}target//{*}mrk")))
    seg_source = markup.element.find("{*}seg-source")
    if seg_source is None or sum(map(is_segment_mark, seg_source.iter("{*}mrk"))) < 2:
        return
    markup.remove_element(seg_source)
    for span in map(markup.spans.__getitem__, markers):
        markup.replace(span.start, span.inner_start)
        if not span.is_self_closing:
            markup.replace(span.inner_end, span.end)


def join_unit_segments(extract: Document) -> Document:
    """Undo a tool's segmentation of the units of `extract`: each was one segment."""

    def iter_text(stream: DocumentStream) -> Iterator[str]:
        if detect_format(stream) != "xml":
            raise stream.make_error("the lane was sent as XLIFF, and must come back as XLIFF")
        return rewrite_units(stream, ["trans-unit"], _remove_segmentation)

    return rewrite_document(
        extract, lambda out: extract.rewrite(out, lambda s, s_out: s.write(iter_text(s), s_out))
    )


def build_change(original: Segment, sent: Segment, merged: Segment) -> Change | None:
    """Return the change to `original` that turns its extracted form `sent` into `merged`.

    The result is None if `merged` has a code that `original` lacks.
    """
    state = merged.state if merged.state != sent.state else None
    if (merged.target, merged.target_codes) == (sent.target, sent.target_codes):
        return Change(state=state)
    numbers = number_codes(original)
    known = {
        (code.kind, str(numbers[code.id])): code
        for code in (*original.target_codes, *original.source_codes)
    }
    if any((code.kind, code.id) not in known for code in merged.target_codes):
        return None
    codes = (replace(known[c.kind, c.id], offset=c.offset) for c in merged.target_codes)
    return Change(decode_text(merged.target), tuple(codes), state)
