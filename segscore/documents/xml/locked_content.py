"""Trados's locked inline content: `<x xid="lockTU_…"/>` and the lock unit that `xid` refers to.

Trados writes a separate lock unit for each reference, so a source and its target never share one.
"""

import html
import re
import uuid
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from lxml import etree

from segscore.documents.xml.markup import (
    NOT_TAGS,
    TAG_REST,
    Element,
    find_attribute,
    replace_attribute,
)

LOCK_UNIT_PREFIX = "lockTU_"
TRADOS_NAMESPACE = "http://sdl.com/FileTypes/SdlXliff/1.0"
# Temporary attribute that carries a lock unit's XML with a reference from another document.
_DEFINITION = "segscore-lock-unit"
_START_TAG = re.compile(rf"{NOT_TAGS}|<(?:[^\s<>:/]++:)?(x|target)(?=[\s/>]){TAG_REST}", re.DOTALL)
_NUMBERED_ID = re.compile(r"locked([0-9]{1,18})")


def is_lock_unit(unit: Element) -> bool:
    has_prefix = unit.get("id", "").startswith(LOCK_UNIT_PREFIX)
    return (
        has_prefix and unit.tag.endswith("trans-unit") and TRADOS_NAMESPACE in unit.nsmap.values()
    )


def is_lock_reference(element: Element) -> bool:
    return element.get("xid", "").startswith(LOCK_UNIT_PREFIX)


def _iter_references(unit: Element) -> Iterator[Element]:
    return filter(is_lock_reference, unit.iter("{*}x"))


def _get_file_name(element: Element) -> str:
    """The `original` of the enclosing `file`, which is the scope of unit ids."""
    return next(element.iterancestors("{*}file"), element).get("original", "")


@dataclass(frozen=True, slots=True)
class LockUnit:
    """Two lock units are equal if their content is."""

    text: str
    tag_ids: tuple[str, ...]
    # Includes its namespace declarations.
    xml: str = field(compare=False)

    @classmethod
    def from_element(cls, unit: Element) -> LockUnit:
        source = next(unit.iter("{*}source"), unit)
        return cls(
            " ".join("".join(map(str, source.itertext())).split()),
            tuple(tag.get("id", "") for tag in source.iterdescendants()),
            etree.tostring(unit, encoding="unicode", with_tail=False),
        )

    def serialize(self, unit_id: str, sibling: Element) -> str:
        """The XML of a clone named `unit_id`, without declarations in scope at `sibling`."""
        end = self.xml.index(">") + 1
        start_tag = replace_attribute(self.xml[:end], "id", unit_id)
        for prefix, uri in sibling.nsmap.items():
            name = f"xmlns:{prefix}" if prefix else "xmlns"
            start_tag = start_tag.replace(f' {name}="{html.escape(uri)}"', "")
        return start_tag + self.xml[end:]


@dataclass
class _Index:
    # Keyed by file name and unit id.
    lock_units: dict[tuple[str, str], LockUnit] = field(default_factory=dict)
    # The highest N in an id of the form "lockedN".
    max_number: int = 0


@dataclass(frozen=True, slots=True)
class _Reference:
    id: str
    xid: str


class LockUnits:
    """The lock units of one file. They are indexed in a separate pass, on first use."""

    def __init__(self, read_all_units: Callable[[], Iterable[Element]]) -> None:
        self._read_all_units = read_all_units

    @cached_property
    def _index(self) -> _Index:
        index = _Index()
        for unit in self._read_all_units():
            if is_lock_unit(unit):
                key = _get_file_name(unit), unit.get("id", "")
                index.lock_units[key] = LockUnit.from_element(unit)
            for reference in _iter_references(unit):
                if match := _NUMBERED_ID.fullmatch(reference.get("id", "")):
                    index.max_number = max(index.max_number, int(match[1]))
        return index

    def find_unit(self, context: Element, xid: str) -> LockUnit | None:
        """The lock unit named `xid` in the `file` element that contains `context`."""
        return self._index.lock_units.get((_get_file_name(context), xid))

    def embed_definitions(self, unit: Element) -> None:
        """Make the references in `unit` resolvable by another document's `resolve_references`."""
        for reference in _iter_references(unit):
            if lock_unit := self.find_unit(unit, reference.get("xid", "")):
                reference.set(_DEFINITION, lock_unit.xml)

    def _allocate_reference(self, unit: Element) -> _Reference:
        """The ids are deterministic, so that the same edit always writes the same bytes."""
        while True:
            self._index.max_number += 1
            tag_id = f"locked{self._index.max_number}"
            guid = uuid.uuid5(uuid.NAMESPACE_OID, f"{unit.get('id')}/{tag_id}")
            if not self.find_unit(unit, xid := f"{LOCK_UNIT_PREFIX}{guid}"):
                return _Reference(tag_id, xid)

    def resolve_references(self, unit: Element, rendered: str) -> str:
        """Give each reference that `rendered` adds to the original `unit` its own lock unit.

        It reuses a lock unit of equal content that is no longer referenced, or prepends a clone.
        """
        if LOCK_UNIT_PREFIX not in rendered:
            return rendered
        unused = [_Reference(e.get("id", ""), e.get("xid", "")) for e in _iter_references(unit)]
        added: list[tuple[re.Match[str], LockUnit, bool]] = []
        in_target = False
        for tag in _START_TAG.finditer(rendered):
            in_target |= tag[1] == "target"
            xid = find_attribute(tag[0], "xid") if tag[1] == "x" else None
            if xid is None or not xid.startswith(LOCK_UNIT_PREFIX):
                continue
            if definition := find_attribute(tag[0], _DEFINITION):
                added.append((tag, LockUnit.from_element(etree.fromstring(definition)), in_target))
            elif original := next((r for r in unused if r.xid == xid), None):
                unused.remove(original)
            elif lock_unit := self.find_unit(unit, xid):
                added.append((tag, lock_unit, in_target))

        clones, fragments, position = [], [], 0
        for tag, lock_unit, in_target in added:
            reusable = (r for r in unused if self.find_unit(unit, r.xid) == lock_unit)
            if reference := next(reusable, None):
                unused.remove(reference)
            else:
                reference = self._allocate_reference(unit)
                clones.append(lock_unit.serialize(reference.xid, unit))
            if not in_target:
                # The id of a source tag is the id of its `Code`, which must not change.
                reference = replace(reference, id=find_attribute(tag[0], "id") or reference.id)
            new_tag = replace_attribute(tag[0], _DEFINITION, None)
            new_tag = replace_attribute(new_tag, "id", reference.id)
            new_tag = replace_attribute(new_tag, "xid", reference.xid)
            fragments += [rendered[position : tag.start()], new_tag]
            position = tag.end()
        return "".join([*clones, *fragments, rendered[position:]])
