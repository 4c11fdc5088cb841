"""What `edit` has read and rendered for one document, so that a later call can skip it."""

from collections.abc import Sequence
from dataclasses import dataclass

from segscore.documents.change import Change
from segscore.documents.xml.locked_content import LOCK_UNIT_PREFIX
from segscore.segments import Segment


@dataclass(slots=True)
class CachedUnit:
    """An XML unit. `text` is its markup with `changes`, one for each segment, applied."""

    segment_count: int | None = None
    changes: Sequence[Change] = ()
    text: str = ""

    def is_reusable(self, changes: Sequence[Change]) -> bool:
        # A new reference to a lock unit gets an id that depends on the units rendered before it.
        return changes == self.changes and LOCK_UNIT_PREFIX not in self.text


class EditCache:
    """`segments` are all of the document's, whose content must not change."""

    def __init__(self, segments: Sequence[Segment]) -> None:
        self.segments = segments
        self._units: dict[tuple[str, int], CachedUnit] = {}

    def get_unit(self, member: str, index: int) -> CachedUnit:
        """Return the entry for the unit at `index` in the package's `member`, or in the file."""
        return self._units.setdefault((member, index), CachedUnit())
