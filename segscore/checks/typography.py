"""Run the checks of a target's written form: marks, spaces, capitals, names and spelling."""

from itertools import islice

from segscore.checks.accelerators import check_accelerators
from segscore.checks.capitalization import check_capitalization
from segscore.checks.characters import check_characters
from segscore.checks.doubled_words import check_doubled_words
from segscore.checks.glossary import Glossary
from segscore.checks.length_limits import check_length
from segscore.checks.names import check_names
from segscore.checks.overlap import has_overlap
from segscore.checks.paired_marks import check_brackets, check_quotes
from segscore.checks.punctuation import check_punctuation
from segscore.checks.scripts import check_script
from segscore.checks.segment_text import MAX_FINDINGS, SegmentText
from segscore.checks.spelling import check_spelling
from segscore.checks.surface_text import SurfaceText
from segscore.checks.whitespace import check_whitespace
from segscore.results import Highlight
from segscore.segments import Segment

_CHECKS = (
    *(check_characters, check_script, check_names, check_accelerators, check_brackets),
    *(check_quotes, check_doubled_words, check_punctuation, check_whitespace, check_capitalization),
)


def check_typography(
    segment: Segment,
    source_side: SegmentText,
    target_side: SegmentText,
    glossary: Glossary | None,
    existing: list[Highlight],
) -> list[Highlight]:
    """Return the typographic findings, except those on a fault that `existing` already reports."""
    if not (source_side.unmasked.strip() and target_side.unmasked.strip()):
        return []
    highlights = check_length(segment)
    # A target in the wrong language is retyped anyway.
    if any(h.category in ("untranslated", "language") and h.severity != "minor" for h in existing):
        return highlights
    if source_side.unmasked == target_side.unmasked and source_side.language != "zh":
        return highlights
    source = SurfaceText.from_side(source_side, segment.source_codes)
    target = SurfaceText.from_side(target_side, segment.target_codes)
    findings = [
        finding for check in _CHECKS for finding in islice(check(source, target), MAX_FINDINGS)
    ]
    reported = [h for h in existing if h.severity != "minor" or h.category == "tag"]
    findings = [h for h in findings if h.start < h.end and not has_overlap(h, reported)]
    serious = [finding for finding in findings if finding.severity != "minor"]
    findings = [h for h in findings if h in serious or not has_overlap(h, serious)]
    reported += (finding for finding in findings if finding.category in ("character", "name"))
    misspellings = islice(check_spelling(source, target, glossary), MAX_FINDINGS)
    return (
        highlights
        + findings
        + [finding for finding in misspellings if not has_overlap(finding, reported)]
    )
