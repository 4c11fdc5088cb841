"""A quote. The proto messages and the JSON output use the same names."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from segscore.results import as_dict


@dataclass(frozen=True, slots=True)
class QuotedSegment:
    file: str
    id: str
    source: str
    band: str
    words: float
    seconds: float
    score: float | None
    # The probability that it is difficult. None for a segment in a band of the grid.
    difficulty: float | None
    # The rate that put it in a match band. 101 is a context match.
    match_percent: float | None = None


@dataclass(frozen=True, slots=True)
class AnalysisRow:
    """A row of the analysis that CAT tools print, such as "cross-file repetition" or "new"."""

    # Empty in the rows for the whole job.
    file: str
    category: str
    segment_count: int
    words: int
    characters: int


@dataclass(frozen=True, slots=True)
class QuoteLine:
    """A file or a band. The lines of either kind add up to the quote's totals."""

    name: str
    segment_count: int
    words: int
    # Of scripts without spaces. They are converted and included in `words`.
    characters: int
    hours: Decimal
    price: Decimal | None
    flat_hours: Decimal
    # Of a file's new work, as one text.
    difficulty: float | None
    # Of a band in the grid: a word's price, in percent of a new word's.
    grid_percent: float | None


@dataclass(frozen=True, slots=True)
class Quote:
    rate: Decimal | None
    currency: str
    # Low and high bound an 80% interval.
    hours: Decimal
    hours_low: Decimal
    hours_high: Decimal
    price: Decimal | None
    price_low: Decimal | None
    price_high: Decimal | None
    # The usual estimate: words, weighted by the grid, over words per hour.
    flat_hours: Decimal
    flat_price: Decimal | None
    words_per_hour: float
    segment_count: int
    words: int
    weighted_words: int
    characters: int
    difficulty: float | None
    files: tuple[QuoteLine, ...]
    bands: tuple[QuoteLine, ...]
    segments: tuple[QuotedSegment, ...]
    warnings: tuple[str, ...]
    profile: str
    model: str
    # The file names of the translation memories.
    memories: tuple[str, ...] = ()
    analysis: tuple[AnalysisRow, ...] = ()
    analysis_by_file: tuple[AnalysisRow, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        """Return the fields with decimals as strings, since JSON and protobuf use binary floats."""
        data = as_dict(self)
        for record in (data, *data["files"], *data["bands"]):
            record |= {k: format(v, "f") for k, v in record.items() if isinstance(v, Decimal)}
        return data
