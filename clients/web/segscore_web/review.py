"""The page's access to the project's settings and decisions."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from google.protobuf import json_format

from segscore.errors import InputError
from segscore.project import Project
from segscore.project.decisions import format_relative_path
from segscore.results import WEAK_BELOW, Highlight
from segscore.segments import Segment
from segscore.v1 import quality_pb2 as wire
from segscore.v1.messages import from_message
from segscore_web.draft import SegmentEdit, parse_segment, serialize_target
from segscore_web.job import EditorJob
from segscore_web.storage import JsonRecord
from segscore_web.workspace import format_error

# The page computes this check itself, since the daemon scores each segment alone.
_INCONSISTENCY = "inconsistency"


def _parse_highlight(record: JsonRecord) -> Highlight:
    try:
        highlight = from_message(
            Highlight, json_format.ParseDict(record["highlight"], wire.Highlight())
        )
    except json_format.ParseError, KeyError, TypeError, ValueError:
        raise InputError("a dismissal needs a valid Highlight") from None
    if highlight.side not in ("source", "target"):
        raise InputError("a highlight's side must be source or target")
    return highlight


def _format_note(project: Project, job: EditorJob) -> str:
    """Return the `note` that identifies the decisions made in the editor for `job`."""
    root = project.decisions.path and project.decisions.path.parent
    return f"Made in the editor for {format_relative_path(str(job.output.resolve()), root)}"


def _withdraw_decisions(project: Project, job: EditorJob, versions: Sequence[Segment]) -> bool:
    """Undo the editor's decisions about `versions`, unless a segment of `job` still matches.

    Return whether any decision was undone.
    """
    store, note = project.decisions, _format_note(project, job)
    store.refresh()
    sources = {d.id: s.source for s in versions for d in store.find_decisions(s) if d.note == note}
    if not sources:
        return False
    affected_sources = set(sources.values())
    segments = (s for _, s in job.list_segments() if s.source in affected_sources)
    used_ids = {d.id for segment in segments for d in store.find_decisions(segment)}
    return bool(store.undo_decisions(sources.keys() - used_ids))


def apply_edits(
    project: Project, job: EditorJob, tab: str, edits: Sequence[SegmentEdit]
) -> JsonRecord:
    """Store `edits`, and withdraw the editor's decisions about the targets that they replace."""
    replaced = {
        edit.segment.id: previous
        for edit in edits
        if (previous := job.find_segment(edit.segment.id))
        and serialize_target(previous) != serialize_target(edit.segment)
    }
    job.store_edits(tab, edits)
    try:
        revision = get_decisions_revision(project)
        if _withdraw_decisions(project, job, list(replaced.values())):
            return {"withdrawal": {"previous_revision": revision, "ids": list(replaced)}}
    except (InputError, OSError) as error:
        # The edits are stored, so the request must not fail.
        job.show_notice(f"No decision about the edited text was withdrawn: {format_error(error)}.")
    return {}


def apply_decision(project: Project, job: EditorJob, request: JsonRecord) -> JsonRecord:
    """Accept the `segment` of `request`, dismiss its `highlight`, or undo all its decisions."""
    store, note = project.decisions, _format_note(project, job)
    segment = parse_segment(request)
    # A decision names the segment as `segscore score OUTPUT` does.
    workspace, segment_id = job.resolve_id(segment.id)
    segment = replace(segment, id=segment_id, file=str(workspace.file.output))
    match request.get("action"):
        case "accept":
            decisions = [store.accept_segment(segment, note)]
        case "dismiss":
            decisions = [store.dismiss_highlight(segment, _parse_highlight(request), note)]
        case "undo":
            store.refresh()
            decisions = store.undo_decisions(d.id for d in store.find_decisions(segment))
        case _:
            raise InputError("action must be accept, dismiss or undo")
    # An edit of `segment` can reach the server before the decision does.
    _withdraw_decisions(project, job, [segment])
    return {"decision_count": len(decisions)}


def get_decisions_revision(project: Project) -> str:
    """Return a value that changes when any process changes a decision."""
    statuses = (path.stat() for path in project.decisions.paths if path.exists())
    return " ".join(f"{status.st_mtime_ns}:{status.st_size}" for status in statuses)


def get_review_settings(project: Project, segments: Iterable[tuple[str, Segment]]) -> JsonRecord:
    """`segments` are the job's, each with its id on the page."""
    settings, store = project.settings, project.decisions
    has_dismissals = any(d.category == _INCONSISTENCY for d in store.list_decisions())
    return {
        "weak_below": WEAK_BELOW if settings.weak_below is None else settings.weak_below,
        "inconsistency_level": settings.checks.get(_INCONSISTENCY) or "minor",
        "consistent_ids": [
            page_id
            for page_id, segment in (segments if has_dismissals else ())
            if any(d.category == _INCONSISTENCY for d in store.find_decisions(segment))
        ],
    }
