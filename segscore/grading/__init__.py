"""Grade human translations on the ATA rubric."""

from segscore.grading.cohort import grade_class
from segscore.grading.records import GradedDocument, GradedSegment, GradeOptions
from segscore.grading.rubric import Marks
from segscore.grading.rubric_scoring import grade, grade_documents
from segscore.grading.texts import Text, read_text

__all__ = [
    "GradeOptions",
    "GradedDocument",
    "GradedSegment",
    "Marks",
    "Text",
    "grade",
    "grade_class",
    "grade_documents",
    "read_text",
]
