"""Reading a document as translation units, for comparing copies of it."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from typing import Literal

from segscore.documents.document import Document
from segscore.documents.document_stream import DocumentStream
from segscore.documents.formats import detect_format, make_read_only_error
from segscore.documents.job_marker import JOB_MARKER
from segscore.documents.xml.dialects import detect_dialect
from segscore.documents.xml.markup import Element, get_local_name
from segscore.documents.xml.rows import Dialect, SegmentRow
from segscore.documents.xml.standard_dialect import StandardDialect
from segscore.documents.xml.streaming import iter_units
from segscore.documents.xml.unit_serialization import (
    create_doc_info,
    extract_comments,
    extract_target_markup,
    is_doc_info_missing,
    list_unit_names,
    serialize_unit,
)
from segscore.documents.xml.vendor_dialects import Trados
from segscore.documents.xml.xliff import Xliff
from segscore.segments import Segment

# The granularity at which CAT tools enforce a lock. Any finer lock is only advisory.
LockGranularity = Literal["segment", "unit", "nothing"]


@dataclass(frozen=True, slots=True)
class TranslationUnit:
    """Its `segments` have the file's own ids, which may be missing or duplicated."""

    name: tuple[str, ...]
    segments: list[Segment]
    # Comments, and any other user-written text outside the segments.
    comments: frozenset[object]
    # For each segment, the comment ranges and tracked changes inside its target.
    target_markup: list[object]
    # Serializes the unit for `apply_unit_patches`. Call it before the next unit is read.
    serialize: Callable[[], bytes]
    lock_granularity: LockGranularity = "nothing"
    # Whether the format stores a single lock for all of the unit's segments.
    has_single_lock: bool = True


def _get_lock_support(dialect: Dialect) -> tuple[LockGranularity, bool]:
    if not isinstance(dialect, Xliff):
        return "nothing", True
    if isinstance(dialect.vendor, Trados):
        return "segment", False
    return "unit", type(dialect.vendor) is not StandardDialect


def _get_unit_name(stream: DocumentStream, unit: Element) -> tuple[str, ...]:
    file = next(unit.iterancestors("{*}file"), unit)
    unit_id = unit.get("id") or unit.get("tuid", "")
    return stream.member, file.get("original") or file.get("id", ""), get_local_name(unit), unit_id


def _serialize_unit(dialect: Dialect, unit: Element, rows: list[SegmentRow]) -> bytes:
    if isinstance(dialect, Xliff):
        dialect.lock_units.embed_definitions(unit)
    return serialize_unit(unit, rows)


def _iter_xml_units(stream: DocumentStream) -> Iterator[TranslationUnit]:
    dialect = detect_dialect(stream)
    elements = iter_units(stream, list_unit_names(dialect))
    first = list(islice(elements, 1))
    missing = [create_doc_info().element for unit in first if is_doc_info_missing(dialect, unit)]
    for unit in chain(missing, first, elements):
        rows = dialect.read_rows(unit) if get_local_name(unit) == dialect.unit_name else []
        yield TranslationUnit(
            _get_unit_name(stream, unit),
            [row.segment for row in rows],
            extract_comments(unit, rows, is_header=get_local_name(unit) != dialect.unit_name),
            [extract_target_markup(row.elements.target) for row in rows],
            partial(_serialize_unit, dialect, unit, rows),
            *_get_lock_support(dialect),
        )


def _iter_po_units(stream: DocumentStream) -> Iterator[TranslationUnit]:
    from segscore.documents.po import PoCatalogue

    for entry in PoCatalogue(stream).entries:
        comments = [line.strip() for line in entry.lines if re.match(r"#[ \t]+\S", line)]
        comments = [line for line in comments if not JOB_MARKER.search(line)]
        serialize = "\n".join(comments).encode
        yield TranslationUnit(
            (entry.context,), [entry.segment], frozenset(comments), [()], serialize
        )


def read_units(document: Document) -> Iterator[TranslationUnit]:
    """Yield the units of `document`.

    The header elements that units refer to are yielded too, as units without segments.
    """
    for stream in document.iter_streams():
        file_format = detect_format(stream)
        if file_format not in ("xml", "po"):
            raise make_read_only_error(stream)
        yield from _iter_xml_units(stream) if file_format == "xml" else _iter_po_units(stream)
