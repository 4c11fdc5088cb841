"""One-line descriptions of highlights."""

import re

from segscore.documents.xml.markup import NOT_XML
from segscore.results import Highlight, Result

_MAX_QUOTED_CHARACTERS = 80
_LINE_BREAK = re.compile("\r\n|[\r\n\x85\u2028\u2029]")


def _collapse_whitespace(text: str) -> str:
    return " ".join(re.sub(NOT_XML, " ", text).split())


def describe_highlight(result: Result, highlight: Highlight, quotation_marks: str = '""') -> str:
    text = result.source if highlight.side == "source" else result.target
    words = _collapse_whitespace(text[highlight.start : highlight.end])
    if highlight.message.startswith(f"“{words}”"):
        words = ""
    elif len(words) > _MAX_QUOTED_CHARACTERS:
        words = words[:_MAX_QUOTED_CHARACTERS] + "..."
    location = " in the source" if highlight.side == "source" else ""
    quoted = f" {quotation_marks[0]}{words}{quotation_marks[1]}" if words else ""
    kind = f"{highlight.severity.capitalize()} {highlight.category}"
    finding = _collapse_whitespace(f"{kind}{location}{quoted}: {highlight.message}")
    return f"{finding.removesuffix(':')} {describe_suggestion(highlight)}".rstrip()


def describe_suggestion(highlight: Highlight) -> str:
    """Return "" without a suggestion. Spaces are kept, since they may be the correction."""
    if highlight.suggestion is None:
        return ""
    if not highlight.suggestion:
        return "Suggestion: delete it."
    text = _LINE_BREAK.sub("↵", highlight.suggestion).replace("\t", "⇥")
    return f"Suggestion: “{re.sub(NOT_XML, ' ', text)}”"
