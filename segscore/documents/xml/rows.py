"""The interface of XML dialects: segments, and the elements that contain them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Protocol

from segscore.documents.change import Change
from segscore.documents.xml.markup import Element, Markup
from segscore.segments import Segment, State

if TYPE_CHECKING:
    from segscore.documents.xml.toolkit_units import XliffUnitData

XML_NAMESPACE = "{http://www.w3.org/XML/1998/namespace}"


class SegmentElements(NamedTuple):
    unit: Element
    source: Element
    target: Element | None
    # The segment's id within a segmented unit, or "".
    key: str
    # The element with the `state` attribute: a `target` in XLIFF 1, a `segment` in XLIFF 2.
    container: Element | None
    # translate-toolkit's view of an XLIFF unit.
    unit_data: XliffUnitData | None = None


@dataclass(slots=True)
class SegmentRow:
    segment: Segment
    elements: SegmentElements


class SegmentStatus(NamedTuple):
    """In the order of `Segment`'s fields."""

    locked: bool = False
    state: State = ""
    match_percent: float | None = None
    origin: str = ""
    editing_seconds: float | None = None


class Dialect(Protocol):
    unit_name: str

    def read_rows(self, unit: Element) -> list[SegmentRow]: ...

    def set_targets(
        self, markup: Markup, rows: list[SegmentRow], contents: Mapping[int, str]
    ) -> None:
        """Write `contents`, XML keyed by index in `rows`, as the targets of those rows."""

    def apply_changes(
        self, markup: Markup, rows: list[SegmentRow], changes: list[Change]
    ) -> None: ...


def parse_number(text: str | None, scale: float = 1) -> float | None:
    """Parse `text` as a percentage or time. Tools write -1, or words, for a missing value."""
    if not text:
        return None
    try:
        value = float(text.rstrip("%")) * scale
    except ValueError:
        return None
    return round(value, 3) if 0 <= value < math.inf else None
