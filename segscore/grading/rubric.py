"""The rubric of Yuan's "Human Translation Quality Estimation", which follows the ATA's."""

from collections.abc import Iterable
from dataclasses import dataclass

from segscore.results import GRADES, get_grade

# The maximum points for each part.
MAX_PART_POINTS = {
    "usefulness": 35,
    "terminology": 25,
    "idiomatic_writing": 25,
    "target_mechanics": 15,
}
MAX_POINTS = MAX_PART_POINTS | {"adequacy": 60, "fluency": 40, "total": 100}
# The minimum points for each grade, best first (the thesis's table 5.11).
_GRADE_THRESHOLDS = {
    "usefulness": (29, 22, 15, 8, 0),
    "terminology": (21, 16, 11, 6, 0),
    "idiomatic_writing": (21, 16, 11, 6, 0),
    "target_mechanics": (13, 10, 7, 4, 0),
    "adequacy": (50, 38, 26, 14, 0),
    "fluency": (34, 26, 18, 10, 0),
    "total": tuple(GRADES.values()),
}


@dataclass(frozen=True, slots=True)
class Marks:
    usefulness: float
    terminology: float
    idiomatic_writing: float
    target_mechanics: float
    adequacy: float
    fluency: float
    total: float
    grade: str

    @classmethod
    def from_parts(cls, parts: Iterable[float]) -> Marks:
        """Round `parts` before summing them, so that the totals match the shown values."""
        usefulness, terminology, idiom, mechanics = (round(float(part), 1) for part in parts)
        adequacy, fluency = round(usefulness + terminology, 1), round(idiom + mechanics, 1)
        total = round(adequacy + fluency, 1)
        return cls(
            usefulness, terminology, idiom, mechanics, adequacy, fluency, total, get_grade(total)
        )

    @property
    def parts(self) -> tuple[float, ...]:
        return tuple(getattr(self, name) for name in MAX_PART_POINTS)

    def get_grade(self, name: str) -> str:
        """Return the grade for the criterion `name`, a key of `MAX_POINTS`."""
        points = getattr(self, name)
        return next(
            g
            for g, threshold in zip(GRADES, _GRADE_THRESHOLDS[name], strict=True)
            if points >= threshold
        )


ZERO_MARKS = Marks.from_parts([0] * len(MAX_PART_POINTS))
