"""The options of a quote."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal

from segscore.errors import InputError
from segscore.memory import TranslationMemory
from segscore.planning.discount_schedule import DiscountSchedule
from segscore.planning.profiles import Profile
from segscore.planning.quoting.money import parse_currency, parse_rate


@dataclass(frozen=True)
class QuoteOptions:
    # For one hour. Without it, the quote has hours and no prices.
    rate: Decimal | int | str | None = None
    currency: str = ""
    profile: Profile | None = None
    # Changes to `DEFAULT_GRID`.
    grid: Mapping[str, float] = field(default_factory=dict)
    # For the flat estimate, instead of the profile's.
    words_per_hour: float | None = None
    # Empty targets will be machine-translated before the editor sees them.
    expect_mt: bool = False
    # Also return each segment, which takes memory.
    list_segments: bool = False
    # Searched in this process, also when the engine is a daemon's client.
    memory: TranslationMemory | None = None
    # Price a source that resembles an earlier one of the job as a fuzzy match.
    internal_matches: bool = True

    def __post_init__(self) -> None:
        # Invalid options are reported before the model is loaded.
        if self.rate is not None:
            parse_rate(self.rate)
        parse_currency(self.currency)
        DiscountSchedule(self.grid)
        if self.words_per_hour is not None and not 1 <= self.words_per_hour <= 100_000:
            raise InputError(f"words per hour must be from 1 to 100,000, not {self.words_per_hour}")
