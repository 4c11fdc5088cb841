"""Applying unit patches to XML. Targets are copied with their tags and tracked changes."""

from collections.abc import Iterator
from functools import partial
from itertools import chain

from lxml import etree

from segscore.documents.change import TargetReference, UnitPatch
from segscore.documents.document_stream import DocumentStream
from segscore.documents.renumbering import SideCodes
from segscore.documents.xml.dialects import detect_dialect
from segscore.documents.xml.markup import Element, Markup, get_local_name, insert_after_root_tag
from segscore.documents.xml.metadata_merge import ElementVariant, MetadataMerger
from segscore.documents.xml.restoring import (
    build_id_map,
    list_code_tokens,
    restore_cdata,
    restore_target,
    restore_unit_ids,
)
from segscore.documents.xml.rows import Dialect, SegmentRow
from segscore.documents.xml.streaming import iter_fragments
from segscore.documents.xml.unit_serialization import (
    UnitCopy,
    collect_with_ancestors,
    create_doc_info,
    deserialize_unit,
    is_doc_info_missing,
    is_lock_attribute,
    list_unit_names,
    remove_locks,
    serialize_element,
)
from segscore.documents.xml.vendor_dialects import Phrase, detect_vendor

_COMMENT_RANGES = ("x-sdl-comment", "comment")


def _find_comment_ranges(target: Element | None) -> dict[object, Element]:
    markers = () if target is None else target.iterdescendants("{*}mrk")
    return {
        frozenset(marker.items()): marker
        for marker in markers
        if (marker.get("mtype") or marker.get("type")) in _COMMENT_RANGES
    }


def _restore_targets(rows: list[SegmentRow], copies: list[UnitCopy], patch: UnitPatch) -> None:
    """Undo a tool's renumbering and indentation in each target that `patch` selects."""
    for row_index, (selected, *_) in patch.targets.items():
        row, copy = rows[row_index], copies[selected.copy_index]
        if (target := copy.targets[selected.segment_index]) is None:
            continue
        is_phrase = isinstance(detect_vendor(row.elements.unit.getroottree().getroot()), Phrase)
        list_codes = partial(list_code_tokens, is_phrase=is_phrase)
        # The whole unit's ids cover a code that an editor moved to another segment.
        unit_codes = (
            SideCodes(list_codes(other.elements.source for other in rows), ()),
            SideCodes(list_codes(copy.sources), ()),
        )
        segment_codes = (
            SideCodes(list_codes([row.elements.source]), list_codes([row.elements.target])),
            SideCodes(list_codes([copy.sources[selected.segment_index]]), list_codes([target])),
        )
        restore_target(
            target, selected.segment, build_id_map([unit_codes, segment_codes]), is_phrase
        )


def _serialize_selected_target(
    markup: Markup,
    row: SegmentRow,
    copies: list[UnitCopy],
    targets: list[TargetReference],
    encoding: str,
) -> str:
    selected, *others = (
        copies[target.copy_index].targets[target.segment_index] for target in targets
    )
    if selected is None:
        return ""
    # The words that another copy commented on may be deleted, so its comment covers the target.
    known = _find_comment_ranges(selected) | _find_comment_ranges(row.elements.target)
    for other in others:
        for key, marker in _find_comment_ranges(other).items():
            if known.setdefault(key, marker) is marker:
                wrapper = etree.Element(marker.tag)
                wrapper.attrib.update(marker.attrib)
                wrapper.text, selected.text = selected.text, None
                wrapper.extend(list(selected))
                selected.append(wrapper)
    parent = markup.element if row.elements.target is None else row.elements.target
    content = serialize_element(markup, parent, selected, content_only=True)
    side = row.elements.target if row.segment.target else None
    span = markup.spans[row.elements.source if side is None else side]
    return restore_cdata(content, markup.text[span.inner_start : span.inner_end], encoding)


def _replace_unit(markup: Markup, unit: Element, encoding: str) -> None:
    old, parent = markup.element, markup.element.getparent()
    assert parent is not None
    remove_locks(unit)
    unit.attrib.update(
        {name: value for name, value in old.items() if is_lock_attribute(old, str(name))}
    )
    restore_unit_ids(old, unit)
    content = restore_cdata(serialize_element(markup, parent, unit), markup.text, encoding)
    markup.replace(0, len(markup.text), content)


def _render_patched_unit(
    dialect: Dialect, markup: Markup, patch: UnitPatch | None, encoding: str
) -> str:
    if patch is None:
        return markup.text
    if patch.replacement:
        _replace_unit(markup, deserialize_unit(patch.replacement).unit, encoding)
        return markup.render()
    unit, copies = markup.element, [deserialize_unit(content) for content, _ in patch.copies]
    rows = dialect.read_rows(unit) if get_local_name(unit) == dialect.unit_name else []
    _restore_targets(rows, copies, patch)
    contents = {
        index: _serialize_selected_target(markup, rows[index], copies, targets, encoding)
        for index, targets in patch.targets.items()
    }
    dialect.set_targets(markup, rows, contents)
    sides = [side for row in rows for side in (row.elements.source, row.elements.target)]
    protected = collect_with_ancestors(
        [*sides, *(target for copy in copies for target in copy.targets)]
    )
    variants = [
        ElementVariant(c.unit, edited) for c, (_, edited) in zip(copies, patch.copies, strict=True)
    ]
    MetadataMerger(markup, protected).merge_variants(unit, variants)
    return markup.render()


def iter_patched_xml(stream: DocumentStream, pending: Iterator[UnitPatch | None]) -> Iterator[str]:
    dialect = detect_dialect(stream)
    fragments = iter_fragments(stream, list_unit_names(dialect))
    head, first = str(next(fragments)), next(fragments, "")
    if (
        isinstance(first, Markup)
        and is_doc_info_missing(dialect, first.element)
        and (new := next(pending))
    ):
        head = insert_after_root_tag(
            head, _render_patched_unit(dialect, create_doc_info(), new, stream.encoding)
        )
    for fragment in chain([head, first], fragments):
        if isinstance(fragment, str):
            yield fragment
        else:
            yield _render_patched_unit(dialect, fragment, next(pending), stream.encoding)
