"""The result types. The proto messages and the JSON Lines output use the same names."""

from dataclasses import dataclass, field
from typing import Any, Literal, get_args

Side = Literal["source", "target"]
Severity = Literal["minor", "major", "critical"]
SEVERITIES: tuple[Severity, ...] = get_args(Severity)

# The lowest score of each grade (Yuan, "Human Translation Quality Estimation", table 5.11).
GRADES = {"standard": 84, "strong": 64, "acceptable": 44, "deficient": 24, "minimal": 0}
# Below this a segment is weak, unless the user sets another threshold.
WEAK_BELOW = GRADES["strong"]
# The message of the highlight on the source of an empty PO plural form.
EMPTY_PLURAL_FORM = "This plural form is not translated."


def get_grade(score: float) -> str:
    return next(grade for grade, min_score in GRADES.items() if score >= min_score)


@dataclass(frozen=True, slots=True)
class Range:
    """Code points, end exclusive."""

    start: int
    end: int


@dataclass(frozen=True, slots=True)
class FormLocation:
    """A plural form's offsets in the joined texts, and the 1-based line of its target."""

    source_start: int
    target_start: int
    line: int


@dataclass(frozen=True, slots=True)
class Highlight:
    side: Side
    start: int
    end: int
    severity: Severity
    category: str
    confidence: float
    message: str
    # The corresponding words on the other side.
    links: tuple[Range, ...] = ()
    # The text that should replace `start` to `end`, where a check knows it. It may be empty.
    suggestion: str | None = None
    # Whether the network predicted it. Otherwise a check found it.
    from_network: bool = False


@dataclass(frozen=True, slots=True)
class WordAttention:
    """`weight` sums to 1 over a side; `error` is the probability that the word needs an edit."""

    side: Side
    start: int
    end: int
    weight: float
    error: float
    # The closest word on the other side, counted among that side's words, and its cosine.
    counterpart: int
    similarity: float


@dataclass(frozen=True, slots=True)
class Result:
    file: str
    id: str
    source: str
    target: str
    source_lang: str
    target_lang: str
    score: float | None = None
    grade: str | None = None
    risk: float | None = None
    hter: float | None = None
    seconds: float | None = None
    keystrokes: float | None = None
    highlights: tuple[Highlight, ...] = ()
    # Why there is no score: no_target, no_text, do_not_translate, source_is_key or invalid.
    skipped: str | None = None
    # What was wrong with an invalid segment.
    error: str | None = None
    # Reasons to trust this result less.
    warnings: tuple[str, ...] = ()
    locked: bool = False
    attention: tuple[WordAttention, ...] = ()
    model: str = ""
    # `score` and `risk` before any highlight changed them.
    base_score: float | None = None
    base_risk: float | None = None
    # Set by a project: whether a reviewer accepted the segment, the highlights that a decision
    # removed, and the project's replacement for WEAK_BELOW.
    accepted: bool = False
    dismissed: tuple[Highlight, ...] = ()
    weak_below: float | None = None
    # The 1-based line of the target in its file, or 0 if it is unknown.
    line: int = field(default=0, compare=False)
    # One for each form of a PO or Qt entry with several plural forms.
    form_locations: tuple[FormLocation, ...] = field(default=(), compare=False)

    @property
    def is_untranslated(self) -> bool:
        """Whether the segment is unlocked, and has words or numbers but no translation.

        One empty plural form is enough, although the entry then has a score.
        """
        if self.accepted:
            return False
        if any(highlight.message == EMPTY_PLURAL_FORM for highlight in self.highlights):
            return not self.locked
        has_no_target = self.skipped in ("no_target", "no_text")
        return has_no_target and not self.locked and any(map(str.isalnum, self.source))

    @property
    def is_unreliable(self) -> bool:
        """Whether a warning concerns the model's score. One about the glossary does not."""
        return any("glossary" not in warning for warning in self.warnings)

    def needs_attention(self, weak_below: float | None = None) -> bool:
        return self.is_untranslated or self.is_weak(weak_below)

    def is_weak(self, weak_below: float | None = None) -> bool:
        """Whether the score is below `weak_below`, or a highlight is major or critical.

        `weak_below` defaults to the project's threshold, and without one to WEAK_BELOW.
        """
        if weak_below is None:
            weak_below = WEAK_BELOW if self.weak_below is None else self.weak_below
        return (self.score is not None and self.score < weak_below) or any(
            highlight.severity != "minor" for highlight in self.highlights
        )


@dataclass(frozen=True, slots=True)
class ModelInfo:
    signature: str
    name: str
    encoder: str
    layers: int
    device: str
    window_tokens: int
    languages: tuple[str, ...]
    version: str


def as_dict(record: Any) -> dict[str, Any]:
    """Convert the slotted dataclass `record` to a dict, several times faster than `asdict`."""
    data = {name: getattr(record, name) for name in record.__slots__}
    for name, value in data.items():
        if type(value) is tuple:
            data[name] = [as_dict(item) if hasattr(item, "__slots__") else item for item in value]
        elif hasattr(value, "__dataclass_fields__"):
            data[name] = as_dict(value)
    return data
