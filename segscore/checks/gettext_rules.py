"""The rules of `msgfmt -c` that concern neither placeholders nor plural forms."""

import re
from dataclasses import replace
from xml.parsers import expat

from segscore.checks.segment_text import SegmentText
from segscore.results import Highlight, Range
from segscore.segments import Segment


def check_gettext_rules(
    segment: Segment, source: SegmentText, target: SegmentText
) -> list[Highlight]:
    """Check one form of a PO entry."""
    if not target.text.strip():
        return []
    highlights = _check_newlines(source, target)
    if "kde-kuit-format" in segment.format_flags and _is_xml(source.text) > _is_xml(target.text):
        message = "KUIT markup must be well-formed XML."
        highlights.append(target.create_highlight(None, "major", "tag", 0.95, message))
    if "qt-format" in segment.format_flags and not re.search(r"%L|%[0-9]{2}", source.text):
        message = "msgfmt allows “%L” only if the source has it."
        highlights += [
            target.create_highlight(Range(*match.span()), "major", "tag", 0.95, message)
            for match in re.finditer(r"%(?:L[0-9]|0[0-9])", target.text)
        ][:1]
    return highlights


def _check_newlines(source: SegmentText, target: SegmentText) -> list[Highlight]:
    highlights = []
    text = target.trim_span()
    for verb, has_newline, offset in (
        ("start", str.startswith, text.start),
        ("end", str.endswith, text.end - 1),
    ):
        is_expected = has_newline(source.text, "\n")
        if is_expected == has_newline(target.text, "\n"):
            continue
        sides = ("source", "target") if is_expected else ("target", "source")
        message = f"The {sides[0]} {verb}s with a line break, and the {sides[1]} does not."
        highlight = target.create_highlight(
            Range(offset, offset + 1), "major", "tag", 0.95, message
        )
        if is_expected and target.text == target.text.strip():
            character = target.text[offset]
            suggestion = f"\n{character}" if verb == "start" else f"{character}\n"
            highlight = replace(highlight, suggestion=suggestion)
        highlights.append(highlight)
    return highlights


def _is_xml(text: str) -> bool:
    """KUIT allows a bare "&", which marks a keyboard shortcut."""
    try:
        expat.ParserCreate().Parse(f"<a>{text.replace('&', '')}</a>".encode(errors="replace"), True)
    except expat.ExpatError:
        return False
    return True
