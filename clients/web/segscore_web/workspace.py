"""One open document: its file, its journal and its browser tabs. Not thread-safe."""

import time
from collections.abc import Sequence
from pathlib import Path

from segscore.errors import InputError
from segscore_web.draft import DocumentDraft, SegmentEdit
from segscore_web.storage import JsonLinesLog, JsonRecord
from segscore_web.working_file import WorkingFile

JOURNAL_VERSION = 1
# Saving a large file takes a second of CPU time, so autosave waits for this much idle time.
AUTOSAVE_SECONDS = 30


def format_error(error: InputError | OSError) -> str:
    return f"{error.filename}: {error.strerror}" if isinstance(error, OSError) else str(error)


class EditorWorkspace:
    def __init__(self, file: WorkingFile, directory: Path) -> None:
        self.file = file
        self.draft = DocumentDraft(file.open_and_validate())
        self._journal = JsonLinesLog(directory / "journal.jsonl", JOURNAL_VERSION)
        self.draft.restore_records(self._journal.read_records())
        self._rewrite_journal()
        self._synced_tabs: set[str] = set()
        self._edited_at = time.monotonic() if self.draft.unsaved else None
        self._read_error = self._write_error = self.notice = ""
        # Maps the segment id of each edit that the format cannot store to the error message.
        self._rejected_edits = file.find_unwritable_changes(self.draft.get_unsaved_changes())
        if file.path.stat().st_mtime < file.original.stat().st_mtime:
            self._notify_newer_original()

    def _rewrite_journal(self) -> None:
        self._journal.replace_records(self.draft.build_records())

    def _notify_newer_original(self) -> None:
        self.notice = (
            f"{self.file.original.name} has changed since it was copied. You are editing "
            f"{self.file.output.name}, which lacks those changes."
        )

    def _get_error_message(self) -> str:
        if self._read_error or self._write_error or not self._rejected_edits:
            return self._read_error or self._write_error
        (id, cause), *others = self._rejected_edits.items()
        more = f" Segments with such edits: {len(self._rejected_edits):,}." if others else ""
        return (
            f"The edit to the segment with ID {id} cannot be saved: {cause}.{more} "
            "Your edits are kept, and the other segments are saved as usual."
        )

    def get_status(self, tab: str) -> JsonRecord:
        return {
            "stale": tab not in self._synced_tabs,
            "unsaved": len(self.draft.unsaved),
            "saved": self.file.output.exists(),
            "problem": self._get_error_message(),
            "refused": self._rejected_edits,
            "notice": self.notice,
        }

    @property
    def needs_saving(self) -> bool:
        return bool(self.draft.unsaved or self._write_error) or not self.file.output.exists()

    def mark_synced(self, tab: str) -> None:
        """Record that `tab` has received the current segments."""
        self._synced_tabs.add(tab)

    def store_edits(self, tab: str, edits: Sequence[SegmentEdit]) -> None:
        """Apply `edits` from `tab`, and sync them to the journal before returning."""
        if not edits:
            return
        conflict_keys = set(self.draft.conflicts)
        applied_ids = [edit.segment.id for edit in edits if self.draft.apply_edit(edit)]
        for id in applied_ids:
            self._rejected_edits.pop(id, None)
        self._edited_at = time.monotonic()
        if len(applied_ids) == len(edits) and conflict_keys == self.draft.conflicts.keys():
            self._synced_tabs &= {tab}
            self._journal.append_records(map(self.draft.build_record, applied_ids))
        else:
            self._synced_tabs.clear()
            self._rewrite_journal()

    def save_target_as_conflict(self, id: str) -> None:
        self.draft.save_target_as_conflict(id)
        self._synced_tabs.clear()
        self._rewrite_journal()

    def dismiss_item(self, key: str) -> None:
        """Discard the conflict with `key` or, if `key` is empty, the notice."""
        if not key:
            self.notice = ""
        elif self.draft.conflicts.pop(key, None):
            self._synced_tabs.clear()
            self._rewrite_journal()

    def _reload_if_changed(self) -> None:
        self._read_error = ""
        try:
            if not self.file.has_external_changes():
                return
            self.draft = self.draft.apply_to_new_version(self.file.read_segments())
            self._rejected_edits = self.file.find_unwritable_changes(
                self.draft.get_unsaved_changes()
            )
        except (InputError, OSError) as error:
            self._read_error = (
                f"The file changed on disk and cannot be read ({format_error(error)}). "
                "Your edits are kept, and can be saved once the file is repaired or moved away."
            )
            return
        self.notice = (
            f"{self.file.path.name} changed on disk. It was loaded again, with your edits."
        )
        self._synced_tabs.clear()
        self._rewrite_journal()

    def _write_changes(self) -> None:
        try:
            self.file.write_changes(self.draft.get_all_changes(excluded_ids=self._rejected_edits))
        except InputError:
            self._rejected_edits = self.file.find_unwritable_changes(
                self.draft.get_unsaved_changes()
            )
            self.file.write_changes(self.draft.get_all_changes(excluded_ids=self._rejected_edits))

    def save_document(self) -> str:
        """Write the output file. Return an error message, or "" if every edit was saved."""
        self._edited_at = None
        self.file.poll_metadata_change()
        self._reload_if_changed()
        if self._read_error:
            return self._read_error
        try:
            self._write_changes()
        except (InputError, OSError) as error:
            self._write_error = f"Not saved: {format_error(error)}. Your edits are kept."
            return self._write_error
        self._write_error = ""
        self.draft.mark_saved(excluded_ids=self._rejected_edits)
        self._rewrite_journal()
        return self._get_error_message()

    def poll_and_autosave(self) -> bool:
        """Return whether the output was written."""
        if self.file.poll_metadata_change():
            self._reload_if_changed()
        if self.file.poll_original_change():
            self._notify_newer_original()
        is_idle = self._edited_at and time.monotonic() - self._edited_at > AUTOSAVE_SECONDS
        return bool(is_idle and self.draft.unsaved) and not self.save_document()
