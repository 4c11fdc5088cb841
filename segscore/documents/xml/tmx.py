"""TMX translation memories."""

from collections.abc import Mapping
from functools import cached_property
from typing import get_args

from segscore.documents.change import Change, ChangeError
from segscore.documents.document_stream import DocumentStream
from segscore.documents.xml.inline import extract_text_and_codes
from segscore.documents.xml.markup import (
    Element,
    Markup,
    format_element,
    get_line,
    qualify_sibling_name,
)
from segscore.documents.xml.rows import XML_NAMESPACE, SegmentElements, SegmentRow
from segscore.documents.xml.target_serialization import serialize_target
from segscore.documents.xml.tmx_languages import TmxLanguages, get_language_layout
from segscore.languages import normalize_language_code
from segscore.segments import Segment, State

# TMX has neither states nor locks.
STATE_PROPERTY = "x-segscore-state"
LOCKED_PROPERTY = "x-segscore-locked"
_STATES: dict[str | None, State] = {state: state for state in get_args(State)}


def add_properties(markup: Markup, properties: list[tuple[str, str]]) -> None:
    """Insert `properties`, `(type, XML content)` pairs, before the first `tuv`, as TMX needs."""
    name = qualify_sibling_name(markup.element, "prop")
    first = next(markup.element.iterchildren("{*}tuv"))
    xml = "".join([format_element(name, {"type": kind}, content) for kind, content in properties])
    markup.insert(markup.spans[first].start, xml)


def _get_properties(unit: Element) -> dict[str | None, Element]:
    return {prop.get("type"): prop for prop in unit.iterchildren("{*}prop")}


def is_machine_translated(element: Element | None) -> bool:
    return element is not None and "MT!" in (element.get("creationid"), element.get("changeid"))


def _find_seg(variant: Element) -> Element | None:
    return next(variant.iterchildren("{*}seg"), None)


class Tmx:
    unit_name = "tu"

    def __init__(self, stream: DocumentStream) -> None:
        # Deferred, so that reading other formats does not import translate-toolkit.
        from segscore.documents.xml.toolkit_units import TmxUnitData

        self._wrap_element = TmxUnitData.wrap_element
        self.stream = stream

    @cached_property
    def _languages(self) -> TmxLanguages:
        return TmxLanguages(self.stream, lambda tu: self._wrap_element(tu).list_variants())

    def read_rows(self, unit: Element) -> list[SegmentRow]:
        unit_data = self._wrap_element(unit)
        variants = unit_data.list_variants()
        layout = get_language_layout(unit, variants)
        if layout not in self._languages.side_indices:
            raise self.stream.make_error("the file changed while it was being read")
        source_index, target_indices = self._languages.side_indices[layout]
        if source_index is None or (source := _find_seg(variants[source_index])) is None:
            return []
        source_text, source_codes = extract_text_and_codes(self.stream, source)
        properties = _get_properties(unit) if len(unit) > len(variants) else {}
        notes = unit_data.list_notes()
        is_mt = is_machine_translated(unit)
        tuid = unit_data.get_unit_id()
        containers: list[tuple[Element | None, str]] = [
            (variants[i], layout[1][i]) for i in target_indices
        ]
        if not containers:
            # In a bidirectional memory, the default target language may be this unit's source.
            default_lang = self._languages.target
            codes = map(normalize_language_code, (default_lang, layout[1][source_index]))
            containers = [(None, default_lang if len(set(codes)) > 1 else "")]
        rows = []
        for number, (container, language) in enumerate(containers, 1):
            target = None if container is None else _find_seg(container)
            target_text, target_codes = extract_text_and_codes(self.stream, target)
            key = str(number) if len(containers) > 1 else ""
            segment = Segment(
                source_text,
                target_text,
                layout[1][source_index],
                language,
                f"{tuid}/{key}" if tuid and key else tuid,
                self.stream.name,
                source_codes,
                target_codes,
                locked=LOCKED_PROPERTY in properties,
                state=_STATES.get(properties[STATE_PROPERTY].text, "")
                if STATE_PROPERTY in properties
                else "",
                origin="mt" if is_mt else "",
                notes=notes,
                line=get_line(source if target is None else target),
            )
            rows.append(SegmentRow(segment, SegmentElements(unit, source, target, key, container)))
        return rows

    def apply_changes(self, markup: Markup, rows: list[SegmentRow], changes: list[Change]) -> None:
        # The state and the lock belong to the unit, however many translations it has.
        values: dict[str, str] = {}
        for row, change in zip(rows, changes, strict=True):
            if change.target is not None:
                content = serialize_target(markup, row.elements.source, row.elements.target, change)
                self._set_target(markup, row, content)
            if change.state is not None:
                values[STATE_PROPERTY] = change.state
            if change.locked is not None:
                values[LOCKED_PROPERTY] = "yes" if change.locked else ""
        properties = _get_properties(markup.element)
        for kind, value in values.items():
            if kind in properties:
                markup.remove_element(properties[kind])
            if value:
                add_properties(markup, [(kind, value)])

    def set_targets(
        self, markup: Markup, rows: list[SegmentRow], contents: Mapping[int, str]
    ) -> None:
        for index, content in contents.items():
            self._set_target(markup, rows[index], content)

    def _set_target(self, markup: Markup, row: SegmentRow, content: str) -> None:
        unit, target, container = row.elements.unit, row.elements.target, row.elements.container
        seg = format_element(qualify_sibling_name(unit, "seg"), {}, content)
        if target is not None:
            markup.set_content(target, content)
        elif container is not None:
            markup.append_content(container, seg)
        elif row.segment.target_lang:
            last = list(unit.iterchildren("{*}tuv"))[-1]
            variant = markup.create_after(last, "tuv")
            name = "xml:lang" if f"{XML_NAMESPACE}lang" in last.attrib else "lang"
            markup.set_attribute(variant, name, row.segment.target_lang)
            markup.set_content(variant, seg)
        else:
            raise ChangeError("the translation memory has no target language")
