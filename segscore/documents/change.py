"""`Change` edits a segment, and `UnitPatch` merges other copies of a unit into it."""

from dataclasses import dataclass, field
from typing import NamedTuple

from segscore.errors import InputError
from segscore.segments import Code, Segment, State


@dataclass(frozen=True, slots=True)
class Change:
    """The new values of a segment's fields. A field that is None is left unchanged.

    `target_codes` belong to `target`, and must be codes that the source or the old target
    has.

    Comments and tracked changes in the target move with their words; the change itself is not
    tracked. Added Trados locked content gets a cloned lock unit, which is untested in Trados.

    Phrase and PO store only whether a segment is confirmed, and XLIFF 2 merges `new` and `draft`.
    In TMX, `state` and `locked` apply to the whole unit. An XLIFF 1 unit takes its segments' lowest
    state, and `segscore:states` lists them while they differ. In plain XLIFF, `segscore:locked`
    lists a unit's locked segments, and the unit gets `translate="no"` if all are locked.
    """

    target: str | None = None
    target_codes: tuple[Code, ...] = ()
    state: State | None = None
    locked: bool | None = None

    def drop_unchanged(self, segment: Segment) -> Change:
        """Clear the fields that `segment` already has, so that their bytes are kept."""
        is_same_target = (self.target, tuple(self.target_codes)) == (
            segment.target,
            segment.target_codes,
        )
        is_redundant_lock = self.locked == segment.locked or (
            self.locked and segment.do_not_translate
        )
        return Change(
            None if is_same_target else self.target,
            self.target_codes,
            None if self.state in (segment.state, "") else self.state,
            None if is_redundant_lock else self.locked,
        )


class TargetReference(NamedTuple):
    """A segment in one of `UnitPatch.copies`."""

    copy_index: int
    segment_index: int
    segment: Segment


@dataclass(slots=True)
class UnitPatch:
    """The changes to merge into one unit. If `copies` conflict, the first takes precedence."""

    # Each serialized unit, and whether it has an edited segment. If not, only comments are merged.
    copies: list[tuple[bytes, bool]] = field(default_factory=list)
    # By segment index in the unit: the selected target, then any others that have comments.
    targets: dict[int, list[TargetReference]] = field(default_factory=dict)
    # A serialized unit that replaces this one. If it is set, the other fields are ignored.
    replacement: bytes = b""


class ChangeError(InputError):
    """A change that is invalid for its segment. `edit` adds the file name to the message."""
