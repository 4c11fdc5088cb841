"""Inline codes that a translation moved to another segment of the same unit."""

from collections import Counter
from dataclasses import replace

from segscore.segments import Code, Segment

type _CodeCounts = Counter[tuple[str, str]]


def _count_codes(codes: tuple[Code, ...]) -> _CodeCounts:
    return Counter((code.id, code.kind) for code in codes)


def _mark_codes(
    codes: tuple[Code, ...], unmatched: _CodeCounts, moved: _CodeCounts
) -> tuple[Code, ...]:
    """Mark the `codes` that are in both counters, and decrement both for each."""
    marked = []
    for code in codes:
        key = code.id, code.kind
        is_moved = unmatched[key] > 0 and moved[key] > 0
        unmatched[key] -= is_moved
        moved[key] -= is_moved
        marked.append(replace(code, is_optional=True) if is_moved else code)
    return tuple(marked)


def mark_moved_codes(segments: list[Segment]) -> list[Segment]:
    """Mark as optional each code that one target of `segments` lacks and another one adds."""
    if not any(segment.target_codes for segment in segments):
        return segments
    counts = [(_count_codes(s.source_codes), _count_codes(s.target_codes)) for s in segments]
    missing = [in_source - in_target for in_source, in_target in counts]
    added = [in_target - in_source for in_source, in_target in counts]
    moved_out = Counter(key for keys in missing for key in keys.elements())
    moved_out &= Counter(key for keys in added for key in keys.elements())
    if not moved_out:
        return segments
    moved_in = moved_out.copy()
    return [
        replace(
            segment,
            source_codes=_mark_codes(segment.source_codes, missing[index], moved_out),
            target_codes=_mark_codes(segment.target_codes, added[index], moved_in),
        )
        for index, segment in enumerate(segments)
    ]
