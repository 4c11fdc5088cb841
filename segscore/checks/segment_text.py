"""One side of a segment, with helpers to mask, quote and highlight its spans."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import regex

from segscore.checks.locales import parse_language
from segscore.results import Highlight, Range, Severity, Side

UNSPACED_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Line_Break=Complex_Context}"
# The limit on findings of one kind on one side; more would not help the translator.
MAX_FINDINGS = 20

_ACCENTS = regex.compile(r"[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0670\u093c\u09bc\p{Cf}]+")


def quote_words(text: str) -> str:
    """Return `text` in quotation marks, on one line, and cut to 60 characters."""
    words = " ".join(text.split())
    return f"“{words}”" if len(words) <= 60 else f"“{words[:59]}…”"


class SpanLike(Protocol):
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


@dataclass(frozen=True, slots=True)
class SegmentText:
    side: Side
    text: str
    language_code: str
    # The sorted, disjoint ranges of `text` that `mask_spans` has replaced with spaces.
    masks: tuple[Range, ...] = ()
    _unmasked: str = ""

    @property
    def unmasked(self) -> str:
        """`text` with its placeholders, markup and addresses."""
        return self._unmasked or self.text

    @property
    def language(self) -> str:
        return parse_language(self.language_code)

    def mask_spans(self, spans: Sequence[SpanLike]) -> SegmentText:
        """Replace `spans` with spaces, which preserves all offsets."""
        if not spans:
            return self
        masks: list[Range] = []
        for start, end in sorted((span.start, span.end) for span in (*self.masks, *spans)):
            if masks and start < masks[-1].end:
                masks[-1] = Range(masks[-1].start, max(masks[-1].end, end))
            else:
                masks.append(Range(start, end))
        parts, position = [], 0
        for mask in masks:
            parts += [self.text[position : mask.start], " " * (mask.end - mask.start)]
            position = mask.end
        text = "".join(parts) + self.text[position:]
        return replace(self, text=text, masks=tuple(masks), _unmasked=self.unmasked)

    def trim_span(self, span: SpanLike | None = None) -> Range:
        """Return `span`, or the whole text, without leading and trailing whitespace."""
        start, end = (span.start, span.end) if span else (0, len(self.text))
        substring = self.text[start:end]
        start += len(substring) - len(substring.lstrip())
        return Range(start, start + len(substring.strip()))

    def quote_span(self, span: SpanLike) -> str:
        return quote_words(self.text[span.start : span.end])

    def create_highlight(
        self,
        span: SpanLike | None,
        severity: Severity,
        category: str,
        confidence: float,
        message: str,
        link: SpanLike | None = None,
    ) -> Highlight:
        trimmed = self.trim_span(span)
        links = (Range(link.start, link.end),) if link else ()
        return Highlight(
            self.side, trimmed.start, trimmed.end, severity, category, confidence, message, links
        )

    def create_change_highlight(
        self,
        span: SpanLike,
        source: SegmentText,
        original: SpanLike,
        severity: Severity,
        category: str,
        confidence: float,
    ) -> Highlight:
        message = f"The source has {source.quote_span(original)}, not {self.quote_span(span)}."
        return self.create_highlight(span, severity, category, confidence, message, original)


def fold_text(text: str) -> str:
    """Remove case, accents and vowel points, which vary with inflection, from `text`."""
    if text.isascii():
        return text.lower()
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", plain).replace("ı", "i").replace("’", "'")
