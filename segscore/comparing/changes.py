"""The change between two versions of one segment."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from segscore.comparing.records import SegmentChange
from segscore.memory.differences import Difference, find_differences
from segscore.planning.routing.repetitions import get_target_key
from segscore.results import Highlight, Range, Result
from segscore.segments import Segment
from segscore.words import find_word_ranges


class ScoredSegment(NamedTuple):
    segment: Segment
    result: Result


def _count_word_edits(old: str, new: str, language: str) -> int:
    old_words, new_words = ([t[a:b] for a, b in find_word_ranges(t, language)] for t in (old, new))
    return Levenshtein.distance(old_words, new_words)


def _find_spacing_differences(old: str, new: str) -> list[Difference]:
    """Return the character differences of two texts that have the same words."""
    return [
        Difference(Range(op.src_start, op.src_end), Range(op.dest_start, op.dest_end))
        for op in Levenshtein.opcodes(old, new)
        if op.tag != "equal"
    ]


def _map_range(highlight: Highlight, edits: Sequence[tuple[Range, Range]]) -> tuple[int, int]:
    """Return the range of `highlight` in the other version, with the edits that it touches."""
    start, end = highlight.start, highlight.end
    for old, new in edits if highlight.side == "target" else ():
        shift = new.end - old.end
        if old.start <= highlight.start:
            start = new.start if highlight.start < old.end else highlight.start + shift
        if old.start < highlight.end:
            end = new.end if highlight.end <= old.end else highlight.end + shift
    return start, end


def _list_errors(result: Result) -> Iterable[Highlight]:
    return (h for h in result.highlights if h.severity != "minor" or not h.from_network)


def _list_unmatched_errors(
    result: Result, other: Result, edits: Sequence[tuple[Range, Range]]
) -> tuple[Highlight, ...]:
    """Return the errors of `result` that `other` lacks. `edits` lead from `result` to `other`."""

    def is_unmatched(highlight: Highlight) -> bool:
        is_touched = any(
            old.start <= highlight.end and highlight.start <= old.end for old, _ in edits
        )
        # The network's highlights on words that nobody edited vary with their context.
        if highlight.from_network and not (is_touched if highlight.side == "target" else edits):
            return False
        start, end = _map_range(highlight, edits)
        return not any(
            (h.side, h.category) == (highlight.side, highlight.category)
            and h.start <= end
            and start <= h.end
            for h in _list_errors(other)
        )

    return tuple(filter(is_unmatched, _list_errors(result)))


def build_change(
    file: str, before: ScoredSegment | None, after: ScoredSegment | None
) -> SegmentChange | None:
    """Return None if both versions exist, and have equal targets."""
    if before and after and get_target_key(before.segment) == get_target_key(after.segment):
        return None
    segment = next(filter(None, (after, before))).segment
    old, new = (side.segment.target if side else "" for side in (before, after))
    language = segment.target_lang
    differences = find_differences(old, new, language) or _find_spacing_differences(old, new)
    word_edits = character_edits = 0
    fixed: tuple[Highlight, ...] = ()
    introduced = tuple(_list_errors(after.result)) if after else ()
    if before and after:
        word_edits = _count_word_edits(old, new, language)
        character_edits = Levenshtein.distance(old, new)
        edits = [(difference.old, difference.new) for difference in differences]
        fixed = _list_unmatched_errors(before.result, after.result, edits)
        introduced = _list_unmatched_errors(after.result, before.result, [e[::-1] for e in edits])
    return SegmentChange(
        file,
        segment.id,
        "added" if not before else "removed" if not after else "tags" if old == new else "edited",
        segment.source,
        old,
        new,
        segment.source_lang,
        language,
        tuple(differences),
        word_edits,
        character_edits,
        before.result.score if before else None,
        after.result.score if after else None,
        fixed,
        introduced,
    )
