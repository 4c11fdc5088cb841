"""Reading Android string resources."""

import re
from collections.abc import Iterator
from xml.parsers.expat import ExpatError

from lxml import etree
from translate.storage.aresource import AndroidResourceFile, AndroidResourceUnit

from segscore.documents.document_stream import DocumentStream
from segscore.documents.resources.pairing import Resource, ResourceEntry
from segscore.documents.xml.markup import Element, get_line
from segscore.documents.xml.streaming import get_entity_lengths, iter_units
from segscore.results import Range

_PROTECTED = re.compile(r"<xliff:g\b[^>]*(?<!/)>(.*?)</xliff:g>", re.DOTALL)
_REFERENCE = re.compile(r"\s*[@?](?:[\w.]+:)?\w+/[\w.]+\s*")


def _extract_protected(marked_text: str) -> tuple[str, tuple[Range, ...]]:
    """Remove the `xliff:g` tags of `marked_text`, and return the ranges that they enclosed."""
    text, ranges = "", []
    for index, fragment in enumerate(_PROTECTED.split(marked_text)):
        # A placeholder has its own check, which allows a plural form to omit it.
        if index % 2 and fragment and not re.search("[%{]", fragment):
            ranges.append(Range(len(text), len(text) + len(fragment)))
        text += fragment
    return text, tuple(ranges)


def _iter_entries(stream: DocumentStream, element: Element) -> Iterator[ResourceEntry]:
    unit = AndroidResourceUnit(None, xmlelement=element)
    if not (name := unit.getid()):
        raise stream.make_error(f"a {element.tag} element has no name", get_line(element))
    items = [element] if element.tag == "string" else element.findall("item")
    for index, item in enumerate(items):
        category = item.get("quantity", "") if element.tag == "plurals" else ""
        try:
            text, protected = _extract_protected(unit.get_xml_text_value(item))
        except ValueError, ExpatError:
            raise stream.make_error("a string has an invalid escape", get_line(item)) from None
        yield ResourceEntry(
            name if item is element else f"{name}/{category or index}",
            text,
            get_line(item),
            unit.getnotes(),
            ("no-java-printf-format",) if element.get("formatted") == "false" else (),
            unit.istranslatable() and not _REFERENCE.fullmatch(item.text or ""),
            protected,
            plural_key=name if category else "",
            plural_category=category,
        )


def read_android_resource(stream: DocumentStream) -> Resource:
    # Validate first: translate-toolkit has no limit on entities, and its errors quote the text.
    for root in iter_units(stream, ["resources"]):
        get_entity_lengths(stream, root)
    try:
        body = AndroidResourceFile.parsestring(b"".join(stream.iter_bytes())).body
    except etree.XMLSyntaxError as error:
        raise stream.make_error("malformed XML", error.lineno) from None
    elements = body.iterchildren("string", "plurals", "string-array")
    return Resource("android", [entry for e in elements for entry in _iter_entries(stream, e)])
