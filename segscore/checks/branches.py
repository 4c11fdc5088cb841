"""Presents one branch of a message to the checks, and maps their findings back."""

import re
from collections.abc import Sequence
from dataclasses import replace

from segscore.checks.format_specifiers import check_format_specifiers, check_stray_braces
from segscore.checks.gettext_rules import check_gettext_rules
from segscore.checks.markup import check_markup
from segscore.checks.placeholders import (
    check_date_pattern,
    check_malformed_tokens,
    check_placeholders,
    check_protected_text,
)
from segscore.checks.segment_text import SegmentText
from segscore.messages.parser import Branch, BranchText, Message, is_gettext
from segscore.results import Highlight, Range
from segscore.segments import Code, Segment


def build_branch_segment(message: Message, branch: Branch) -> Segment:
    """Return `branch` as a segment of its own."""
    source_codes, target_codes = _select_codes(message, branch)
    return replace(
        message.segment,
        source=branch.source.mapped.text,
        target=branch.target.mapped.text,
        source_codes=source_codes,
        target_codes=target_codes,
        source_protected=(),
        target_protected=(),
    )


def _select_codes(message: Message, branch: Branch) -> tuple[tuple[Code, ...], tuple[Code, ...]]:
    """Mark as optional the codes in which a plural form may differ from its source form."""
    source, target = branch.source.codes, branch.target.codes
    if branch.plural_form is None:
        return source, target
    source_ids, target_ids = ({code.id for code in codes} for codes in (source, target))
    optional_ids = (target_ids - source_ids) & message.source_keys
    # XLIFF 2 gives the same placeholder another id in each branch.
    missing_ids = list(dict.fromkeys(code.id for code in source if code.id not in target_ids))
    optional_ids.update(missing_ids[: len(optional_ids)])
    if branch.plural_form.may_omit_count:
        omitted = [c.id for c in source if c.kind == "empty" and c.id not in target_ids]
        optional_ids.update(omitted[:1])
    source, target = (
        tuple(replace(c, is_optional=True) if c.id in optional_ids else c for c in codes)
        for codes in (source, target)
    )
    return source, target


def is_untranslated_form(message: Message, branch: Branch) -> bool:
    """Whether `branch` is an empty plural form of a target that has other forms."""
    source, target = branch.source.mapped.text.strip(), branch.target.mapped.text.strip()
    return bool(branch.plural_form and source and not target and message.segment.target.strip())


def check_syntax(
    message: Message, branch: Branch, source: SegmentText, target: SegmentText
) -> list[Highlight]:
    """Compare the tokens of `branch`, whose unmasked sides are `source` and `target`."""
    highlights = check_malformed_tokens(branch, target)
    highlights += check_placeholders(message, branch, source, target)
    highlights += check_format_specifiers(branch, source, target)
    highlights += check_stray_braces(branch, source, target)
    highlights += check_markup(branch, source, target)
    highlights += check_protected_text(branch, source, target)
    highlights += check_date_pattern(branch, source, target)
    if is_gettext(message.segment):
        highlights += check_gettext_rules(message.segment, source, target)
    return highlights


def list_masks(branch: Branch) -> tuple[list[Range], list[Range]]:
    """Return the ranges of the source and of the target that are not text."""
    return _list_side_masks(branch, branch.source), _list_side_masks(branch, branch.target)


def _list_side_masks(branch: Branch, side: BranchText) -> list[Range]:
    # The first character of "%%" stays, as the text that it stands for.
    masks = [
        Range(t.start + (t.kind == "escape" and t.rendering == side.mapped.text[t.start]), t.end)
        for t in side.tokens
        # The "% d" of "5% de" is text, although it is reported as a directive.
        if not (t.error and t.rendering == side.mapped.text[t.start : t.end])
    ]
    if branch.plural_form and not branch.shows_count(side):
        # "1 file" corresponds to "%d Datei".
        other = branch.target if side is branch.source else branch.source
        if branch.shows_count(other) or other.codes:
            pattern = rf"(?<![\d.,])(?:1|{branch.plural_form.sample_count})(?![.,]?\d)"
            if match := re.search(pattern, side.mapped.text):
                masks.append(Range(*match.span()))
    return masks


def restore_highlights(branch: Branch, highlights: Sequence[Highlight]) -> list[Highlight]:
    """Map `highlights` from the offsets of `branch` to those of its message."""
    restored = []
    for highlight in highlights:
        own, other = branch.source.mapped, branch.target.mapped
        if highlight.side == "target":
            own, other = other, own
        if highlight.start >= highlight.end:
            continue
        span = own.map_to_original(highlight.start, highlight.end)
        links = [link for link in highlight.links if link.start < link.end]
        # A suggestion must not overwrite syntax or an entity that the check did not see.
        is_verbatim = span.end - span.start == highlight.end - highlight.start
        restored.append(
            replace(
                highlight,
                start=span.start,
                end=span.end,
                links=tuple(other.map_to_original(link.start, link.end) for link in links),
                suggestion=highlight.suggestion if is_verbatim else None,
            )
        )
    return restored
