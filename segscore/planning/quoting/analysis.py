"""The analysis of a job: each segment's band, from the file, the memory and the job itself."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from segscore.memory.internal_matches import InternalMatcher
from segscore.memory.rates import EXACT_PERCENT, MIN_PERCENT
from segscore.planning.discount_schedule import REPETITION, DiscountSchedule, get_file_percent
from segscore.planning.quoting.options import QuoteOptions
from segscore.planning.untranslated import is_source_copy
from segscore.segments import Segment

NEW, CROSS_FILE_REPETITION = "new", "cross-file repetition"


class AnalyzedSegment(NamedTuple):
    # Without its `memory_match`, and without a target that only copies the source.
    segment: Segment
    # None for new work.
    band: str | None
    # Its row in the analysis: `band`, `NEW` or `CROSS_FILE_REPETITION`.
    category: str
    match_percent: float | None
    # The name of the memory that has a match, or "".
    memory: str
    # Whether it is a fuzzy match that the file does not state, so that its target may be MT.
    is_found_fuzzy: bool


def analyze_segments(
    segments: Iterable[Segment], grid: DiscountSchedule, options: QuoteOptions
) -> Iterator[AnalyzedSegment]:
    min_percent = max(grid.min_match_percent, MIN_PERCENT)
    matcher = InternalMatcher(min_percent) if options.internal_matches else None
    if options.memory:
        segments = options.memory.attach_best_matches(segments, min_percent)
    for segment in segments:
        is_open = not (segment.locked or segment.do_not_translate)
        internal_percent = matcher.add_segment(segment) if matcher and is_open else 0
        is_cross_file = grid.get_last_file(segment) not in (None, segment.file)
        band = grid.assign_band(segment, internal_percent)
        match, file_percent = segment.memory_match, get_file_percent(segment)
        percent = max(file_percent, match.percent if match else 0, internal_percent)
        is_match = is_open and band not in (None, REPETITION)
        target = "" if is_source_copy(segment) else segment.target
        yield AnalyzedSegment(
            replace(
                segment,
                target=target,
                target_codes=segment.target_codes if target else (),
                memory_match=None,
            ),
            band,
            CROSS_FILE_REPETITION if band == REPETITION and is_cross_file else band or NEW,
            percent if is_match else None,
            match.memory if match else "",
            is_match and file_percent < percent < EXACT_PERCENT,
        )
