"""Run every check on each branch of a segment, in order. A new check is called from here."""

from collections.abc import Sequence

from segscore.checks.addresses import check_addresses, find_addresses
from segscore.checks.ambiguous_units import check_ambiguous_units
from segscore.checks.branches import (
    build_branch_segment,
    check_syntax,
    is_untranslated_form,
    list_masks,
    restore_highlights,
)
from segscore.checks.discounts import check_discounts
from segscore.checks.frequencies import check_frequencies
from segscore.checks.glossary import Glossary
from segscore.checks.identical_plurals import check_identical_plurals
from segscore.checks.notations import check_chemical_formulas, check_ratios
from segscore.checks.overlap import has_overlap
from segscore.checks.plurals import check_structure
from segscore.checks.quantities.check import check_quantities
from segscore.checks.repetition import check_repetition
from segscore.checks.segment_text import SegmentText
from segscore.checks.sub_flows import check_sub_flows
from segscore.checks.tags import check_tags
from segscore.checks.terminology import check_terms
from segscore.checks.typography import check_typography
from segscore.checks.untranslated import check_copy, check_empty, is_copy
from segscore.checks.wrong_language import check_language
from segscore.messages.keys import METADATA_KEYS
from segscore.messages.parser import Branch, Message, parse_message
from segscore.results import EMPTY_PLURAL_FORM, Highlight, Range
from segscore.segments import Segment


def check_segment(segment: Segment, glossary: Glossary | None) -> list[Highlight]:
    return check_message(parse_message(segment), glossary)


def check_message(message: Message, glossary: Glossary | None) -> list[Highlight]:
    if message.segment.source in METADATA_KEYS:
        return []
    if message.branches:
        highlights = check_structure(message) + check_identical_plurals(message)
        # The placeholders of a message with a broken structure cannot be compared.
        is_broken = any(highlight.severity == "critical" for highlight in highlights)
        for branch in message.branches:
            findings = _check_branch(message, branch, glossary, is_broken)
            highlights += restore_highlights(branch, findings)
    else:
        highlights = _check_text(message.segment, (), (), glossary)
    highlights += check_sub_flows(message.segment, lambda flow: check_segment(flow, glossary))
    # Text that several branches share is reported once.
    return sorted(dict.fromkeys(highlights), key=lambda h: (h.side, h.start, h.end))


def _check_branch(
    message: Message, branch: Branch, glossary: Glossary | None, is_broken: bool
) -> list[Highlight]:
    segment = build_branch_segment(message, branch)
    source = SegmentText("source", segment.source, segment.source_lang)
    target = SegmentText("target", segment.target, segment.target_lang)
    if is_untranslated_form(message, branch):
        return [source.create_highlight(None, "critical", "omission", 1.0, EMPTY_PLURAL_FORM)]
    highlights = [] if is_broken else check_syntax(message, branch, source, target)
    # A syntax error often looks like a typographic one too.
    errors = [h for h in highlights if h.side == "target" and h.severity != "minor"]
    errors = [h for h in errors if h.end - h.start < len(segment.target.strip())]
    reported = {(h.side, h.start, h.end) for h in highlights}
    return highlights + [
        h
        for h in _check_text(segment, *list_masks(branch), glossary)
        if h.severity != "minor"
        or not ((h.side, h.start, h.end) in reported or has_overlap(h, errors))
    ]


def _check_numbers(source: SegmentText, target: SegmentText) -> list[Highlight]:
    """Of overlapping highlights, keep the earlier one only if it is critical."""
    highlights, source, target = check_discounts(source, target)
    highlights += check_quantities(source, target)
    for check in (check_ambiguous_units, check_ratios, check_chemical_formulas, check_frequencies):
        if findings := check(source, target):
            errors = [h for h in highlights if h.severity == "critical"]
            findings = [h for h in findings if not has_overlap(h, errors)]
            highlights = [h for h in highlights if not has_overlap(h, findings)] + findings
    return highlights


def _check_text(
    segment: Segment,
    source_masks: Sequence[Range],
    target_masks: Sequence[Range],
    glossary: Glossary | None,
) -> list[Highlight]:
    """Check plain prose, or one branch as a `segment` whose syntax lies in the masks."""
    source = SegmentText("source", segment.source, segment.source_lang)
    target = SegmentText("target", segment.target, segment.target_lang)
    highlights = check_tags(source, segment.source_codes, target, segment.target_codes)
    addresses = find_addresses(source), find_addresses(target)
    highlights += check_addresses(source, addresses[0], target, addresses[1])
    # The 2 of "{2}" is not a number, and an address is not a word in any language.
    source = source.mask_spans([*source_masks, *addresses[0]])
    target = target.mask_spans([*target_masks, *addresses[1]])

    highlights += _check_numbers(source, target)
    untranslated = check_empty(source, target, segment.target) or (
        check_copy(source, target, glossary)
        if is_copy(source, target)
        else check_language(source, target)
    )
    highlights += untranslated
    highlights += check_repetition(source, target)
    if glossary and all(highlight.severity == "minor" for highlight in untranslated):
        highlights += check_terms(source, target, glossary)
    return highlights + check_typography(segment, source, target, glossary, highlights)
