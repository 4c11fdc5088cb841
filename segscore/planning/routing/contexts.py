"""Reading a unit's context: what identifies it apart from its source, id and position.

The context is the unit's key, file, groups, metadata and notes.
"""

from collections.abc import Iterator, Sequence

from segscore.documents import Document
from segscore.documents.formats import detect_format
from segscore.documents.units import TranslationUnit
from segscore.documents.xml.dialects import detect_dialect
from segscore.documents.xml.markup import Element
from segscore.documents.xml.streaming import iter_units

# A set of values for each kind of context, the most reliable kind first.
type UnitContext = tuple[frozenset[str], ...]


def _get_resource_name(element: Element) -> str:
    """A name that equals the id may have been renumbered with it."""
    name = element.get("resname") or element.get("name", "")
    return "" if name == element.get("id") else name


def _read_context(unit: Element) -> UnitContext:
    kinds = (
        [_get_resource_name(unit)],
        [file.get("original", "") for file in unit.iterancestors("{*}file")],
        [_get_resource_name(group) for group in unit.iterancestors("{*}group")],
        [unit.get("extradata", "")],
        [element.text or "" for element in unit.iter("{*}context", "{*}meta")],
        [element.text or "" for element in unit.iter("{*}note", "{*}prop")],
    )
    return tuple(frozenset(" ".join(value.split()) for value in kind) - {""} for kind in kinds)


def _iter_contexts(document: Document) -> Iterator[UnitContext]:
    for part in document.iter_streams():
        if detect_format(part) != "xml":
            return
        dialect = detect_dialect(part)
        yield from (
            _read_context(u) for u in iter_units(part, [dialect.unit_name]) if dialect.read_rows(u)
        )


def read_contexts(
    document: Document, document_units: Sequence[TranslationUnit]
) -> list[UnitContext]:
    """One for each of `document_units`. It is empty for a PO entry, whose name is its context."""
    contexts = _iter_contexts(document)
    return [next(contexts, ()) if unit.segments else () for unit in document_units]
