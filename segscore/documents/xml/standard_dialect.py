"""States and locks as the XLIFF standards store them. Vendor dialects override these."""

from collections.abc import Mapping
from typing import Any, get_args

from segscore.documents.change import Change
from segscore.documents.xml.markup import Element, Markup, NewElement, get_local_name
from segscore.documents.xml.rows import (
    XML_NAMESPACE,
    SegmentElements,
    SegmentRow,
    SegmentStatus,
    parse_number,
)
from segscore.segments import State

# XLIFF has no lock, and XLIFF 1 has one state for all of a unit's segments. These attributes of
# the unit store what the standard ones cannot.
SEGSCORE_NAMESPACE = "urn:segscore:editing:1"
LOCKED_ATTRIBUTE = f"{{{SEGSCORE_NAMESPACE}}}locked"
_TRANSLATE_ATTRIBUTE = f"{{{SEGSCORE_NAMESPACE}}}translate"
_STATES_ATTRIBUTE = f"{{{SEGSCORE_NAMESPACE}}}states"

_STATE_ORDER: tuple[State, ...] = get_args(State)
_XLIFF1_STATE_NAMES = {"draft": "needs-review-translation", "reviewed": "signed-off"}
_XLIFF2_STATE_NAMES = {"new": "initial", "draft": "initial"}
_ORIGINS = {
    **dict.fromkeys(("mt-suggestion", "leveraged-mt"), "mt"),
    **dict.fromkeys(("exact-match", "fuzzy-match", "id-match", "tm-suggestion"), "tm"),
    **dict.fromkeys(("leveraged-tm", "leveraged-inherited", "leveraged-repository"), "tm"),
}


def _get_lowest_state(states: list[State]) -> State:
    return min(states, key=_STATE_ORDER.index)


def is_unit_translatable(elements: SegmentElements, inherited: bool) -> bool:
    """Whether the unit is translatable, apart from a lock that `set_locks` added."""
    unit = elements.unit
    if unit.get(LOCKED_ATTRIBUTE) is not None:
        return unit.get(_TRANSLATE_ATTRIBUTE) != "no"
    assert elements.unit_data is not None
    return elements.unit_data.istranslatable() if unit.get("translate") else inherited


class StandardDialect:
    namespace = ""

    def get_segment_id(self, elements: SegmentElements) -> str:
        assert elements.unit_data is not None
        unit_id = elements.unit_data.get_unit_id()
        return f"{unit_id}/{elements.key}" if elements.key else unit_id

    def read_status(self, elements: SegmentElements, index: int, has_target: bool) -> SegmentStatus:
        """Read the status of the segment at `index` in its unit."""
        # A lookup of a namespaced attribute is several times slower in lxml than in a dict.
        attributes: dict[Any, Any] = dict(elements.unit.items())
        container = elements.container
        state_name = qualifier = ""
        if container is not None:
            state_name, qualifier = container.get("state", ""), container.get("state-qualifier", "")
        assert elements.unit_data is not None
        state = elements.unit_data.get_segment_state(state_name, has_target)
        if stored_states := attributes.get(_STATES_ATTRIBUTE):
            segment_states = [
                name for text in stored_states.split(",") for name in _STATE_ORDER if name == text
            ]
            # Another tool may have set the unit's state since.
            if index < len(segment_states) and _get_lowest_state(segment_states) in (state, ""):
                state = segment_states[index]
        match = parse_number(attributes.get("match-quality")) or (
            100 if qualifier == "exact-match" else None
        )
        locks = attributes.get(LOCKED_ATTRIBUTE)
        locked = bool(locks and str(index + 1) in locks.split())
        return SegmentStatus(locked, state, match, _ORIGINS.get(qualifier, ""))

    def set_status(self, markup: Markup, rows: list[SegmentRow], changes: list[Change]) -> None:
        if states := {i: change.state for i, change in enumerate(changes) if change.state}:
            self.set_states(markup, rows, states)
        if locks := {i: c.locked for i, c in enumerate(changes) if c.locked is not None}:
            self.set_locks(markup, rows, locks)

    def set_states(
        self, markup: Markup, rows: list[SegmentRow], states: Mapping[int, State]
    ) -> None:
        unit = markup.element
        if get_local_name(unit) == "unit":
            for index, state in states.items():
                segment = rows[index].elements.container
                assert segment is not None
                markup.set_attribute(segment, "state", _XLIFF2_STATE_NAMES.get(state, state))
                markup.set_attribute(segment, "subState", None)
            return
        segment_states = [states.get(index, row.segment.state) for index, row in enumerate(rows)]
        if lowest := _get_lowest_state(segment_states):
            markup.set_attribute(
                ensure_target(markup), "state", _XLIFF1_STATE_NAMES.get(lowest, lowest)
            )
        if unit.get("approved") == "yes" and lowest not in ("reviewed", "final"):
            markup.set_attribute(unit, "approved", "no")
        _set_segscore_attributes(
            markup, states=",".join(segment_states) if len(set(segment_states)) > 1 else None
        )

    def set_locks(self, markup: Markup, rows: list[SegmentRow], locks: Mapping[int, bool]) -> None:
        unit = markup.element
        locked = [str(i + 1) for i, row in enumerate(rows) if locks.get(i, row.segment.locked)]
        original_translate = (
            unit.get(_TRANSLATE_ATTRIBUTE)
            if LOCKED_ATTRIBUTE in unit.attrib
            else unit.get("translate")
        )
        markup.set_attribute(
            unit, "translate", "no" if len(locked) == len(rows) else original_translate
        )
        _set_segscore_attributes(
            markup,
            locked=" ".join(locked) or None,
            translate=original_translate if locked else None,
        )


def _set_segscore_attributes(markup: Markup, **values: str | None) -> None:
    """Set `values` as segscore attributes of the unit, declaring the prefix only if used."""
    unit = markup.element
    for name, value in values.items():
        markup.set_attribute(unit, f"segscore:{name}", value)
        if value is None:
            unit.attrib.pop(f"{{{SEGSCORE_NAMESPACE}}}{name}", "")
        else:
            unit.set(f"{{{SEGSCORE_NAMESPACE}}}{name}", value)
    needs_prefix = any(SEGSCORE_NAMESPACE in str(name) for name in unit.attrib)
    markup.set_attribute(unit, "xmlns:segscore", SEGSCORE_NAMESPACE if needs_prefix else None)


def ensure_target(markup: Markup, parent: Element | None = None) -> Element | NewElement:
    """Return the `target` of `parent`, by default the unit, creating it if it is missing."""
    parent = markup.element if parent is None else parent
    children = {get_local_name(child): child for child in reversed(parent)}
    if "target" in children:
        return children["target"]
    source = children.get("seg-source", children["source"])
    target = markup.create_after(source, "target")
    markup.set_attribute(target, "xml:space", source.get(f"{XML_NAMESPACE}space"))
    return target
