"""XLIFF 1.0 to 2.2, with the dialects of the CAT tools."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from segscore.documents.change import Change
from segscore.documents.document_stream import DocumentStream
from segscore.documents.xml.code_matching import (
    CodeMatcher,
    match_lock_references,
    match_native_codes,
)
from segscore.documents.xml.inline import (
    extract_text_and_codes,
    is_segment_mark,
    list_unsegmented_words,
    tokenize_inline,
)
from segscore.documents.xml.markup import (
    Element,
    Markup,
    get_line,
    get_local_name,
    qualify_sibling_name,
)
from segscore.documents.xml.plural_units import PluralUnits
from segscore.documents.xml.protected_text import apply_translate_markers, has_translate_markers
from segscore.documents.xml.rows import XML_NAMESPACE, SegmentElements, SegmentRow
from segscore.documents.xml.standard_dialect import ensure_target, is_unit_translatable
from segscore.documents.xml.streaming import get_lock_units
from segscore.documents.xml.target_serialization import serialize_target
from segscore.documents.xml.vendor_dialects import MemoQ, Phrase, Trados, detect_vendor
from segscore.documents.xml.xliff_metadata import (
    UnitScope,
    add_apple_flags,
    read_scope,
    read_unit_metadata,
    relate_segments,
)
from segscore.languages import find_closest_codes
from segscore.segments import Code, Segment

if TYPE_CHECKING:
    from segscore.documents.xml.toolkit_units import XliffUnitData


def _get_children_by_name(parent: Element, namespace: str) -> dict[str, Element]:
    """Return the first child of `parent` with each name in `namespace`."""
    prefix = f"{{{namespace}}}"
    return {child.tag.removeprefix(prefix): child for child in reversed(parent)}


def _may_have_markers(elements: SegmentElements) -> bool:
    """False for the most common unit: unsegmented XLIFF 1 without inline elements."""
    target = elements.target
    if target is None or target is not elements.container:
        return True
    return len(elements.source) + len(target) > 0


def _find_language(*elements: Element | None) -> str:
    """Return the `xml:lang` of the first of `elements` that exists."""
    return next((e.get(f"{XML_NAMESPACE}lang", "") for e in elements if e is not None), "")


class Xliff(ABC):
    unit_name: str
    code_point_name = ""

    def __init__(self, stream: DocumentStream, root: Element) -> None:
        # Deferred, so that reading other formats does not import translate-toolkit.
        from segscore.documents.xml.toolkit_units import Xliff1UnitData, Xliff2UnitData

        unit_class = Xliff2UnitData if self.unit_name == "unit" else Xliff1UnitData
        self._wrap_element = unit_class.wrap_element
        self._scope: UnitScope | None = None
        self._plural_units = PluralUnits(stream)
        self.stream = stream
        self.root = root
        self.vendor = detect_vendor(root)
        self._is_phrase = isinstance(self.vendor, Phrase)
        self.lock_units = get_lock_units(stream)
        self._match_codes: CodeMatcher | None = None
        if isinstance(self.vendor, Trados):
            self._match_codes = partial(match_lock_references, self.lock_units)
        elif isinstance(self.vendor, MemoQ):
            self._match_codes = match_native_codes
        # The language pairs that were skipped because the user requested another.
        self.skipped_language_pairs: set[str] = set()

    @abstractmethod
    def _list_segment_elements(self, unit: Element) -> list[SegmentElements]: ...

    @abstractmethod
    def _add_targets(
        self, markup: Markup, rows: list[SegmentRow], contents: Mapping[int, str]
    ) -> None:
        """Write the targets of rows that have no element for one yet."""

    def _read_children(self, element: Element) -> tuple[XliffUnitData, dict[str, Element]]:
        """Return the unit data of a `trans-unit` or `segment`, and its children by name."""
        unit_data = self._wrap_element(element)
        children = _get_children_by_name(element, unit_data.namespace)
        if "source" not in children:
            cause = f"a {get_local_name(element)} has no source"
            raise self.stream.make_error(cause, get_line(element))
        return unit_data, children

    def read_rows(self, unit: Element) -> list[SegmentRow]:
        if not (segment_elements := self._list_segment_elements(unit)):
            return []
        if self._scope is None or self._scope.parent is not unit.getparent():
            self._scope = read_scope(unit, self._scope)
        scope, first = self._scope, segment_elements[0]
        metadata = read_unit_metadata(unit, scope, self._plural_units)
        if first.unit_data is not None and (notes := first.unit_data.list_notes()):
            metadata["notes"] = notes
        do_not_translate = not is_unit_translatable(first, scope.is_translatable)
        segments = []
        for index, elements in enumerate(segment_elements):
            source_lang = scope.source_lang or _find_language(elements.source)
            target_lang = scope.target_lang or _find_language(elements.container, elements.target)
            if not self._accepts_languages(source_lang, target_lang):
                return []
            source, source_codes = extract_text_and_codes(
                self.stream, elements.source, self._is_phrase
            )
            target, target_codes = extract_text_and_codes(
                self.stream, elements.target, self._is_phrase
            )
            segment = Segment(
                source,
                target,
                source_lang or self.stream.source_lang,
                target_lang or self.stream.target_lang,
                self.vendor.get_segment_id(elements),
                self.stream.name,
                source_codes,
                self._apply_source_ids(elements, target_codes),
                do_not_translate,
                *self.vendor.read_status(elements, index, bool(target)),
                line=get_line(elements.source if elements.target is None else elements.target),
                **metadata,
            )
            segments.append(add_apple_flags(segment) if scope.is_apple else segment)
        if len(segments) > 1:
            # A CAT tool's own verifier requires each segment to keep its tags.
            segments = relate_segments(unit, segments, allows_moves=not self.vendor.namespace)
        if _may_have_markers(first) and has_translate_markers(unit):
            segments = apply_translate_markers(segments, segment_elements, self._is_phrase)
        return list(map(SegmentRow, segments, segment_elements, strict=True))

    def _apply_source_ids(
        self, elements: SegmentElements, target_codes: tuple[Code, ...]
    ) -> tuple[Code, ...]:
        """Give each of `target_codes` the id of the source code that it corresponds to."""
        if not (self._match_codes and target_codes):
            return target_codes
        tokens = self._match_codes(
            tokenize_inline(elements.source), tokenize_inline(elements.target)
        )
        ids = (token.code[1] for token in tokens if token.code)
        return tuple(replace(code, id=id) for code, id in zip(target_codes, ids, strict=True))

    def _accepts_languages(self, source_lang: str, target_lang: str) -> bool:
        if not (self.stream.source_lang or self.stream.target_lang):
            return True
        sides = (self.stream.source_lang, source_lang), (self.stream.target_lang, target_lang)
        for requested, declared in sides:
            if requested and declared and not find_closest_codes(requested, [declared]):
                self.skipped_language_pairs.add(f"{source_lang} to {target_lang or 'no language'}")
                return False
        return True

    def apply_changes(self, markup: Markup, rows: list[SegmentRow], changes: list[Change]) -> None:
        code_point = self.code_point_name and qualify_sibling_name(
            markup.element, self.code_point_name
        )
        contents = {}
        for index, (row, change) in enumerate(zip(rows, changes, strict=True)):
            if change.target is not None:
                source, target = row.elements.source, row.elements.target
                contents[index] = serialize_target(
                    markup,
                    source,
                    target,
                    change,
                    is_phrase=self._is_phrase,
                    code_point_tag=code_point,
                    match_codes=self._match_codes,
                )
        self.set_targets(markup, rows, contents)
        self.vendor.set_status(markup, rows, changes)

    def set_targets(
        self, markup: Markup, rows: list[SegmentRow], contents: Mapping[int, str]
    ) -> None:
        missing = {}
        for index, content in sorted(contents.items()):
            if (target := rows[index].elements.target) is None:
                missing[index] = content
            else:
                markup.set_content(target, content)
        if missing:
            self._add_targets(markup, rows, missing)


def find_segment_markers(element: Element | None) -> dict[str, Element]:
    """Return the segment markers in `element`, by `mid`.

    The result is empty if markers have the same `mid` or are nested, because they would
    hide or duplicate text.
    """
    markers = () if element is None else element.iter("{*}mrk")
    found = list(filter(is_segment_mark, markers))
    by_mid = {marker.get("mid", ""): marker for marker in found}
    is_nested = any(
        is_segment_mark(ancestor) for m in found for ancestor in m.iterancestors("{*}mrk")
    )
    return {} if is_nested or len(by_mid) < len(found) else by_mid


class Xliff1(Xliff):
    unit_name = "trans-unit"

    def _has_text(self, side: Element | None) -> bool:
        return bool(extract_text_and_codes(self.stream, side)[0].strip())

    def _list_segment_elements(self, unit: Element) -> list[SegmentElements]:
        unit_data, children = self._read_children(unit)
        source, target = children["source"], children.get("target")
        seg_source = children.get("seg-source")
        if seg_source is not None and (sources := find_segment_markers(seg_source)):
            targets = find_segment_markers(target)
            # Text that is also between the source's segments, such as numbering, is ignored.
            unsegmented = set(list_unsegmented_words(target))
            contained = not unsegmented or unsegmented <= set(list_unsegmented_words(seg_source))
            has_same_segmentation = contained and targets.keys() <= sources.keys()
            if has_same_segmentation and (targets or not self._has_text(target)):
                has_multiple_segments = len(sources) > 1
                return [
                    SegmentElements(
                        unit,
                        marker,
                        targets.get(mid),
                        mid if has_multiple_segments else "",
                        target,
                        unit_data,
                    )
                    for mid, marker in sources.items()
                ]
            if len(sources) == 1:
                return [
                    SegmentElements(
                        unit, next(iter(sources.values())), target, "", target, unit_data
                    )
                ]
            # The target is segmented differently, so only the whole unit can be compared.
        elif isinstance(self.vendor, Trados) and not self._has_text(source):
            # The document's structure, which Trados does not show.
            return []
        return [SegmentElements(unit, source, target, "", target, unit_data)]

    def _add_targets(
        self, markup: Markup, rows: list[SegmentRow], contents: Mapping[int, str]
    ) -> None:
        def wrap_in_marker(index: int) -> str:
            start, end = markup.get_tags(rows[index].elements.source)
            return start + contents.get(index, "") + end

        existing_targets = {
            i: row.elements.target for i, row in enumerate(rows) if row.elements.target is not None
        }
        if get_local_name(rows[0].elements.source) == "source":
            markup.set_content(ensure_target(markup), contents[0])
        elif existing_targets:
            for index in contents:
                if earlier := [i for i in existing_targets if i < index]:
                    offset = markup.spans[existing_targets[earlier[-1]]].end
                    markup.insert(offset, _get_separator(rows, index - 1) + wrap_in_marker(index))
                else:
                    offset = markup.spans[existing_targets[min(existing_targets)]].start
                    markup.insert(offset, wrap_in_marker(index) + _get_separator(rows, index))
        else:
            # A target repeats the tags and spaces that lie between the source's segments.
            source_span = markup.spans[self._read_children(markup.element)[1]["seg-source"]]
            xml, position = "", source_span.inner_start
            for index, row in enumerate(rows):
                span = markup.spans[row.elements.source]
                xml += markup.text[position : span.start] + wrap_in_marker(index)
                position = span.end
            markup.set_content(
                ensure_target(markup), xml + markup.text[position : source_span.inner_end]
            )


def _get_separator(rows: list[SegmentRow], index: int) -> str:
    """Return the white space between the source of `rows[index]` and the next one."""
    tail = rows[index].elements.source.tail or ""
    return "" if tail.strip() else tail


class Xliff2(Xliff):
    unit_name = "unit"
    code_point_name = "cp"

    def _list_segment_elements(self, unit: Element) -> list[SegmentElements]:
        segments = list(unit.iterchildren(unit.tag.removesuffix("unit") + "segment"))
        segment_elements = []
        for number, segment in enumerate(segments, 1):
            unit_data, children = self._read_children(segment)
            source, target = children["source"], children.get("target")
            key = segment.get("id", str(number)) if len(segments) > 1 else ""
            segment_elements.append(SegmentElements(unit, source, target, key, segment, unit_data))
        return segment_elements

    def _add_targets(
        self, markup: Markup, rows: list[SegmentRow], contents: Mapping[int, str]
    ) -> None:
        for index, content in contents.items():
            markup.set_content(ensure_target(markup, rows[index].elements.container), content)
