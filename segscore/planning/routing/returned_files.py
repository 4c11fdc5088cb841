"""Reading a returned file: validating its job, identifying its lane and finding its changes.

A marker in each lane file names its job and lane. If a tool removed it, the file's name, sources
and unlocked segments decide. A file that is unchanged under its original name is not a delivery.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import PureWindowsPath

from segscore.documents import Document
from segscore.documents.job_marker import read_job_markers
from segscore.documents.units import TranslationUnit, read_units
from segscore.errors import InputError
from segscore.languages import get_primary_language
from segscore.planning.routing.contexts import UnitContext, read_contexts
from segscore.planning.routing.job import LOCKED, RoutedSegment, RoutingJob
from segscore.planning.routing.lane_files import iter_routed_units
from segscore.planning.routing.unit_comparison import (
    align_unit,
    is_locked,
    is_wiped,
    join_sides,
    remove_whitespace,
)
from segscore.planning.routing.unit_matching import (
    UnitMatcher,
    get_group_key,
    get_source_key,
    group_indices,
)
from segscore.segments import Segment

# Fewer changes to locked segments than this may be an editor's, however small the file.
_MIN_CHANGED_LOCKED_SEGMENTS = 3


def _split_words(name: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+|\d+", name.casefold()))


def _get_unit_contents(unit: TranslationUnit) -> object:
    texts = [
        (s.source, s.source_codes, s.target, s.target_codes, s.state, s.editing_seconds)
        for s in unit.segments
    ]
    return texts, unit.target_markup, unit.comments


@dataclass
class ReturnedFile:
    name: str
    # A `lane_name`, which includes the editor.
    lane: str = ""
    # The changed units, by their index in the original.
    changed_units: dict[int, TranslationUnit] = field(default_factory=dict)
    # Units whose source the original does not have.
    unmatched_units: list[TranslationUnit] = field(default_factory=list)
    # Changed units with a repeated source, whose counterpart in the original is unknown.
    ambiguous: list[TranslationUnit] = field(default_factory=list)
    # Indices of unchanged units that are locked although they belong to this file's lane.
    withheld_indices: set[int] = field(default_factory=set)
    matched_count: int = 0
    matched_indices: set[int] = field(default_factory=set)
    # The segments that are open to editing, by the lane that they were routed to.
    unlocked: Counter[str] = field(default_factory=Counter)
    locked_count: int = 0
    changed_locked_count: int = 0
    other_language_count: int = 0
    # The open segments that were sent with a translation, and those of them that lost it.
    translated_count: int = 0
    wiped_count: int = 0

    @property
    def has_changes(self) -> bool:
        return bool(self.changed_units or self.unmatched_units or self.ambiguous)

    @property
    def is_wiped(self) -> bool:
        return self.wiped_count >= max(self.translated_count / 2, min(2, self.translated_count), 1)

    @property
    def has_bulk_copies(self) -> bool:
        """Whether too many targets are wiped for the copies among them to be restored names."""
        return self.is_wiped or self.wiped_count >= max(self.translated_count / 10, 2)

    def count_wiped(self, base: TranslationUnit, unit: TranslationUnit) -> None:
        pairs = list(zip(base.segments, unit.segments, strict=False))
        if len(base.segments) != len(unit.segments):
            pairs = [(join_sides(base), join_sides(unit))]
        for old, new in pairs:
            if not is_locked(new) and remove_whitespace(old.target) not in (
                "",
                remove_whitespace(old.source),
            ):
                self.translated_count += 1
                self.wiped_count += is_wiped(old, new)

    def count_segment(self, old: Segment, new: Segment, routed: RoutedSegment) -> None:
        if routed.lane != LOCKED and not is_locked(new):
            self.unlocked[routed.lane_name] += 1
        elif old.target:
            self.locked_count += 1
            self.changed_locked_count += old.target.split() != new.target.split()
        if old.target_lang != new.target_lang and old.target_lang and new.target_lang:
            languages = {get_primary_language(segment.target_lang) for segment in (old, new)}
            self.other_language_count += len(languages) > 1

    def find_mismatch_reason(self) -> str:
        """Return why a file without a marker belongs to another job, or "" if it does not.

        It does if most sources differ, the target language does, or half of the locked targets do.
        """
        if (
            sum(len(unit.segments) for unit in self.unmatched_units) > self.matched_count
            or not self.matched_count
        ):
            return "its source text is another"
        if self.other_language_count:
            return "its target language is another"
        if self.changed_locked_count >= max(_MIN_CHANGED_LOCKED_SEGMENTS, self.locked_count / 2):
            return "its locked segments hold another translation"
        return ""


class OriginalDocument:
    def __init__(self, document: Document, job: RoutingJob) -> None:
        self._document, self._job = document, job
        self.units = [(replace(u, serialize=bytes), r) for u, r in iter_routed_units(document, job)]
        self._base = [unit for unit, _ in self.units]
        self._groups = group_indices(range(len(self._base)), lambda i: get_group_key(self._base[i]))

    @cached_property
    def _contexts(self) -> list[UnitContext]:
        return read_contexts(self._document, self._base)

    def _read_units(self, document: Document) -> Iterator[TranslationUnit]:
        """Serialize only the units that may differ from the original, to save time and memory."""
        for unit in read_units(document):
            group = self._groups.get(get_group_key(unit), ())
            is_unchanged = len(group) == 1 and _get_unit_contents(unit) == _get_unit_contents(
                self._base[group[0]]
            )
            yield replace(
                unit, serialize=bytes if is_unchanged else partial(bytes, unit.serialize())
            )

    def _list_own_indices(self, lane: str) -> set[int]:
        return {
            i
            for i, (_, routed) in enumerate(self.units)
            if any(r.lane_name == lane for r in routed)
        }

    def _compare_document(self, document: Document, marked_lane: str) -> ReturnedFile:
        returned, units = ReturnedFile(document.name), list(self._read_units(document))
        matcher = UnitMatcher(self._base, units)
        if matcher.has_repeated_sources:
            matcher.match_contexts(self._contexts, read_contexts(document, units))
        open_lanes = Counter(
            entry.lane_name
            for index, base_index in matcher.anchors
            for segment, entry in zip(
                units[index].segments, self.units[base_index][1], strict=False
            )
            if not is_locked(segment)
        )
        lane = marked_lane or (next(iter(open_lanes)) if len(open_lanes) == 1 else "")
        own_indices = self._list_own_indices(lane)
        matcher.match_repeated(own_indices)
        for index, unit in enumerate(units):
            if (original_index := matcher.matches.get(index)) is None:
                returned.unmatched_units += [unit] if unit.segments else []
                continue
            base, routed = self.units[original_index]
            returned.matched_count += len(unit.segments)
            returned.matched_indices.add(original_index)
            for old, new, entry in zip(base.segments, unit.segments, routed, strict=False):
                returned.count_segment(old, new, entry)
            returned.count_wiped(base, unit)
            if index in matcher.ambiguous:
                returned.ambiguous.append(unit)
            elif _get_unit_contents(unit) != _get_unit_contents(base):
                returned.changed_units[original_index] = align_unit(base, unit)
            elif original_index in own_indices and all(map(is_locked, unit.segments)):
                returned.withheld_indices.add(original_index)
        return returned

    def _infer_lane(self, returned: ReturnedFile) -> str:
        """Return the lane that is unlocked in `returned`, or else the one in its file name."""
        sizes = Counter(segment.lane_name for segment in self._job.segments)
        lanes = self._job.used_lanes
        found = [lane for lane in lanes if returned.unlocked[lane] > sizes[lane] / 2]
        name = PureWindowsPath(returned.name).name.replace(PureWindowsPath(self._job.file).stem, "")
        if len(found) != 1:
            found = [lane for lane in lanes if _split_words(lane) <= _split_words(name)]
        if len(found) != 1:
            raise InputError(
                f"{returned.name}: cannot tell which lane this is; "
                f"put one of the words {', '.join(lanes)} in its name"
            )
        return found[0]

    def list_missing_ids(self, lane: str, returned: Sequence[ReturnedFile]) -> list[str]:
        """Return the ids of the segments of `lane` that none of its `returned` files contains."""
        files = [file for file in returned if file.lane == lane]
        returned_indices = {unit_index for file in files for unit_index in file.matched_indices}
        # A unit that was rewritten, split or joined is present, and is reported as a conflict.
        unmatched_units = [unit for file in files for unit in file.unmatched_units]
        unmatched = {
            i: get_source_key(unit)
            for i, unit in enumerate(self._base)
            if i not in returned_indices
        }
        unmatched_text = "".join(unmatched.values())
        resegmented_text = "".join(
            [key for key in map(get_source_key, unmatched_units) if key in unmatched_text]
        )
        names = Counter(unit.name for unit in unmatched_units)
        for index, source in unmatched.items():
            if names[self._base[index].name] > 0 or source in resegmented_text:
                names[self._base[index].name] -= 1
                returned_indices.add(index)
        return [
            entry.id
            for unit_index, (unit, routed) in enumerate(self.units)
            for segment, entry in zip(unit.segments, routed, strict=True)
            if entry.lane_name == lane
            and unit_index not in returned_indices
            and segment.source.strip()
        ]

    def read_returned_file(self, given: Document, *, trusted: bool) -> ReturnedFile:
        job, original = self._job, self._document
        document = Document(given.content, given.name, original.source_lang, original.target_lang)
        markers = read_job_markers(document)
        marked_lanes = [lane for lane in job.used_lanes if job.get_marker(lane) in markers]
        returned = self._compare_document(document, marked_lanes[0] if marked_lanes else "")
        if not (marked_lanes or trusted) and (
            mismatch_reason := "it is stamped with another job's id"
            if markers
            else returned.find_mismatch_reason()
        ):
            raise InputError(
                f"{document.name} is from another job: {mismatch_reason}; "
                "--trust takes it all the same"
            )
        if len(marked_lanes) > 1:
            raise InputError(f"{document.name} holds several lanes: unpack it, and merge its files")
        returned.lane = marked_lanes[0] if marked_lanes else self._infer_lane(returned)
        if returned.is_wiped and not trusted:
            raise InputError(
                f"{document.name} came back wiped: {returned.wiped_count:,} of its "
                f"{returned.translated_count:,} open translations are empty or equal to their "
                "source; export it again, or pass --trust to merge its other edits"
            )
        return returned
