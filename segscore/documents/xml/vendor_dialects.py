"""How Trados, memoQ, Phrase and Wordfast store a segment's state, lock and origin."""

from collections.abc import Mapping
from typing import ClassVar

from segscore.documents.change import Change
from segscore.documents.xml.locked_content import TRADOS_NAMESPACE
from segscore.documents.xml.markup import Element, Markup, format_element, qualify_name
from segscore.documents.xml.rows import SegmentElements, SegmentRow, SegmentStatus, parse_number
from segscore.documents.xml.standard_dialect import StandardDialect
from segscore.segments import State

_TRUE_VALUES = ("true", "1")


def _parse_state(names: Mapping[State, str], state_name: str) -> State:
    """Look up `state_name` in `names`. Any other, such as rejected, is a draft."""
    return next((state for state, name in names.items() if name == state_name), "draft")


class Trados(StandardDialect):
    namespace = TRADOS_NAMESPACE
    _STATES: ClassVar[dict[State, str]] = {
        "new": "Unspecified",
        "draft": "Draft",
        "translated": "Translated",
        "reviewed": "ApprovedTranslation",
        "final": "ApprovedSignOff",
    }
    _ORIGINS: ClassVar[dict[str, str]] = {
        **dict.fromkeys(("mt", "nmt", "amt", "adaptive-mt", "automatic-translation"), "mt"),
        **dict.fromkeys(("tm", "document-match", "auto-propagated"), "tm"),
        "interactive": "human",
    }

    def get_segment_id(self, elements: SegmentElements) -> str:
        """Return the number that Trados shows. `mid` escapes the space in a split "5 a"."""
        return elements.source.get("mid", "").replace("_x0020_", " ") or elements.unit.get("id", "")

    def find_definition(self, elements: SegmentElements) -> Element | None:
        segment_id = self.get_segment_id(elements)
        definitions = elements.unit.iter(f"{{{self.namespace}}}seg")
        return next(
            (definition for definition in definitions if definition.get("id") == segment_id), None
        )

    def read_status(self, elements: SegmentElements, index: int, has_target: bool) -> SegmentStatus:
        if "mid" not in elements.source.attrib:
            return super().read_status(elements, index, has_target)
        if (definition := self.find_definition(elements)) is None:
            return SegmentStatus(state="new")
        return SegmentStatus(
            definition.get("locked") in _TRUE_VALUES,
            _parse_state(self._STATES, definition.get("conf", "Unspecified")),
            parse_number(definition.get("percent")),
            self._ORIGINS.get(definition.get("origin", ""), ""),
        )

    def set_status(self, markup: Markup, rows: list[SegmentRow], changes: list[Change]) -> None:
        unit = markup.element
        segmented_indices = [i for i, row in enumerate(rows) if "mid" in row.elements.source.attrib]
        if len(segmented_indices) < len(rows):
            standard = [
                Change() if i in segmented_indices else change for i, change in enumerate(changes)
            ]
            super().set_status(markup, rows, standard)
        new_definitions = ""
        for row, change in ((rows[i], changes[i]) for i in segmented_indices):
            values: dict[str, str | None] = {}
            if change.state:
                values["conf"] = None if change.state == "new" else self._STATES[change.state]
            if change.locked is not None:
                values["locked"] = "true" if change.locked else None
            if (definition := self.find_definition(row.elements)) is not None:
                for name, value in values.items():
                    markup.set_attribute(definition, name, value)
            elif attributes := {name: value for name, value in values.items() if value}:
                name = qualify_name(unit, self.namespace, "seg")
                new_definitions += format_element(
                    name, {"id": self.get_segment_id(row.elements), **attributes}
                )
        if (
            new_definitions
            and (definitions := unit.find(f"{{{self.namespace}}}seg-defs")) is not None
        ):
            markup.append_content(definitions, new_definitions)
        elif new_definitions:
            markup.append_content(
                unit,
                format_element(qualify_name(unit, self.namespace, "seg-defs"), {}, new_definitions),
            )


class MemoQ(StandardDialect):
    namespace = "MQXliff"
    _STATES: ClassVar[dict[State, str]] = {
        "new": "NotStarted",
        "draft": "PartiallyEdited",
        "translated": "ManuallyConfirmed",
        "reviewed": "Reviewer1Confirmed",
        "final": "Proofread",
    }
    _ORIGINS: ClassVar[dict[str, str]] = {
        "MachineTranslated": "mt",
        **dict.fromkeys(("PreTranslated", "AssembledFromFragments"), "tm"),
    }

    def read_status(self, elements: SegmentElements, index: int, has_target: bool) -> SegmentStatus:
        unit = elements.unit
        state_name = unit.get("{MQXliff}status", "NotStarted")
        commits = unit.iterfind("{MQXliff}commitinfos/{MQXliff}commitinfo")
        return SegmentStatus(
            unit.get("{MQXliff}locked") in ("locked", *_TRUE_VALUES),
            _parse_state(self._STATES, state_name),
            parse_number(unit.get("{MQXliff}percent")),
            self._ORIGINS.get(state_name, ""),
            sum(parse_number(commit.get("editingtime"), 0.001) or 0 for commit in commits) or None,
        )

    def set_states(
        self, markup: Markup, rows: list[SegmentRow], states: Mapping[int, State]
    ) -> None:
        unit = markup.element
        for state in states.values():
            markup.set_attribute(
                unit, qualify_name(unit, self.namespace, "status"), self._STATES[state]
            )
            if state != "final":
                markup.set_attribute(
                    unit, qualify_name(unit, self.namespace, "segmentproofread"), None
                )

    def set_locks(self, markup: Markup, rows: list[SegmentRow], locks: Mapping[int, bool]) -> None:
        unit, locked = markup.element, any(locks.values())
        markup.set_attribute(
            unit, qualify_name(unit, self.namespace, "locked"), "locked" if locked else None
        )
        # memoQ exports a locked row as untranslatable too.
        if not locked and unit.get("translate") == "no":
            markup.set_attribute(unit, "translate", None)


class Phrase(StandardDialect):
    namespace = "http://www.memsource.com/mxlf/2.0"

    def read_status(self, elements: SegmentElements, index: int, has_target: bool) -> SegmentStatus:
        unit, m = elements.unit, f"{{{self.namespace}}}"
        origin = unit.get(f"{m}trans-origin", "")
        return SegmentStatus(
            unit.get(f"{m}locked") in _TRUE_VALUES,
            "translated"
            if parse_number(unit.get(f"{m}confirmed"))
            else "draft"
            if has_target
            else "new",
            # For machine translation, the score is Phrase's own estimate and not a match.
            parse_number(unit.get(f"{m}score"), 100) if origin == "tm" else None,
            origin if origin in ("mt", "tm") else "",
            parse_number(unit.findtext(f"{m}editing-stats/{m}editing-time"), 0.001),
        )

    def set_states(
        self, markup: Markup, rows: list[SegmentRow], states: Mapping[int, State]
    ) -> None:
        unit = markup.element
        # A segment is confirmed at the level of the file's workflow step.
        level = unit.getroottree().getroot().get(f"{{{self.namespace}}}level", "1")
        for state in states.values():
            value = "0" if state in ("new", "draft") else level
            markup.set_attribute(unit, qualify_name(unit, self.namespace, "confirmed"), value)

    def set_locks(self, markup: Markup, rows: list[SegmentRow], locks: Mapping[int, bool]) -> None:
        name = qualify_name(markup.element, self.namespace, "locked")
        markup.set_attribute(markup.element, name, "true" if any(locks.values()) else "false")


class Wordfast(StandardDialect):
    namespace = "http://www.gs4tr.org/schema/xliff-ext"

    def read_status(self, elements: SegmentElements, index: int, has_target: bool) -> SegmentStatus:
        containers = [e for e in (elements.unit, elements.container) if e is not None]
        return (
            super()
            .read_status(elements, index, has_target)
            ._replace(
                locked=any(
                    e.get(f"{{{self.namespace}}}locked") in _TRUE_VALUES for e in containers
                ),
                match_percent=parse_number(containers[-1].get(f"{{{self.namespace}}}score")),
            )
        )

    def set_locks(self, markup: Markup, rows: list[SegmentRow], locks: Mapping[int, bool]) -> None:
        name = qualify_name(markup.element, self.namespace, "locked")
        markup.set_attribute(markup.element, name, "true" if any(locks.values()) else None)
        if (target := rows[0].elements.container) is not None:
            markup.set_attribute(target, name, None)


def detect_vendor(root: Element) -> StandardDialect:
    declared = {uri for prefix, uri in root.nsmap.items() if prefix}
    vendors = (Trados, MemoQ, Phrase, Wordfast)
    return next((vendor for vendor in vendors if vendor.namespace in declared), StandardDialect)()
