"""Aggregating segment estimates into a quote's totals and lines."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal

from segscore.planning.difficulty import DifficultyHead, TextDifficulty
from segscore.planning.discount_schedule import (
    INTERNAL,
    LOCKED,
    NOT_TO_TRANSLATE,
    REPETITION,
    DiscountSchedule,
)
from segscore.planning.profiles import Profile
from segscore.planning.quoting import money
from segscore.planning.quoting.analysis import CROSS_FILE_REPETITION, NEW
from segscore.planning.quoting.money import HUNDREDTH, apportion, round_to_unit
from segscore.planning.quoting.options import QuoteOptions
from segscore.planning.quoting.records import AnalysisRow, Quote, QuotedSegment, QuoteLine
from segscore.results import GRADES
from segscore.word_count import count_unspaced_characters

FROM_SCRATCH, AWAITING_MT, UNSCORED = "from scratch", "awaiting MT", "unscored"
_SECONDS_PER_HOUR = 3600


@dataclass
class _Subtotal:
    segment_count: int = 0
    words: float = 0.0
    weighted_words: float = 0.0
    characters: int = 0
    seconds: float = 0.0
    difficulty: TextDifficulty = field(default_factory=TextDifficulty)


class QuoteAccumulator:
    def __init__(
        self,
        options: QuoteOptions,
        profile: Profile,
        grid: DiscountSchedule,
        head: DifficultyHead | None,
    ) -> None:
        self._head = head
        self._options, self._profile, self._percents = options, profile, grid.percents
        self._rate = None if options.rate is None else money.parse_rate(options.rate)
        self._currency = money.parse_currency(options.currency)
        self._unit = money.get_minor_unit(self._currency)
        self._job, self._sum_of_squares = _Subtotal(), 0.0
        self._files: dict[str, _Subtotal] = defaultdict(_Subtotal)
        self._bands: dict[str, _Subtotal] = defaultdict(_Subtotal)
        self._categories: dict[str, _Subtotal] = defaultdict(_Subtotal)
        self._file_categories: dict[tuple[str, str], _Subtotal] = defaultdict(_Subtotal)
        self._segments: list[QuotedSegment] = []
        self.warnings: Counter[str] = Counter()
        self.memories = {path.name for path in options.memory.paths} if options.memory else set()

    def add_segment(self, segment: QuotedSegment, category: str) -> None:
        characters = count_unspaced_characters(segment.source)
        weighted = segment.words * self._percents.get(segment.band, 100) / 100
        for total in (
            self._job,
            self._files[segment.file],
            self._bands[segment.band],
            self._categories[category],
            self._file_categories[segment.file, category],
        ):
            total.segment_count += 1
            total.words += segment.words
            total.weighted_words += weighted
            total.characters += characters
            total.seconds += segment.seconds
        if self._head and segment.difficulty is not None:
            for total in (self._job, self._files[segment.file]):
                total.difficulty.add_sentence(
                    segment.difficulty,
                    segment.words,
                    scored=segment.score is not None,
                    head=self._head,
                )
        self._sum_of_squares += segment.seconds**2
        if self._options.list_segments:
            self._segments.append(segment)

    def _compute_price(self, hours: Decimal) -> Decimal | None:
        return None if self._rate is None else round_to_unit(hours * self._rate, self._unit)

    def _build_lines(
        self,
        sums: Mapping[str, _Subtotal],
        hours: Decimal,
        flat: Decimal,
        percents: Mapping[str, float],
    ) -> tuple[QuoteLine, ...]:
        parts = sums.values()
        words = apportion(Decimal(round(self._job.words)), [s.words for s in parts], Decimal(1))
        times = apportion(hours, [s.seconds for s in parts], HUNDREDTH)
        flats = apportion(flat, [s.weighted_words for s in parts], HUNDREDTH)
        # By the hours as printed, so that a client can check each line.
        prices = apportion(
            self._compute_price(hours) or Decimal(0), list(map(float, times)), self._unit
        )
        return tuple(
            QuoteLine(
                name,
                part.segment_count,
                int(words[i]),
                part.characters,
                times[i],
                None if self._rate is None else prices[i],
                flats[i],
                part.difficulty.compute_probability(),
                percents.get(name),
            )
            for i, (name, part) in enumerate(sums.items())
        )

    def _list_categories(self) -> list[str]:
        """Return the rows in Trados's order. Those that it always prints are kept when empty."""
        unpriced = REPETITION, LOCKED, NOT_TO_TRANSLATE
        context, *matches = (band for band in reversed(self._percents) if band not in unpriced)
        order = LOCKED, NOT_TO_TRANSLATE, context, REPETITION, CROSS_FILE_REPETITION, *matches, NEW
        return [
            category
            for category in order
            if category in self._categories
            or not (category == NOT_TO_TRANSLATE or category.startswith(INTERNAL))
        ]

    def _build_analysis(
        self, file: str, words: int, subtotals: Mapping[str, _Subtotal]
    ) -> Iterator[AnalysisRow]:
        parts = apportion(Decimal(words), [s.words for s in subtotals.values()], Decimal(1))
        for (category, subtotal), part in zip(subtotals.items(), parts, strict=True):
            yield AnalysisRow(
                file, category, subtotal.segment_count, int(part), subtotal.characters
            )

    def _build_file_analyses(self, files: Iterable[QuoteLine]) -> Iterator[AnalysisRow]:
        categories = self._list_categories()
        for file in files:
            found = {c: self._file_categories.get((file.name, c)) for c in categories}
            subtotals = {category: subtotal for category, subtotal in found.items() if subtotal}
            yield from self._build_analysis(file.name, file.words, subtotals)

    def build_quote(self, model: str, job_warnings: Iterable[str]) -> Quote:
        job = self._job
        words_per_hour = float(self._options.words_per_hour or self._profile.words_per_hour)
        hours, flat = (
            # A nonzero time is rounded up to 0.01 hours or more.
            max(round_to_unit(exact, HUNDREDTH), HUNDREDTH * bool(exact))
            for exact in (job.seconds / _SECONDS_PER_HOUR, job.weighted_words / words_per_hour)
        )
        min_seconds, max_seconds = self._profile.compute_interval(job.seconds, self._sum_of_squares)
        low = min(round_to_unit(min_seconds / _SECONDS_PER_HOUR, HUNDREDTH, ROUND_FLOOR), hours)
        high = max(round_to_unit(max_seconds / _SECONDS_PER_HOUR, HUNDREDTH, ROUND_CEILING), hours)
        order = (*GRADES, UNSCORED, AWAITING_MT, FROM_SCRATCH, *self._percents)
        bands = {band: self._bands[band] for band in order if band in self._bands}
        files = self._build_lines(self._files, hours, flat, {})
        categories = {c: self._categories.get(c, _Subtotal()) for c in self._list_categories()}
        segment_warnings = (f"{text} Segments: {n:,}." for text, n in self.warnings.items())
        return Quote(
            rate=self._rate,
            currency=self._currency,
            hours=hours,
            hours_low=low,
            hours_high=high,
            price=self._compute_price(hours),
            price_low=self._compute_price(low),
            price_high=self._compute_price(high),
            flat_hours=flat,
            flat_price=self._compute_price(flat),
            words_per_hour=words_per_hour,
            segment_count=job.segment_count,
            words=round(job.words),
            weighted_words=round(job.weighted_words),
            characters=job.characters,
            difficulty=job.difficulty.compute_probability(),
            files=files,
            bands=self._build_lines(bands, hours, flat, self._percents),
            segments=tuple(self._segments),
            warnings=(*job_warnings, *segment_warnings),
            profile=self._profile.name,
            model=model,
            memories=tuple(sorted(self.memories)),
            analysis=tuple(self._build_analysis("", round(job.words), categories)),
            analysis_by_file=tuple(self._build_file_analyses(files)),
        )
