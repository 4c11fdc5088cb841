"""Results as HTML. Weblate puts it in a paragraph, so it has inline elements only."""

from collections.abc import Sequence
from html import escape
from itertools import pairwise

from segscore_weblate.results import WeblateHighlight, WeblateResult
from segscore_weblate.segments import WeblateSegment

# By descending severity. The tints are translucent, to suit Weblate's light and dark themes.
_STYLE_BY_SEVERITY = {
    "critical": "border-bottom:3px solid #d9342b;background:#d9342b30",
    "major": "border-bottom:2px solid #e06c00;background:#e06c0030",
    "minor": "border-bottom:2px dotted #b08d00;background:none",
}


def _render_block(html: str, attributes: str = "") -> str:
    return f'<span style="display:block;margin-bottom:.5em"{attributes}>{html}</span>'


def _render_title(highlight: WeblateHighlight) -> str:
    return escape(f"{highlight.severity.capitalize()} {highlight.category}")


def _render_highlights(text: str, highlights: Sequence[WeblateHighlight]) -> str:
    boundaries = {0, len(text)}.union(
        *((highlight.start, highlight.end) for highlight in highlights)
    )
    html = ""
    for start, end in pairwise(sorted(boundaries)):
        words = escape(text[start:end])
        covering = [h for h in highlights if h.start <= start and end <= h.end]
        if style := next(
            (
                _STYLE_BY_SEVERITY[s]
                for s in _STYLE_BY_SEVERITY
                for h in covering
                if h.severity == s
            ),
            None,
        ):
            title = "\n".join(f"{_render_title(h)}: {escape(h.message)}" for h in covering)
            words = f'<mark style="{style};color:inherit;padding:0" title="{title}">{words}</mark>'
        html += words
    return html


def _render_form(segment: WeblateSegment, result: WeblateResult, label: str) -> str:
    if result.score is None:
        html = _render_block(f"{label}Nothing to judge.")
    else:
        # Rounded down, so that a score under the threshold never reads as the threshold.
        html = _render_block(
            f"{label}<strong>{int(result.score)}/100</strong>, {escape(result.grade)}"
        )
    for side, text in (("source", segment.source), ("target", segment.target)):
        if highlights := [highlight for highlight in result.highlights if highlight.side == side]:
            html += _render_block(_render_highlights(text, highlights), ' dir="auto"')
            for highlight in highlights:
                line = f"<strong>{_render_title(highlight)}:</strong> {escape(highlight.message)}"
                html += _render_block(f"<small>{line}</small>")
    return html + "".join(
        _render_block(f"<em>{escape(warning)}</em>") for warning in result.warnings
    )


def render_description(segments: Sequence[WeblateSegment], results: Sequence[WeblateResult]) -> str:
    """Render `results`. `segments` has one entry for each plural form of the string."""
    return "".join(
        _render_form(segment, result, f"Form {number}: " if len(segments) > 1 else "")
        for number, (segment, result) in enumerate(zip(segments, results, strict=True), 1)
    )
