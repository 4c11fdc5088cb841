"""Hours and price for a job: `quote(engine, ["job.xlf"], QuoteOptions(Decimal(45), "EUR"))`."""

from segscore.planning.quoting.estimation import quote
from segscore.planning.quoting.options import QuoteOptions
from segscore.planning.quoting.records import AnalysisRow, Quote, QuotedSegment, QuoteLine

__all__ = ["AnalysisRow", "Quote", "QuoteLine", "QuoteOptions", "QuotedSegment", "quote"]
