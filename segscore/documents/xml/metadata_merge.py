"""Merging comments, statuses and history from other copies of a unit, without targets.

No element is removed, because tools also drop the elements that they do not support.
"""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from segscore.documents.xml.markup import Element, Markup, get_local_name
from segscore.documents.xml.rows import XML_NAMESPACE
from segscore.documents.xml.unit_serialization import (
    COMMENT_NAMES,
    canonicalize_element,
    is_lock_attribute,
    is_side,
    is_status_element,
    remove_locks,
    serialize_element,
)
from segscore.documents.xml.vendor_dialects import Trados

_KEY_ATTRIBUTES = ("id", "mid", "key", "type", "origin", f"{XML_NAMESPACE}lang", "lang")
_STRUCTURAL_NAMES = ("segment", "ignorable")


class ElementVariant(NamedTuple):
    element: Element
    # If False, only user-written text is merged, and not the changes that a tool makes on saving.
    is_edited: bool


def _get_match_key(element: Element) -> tuple[str | None, ...]:
    return element.tag, *(element.get(name, "").lower() for name in _KEY_ATTRIBUTES)


def _pair_children(
    base: Element, variant: Element
) -> Iterator[tuple[Element | None, Element, bool]]:
    """Yield (match in `base` or None, child of `variant`, whether the two are equivalent)."""
    by_content: dict[object, deque[Element]] = defaultdict(deque)
    for child in base:
        by_content[canonicalize_element(child)].append(child)
    children = [child for child in variant if not is_status_element(child)]
    equal_children = [
        queue.popleft() if (queue := by_content.get(canonicalize_element(child))) else None
        for child in children
    ]
    matched = set(equal_children)
    by_key: dict[object, deque[Element]] = defaultdict(deque)
    for child in base:
        if child not in matched:
            by_key[_get_match_key(child)].append(child)
    for child, equal_child in zip(children, equal_children, strict=True):
        if equal_child is None and (queue := by_key.get(_get_match_key(child))):
            yield queue.popleft(), child, False
        else:
            yield equal_child, child, equal_child is not None


def _has_user_text(element: Element) -> bool:
    return any(get_local_name(e) in COMMENT_NAMES or is_side(e) for e in element.iter())


def _merge_addition(added: list[Element], new: Element) -> bool:
    """Return whether `new` must still be inserted.

    It need not if it is in `added`, or if its children were merged into a container in
    `added` that another copy also created.
    """
    for earlier in added:
        if canonicalize_element(earlier) == canonicalize_element(new):
            return False
        if _get_match_key(earlier) != _get_match_key(new):
            continue
        if get_local_name(new) in COMMENT_NAMES:
            if "id" in new.attrib:
                new.set("id", f"{new.get('id')}-{len(added)}")
        elif "id" in new.attrib or (len(new) and not new.attrib):
            children = list(earlier)
            earlier.extend([child for child in list(new) if _merge_addition(children, child)])
            return False
    return True


class MetadataMerger:
    def __init__(self, markup: Markup, protected: set[Element]) -> None:
        """`protected` contains the segments' sides and their ancestors, in every copy."""
        self._markup, self._protected = markup, protected

    def _set_attribute(
        self, element: Element, variant: Element, name: str, value: str | None
    ) -> None:
        namespace, _, local = name.removeprefix("{").rpartition("}")
        if name.startswith(XML_NAMESPACE):
            local = f"xml:{local}"
        elif namespace:
            prefix = next((p for p, uri in element.nsmap.items() if p and uri == namespace), None)
            if prefix is None:
                prefix = next(p for p, uri in variant.nsmap.items() if p and uri == namespace)
                while prefix in element.nsmap:
                    prefix += "_"
                self._markup.set_attribute(element, f"xmlns:{prefix}", namespace)
            local = f"{prefix}:{local}"
        self._markup.set_attribute(element, local, value)

    def _merge_attributes(self, base: Element, variant: Element) -> None:
        # Trados removes a match's percentage when its segment is edited.
        names = [*variant.keys(), *(base.keys() if Trados.namespace in base.tag else ())]
        for name in map(str, names):
            if (
                variant.get(name) != base.get(name)
                and name not in ("id", "tuid")
                and not is_lock_attribute(base, name)
            ):
                self._set_attribute(base, variant, name, variant.get(name))

    def _merge_text(self, base: Element, variants: Sequence[ElementVariant]) -> None:
        """Replace the text of `base` with the first changed text in `variants`.

        If `base` is a comment, each further changed text is inserted as a sibling.
        """
        markup, parent = self._markup, base.getparent()
        old = serialize_element(markup, base, base, content_only=True)
        texts = {serialize_element(markup, base, e, content_only=True): e for e, _ in variants}
        changed = [(text, e) for text, e in texts.items() if text.split() != old.split() and text]
        if changed:
            markup.set_content(base, changed[0][0])
        for _, element in changed[1:] if get_local_name(base) in COMMENT_NAMES else ():
            assert parent is not None
            markup.insert(markup.spans[base].end, serialize_element(markup, parent, element))

    def merge_variants(self, base: Element, variants: Sequence[ElementVariant]) -> None:
        """Merge `variants` into `base`. If they conflict, the first takes precedence."""
        for element, is_edited in reversed(variants):
            if is_edited:
                self._merge_attributes(base, element)
        elements = [base, *(variant.element for variant in variants)]
        if is_side(base) and not self._protected.isdisjoint(elements):
            return
        if is_side(base) or not any(map(len, elements)):
            if get_local_name(base) not in ("source", "seg-source"):
                self._merge_text(base, variants)
            return
        changed: dict[Element, list[ElementVariant]] = defaultdict(list)
        added: list[tuple[Element | None, Element]] = []
        for element, is_edited in variants:
            previous, earlier = None, [new for _, new in added]
            for old, new, is_equivalent in list(_pair_children(base, element)):
                previous = previous if old is None else old
                if is_equivalent or not (is_edited or _has_user_text(new)):
                    continue
                if old is not None:
                    changed[old].append(ElementVariant(new, is_edited))
                elif not (
                    new in self._protected
                    or is_side(new)
                    or get_local_name(new) in _STRUCTURAL_NAMES
                ):
                    remove_locks(new)
                    added += [(previous, new)] if _merge_addition(earlier, new) else []
        self._insert_children(base, added)
        for old, child_variants in changed.items():
            self.merge_variants(old, child_variants)

    def _insert_children(self, base: Element, added: list[tuple[Element | None, Element]]) -> None:
        markup = self._markup
        serialized = [(after, serialize_element(markup, base, element)) for after, element in added]
        if serialized and markup.spans[base].is_self_closing:
            markup.set_content(base, "".join([text for _, text in serialized]))
            return
        for after, text in serialized:
            offset = markup.spans[base].inner_start if after is None else markup.spans[after].end
            markup.insert(offset, text)
