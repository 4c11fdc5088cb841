"""The totals of a job, accumulated from a stream of results."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from segscore.results import GRADES, WEAK_BELOW, Result

SKIP_REASONS = {
    "no_target": "not translated",
    "no_text": "without text",
    "do_not_translate": "not to be translated",
    "source_is_key": "with a message key as source",
    "invalid": "invalid",
}


@dataclass
class Summary:
    # Without it, each result has the threshold of its project.
    weak_below: float | None = None
    gate: float | None = None
    # Whether untranslated segments that are not marked as translated pass the gate.
    allow_untranslated: bool = False
    scored_count: int = 0
    total_score: float = 0.0
    attention_count: int = 0
    gate_failure_count: int = 0
    grades: Counter[str] = field(default_factory=Counter)
    skipped: Counter[str] = field(default_factory=Counter)
    warnings: Counter[str] = field(default_factory=Counter)
    accepted_count: int = 0
    dismissed_count: int = 0
    # Whether a critical highlight fails the gate, whatever the score.
    fail_on_critical: bool = False
    # The name and the error message of each file that could not be read.
    file_errors: list[tuple[str, str]] = field(default_factory=list)
    _project_weak_below: float | None = None

    @property
    def threshold(self) -> float:
        """The score below which the added results need attention."""
        candidates = self.weak_below, self._project_weak_below, WEAK_BELOW
        return next(value for value in candidates if value is not None)

    def describe_decisions(self) -> str:
        if not (self.accepted_count or self.dismissed_count):
            return ""
        return (
            f"Segments accepted: {self.accepted_count:,}. "
            f"Highlights dismissed: {self.dismissed_count:,}."
        )

    def add(self, result: Result) -> None:
        self.warnings.update(result.warnings)
        self._project_weak_below = result.weak_below
        self.accepted_count += result.accepted
        self.dismissed_count += 0 if result.accepted else len(result.dismissed)
        self.attention_count += result.needs_attention(self.weak_below)
        self.gate_failure_count += self.is_gate_failure(result)
        if result.score is None:
            self.skipped[result.skipped or ""] += 1
            return
        self.scored_count += 1
        self.total_score += result.score
        self.grades[result.grade or ""] += 1

    def is_gate_failure(self, result: Result) -> bool:
        if self.fail_on_critical and any(h.severity == "critical" for h in result.highlights):
            return True
        if not (self.gate and self.gate > 0):
            return False
        if result.score is not None:
            # An entry with an empty plural form is untranslated, but has a score.
            return result.score < self.gate or result.is_untranslated
        # Invalid and empty segments have no score.
        return (
            result.is_weak(self.weak_below)
            or bool(result.error)
            or (result.is_untranslated and not self.allow_untranslated)
        )

    def count_results(self, results: Iterable[Result]) -> Iterator[Result]:
        for result in results:
            self.add(result)
            yield result

    @property
    def mean_score(self) -> float:
        return self.total_score / max(self.scored_count, 1)

    def __str__(self) -> str:
        lines = ["No segment to score."]
        if self.scored_count:
            grades = ", ".join(f"{self.grades[g]:,} {g}" for g in GRADES if self.grades[g])
            lines = [
                f"Scored {self.scored_count:,}, with a mean of {self.mean_score:.1f}.",
                f"Grades: {grades}.",
            ]
        if self.scored_count or self.attention_count:
            lines.append(
                f"Need attention: {self.attention_count:,} (below {self.threshold:g}, "
                "with a major or critical highlight, or not translated)."
            )
        if decisions := self.describe_decisions():
            lines.append(decisions)
        if self.skipped:
            reasons = (
                f"{count:,} {SKIP_REASONS[reason]}" for reason, count in self.skipped.items()
            )
            lines.append(f"Skipped: {', '.join(reasons)}.")
        lines += (f"Warning for {count:,}: {text}" for text, count in self.warnings.items())
        return "\n".join(lines)
