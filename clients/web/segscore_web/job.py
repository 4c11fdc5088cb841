"""The files of one editing session, presented to the page as one list of segments."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from itertools import groupby
from pathlib import Path

from segscore.segments import Segment
from segscore_exporters.direction import get_text_direction
from segscore_web.draft import SegmentEdit
from segscore_web.storage import JsonRecord
from segscore_web.workspace import EditorWorkspace

_SEGMENT_DEFAULTS = asdict(Segment("", ""))


def _select_set_fields(segment: Segment) -> JsonRecord:
    """Omit the fields with `_SEGMENT_DEFAULTS`, which halves the size of a typical document."""
    return {
        name: value
        for name, default in _SEGMENT_DEFAULTS.items()
        if (value := getattr(segment, name)) != default
    }


def _prefix_id(record: JsonRecord, prefix: str) -> JsonRecord:
    return record | {"id": prefix + record["id"]} if prefix else record


class EditorJob:
    """`workspaces` is keyed by the prefix that a file's segment ids have on the page.

    That is "" if `original` is a file, and otherwise the file's relative path and a slash.
    Not thread-safe.
    """

    def __init__(
        self, original: Path, output: Path, workspaces: dict[str, EditorWorkspace]
    ) -> None:
        self.original, self.output, self.workspaces = original, output, workspaces

    @property
    def unsaved_count(self) -> int:
        return sum(len(workspace.draft.unsaved) for workspace in self.workspaces.values())

    @property
    def conflict_count(self) -> int:
        return sum(len(workspace.draft.conflicts) for workspace in self.workspaces.values())

    @property
    def notice(self) -> str:
        return next((w.notice for w in self.workspaces.values() if w.notice), "")

    def resolve_id(self, page_id: str) -> tuple[EditorWorkspace, str]:
        """Return the workspace of `page_id` and the id within it.

        An id whose file has left the job goes to the first workspace, as a conflict.
        """
        for length in (0, *(i + 1 for i, character in enumerate(page_id) if character == "/")):
            if workspace := self.workspaces.get(page_id[:length]):
                return workspace, page_id[length:]
        return next(iter(self.workspaces.values())), page_id

    def find_segment(self, page_id: str) -> Segment | None:
        workspace, id = self.resolve_id(page_id)
        return workspace.draft.find_segment(id)

    def show_notice(self, notice: str) -> None:
        next(iter(self.workspaces.values())).notice = notice

    def list_segments(self) -> list[tuple[str, Segment]]:
        """Return each current segment with its id on the page."""
        return [
            (prefix + segment.id, segment)
            for prefix, workspace in self.workspaces.items()
            for segment in workspace.draft.iter_segments()
        ]

    def get_status(self, tab: str) -> JsonRecord:
        statuses = {prefix: w.get_status(tab) for prefix, w in self.workspaces.items()}
        problems = (
            f"{p[:-1]}: " * bool(p) + s["problem"] for p, s in statuses.items() if s["problem"]
        )
        return {
            "stale": any(status["stale"] for status in statuses.values()),
            "unsaved": self.unsaved_count,
            "saved": all(status["saved"] for status in statuses.values()),
            "problem": next(problems, ""),
            "refused": {
                prefix + id: cause
                for prefix, status in statuses.items()
                for id, cause in status["refused"].items()
            },
            "notice": self.notice,
        }

    def _list_file_starts(self) -> dict[str, str]:
        """Map the page id of the first segment of each file, or package member, to its name."""
        starts = {}
        for prefix, workspace in self.workspaces.items():
            ids = (segment.id for segment in workspace.draft.iter_segments())
            for member, member_ids in groupby(ids, workspace.file.get_member_name):
                starts[prefix + next(member_ids)] = (prefix + member).removesuffix("/")
        return starts if len(starts) > 1 else {}

    def get_document(self, tab: str) -> JsonRecord:
        """The result contains dataclasses, which `as_dict` converts for JSON."""
        segments, earlier, conflicts, edited_ids = [], [], [], []
        for prefix, workspace in self.workspaces.items():
            workspace.mark_synced(tab)
            draft = workspace.draft
            for segment in draft.iter_segments():
                segments.append(_prefix_id(_select_set_fields(segment), prefix))
                if workspace.file.is_edited(segment):
                    edited_ids.append(prefix + segment.id)
            versions = draft.list_previous_versions()
            earlier += [_prefix_id(_select_set_fields(s), prefix) for s in versions]
            conflicts += [
                c | {"key": prefix + c["key"], "segment": _prefix_id(c["segment"], prefix)}
                for c in draft.conflicts.values()
            ]
        languages = {s.get(name, "") for s in segments for name in ("source_lang", "target_lang")}
        return {
            "name": self.original.absolute().name,
            "output": self.output.absolute().name,
            "defaults": _SEGMENT_DEFAULTS,
            "segments": segments,
            "earlier": earlier,
            "edited_ids": edited_ids,
            "file_starts": self._list_file_starts(),
            "directions": {code: get_text_direction(code) for code in languages},
            "aside": conflicts,
        }

    def store_edits(self, tab: str, edits: Sequence[SegmentEdit]) -> None:
        edits_by_workspace: dict[EditorWorkspace, list[SegmentEdit]] = {}
        for edit in edits:
            workspace, id = self.resolve_id(edit.segment.id)
            if id != edit.segment.id:
                edit = replace(edit, segment=replace(edit.segment, id=id))
            edits_by_workspace.setdefault(workspace, []).append(edit)
        for workspace, own_edits in edits_by_workspace.items():
            workspace.store_edits(tab, own_edits)

    def save_target_as_conflict(self, page_id: str) -> None:
        workspace, id = self.resolve_id(page_id)
        workspace.save_target_as_conflict(id)

    def dismiss_item(self, page_key: str) -> None:
        """Discard the conflict with `page_key` or, if that is empty, the displayed notice."""
        if page_key:
            workspace, key = self.resolve_id(page_key)
            workspace.dismiss_item(key)
        elif notified := [w for w in self.workspaces.values() if w.notice]:
            notified[0].dismiss_item("")

    def save_documents(self) -> str:
        """Write each output that is outdated or missing. Return the first error message, or ""."""
        problems = [w.save_document() for w in self.workspaces.values() if w.needs_saving]
        return next(filter(None, problems), "")

    def poll_and_autosave(self) -> None:
        saved = [workspace.poll_and_autosave() for workspace in self.workspaces.values()]
        # An output directory always holds the whole job.
        for workspace in self.workspaces.values() if any(saved) else ():
            if not workspace.file.output.exists():
                workspace.save_document()
