"""Serializing and comparing units from other copies of a file, whatever their layout."""

import copy
import json
from collections.abc import Iterator
from typing import NamedTuple

from lxml import etree

from segscore.documents.xml.markup import Element, Markup, format_element, get_local_name
from segscore.documents.xml.restoring import NATIVE_CODE_NAMES
from segscore.documents.xml.rows import Dialect, SegmentRow
from segscore.documents.xml.standard_dialect import SEGSCORE_NAMESPACE
from segscore.documents.xml.tmx import LOCKED_PROPERTY, STATE_PROPERTY
from segscore.documents.xml.vendor_dialects import Trados
from segscore.documents.xml.xliff import Xliff

# The elements with mixed content, in which white space and tag positions are significant.
SIDE_NAMES = frozenset(("source", "seg-source", "target", "seg"))
COMMENT_NAMES = frozenset(("note", "comment", "Comment", "prop"))
# Trados defines comments, tracked changes and tags in these elements, and its units refer to them.
_TRADOS_HEADER_NAMES = ("doc-info", "header")


class UnitCopy(NamedTuple):
    unit: Element
    # The elements of each segment's sides.
    sources: list[Element]
    targets: list[Element | None]


class TargetMarkup(NamedTuple):
    """What a target holds besides its text and the positions of its codes."""

    # The attributes of its comment ranges and tracked changes.
    markers: tuple[object, ...] = ()
    # The contents of its native codes that no source code has, such as a localized link.
    code_contents: frozenset[str] = frozenset()


def list_unit_names(dialect: Dialect) -> list[str]:
    trados = isinstance(dialect, Xliff) and isinstance(dialect.vendor, Trados)
    return [dialect.unit_name, *_TRADOS_HEADER_NAMES] if trados else [dialect.unit_name]


def is_doc_info_missing(dialect: Dialect, first: Element) -> bool:
    """Whether a Trados file, whose first unit is `first`, has no `doc-info`.

    Trados adds it with a file's first comment, so a missing one is treated as empty.
    """
    return "doc-info" in list_unit_names(dialect) and get_local_name(first) != "doc-info"


def create_doc_info() -> Markup:
    text = format_element("doc-info", {"xmlns": Trados.namespace})
    return Markup(etree.fromstring(text), text, {})


def serialize_unit(unit: Element, rows: list[SegmentRow]) -> bytes:
    """Serialize `unit` and the element indices of `rows`, in far less memory than the tree."""
    indices = {element: index for index, element in enumerate(unit.iter())}
    target_indices = [
        None if row.elements.target is None else indices[row.elements.target] for row in rows
    ]
    source_indices = [indices[row.elements.source] for row in rows]
    xml = etree.tostring(unit, encoding="utf-8", with_tail=False)
    return json.dumps([source_indices, target_indices]).encode() + b"\n" + xml


def deserialize_unit(content: bytes) -> UnitCopy:
    header, _, xml = content.partition(b"\n")
    unit = etree.fromstring(xml, etree.XMLParser(huge_tree=True, collect_ids=False))
    elements = list(unit.iter())
    source_indices, target_indices = json.loads(header)
    targets = [None if index is None else elements[index] for index in target_indices]
    return UnitCopy(unit, [elements[index] for index in source_indices], targets)


def is_lock_attribute(element: Element, attribute: str) -> bool:
    """Whether `attribute` is a lock, or a segscore attribute, which only `edit` sets."""
    name = attribute.rpartition("}")[2]
    is_unit = get_local_name(element) in ("trans-unit", "unit")
    return (
        name == "locked"
        or SEGSCORE_NAMESPACE in attribute
        or (is_unit and attribute == "translate")
    )


def is_status_element(element: Element) -> bool:
    """Whether `edit` adds `element` only to store a lock or a state."""
    if element.tag == f"{{{Trados.namespace}}}seg-defs":
        return all(map(is_status_element, element))
    if element.tag == f"{{{Trados.namespace}}}seg":
        return not len(element) and set(element.attrib) <= {"id", "locked"}
    return element.get("type") in (LOCKED_PROPERTY, STATE_PROPERTY)


def is_side(element: Element) -> bool:
    return get_local_name(element) in SIDE_NAMES and Trados.namespace not in element.tag


def canonicalize_element(element: Element) -> object:
    """Return a key for `element` that ignores locks, prefixes, layout and attribute order."""
    attributes = frozenset(
        (name, value)
        for name, value in element.items()
        if not is_lock_attribute(element, str(name))
    )
    texts = [element.text or "", *(child.tail or "" for child in element)]
    children = tuple(
        canonicalize_element(child) for child in element if not is_status_element(child)
    )
    return element.tag, attributes, tuple(" ".join(texts).split()), children


def collect_with_ancestors(targets: list[Element | None]) -> set[Element]:
    """Return `targets` and all of their ancestors."""
    return {
        e for target in targets if target is not None for e in (target, *target.iterancestors())
    }


def _iter_comment_elements(unit: Element, rows: list[SegmentRow]) -> Iterator[Element]:
    segment_elements = collect_with_ancestors(
        [side for row in rows for side in (row.elements.source, row.elements.target)]
    )
    for element in unit.iter(*(f"{{*}}{name}" for name in (*COMMENT_NAMES, "target", "seg"))):
        # A target outside the segments is a suggestion, or is in a language that was not selected.
        if element not in segment_elements and not is_status_element(element):
            yield element


def extract_comments(
    unit: Element, rows: list[SegmentRow], *, is_header: bool
) -> frozenset[object]:
    if is_header:
        return frozenset([canonicalize_element(unit)])
    texts = (
        " ".join("".join(map(str, e.itertext())).split())
        for e in _iter_comment_elements(unit, rows)
    )
    return frozenset(filter(None, texts))


def _get_code_contents(side: Element) -> set[str]:
    codes = side.iterdescendants(*(f"{{*}}{name}" for name in NATIVE_CODE_NAMES))
    return {" ".join("".join(map(str, code.itertext())).split()) for code in codes} - {""}


def extract_target_markup(target: Element | None) -> TargetMarkup:
    if target is None or not len(target):
        return TargetMarkup()
    if contents := _get_code_contents(target):
        unit = next(target.iterancestors("{*}trans-unit", "{*}unit", "{*}tu"))
        for side in unit.iter("{*}source", "{*}seg-source", "{*}seg"):
            contents -= set() if side is target else _get_code_contents(side)
    markers = target.iterdescendants("{*}mrk", "{*}sm")
    return TargetMarkup(tuple(frozenset(marker.items()) for marker in markers), frozenset(contents))


def remove_locks(element: Element) -> None:
    for inner in list(element.iter()):
        for name in [str(name) for name in inner.attrib if is_lock_attribute(inner, str(name))]:
            del inner.attrib[name]
        for child in list(filter(is_status_element, inner)):
            inner.remove(child)


def serialize_element(
    markup: Markup, parent: Element, element: Element, *, content_only: bool = False
) -> str:
    """Serialize `element`, or only its content, with the namespace prefixes of `parent`."""
    # lxml gives a moved element the prefixes of its new parent.
    wrapper = etree.Element("holder", nsmap=parent.nsmap)  # type: ignore[arg-type]
    moved = copy.deepcopy(element)
    moved.tail = None
    wrapper.text = (moved.text or "") if content_only else ""
    wrapper.extend(list(moved) if content_only else [moved])
    text = etree.tostring(wrapper, encoding="unicode")
    text = text[text.index(">") + 1 : text.rindex("<")]
    return text.replace("\n", "\r\n") if "\r\n" in markup.text else text
