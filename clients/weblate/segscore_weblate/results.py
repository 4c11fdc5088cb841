"""The fields of the daemon's JSON result that the check uses."""

from dataclasses import dataclass, fields
from typing import Any, Self


@dataclass(frozen=True)
class WeblateHighlight:
    side: str
    start: int
    end: int
    severity: str
    category: str
    message: str


@dataclass(frozen=True)
class WeblateResult:
    # None when the segment was skipped.
    score: float | None
    grade: str
    highlights: tuple[WeblateHighlight, ...] = ()
    warnings: tuple[str, ...] = ()

    @classmethod
    def from_json(cls, message: dict[str, Any]) -> Self:
        highlights = tuple(
            WeblateHighlight(*(highlight[field.name] for field in fields(WeblateHighlight)))
            for highlight in message["highlights"]
        )
        warnings = [*message["warnings"], *filter(None, [message.get("error")])]
        return cls(message.get("score"), message.get("grade", ""), highlights, tuple(warnings))

    def is_weak(self, threshold: float) -> bool:
        is_low = self.score is not None and self.score < threshold
        return is_low or any(highlight.severity != "minor" for highlight in self.highlights)
