"""Check the text inside inline codes, such as an image's `alt` in XLIFF's `sub`."""

from collections.abc import Callable

from segscore.checks.segment_text import MAX_FINDINGS, SegmentText, quote_words
from segscore.checks.tags import get_adjacent_range
from segscore.results import Highlight
from segscore.segments import Segment


def check_sub_flows(
    segment: Segment, check_segment: Callable[[Segment], list[Highlight]]
) -> list[Highlight]:
    """Run `check_segment` on each code's `sub_text`, and highlight the word beside the code."""
    sources = {(c.id, c.kind): c.sub_text for c in segment.source_codes if c.sub_text.strip()}
    if not (sources and segment.target.strip()):
        return []
    target = SegmentText("target", segment.target, segment.target_lang)
    highlights: list[Highlight] = []
    for code in segment.target_codes:
        if (source_text := sources.pop((code.id, code.kind), None)) is None:
            continue
        span = get_adjacent_range(target, code)
        if code.sub_text.strip():
            flow = Segment(source_text, code.sub_text, segment.source_lang, segment.target_lang)
            prefix = f"In the text of the tag here, {quote_words(code.sub_text)}: "
            # Without a suggestion, which would replace the word beside the code.
            highlights += (
                target.create_highlight(
                    span, h.severity, h.category, h.confidence, prefix + h.message
                )
                for h in check_segment(flow)
            )
        else:
            message = f"The text of the tag here, {quote_words(source_text)}, is not translated."
            highlights.append(target.create_highlight(span, "major", "omission", 0.9, message))
        if len(highlights) >= MAX_FINDINGS:
            break
    return highlights
