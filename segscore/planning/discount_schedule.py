"""The discount schedule (CAT grid) for repetitions, TM matches and locked segments."""

import hashlib
import re
from collections.abc import Mapping
from itertools import pairwise

from segscore.errors import InputError
from segscore.language_pairs import LanguageGroups
from segscore.segments import Segment

REPETITION, LOCKED, NOT_TO_TRANSLATE = "repetition", "locked", "do not translate"
# Each band's price in percent of a new word's. A numeric key is the band's minimum match.
DEFAULT_GRID = {"101": 10, "100": 25, "95": 40, "85": 60, "75": 80, REPETITION: 25, LOCKED: 0}
# The prefix of a band of matches with an earlier segment of the same job.
INTERNAL = "internal "
_EXAMPLE = "repetition=20,100=20,95=50"


def parse_grid(text: str) -> dict[str, float]:
    """Parse `text` as `band=percent` entries. A comma is a separator or a decimal mark."""
    grid = {}
    for entry in filter(str.strip, re.split(r";|,(?![0-9]+%?\s*(?:[,;]|$))", text)):
        name, _, value = entry.partition("=")
        try:
            grid[name.strip()] = float(value.strip().removesuffix("%").replace(",", "."))
        except ValueError:
            raise InputError(
                f'cannot read "{entry.strip()}" in the grid: write {_EXAMPLE}'
            ) from None
    return grid


def _normalize_band_name(name: str) -> str:
    """Return the grid key for `name`. "95", "95%" and "95-99" all give "95"."""
    normalized = name.strip().lower()
    if normalized.removesuffix("s") in (REPETITION, LOCKED):
        return normalized.removesuffix("s")
    band = re.fullmatch(r"([0-9]{1,3})%?(\s*[-–]\s*[0-9]{1,3}%?)?", normalized)
    if not band or not 1 <= int(band[1]) <= 102:
        raise InputError(
            f'the grid has no band "{name}": name {REPETITION}, {LOCKED}, '
            "or the lowest match of a band, from 1 to 102"
        )
    return str(int(band[1]))


def get_file_percent(segment: Segment) -> float:
    """Return the match rate that a CAT tool wrote into the file, or 0."""
    # Some tools state a percentage for machine translation too, which is no match.
    return 0 if segment.origin == "mt" else segment.match_percent or 0


class DiscountSchedule:
    """Assigns one job's segments to bands. It stores their hashes to detect repetitions."""

    def __init__(self, changes: Mapping[str, float] | None = None) -> None:
        percents = DEFAULT_GRID | {
            _normalize_band_name(str(name)): value for name, value in (changes or {}).items()
        }
        for name, value in percents.items():
            if not (value == 0 or 1 <= value <= 100):
                raise InputError(
                    f"the grid's {name} is {value}, but must be a percentage: 0, or from 1 to 100"
                )
        min_matches = sorted((int(name) for name in percents if name.isdigit()), reverse=True)
        self._match_bands = {min_matches[0]: "context match"}
        for above, low in pairwise(min_matches):
            self._match_bands[low] = (
                f"match {low}%" if low == above - 1 else f"match {low}-{above - 1}%"
            )
        self.min_match_percent = min_matches[-1]
        ascending = list(reversed(self._match_bands.items()))
        # In the order in which a quote lists them.
        self.percents = {
            **{INTERNAL + band: percents[str(low)] for low, band in ascending if low < 100},
            **{band: percents[str(low)] for low, band in ascending},
            **{band: percents[band] for band in (REPETITION, LOCKED)},
            NOT_TO_TRANSLATE: 0,
        }
        self._file_by_source_hash: dict[bytes, str] = {}
        self._languages = LanguageGroups()

    def _hash_source(self, segment: Segment) -> bytes:
        languages = self._languages.assign_group(segment.source_lang, segment.target_lang)
        text = " ".join([languages, *segment.source.split()])
        return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=12).digest()

    def get_last_file(self, segment: Segment) -> str | None:
        """Return the file in which `assign_band` last met the source of `segment`, if any."""
        return self._file_by_source_hash.get(self._hash_source(segment))

    def _find_match_band(self, percent: float) -> str | None:
        return next((band for low, band in self._match_bands.items() if percent >= low), None)

    def assign_band(self, segment: Segment, internal_percent: int = 0) -> str | None:
        """Return the band of `segment`, or None if it has no discount.

        As in CAT tools, an exact match takes precedence over a repetition. `internal_percent`, the
        best rate against the job's earlier segments, counts if it reaches a higher band.
        """
        if segment.locked:
            return LOCKED
        if segment.do_not_translate:
            return NOT_TO_TRANSLATE
        match, source_hash = segment.memory_match, self._hash_source(segment)
        percent = max(get_file_percent(segment), match.percent if match else 0)
        is_repetition = source_hash in self._file_by_source_hash
        self._file_by_source_hash[source_hash] = segment.file
        if is_repetition and percent < 100:
            return REPETITION
        band, best_band = map(self._find_match_band, (percent, max(percent, internal_percent)))
        return band if best_band == band else f"{INTERNAL}{best_band}"
