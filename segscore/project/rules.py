"""A client's own checks: source and target patterns with a message and a severity."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from segscore.errors import InputError
from segscore.project.decisions import RULE_CATEGORY, normalize_language
from segscore.project.patterns import REFILL_SECONDS, TIMEOUT_SECONDS, Pattern
from segscore.results import Highlight, Severity, Side
from segscore.segments import Segment

if TYPE_CHECKING:
    from segscore.project.patterns import Match


@dataclass(frozen=True)
class Rule:
    """Flags a segment in which `source` and `target` match, and the `not_in_` patterns do not."""

    message: str
    severity: Severity
    source: Pattern | None
    target: Pattern | None
    not_in_source: Pattern | None
    not_in_target: Pattern | None
    # Normalized. A segment without a target language matches any.
    target_lang: str
    suggestion: str | None

    def _matches_language(self, language: str) -> bool:
        if not (language and self.target_lang):
            return True
        return f"{normalize_language(language)}-".startswith(f"{self.target_lang}-")

    def iter_matches(self, segment: Segment) -> Iterator[tuple[Side, Match]]:
        """Yield the matches to highlight: those of `target` if it is set, else of `source`."""
        if not self._matches_language(segment.target_lang):
            return
        side: Side = "target" if self.target else "source"
        if self.source and self.target and not self.source.find_matches(segment.source):
            return
        pattern = self.target or self.source
        exclusions = (self.not_in_source, segment.source), (self.not_in_target, segment.target)
        for match in pattern.find_matches(getattr(segment, side)) if pattern else ():
            if not any(p and p.find_matches(text, match) for p, text in exclusions):
                yield side, match


def _build_highlight(rule: Rule, segment: Segment, side: Side, match: Match) -> Highlight:
    from segscore.words import find_word_ranges

    text = getattr(segment, side)
    words = find_word_ranges(text, getattr(segment, f"{side}_lang"))
    start, end = match.span()
    covered = [word for word in words if word[0] < end and word[1] > start]
    # A match of spaces, or an empty one, is shown on its neighbouring words.
    if not covered or text[start].isspace():
        covered = [word for word in words if word[1] <= start][-1:] + covered
    if not match[0].strip() or text[end - 1].isspace():
        covered += [word for word in words if word[0] >= end][:1]
    first, last = (covered[0][0], covered[-1][1]) if covered else (start, end)
    suggestion = None
    if rule.suggestion is not None and side == "target" and first <= start and end <= last:
        suggestion = text[first:start] + rule.suggestion + text[end:last]
    return Highlight(
        side, first, last, rule.severity, RULE_CATEGORY, 1.0, rule.message, suggestion=suggestion
    )


def check_rules(rules: tuple[Rule, ...], segment: Segment) -> list[Highlight]:
    """Raises InputError if a pattern exceeds its time limit."""
    highlights: dict[Highlight, None] = {}
    for number, rule in enumerate(rules, 1):
        try:
            matches = list(rule.iter_matches(segment))
        except TimeoutError:
            raise InputError(
                f"rule {number} of the project ({rule.message!r}) timed out on segment "
                f"{segment.id!r} of {segment.file or 'the input'}: a pattern may take "
                f"{TIMEOUT_SECONDS:g} s once, and {1000 * REFILL_SECONDS:g} ms on average"
            ) from None
        highlights |= {_build_highlight(rule, segment, *match): None for match in matches}
    return list(highlights)
