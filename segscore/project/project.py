"""`Project`: applies a client's settings and decisions to highlights and results."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from segscore.checks.glossary import Glossary, Term, read_glossary
from segscore.low_score import LOW_SCORE_CATEGORY, explain_low_score
from segscore.project.decision_store import DecisionStore
from segscore.project.decisions import RULE_CATEGORY, Decision
from segscore.project.rules import check_rules
from segscore.project.settings import Settings
from segscore.results import EMPTY_PLURAL_FORM, WEAK_BELOW, Highlight, Result, get_grade
from segscore.segments import Segment

# Below the default of the senior lane, and above a usual limit for publishing unread.
MAX_CLEARED_RISK = 0.2
# The network's input has no tags, limits, glossary or memory, so they never explain a low score.
_CATEGORIES_HIDDEN_FROM_NETWORK = frozenset(
    {"tag", "length", "terminology", "memory", RULE_CATEGORY}
)


def _is_serious(highlight: Highlight) -> bool:
    return highlight.severity != "minor"


def _split_dismissed(
    highlights: Iterable[Highlight], decisions: Sequence[Decision]
) -> tuple[list[Highlight], list[Highlight]]:
    """Return the `highlights` that remain, and those that one of `decisions` covers."""
    remaining: list[Highlight] = []
    dismissed: list[Highlight] = []
    for highlight in highlights:
        is_dismissed = any(d.action == "accept" or d.covers(highlight) for d in decisions)
        (dismissed if is_dismissed else remaining).append(highlight)
    return remaining, dismissed


class Project:
    """`Project()` has no settings and no decisions, and changes no result."""

    def __init__(
        self,
        settings: Settings | None = None,
        decisions: DecisionStore | None = None,
        settings_path: Path | None = None,
    ) -> None:
        self.settings, self.settings_path = settings or Settings(), settings_path
        self.decisions = decisions or DecisionStore(None)
        self._last_glossary: tuple[Glossary | None, Glossary | None] | None = None

    @property
    def paths(self) -> list[Path]:
        """The project's own files, which are neither a job's inputs nor its outputs."""
        own = [self.settings_path] if self.settings_path else []
        return [*own, *self.decisions.paths, *self.settings.glossaries, *self.settings.memories]

    @cached_property
    def _glossary_terms(self) -> list[Term]:
        return [term for path in self.settings.glossaries for term in read_glossary(path).terms]

    def load_glossary(self, override: Glossary | None = None) -> Glossary | None:
        """Return `override`, or else the project's glossaries, plus `do_not_translate`."""
        if override and not self.settings.do_not_translate:
            return override
        # Indexing a glossary is too slow to repeat for each call.
        if not (cached := self._last_glossary) or cached[0] is not override:
            names = (Term(word, word) for word in self.settings.do_not_translate)
            terms = [*(override.terms if override else self._glossary_terms), *names]
            cached = self._last_glossary = override, Glossary(terms) if terms else None
        return cached[1]

    def _iter_regraded(self, highlights: Iterable[Highlight]) -> Iterator[Highlight]:
        for highlight in highlights:
            level = self.settings.checks.get(highlight.category)
            if highlight.message == EMPTY_PLURAL_FORM:
                # It marks the segment as untranslated, which no check level changes.
                yield highlight
            elif level != "off":
                yield replace(highlight, severity=level) if level else highlight

    def filter_highlights(
        self, segment: Segment, highlights: Iterable[Highlight]
    ) -> tuple[Highlight, ...]:
        """Regrade `highlights`, and drop those that are switched off, dismissed or accepted."""
        decisions = self.decisions.find_decisions(segment)
        return tuple(_split_dismissed(self._iter_regraded(highlights), decisions)[0])

    def check_segment(self, segment: Segment) -> tuple[Highlight, ...]:
        """Return the findings of the exact checks and the rules on `segment`, without a model."""
        from segscore.checks import run_checks

        findings = run_checks(segment, self.load_glossary())
        return self.filter_highlights(segment, findings + check_rules(self.settings.rules, segment))

    def review_result(self, segment: Segment, result: Result) -> Result:
        """Apply the rules, check levels and decisions to `result`, the model's for `segment`."""
        settings = self.settings
        if settings.signature:
            model = f"{result.model}|project:{settings.signature}"
            result = explain_low_score(replace(result, model=model, weak_below=settings.weak_below))
        decisions = [] if result.error else self.decisions.find_decisions(segment)
        if not (decisions or settings.checks or settings.rules):
            return result
        found = list(result.highlights)
        if result.score is not None and (findings := check_rules(settings.rules, segment)):
            found = sorted(found + findings, key=lambda h: (h.side, h.start, h.end))
        regraded = tuple(self._iter_regraded(found))
        from segscore.scoring.postprocessing.scores import rescore_result

        if regraded != result.highlights:
            # Rules and check levels can lower the score, or remove the only reason for a low one.
            regraded = explain_low_score(rescore_result(result, regraded)).highlights
        remaining, dismissed = _split_dismissed(regraded, decisions)
        if any(decision.action == "accept" for decision in decisions):
            result = replace(result, accepted=True, highlights=(), dismissed=tuple(dismissed))
            if result.score is None:
                return result
            return replace(result, score=100.0, grade=get_grade(100), risk=0.0, hter=0.0)
        if not dismissed and tuple(remaining) == result.highlights:
            return result
        result = rescore_result(replace(result, dismissed=tuple(dismissed)), remaining)
        if result.score is None or not self._is_cleared(found, result):
            return explain_low_score(result)
        min_score = WEAK_BELOW if settings.weak_below is None else settings.weak_below
        score, risk = max(result.score, float(min_score)), min(result.risk or 0, MAX_CLEARED_RISK)
        return explain_low_score(replace(result, score=score, grade=get_grade(score), risk=risk))

    def _is_cleared(self, found: Sequence[Highlight], result: Result) -> bool:
        """Whether the highlights removed from `found` were the reason for a low score.

        The network often reacts to the same words as a check, so lifting the cap is not enough.
        """
        if any(map(_is_serious, result.highlights)):
            return False
        switched_off = (
            highlight
            for highlight in found
            if self.settings.checks.get(highlight.category) == "off"
            and highlight.category not in _CATEGORIES_HIDDEN_FROM_NETWORK
        )
        if any(map(_is_serious, (*result.dismissed, *switched_off))):
            return True
        has_network_highlight = any(
            h.from_network and h.category != LOW_SCORE_CATEGORY for h in result.highlights
        )
        return any(h.from_network for h in result.dismissed) and not has_network_highlight
