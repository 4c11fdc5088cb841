"""Detecting the dialect of an XML file from its root element."""

from collections.abc import Iterator

from segscore.documents.document_stream import DocumentStream
from segscore.documents.xml.markup import Element, get_local_name
from segscore.documents.xml.rows import Dialect
from segscore.documents.xml.streaming import find_first_element, get_entity_lengths, iter_units
from segscore.documents.xml.tmx import Tmx
from segscore.documents.xml.xliff import Xliff, Xliff1, Xliff2
from segscore.errors import MissingLanguageError
from segscore.segments import Segment


def _read_root(stream: DocumentStream) -> Element:
    root = find_first_element(stream)
    name = "" if root is None else get_local_name(root)
    if name in ("martif", "tbx"):
        raise stream.make_error("a TBX glossary, which contains terms and not segments")
    if root is None or name not in ("xliff", "tmx"):
        raise stream.make_error("XML, but neither XLIFF nor TMX")
    get_entity_lengths(stream, root)
    return root


def detect_dialect(stream: DocumentStream) -> Dialect:
    root = _read_root(stream)
    if get_local_name(root) == "tmx":
        return Tmx(stream)
    if "document:2." in root.tag or root.get("version", "").startswith("2"):
        return Xliff2(stream, root)
    return Xliff1(stream, root)


def read_xml(stream: DocumentStream) -> Iterator[Segment]:
    dialect = detect_dialect(stream)
    has_segments = False
    for unit in iter_units(stream, [dialect.unit_name]):
        for row in dialect.read_rows(unit):
            has_segments = True
            yield row.segment
    if not has_segments and isinstance(dialect, Xliff) and dialect.skipped_language_pairs:
        language_pairs = " and ".join(sorted(dialect.skipped_language_pairs))
        raise stream.make_error(
            f"the file is from {language_pairs}, not in the requested languages",
            error_type=MissingLanguageError,
        )
