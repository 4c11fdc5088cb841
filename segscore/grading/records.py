"""The options and results of grading. The proto messages use the same names."""

from dataclasses import dataclass

from segscore.checks.glossary import Glossary
from segscore.grading.rubric import Marks
from segscore.results import Result


@dataclass(frozen=True, slots=True)
class GradeOptions:
    # Whether other translations of the same source sentence serve as pseudo-references.
    compare: bool = True
    glossary: Glossary | None = None


@dataclass(frozen=True, slots=True)
class GradedSegment:
    """A sentence that was left out has an empty target, and an added one an empty source."""

    result: Result
    # None where there is nothing to grade, as for a student's name or `translate="no"`.
    marks: Marks | None
    # How many other distinct translations of this source sentence it was compared with.
    compared_with: int = 0
    # The signed change in the total that the comparison caused.
    comparison_points: float = 0.0


@dataclass(frozen=True, slots=True)
class GradedDocument:
    file: str
    # The mean over the segments, weighted by length, and limited to a failing total if serious
    # errors are frequent. None if no segment counts.
    marks: Marks | None
    # Fractions of the graded text, from 0 to 1.
    omitted: float
    added: float
    warnings: tuple[str, ...]
    segments: tuple[GradedSegment, ...]
