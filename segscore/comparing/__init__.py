"""Comparing two versions of a job: what was edited, and how its quality changed."""

from segscore.comparing.documents import compare_documents
from segscore.comparing.records import Comparison, ComparisonTotals, SegmentChange

__all__ = ["Comparison", "ComparisonTotals", "SegmentChange", "compare_documents"]
