"""The values that `templates/grades_feedback.html` shows for one student."""

from collections import Counter
from dataclasses import dataclass
from heapq import nlargest

from segscore.grading.alignment_search import measure_length
from segscore.grading.records import GradedDocument, GradedSegment
from segscore.grading.rubric import MAX_PART_POINTS
from segscore.results import WEAK_BELOW

_MAX_LINKED_SENTENCES = 3
# A smaller `comparison_points`, in either direction, gets no remark.
_MIN_REMARK_POINTS = 8


@dataclass(frozen=True)
class Feedback:
    name: str
    document: GradedDocument
    # The HTML id of the section, and the prefix of its rows' ids.
    anchor: str
    # The level of each rubric part.
    levels: dict[str, str]
    # Indices into `document.segments` of the weak translations that lost the most points.
    costliest_indices: list[int]
    # Highlights per category, in descending order of count.
    category_counts: list[tuple[str, int]]
    # One for each segment; empty if there is nothing to remark.
    remarks: list[str]


def _get_remark(segment: GradedSegment) -> str:
    if segment.comparison_points <= -_MIN_REMARK_POINTS:
        return "Marked down after comparison with the other translations of this sentence."
    if segment.comparison_points >= _MIN_REMARK_POINTS:
        return "Marked up after comparison with the other translations of this sentence."
    if segment.result.locked:
        return "Locked, and not counted."
    return "" if segment.marks else "Not counted."


def build_feedback(name: str, document: GradedDocument, anchor: str) -> Feedback:
    translated = [
        (index, segment.result, segment.marks.total)
        for index, segment in enumerate(document.segments)
        if segment.marks and segment.result.score is not None and not segment.result.locked
    ]
    lost_points = {
        index: (100 - total) * measure_length(result.source)
        for index, result, total in translated
        if total < WEAK_BELOW
    }
    categories = Counter(h.category for _, result, _ in translated for h in result.highlights)
    return Feedback(
        name,
        document,
        anchor,
        levels={part: document.marks.get_grade(part) for part in MAX_PART_POINTS}
        if document.marks
        else {},
        costliest_indices=nlargest(_MAX_LINKED_SENTENCES, lost_points, key=lost_points.__getitem__),
        category_counts=categories.most_common(),
        remarks=[_get_remark(segment) for segment in document.segments],
    )
