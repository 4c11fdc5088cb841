"""The tables and notes of a quote, independent of the output format."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from pathlib import PurePath

from segscore.planning.discount_schedule import INTERNAL
from segscore.planning.quoting import AnalysisRow, Quote, QuoteLine
from segscore.results import GRADES

Cell = str | int | Decimal | None

_INTERNAL_NOTE = "An internal match resembles an earlier segment of this job."
_COUNT_HEADINGS = "Segments", "Words", "Characters", "Percent"
_DIFFICULTY_NOTE = (
    "Difficulty is the chance that MT does worse on a source than on a typical one. It is a "
    "rough guide, and does not set the price."
)
# A probability between these is labelled average.
_MAX_EASY, _MIN_DIFFICULT = 0.4, 0.6


@dataclass(frozen=True)
class QuoteTable:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    total: Sequence[Cell] = ()

    @cached_property
    def numeric_columns(self) -> set[int]:
        return {
            index
            for index in range(len(self.header))
            if any(isinstance(row[index], int | Decimal) for row in self.rows)
        }


def format_cell(cell: Cell) -> str:
    return "" if cell is None else cell if isinstance(cell, str) else f"{cell:,}"


def _build_table(
    title: str, header: Sequence[str], rows: Sequence[Sequence[Cell]], total: Sequence[Cell] = ()
) -> QuoteTable:
    """Return a table without the columns that are None in all `rows`."""
    kept = [i for i in range(len(header)) if any(row[i] is not None for row in rows)]
    *body, last = ([row[i] for i in kept if row] for row in (*rows, total))
    return QuoteTable(title, [header[i] for i in kept], body, last)


def _has_scores(quote: Quote) -> bool:
    return any(band.name in GRADES for band in quote.bands)


def _format_difficulty(probability: float | None, is_scored: bool) -> str | None:
    """Return None if `is_scored`: only the probability from the source alone is calibrated."""
    if probability is None or is_scored:
        return None
    rounded = round(probability, 2)
    label = (
        "easy" if rounded < _MAX_EASY else "difficult" if rounded > _MIN_DIFFICULT else "average"
    )
    return f"{label} ({rounded:.0%})"


def _is_difficulty_shown(quote: Quote) -> bool:
    return (quote.difficulty is not None and not _has_scores(quote)) or any(
        segment.difficulty is not None and segment.score is None for segment in quote.segments
    )


def _format_price_heading(quote: Quote) -> str:
    return f"Price ({quote.currency})" if quote.currency else "Price"


def _list_amounts(line: QuoteLine | Quote) -> list[Cell]:
    counts = line.segment_count, line.words, line.characters or None
    return [*counts, line.flat_hours, line.hours, line.price]


def _shorten_paths(names: Sequence[str]) -> list[str]:
    """Return the shortest unique suffix of each of `names`, to hide directories from the client."""
    paths = [PurePath(name or "segments").parts for name in names]
    suffix_counts = Counter(parts[-n:] for parts in paths for n in range(1, len(parts) + 1))

    def find_unique_suffix(parts: tuple[str, ...]) -> tuple[str, ...]:
        return next(
            (parts[-n:] for n in range(1, len(parts)) if suffix_counts[parts[-n:]] == 1), parts
        )

    return [str(PurePath(*find_unique_suffix(parts))) for parts in paths]


def _format_band_name(name: str) -> str:
    return f"MT, {name}" if name in GRADES else name[0].upper() + name[1:]


def build_tables(quote: Quote) -> list[QuoteTable]:
    rows: list[list[Cell]] = [
        ["Estimate", quote.hours, quote.price],
        ["80% interval, from", quote.hours_low, quote.price_low],
        ["80% interval, to", quote.hours_high, quote.price_high],
        [f"Flat, at {quote.words_per_hour:,.0f} words an hour", quote.flat_hours, quote.flat_price],
    ]
    amounts = "Segments", "Words", "Characters", "Flat hours", "Hours", _format_price_heading(quote)
    names = _shorten_paths([line.name for line in quote.files])
    files = [
        [name, _format_difficulty(line.difficulty, _has_scores(quote)), *_list_amounts(line)]
        for name, line in zip(names, quote.files, strict=True)
    ]
    bands = [
        [
            _format_band_name(b.name),
            None if b.grid_percent is None else f"{b.grid_percent:g}%",
            *_list_amounts(b),
        ]
        for b in quote.bands
    ]
    total = _list_amounts(quote)
    return [
        _build_table("Summary", ("", "Hours", _format_price_heading(quote)), rows),
        _build_table(
            "Files",
            ("File", "Difficulty", *amounts),
            files,
            ["Total", _format_difficulty(quote.difficulty, _has_scores(quote)), *total],
        ),
        _build_table("Bands", ("Band", "Grid", *amounts), bands, ["Total", None, *total]),
        *([_build_analysis_table(quote)] if quote.memories else []),
    ]


def _list_counts(row: AnalysisRow | Quote, total_words: int, quote: Quote) -> list[Cell]:
    percent = Decimal(f"{100 * row.words / (total_words or 1):.2f}")
    return [row.segment_count, row.words, row.characters if quote.characters else None, percent]


def _build_analysis_table(quote: Quote) -> QuoteTable:
    rows = [
        [_format_band_name(row.category), *_list_counts(row, quote.words, quote)]
        for row in quote.analysis
    ]
    total = ["Total", *_list_counts(quote, quote.words, quote)]
    return _build_table("Analysis", ("Type", *_COUNT_HEADINGS), rows, total)


def build_file_analysis_table(quote: Quote) -> QuoteTable:
    short_names = _shorten_paths([line.name for line in quote.files])
    files = {
        line.name: (name, line.words) for name, line in zip(short_names, quote.files, strict=True)
    }
    rows: list[list[Cell]] = []
    for row in quote.analysis_by_file:
        name, words = files[row.file]
        counts = _list_counts(row, words, quote)
        rows.append([name, _format_band_name(row.category), *counts])
    return _build_table("Analysis by file", ("File", "Type", *_COUNT_HEADINGS), rows)


def build_segment_table(quote: Quote) -> QuoteTable:
    def round_to_tenths(number: float | None) -> Decimal | None:
        return None if number is None else Decimal(f"{number:.1f}")

    rows = [
        [
            *(s.file if len(quote.files) > 1 else None, s.id, _format_band_name(s.band)),
            None if s.match_percent is None else f"{s.match_percent:g}%",
            *(round_to_tenths(s.words), round_to_tenths(s.score), round_to_tenths(s.seconds)),
            *(_format_difficulty(s.difficulty, s.score is not None), s.source),
        ]
        for s in quote.segments
    ]
    header = "File", "ID", "Band", "Match", "Words", "Score", "Seconds", "Difficulty", "Source"
    return _build_table("Segments", header, rows)


def list_notes(quote: Quote) -> list[str]:
    rate = f"The rate is {quote.rate:,} {quote.currency}".strip() if quote.rate is not None else ""
    pace = (
        "The pace comes from recorded editing times"
        if quote.profile
        else "The editor is not known, so the pace is an average and the interval is wide"
    )
    return [
        *([f"{rate} an hour."] if rate else []),
        f"{pace}. Four jobs in five are expected to fall within the interval.",
        "Hours are active editing time, estimated for each segment from its length and the "
        "quality of its machine translation (MT).",
        *(
            ["The grid prices a repetition or a match as a share of translating from scratch."]
            if any(band.grid_percent for band in quote.bands)
            else []
        ),
        *([_INTERNAL_NOTE] if any(band.name.startswith(INTERNAL) for band in quote.bands) else []),
        *([f"Translation memory: {', '.join(quote.memories)}."] if quote.memories else []),
        *([_DIFFICULTY_NOTE] if _is_difficulty_shown(quote) else []),
        *quote.warnings,
    ]
