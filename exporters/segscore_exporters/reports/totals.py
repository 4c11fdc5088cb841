"""The job totals and the per-segment remarks that the HTML and XLSX reports share."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from segscore.planning.effort_estimate import EffortEstimate
from segscore.results import GRADES, Result
from segscore.segments import Segment
from segscore_exporters.summary import SKIP_REASONS, Summary

# Every grade starts on a multiple of this, so no bar of the distribution has two colours.
HISTOGRAM_BIN_WIDTH = 4
CAUTION = (
    "Scores run from 0 to 100 and are a model's estimates, made without a reference translation. "
    "They show where to look first. A high score does not prove that a segment is right."
)
GRADE_COLOURS = dict(zip(GRADES, ("1B7F4B", "2B7A8C", "9A6700", "C2500F", "B42328"), strict=True))
GRADE_MEANINGS = {
    "standard": "Needs little or no editing",
    "strong": "May need light editing",
    "acceptable": "Needs editing before use",
    "deficient": "Needs heavy editing",
    "minimal": "Needs a new translation",
}
_GRADE_ENDS = [100, *(min_score - 1 for min_score in GRADES.values())]
# The integer scores of each grade. Scores are truncated for display.
GRADE_RANGES = {
    grade: f"{min_score}–{max_score}"
    for (grade, min_score), max_score in zip(GRADES.items(), _GRADE_ENDS, strict=False)
}


def get_action(result: Result) -> str:
    """Return "translate", "fix" or "review" if `result` needs attention, and "" otherwise."""
    if result.is_untranslated:
        return "translate"
    if any(highlight.severity != "minor" for highlight in result.highlights):
        return "fix"
    return "review" if result.needs_attention() else ""


def estimate_seconds(result: Result) -> float | None:
    """Return the time to post-edit `result`, or to translate it if it is untranslated."""
    if not result.is_untranslated:
        return result.seconds
    return round(
        EffortEstimate.from_segment(
            Segment(result.source, "", result.source_lang), scratch=True
        ).seconds,
        1,
    )


@dataclass
class ReportTotals:
    job: Summary = field(default_factory=Summary)
    files: defaultdict[str, Summary] = field(default_factory=lambda: defaultdict(Summary))
    histogram: Counter[int] = field(default_factory=Counter)
    # By category and severity.
    highlights: Counter[tuple[str, str]] = field(default_factory=Counter)
    actions: Counter[str] = field(default_factory=Counter)
    models: set[str] = field(default_factory=set)
    seconds: float = 0.0

    def add(self, result: Result) -> None:
        self.job.add(result)
        self.files[result.file].add(result)
        self.highlights.update((h.category, h.severity) for h in result.highlights)
        self.actions[get_action(result)] += 1
        self.models.add(result.model)
        if result.score is not None:
            self.histogram[min(int(result.score), 99) // HISTOGRAM_BIN_WIDTH] += 1
        if not result.locked:
            self.seconds += estimate_seconds(result) or 0

    def list_categories(self) -> list[str]:
        """Return the highlight categories in descending order of count."""
        counts: Counter[str] = Counter()
        for (category, _), count in self.highlights.items():
            counts[category] += count
        return [category for category, _ in counts.most_common()]

    def format_headline(self) -> str:
        total, count = self.actions.total(), self.job.attention_count
        if not count:
            return "No segment needs attention"
        noun = "segment" if total == 1 else "segments"
        return f"{count:,} of {total:,} {noun} {'needs' if count == 1 else 'need'} attention"

    def list_actions(self) -> list[tuple[str, int, str]]:
        """Return each action that some segment needs, with its segment count and its cause."""
        causes = {
            "translate": "without a translation",
            "fix": "with a major or critical highlight",
            "review": f"with a score below {self.job.threshold:g}",
        }
        return [(a, self.actions[a], cause) for a, cause in causes.items() if self.actions[a]]

    def list_metrics(self) -> list[tuple[str, int | float | str]]:
        hours, minutes = divmod(round(self.seconds / 60), 60)
        time = f"{hours:,} h {minutes} min" if hours else f"{minutes or '< 1'} min"
        return [
            ("Mean score", round(self.job.mean_score, 1) if self.job.scored_count else "–"),
            ("Segments scored", self.job.scored_count),
            ("Need attention", self.job.attention_count),
            ("Expected post-editing", time if self.seconds else "–"),
        ]

    def list_warnings(self) -> list[str]:
        return [f"{text} Segments: {count:,}." for text, count in self.job.warnings.items()]

    def describe_skipped(self) -> str:
        reasons = [
            f"{count:,} {SKIP_REASONS[reason]}" for reason, count in self.job.skipped.items()
        ]
        return f"Not scored: {', '.join(reasons)}." if reasons else ""

    def format_attention_note(self) -> str:
        return (
            f"Segments need attention below {self.job.threshold:g}, with a major or critical "
            f"highlight, or when they are not translated. {self.job.describe_decisions()}"
        ).rstrip()


def iter_remarks(result: Result) -> Iterator[str]:
    if result.skipped:
        yield f"Not scored: {result.error or SKIP_REASONS[result.skipped]}."
    if result.locked:
        yield "Locked."
    if result.accepted:
        yield "Accepted by a reviewer."
    elif result.dismissed:
        yield f"Highlights dismissed: {len(result.dismissed)}."
    yield from result.warnings
