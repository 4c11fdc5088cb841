"""One side of a segment as the typographic checks read it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from segscore.checks.segment_text import SegmentText
from segscore.results import Highlight, Range, Severity
from segscore.segments import Code

# Stands for each character of a placeholder, of markup and of an address.
MASK = "\ufffc"
_CONFIDENCE = 0.7
# Scripts whose punctuation differs from that of Latin script, each with its main language.
_SCRIPT_LETTER = re.compile(
    "(?P<th>[ก-๛]{3})|(?P<lo>[ກ-ໟ]{3})|(?P<el>[ά-ώ]{3})|(?P<hy>[ա-և]{3})|(?P<hi>[ऀ-ॿ]{3})"
    "|(?P<ja>[ぁ-ヿ])"
)


@dataclass(frozen=True, slots=True)
class SurfaceText:
    """`text` has `MASK` where the other checks see spaces, so that its own spaces are real."""

    text: str
    unmasked: str
    language: str
    language_code: str
    codes: Sequence[Code]

    @classmethod
    def from_side(cls, side: SegmentText, codes: Sequence[Code]) -> SurfaceText:
        text = side.unmasked
        if side.masks:
            characters = list(text)
            for span in side.masks:
                characters[span.start : span.end] = MASK * (span.end - span.start)
            text = "".join(characters)
        return cls(
            text, side.unmasked, side.language or _guess_language(text), side.language_code, codes
        )

    def has_code(self, start: int, end: int) -> bool:
        """Whether an inline code stands between `start` and `end`, both inclusive."""
        return any(start <= code.offset <= end for code in self.codes)

    def create_finding(
        self,
        span: tuple[int, int],
        category: str,
        message: str,
        replacement: str | None = None,
        severity: Severity = "minor",
    ) -> Highlight:
        """Return a target highlight on `span`, which `replacement` corrects.

        A highlight is never empty and has no outer whitespace, so `span` and the suggestion grow
        to the adjacent characters. Whitespace at an end of the text can have no suggestion.
        """
        text, (start, end) = self.unmasked, span
        if start == end or not _is_visible(text[start]) or replacement == "":
            start -= 1
            while start >= 0 and not _is_visible(text[start]):
                start -= 1
        if start < 0 or not _is_visible(text[end - 1]):
            while end < len(text) and not _is_visible(text[end]):
                end += 1
            end += 1
        start, end = max(start, 0), min(end, len(text))
        visible = SegmentText("target", text, "").trim_span(Range(start, end))
        suggestion = None
        if replacement is not None and visible.start <= span[0] and span[1] <= visible.end:
            suggestion = text[visible.start : span[0]] + replacement + text[span[1] : visible.end]
        return Highlight(
            "target",
            visible.start,
            visible.end,
            severity,
            category,
            _CONFIDENCE,
            message,
            suggestion=suggestion,
        )


def _guess_language(text: str) -> str:
    match = None if text.isascii() else _SCRIPT_LETTER.search(text, 0, 200)
    return (match and match.lastgroup) or ""


def _is_visible(character: str) -> bool:
    return character.isprintable() and not character.isspace()
