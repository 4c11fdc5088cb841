"""The exact checks on a merged document: unreviewed or new critical errors, and empty targets."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from segscore.planning.routing.job import LOCKED, RoutedSegment
from segscore.project import Project
from segscore.results import Highlight
from segscore.scoring.postprocessing.scores import build_unscored_result
from segscore.scoring.preprocessing.validation import build_skipped_result, is_scorable
from segscore.segments import Segment

_ROUTED_MESSAGE = "It had a critical highlight when it was routed."


@dataclass(frozen=True, slots=True)
class CriticalSegment:
    """A segment of the merged document whose error or empty target blocks its delivery."""

    id: str
    source: str
    target: str
    # "unreviewed": no editor changed or confirmed it. "introduced": an edit caused the error.
    # "untranslated": it is open, and was sent and merged without a target.
    reason: str
    messages: tuple[str, ...]


class SegmentReview(NamedTuple):
    """What the editors did to one segment of the merged document."""

    entry: RoutedSegment
    # The original's segments that cover the same source text.
    originals: Sequence[Segment]
    is_edited: bool = False
    is_confirmed: bool = False
    # Whether its target has new comment ranges or tracked changes.
    has_new_markup: bool = False
    shares_state: bool = False

    @property
    def is_reviewed(self) -> bool:
        return self.is_edited or self.is_confirmed


def _find_critical_highlights(segment: Segment, project: Project) -> dict[Hashable, Highlight]:
    """Keyed by category and highlighted text, which stay equal when other words are edited."""
    if is_scorable(segment):
        highlights = project.check_segment(segment)
    else:
        skipped = build_skipped_result(segment, build_unscored_result(segment, ""))
        highlights = project.filter_highlights(segment, skipped.highlights)
    return {
        (h.category, h.side, getattr(segment, h.side)[h.start : h.end]): h
        for h in highlights
        if h.severity == "critical"
    }


def _is_untranslated(segment: Segment, review: SegmentReview) -> bool:
    if review.entry.lane == LOCKED or any(s.target.strip() for s in review.originals):
        return False
    return not segment.target.strip() and any(map(str.isalnum, segment.source))


def _list_routed_messages(
    segment: Segment, entry: RoutedSegment, project: Project
) -> tuple[str, ...]:
    """Return the messages of the critical highlights in `entry` that are not dismissed."""
    # An older job records only the reason.
    if not entry.critical_highlights:
        return (_ROUTED_MESSAGE,) if entry.reason == "critical" else ()
    highlights = project.filter_highlights(segment, entry.critical_highlights)
    return tuple(h.message or _ROUTED_MESSAGE for h in highlights if h.severity == "critical")


def check_merged_segment(
    segment: Segment, review: SegmentReview, project: Project
) -> CriticalSegment | None:
    if project.decisions.is_accepted(segment):
        return None
    if _is_untranslated(segment, review):
        messages: tuple[str, ...] = ("The target is empty.",)
        return CriticalSegment(
            review.entry.id, segment.source, segment.target, "untranslated", messages
        )
    is_reviewed = review.is_reviewed
    if is_reviewed and not review.is_edited and segment.target.strip():
        return None
    highlights = _find_critical_highlights(segment, project)
    for original in review.originals if is_reviewed and highlights else ():
        for key in _find_critical_highlights(original, project):
            highlights.pop(key, None)
    messages = tuple(highlight.message for highlight in highlights.values())
    if not (messages or is_reviewed):
        messages = _list_routed_messages(segment, review.entry, project)
    if not messages:
        return None
    reason = "introduced" if is_reviewed else "unreviewed"
    return CriticalSegment(review.entry.id, segment.source, segment.target, reason, messages)
