"""Compares a segment with its `memory_match`, which a daemon can do without the memory."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from segscore.checks.segment_text import SegmentText, quote_words
from segscore.memory.differences import Difference, find_differences
from segscore.memory.rates import build_key, normalize_wording
from segscore.memory.translation_memory import TranslationMemory
from segscore.results import Highlight, Range, Severity
from segscore.scoring.postprocessing.scores import build_unscored_result
from segscore.scoring.preprocessing.normalization import NormalizedSegment
from segscore.scoring.preprocessing.validation import is_scorable
from segscore.segments import Segment
from segscore.word_count import count_words
from segscore.words import find_word_ranges

CATEGORY = "memory"
# The translation of a shorter source, such as a button's label, often depends on its context.
_MIN_SENTENCE_WORDS = 4


def _compare_sides(segment: Segment) -> tuple[bool, bool]:
    """Return whether the source, and whether the target, has the wording of the match."""
    if not (match := segment.memory_match):
        return False, False
    return (
        normalize_wording(segment.source) == normalize_wording(match.source),
        normalize_wording(segment.target) == normalize_wording(match.target),
    )


def has_approved_wording(segment: Segment) -> bool:
    """Whether both sides of `segment` are identical to its match, apart from tags and spaces."""
    return all(_compare_sides(segment))


def _find_changed_spans(old: str, new: SegmentText) -> Difference:
    """Return the spans of `old` and `new` that cover all their differences. Neither is empty."""
    whole = Difference(Range(0, len(old)), new.trim_span())
    if not (differences := find_differences(old, new.text, new.language_code)):
        return whole
    first, last = differences[0], differences[-1]
    spans = Range(first.old.start, last.old.end), Range(first.new.start, last.new.end)
    if all(span.start < span.end for span in spans):
        return Difference(*spans)
    # An insertion or deletion is shown with the next word, or at the end with the previous one.
    widened = []
    for text, span in zip((old, new.text), spans, strict=True):
        words = find_word_ranges(text, new.language_code)
        before = [start for start, end in words if end <= span.start][-1:]
        after = [end for start, end in words if start >= span.end][:1]
        start = before[0] if before and not after else span.start
        widened.append(Range(start, after[0] if after else span.end))
    return Difference(*widened)


def _flag_unedited_match(segment: Segment, unit: Segment, percent: int) -> Highlight:
    source = SegmentText("source", segment.source, segment.source_lang)
    changed = _find_changed_spans(unit.source, source)
    old_words = quote_words(unit.source[changed.old.start : changed.old.end])
    message = f"An unedited {percent}% match: the memory's source has {old_words} here."
    # A source that differs only in case or punctuation may well have the same translation.
    if _extract_content(segment.source) == _extract_content(unit.source):
        return source.create_highlight(changed.new, "minor", CATEGORY, 0.5, message)
    return source.create_highlight(changed.new, "major", CATEGORY, 0.8, message)


def _flag_departure(segment: Segment, unit: Segment) -> Highlight:
    target = SegmentText("target", segment.target, segment.target_lang)
    changed = _find_changed_spans(unit.target, target)
    is_sentence = count_words(segment.source, segment.source_lang) >= _MIN_SENTENCE_WORDS
    is_reworded = _extract_content(segment.target) != _extract_content(unit.target)
    severity: Severity = "major" if is_sentence and is_reworded else "minor"
    message = "The memory has another translation of this source."
    highlight = target.create_highlight(changed.new, severity, CATEGORY, 0.4, message)
    return replace(highlight, suggestion=unit.target[changed.old.start : changed.old.end].strip())


def _extract_content(text: str) -> tuple[str, list[str]]:
    """Return the words and the digits of `text`, without case and punctuation."""
    return build_key(text), list(filter(str.isdigit, text))


def check_memory_match(normalized: NormalizedSegment) -> list[Highlight]:
    """Flag an unedited fuzzy match, or a target that departs from an exact match.

    The offsets refer to `normalized.segment`.
    """
    match = normalized.original.memory_match
    has_same_source, has_same_target = _compare_sides(normalized.original)
    if not match or has_same_source == has_same_target:
        return []
    unit = Segment(
        match.source, match.target, source_codes=match.source_codes, target_codes=match.target_codes
    )
    if not is_scorable(unit):
        return []
    unit = NormalizedSegment(unit).segment
    if has_same_source:
        return [_flag_departure(normalized.segment, unit)]
    return [_flag_unedited_match(normalized.segment, unit, match.percent)]


def iter_memory_findings(
    memory: TranslationMemory, segments: Iterable[Segment]
) -> Iterator[tuple[Segment, tuple[Highlight, ...]]]:
    """Yield each of `segments` that `check_memory_match` flags, with its highlights."""
    for segment in memory.attach_matches(segments):
        normalized = NormalizedSegment(segment)
        if findings := tuple(check_memory_match(normalized)):
            result = replace(build_unscored_result(segment, ""), highlights=findings)
            yield segment, normalized.restore_result(result).highlights
