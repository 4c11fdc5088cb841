"""A file's segments with the translator's edits applied. Conflicting text is never lost."""

import hashlib
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal, Self, get_args

from segscore.documents import Change
from segscore.errors import InputError
from segscore.results import as_dict
from segscore.segments import Segment, State
from segscore.v1 import quality_pb2 as wire
from segscore.v1.messages import from_message
from segscore_web.storage import JsonRecord

# Why a target became a conflict. The values are stored in the journal.
# "replaced": an edit replaced it. "unplaced": its segment was removed, changed or locked.
# "overwritten": it was saved, and then another program changed the file.
# "exchanged": the translator restored another conflicting version over it.
ConflictReason = Literal["replaced", "unplaced", "overwritten", "exchanged"]
SerializedTarget = list[object]


def serialize_target(segment: Segment) -> SerializedTarget:
    """Return the target and inline codes of `segment` in the page's JSON form."""
    return [segment.target, [[code.offset, code.kind, code.id] for code in segment.target_codes]]


def parse_segment(record: JsonRecord) -> Segment:
    try:
        return from_message(Segment, wire.Segment(**record["segment"]))
    except KeyError, OverflowError, TypeError, ValueError:
        raise InputError("the request needs a valid Segment") from None


@dataclass(frozen=True)
class SegmentEdit:
    segment: Segment
    # The targets that this edit may overwrite. Overwriting any other is a conflict.
    replaces: tuple[SerializedTarget, ...]

    @classmethod
    def from_record(cls, record: JsonRecord) -> Self:
        segment, replaces = parse_segment(record), record.get("replaces")
        if not isinstance(replaces, list):
            raise InputError("an edit must list the targets that it replaces")
        if segment.state not in get_args(State):
            raise InputError(f"an edit's state must be one of {', '.join(get_args(State))}")
        return cls(segment, tuple(replaces))

    def to_record(self) -> JsonRecord:
        return {"segment": as_dict(self.segment), "replaces": list(self.replaces)}


def _is_applicable(edited: Segment, loaded: Segment) -> bool:
    known_codes = {(code.kind, code.id) for code in loaded.source_codes + loaded.target_codes}
    return (
        (edited.source, edited.target_lang) == (loaded.source, loaded.target_lang)
        and not (loaded.locked or loaded.do_not_translate)
        and all((code.kind, code.id) in known_codes for code in edited.target_codes)
    )


def _has_layout(codes: list[Any], segment: Segment) -> bool:
    """Whether the JSON `codes` have the offsets and kinds of `segment.target_codes`."""
    is_valid = all(isinstance(c, list) and len(c) == 3 and isinstance(c[2], str) for c in codes)
    layout = [[code.offset, code.kind] for code in segment.target_codes]
    return is_valid and [code[:2] for code in codes] == layout


def _migrate_code_ids(edit: SegmentEdit, loaded: Segment) -> SegmentEdit:
    """Update an edit that was stored while `loaded`'s target codes were read with other ids."""
    current = serialize_target(loaded)
    if current in edit.replaces or edit.segment.source_codes != loaded.source_codes:
        return edit
    source_keys = {(code.kind, code.id) for code in loaded.source_codes}
    for replaced in edit.replaces:
        match replaced:
            case [loaded.target, list(codes)] if _has_layout(codes, loaded):
                pairs = zip(codes, loaded.target_codes, strict=True)
                ids = {(new.kind, old[2]): new.id for old, new in pairs}
                # With equal sets of source ids, another program has reordered the tags.
                if ids.keys() <= source_keys:
                    continue
                target_codes = tuple(
                    replace(code, id=ids.get((code.kind, code.id), code.id))
                    for code in edit.segment.target_codes
                )
                segment = replace(edit.segment, target_codes=target_codes)
                return SegmentEdit(segment, (*edit.replaces, current))
    return edit


def _to_changes(edited: dict[str, Segment]) -> dict[str, Change]:
    return {id: Change(s.target, s.target_codes, s.state) for id, s in edited.items()}


class DocumentDraft:
    def __init__(self, segments: Iterable[Segment]) -> None:
        self._loaded = {segment.id: segment for segment in segments}
        self._saved: dict[str, Segment] = {}
        self.unsaved: dict[str, Segment] = {}
        # Conflicting versions by key, kept until the translator dismisses them.
        self.conflicts: dict[str, JsonRecord] = {}

    def _get_saved_segment(self, id: str) -> Segment:
        return self._saved.get(id) or self._loaded[id]

    def get_segment(self, id: str) -> Segment:
        return self.unsaved.get(id) or self._get_saved_segment(id)

    def find_segment(self, id: str) -> Segment | None:
        return self.get_segment(id) if id in self._loaded else None

    def iter_segments(self) -> Iterator[Segment]:
        return map(self.get_segment, self._loaded)

    def _add_conflict(self, segment: Segment, reason: ConflictReason) -> None:
        if segment.target.strip() or segment.target_codes:
            key = hashlib.sha256(
                ascii((segment.id, serialize_target(segment))).encode()
            ).hexdigest()[:16]
            self.conflicts[key] = {"key": key, "reason": reason, "segment": as_dict(segment)}

    def save_target_as_conflict(self, id: str) -> None:
        """Store the target of segment `id` as a conflict, before another version replaces it."""
        if id in self._loaded:
            self._add_conflict(self.get_segment(id), "exchanged")

    def _has_target(self, segment: Segment) -> bool:
        return segment.id in self._loaded and serialize_target(
            self.get_segment(segment.id)
        ) == serialize_target(segment)

    def apply_edit(self, edit: SegmentEdit) -> bool:
        """Apply `edit`. Return False if its segment was removed, changed or locked."""
        new, id = edit.segment, edit.segment.id
        if id not in self._loaded or not _is_applicable(new, self._loaded[id]):
            if not self._has_target(new):
                self._add_conflict(new, "unplaced")
            return False
        old = self.get_segment(id)
        if serialize_target(old) not in (serialize_target(new), *edit.replaces):
            self._add_conflict(old, "replaced")
        loaded = self._loaded[id]
        new = replace(
            old,
            target=new.target,
            target_codes=new.target_codes,
            state=new.state,
            # These are offsets into the loaded target.
            target_protected=loaded.target_protected if new.target == loaded.target else (),
        )
        self.unsaved[id] = new
        if new == self._get_saved_segment(id):
            del self.unsaved[id]
        return True

    def list_previous_versions(self) -> list[Segment]:
        """Return the loaded and saved versions of edited segments, for undo to restore states."""
        before = [self._loaded[id] for id in self._saved | self.unsaved]
        return before + [self._saved[id] for id in self.unsaved if id in self._saved]

    def get_unsaved_changes(self) -> dict[str, Change]:
        return _to_changes(self.unsaved)

    def _merge_unsaved(self, excluded_ids: Collection[str]) -> dict[str, Segment]:
        return self._saved | {id: s for id, s in self.unsaved.items() if id not in excluded_ids}

    def get_all_changes(self, excluded_ids: Collection[str]) -> dict[str, Change]:
        """Return the changes since loading, without the unsaved edits of `excluded_ids`.

        Every save thus starts from the same unmodified bytes.
        """
        return _to_changes(self._merge_unsaved(excluded_ids))

    def mark_saved(self, excluded_ids: Collection[str]) -> None:
        self._saved = self._merge_unsaved(excluded_ids)
        self.unsaved = {id: s for id, s in self.unsaved.items() if id in excluded_ids}

    def build_record(self, id: str) -> JsonRecord:
        if id not in self.unsaved:
            return {"undone": id}
        return SegmentEdit(
            self.unsaved[id], (serialize_target(self._get_saved_segment(id)),)
        ).to_record()

    def build_records(self) -> list[JsonRecord]:
        """Return a journal record for each conflict and each unsaved edit."""
        return [*self.conflicts.values(), *map(self.build_record, self.unsaved)]

    def restore_records(self, records: Iterable[JsonRecord]) -> None:
        latest: dict[str, SegmentEdit] = {}
        for record in records:
            if "key" in record:
                self.conflicts[record["key"]] = record
            elif "undone" in record:
                latest.pop(record["undone"], None)
            else:
                edit = SegmentEdit.from_record(record)
                latest[edit.segment.id] = edit
        for id, edit in latest.items():
            self.apply_edit(
                _migrate_code_ids(edit, self._loaded[id]) if id in self._loaded else edit
            )

    def apply_to_new_version(self, segments: Iterable[Segment]) -> DocumentDraft:
        """Return a draft with the same edits applied to `segments`, a newer version of the file."""
        newer = DocumentDraft(segments)
        newer.restore_records(self.build_records())
        for id, segment in self._saved.items():
            is_saved_edit = id not in self.unsaved and serialize_target(
                segment
            ) != serialize_target(self._loaded[id])
            if is_saved_edit and not newer._has_target(segment):
                newer._add_conflict(segment, "overwritten")
        return newer
