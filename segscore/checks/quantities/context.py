"""One side of a segment with its parsed quantities and its language's number words."""

import re
from collections import defaultdict
from dataclasses import replace
from decimal import Decimal
from functools import cached_property

from segscore.checks.language_id import identify_language
from segscore.checks.quantities.number_words import (
    format_roman,
    load_number_vocabulary,
    spell_number,
)
from segscore.checks.quantities.phrases import NEGATIVE_ROOTS, RATE_ADVERB_ROOTS
from segscore.checks.quantities.quantity import Quantity, parse_quantities
from segscore.checks.quantities.unit_names import load_unit_lexicon
from segscore.checks.quantities.units import Unit
from segscore.checks.segment_text import SegmentText, SpanLike, fold_text
from segscore.results import Highlight, Severity

_LONG_NUMBER = re.compile(r"\+?\d(?:[ \xa0\-/()]{0,2}\d){6,30}")
_ROMAN_NUMERAL = re.compile(
    r"(?<![A-Za-z])([IVXLCDM]{1,15}?)(?:(?<=[IVX])(?:e|ème))?(?![A-Za-zа-я])"
)
_LETTER = "[a-zа-я]"
# Chinese and Japanese write a year digit by digit.
_HAN_YEAR = re.compile("[〇零○一二三四五六七八九]{4}")
_HAN_DIGITS = str.maketrans("〇零○一二三四五六七八九", "000123456789")


class QuantityContext:
    def __init__(self, text: SegmentText) -> None:
        self.text = text
        self.code = text.language_code if text.language else identify_language(text.text)
        self.language = text.language or self.code
        self.vocabulary = load_number_vocabulary(self.code)
        self.quantities = parse_quantities(text.text, self.code)
        self.numerals = [quantity.numeral for quantity in self.quantities]
        # Keyed by each possible value, with and without the multiplier, and by the digits.
        self.index: dict[Decimal | str, list[Quantity]] = defaultdict(list)
        for quantity in self.quantities:
            for key in list_index_keys(quantity):
                self.index[key].append(quantity)

    @cached_property
    def values(self) -> set[Decimal]:
        """Every value in the text, including the parts of dates."""
        parts = {Decimal(part) for numeral in self.numerals for part in numeral.parts}
        return parts.union(key for key in self.index if isinstance(key, Decimal))

    @cached_property
    def digit_groups(self) -> set[int]:
        return {int(group) for n in self.numerals for group in re.findall(r"\d+", n.written)}

    @cached_property
    def folded(self) -> str:
        return fold_text(self.text.text)

    @cached_property
    def folded_prose(self) -> str:
        """`folded` without the quantities, except those like the "1 kg" of "per 1 kg"."""
        spans: list[Quantity] = []
        for quantity in self.quantities:
            if quantity.numeral.integer != 1 and (not spans or spans[-1].end <= quantity.start):
                spans.append(quantity)
        return fold_text(self.text.mask_spans(spans).text)

    @cached_property
    def clock_hours(self) -> set[int]:
        return {numeral.hour for numeral in self.numerals if numeral.is_clock_time}

    @cached_property
    def long_numbers(self) -> dict[str, tuple[str, str]]:
        """Map possible phone or account numbers to their country code and full digits.

        The key is the national number: no country code and no leading zero.
        """
        by_national_number: dict[str, tuple[str, str]] = {}
        for run in _LONG_NUMBER.findall(self.text.text):
            digits = "".join(str(int(c)) for c in run if c.isdecimal())
            # A country code has up to three digits, and replaces a leading zero.
            for length in range(4 if run[0] == "+" else 1):
                national_number = digits[length:].removeprefix("0")
                by_national_number.setdefault(national_number, (digits[:length], digits))
        return by_national_number

    def has_long_number(self, national_number: str, country: str) -> bool:
        """Whether the text has `national_number` with a code compatible with `country`."""
        entry = self.long_numbers.get(national_number)
        return entry is not None and (entry[0] == country or not (entry[0] and country))

    def create_highlight(
        self,
        span: SpanLike,
        severity: Severity,
        message: str,
        link: SpanLike | None = None,
        suggestion: str | None = None,
        confidence: float = 0.8,
    ) -> Highlight:
        highlight = self.text.create_highlight(span, severity, "number", confidence, message, link)
        return self._add_suggestion(highlight, suggestion)

    def create_change_highlight(
        self,
        span: SpanLike,
        source: QuantityContext,
        original: SpanLike,
        suggestion: str | None,
        confidence: float = 0.8,
    ) -> Highlight:
        """Highlight `span` as a critical change of `original`, which is in `source`."""
        highlight = self.text.create_change_highlight(
            span, source.text, original, "critical", "number", confidence
        )
        return self._add_suggestion(highlight, suggestion)

    def _add_suggestion(self, highlight: Highlight, suggestion: str | None) -> Highlight:
        """A suggestion must not overwrite a masked placeholder or tag."""
        has_mask = any(m.start < highlight.end and highlight.start < m.end for m in self.text.masks)
        return (
            replace(highlight, suggestion=suggestion) if suggestion and not has_mask else highlight
        )

    def get_text(self, span: SpanLike) -> str:
        return self.text.text[span.start : span.end]

    def get_text_before(self, offset: int) -> str:
        return self.text.text[max(offset - 12, 0) : offset]

    def has_phrase(self, pattern: str, *, in_prose: bool = False) -> bool:
        return bool(re.search(pattern, self.folded_prose if in_prose else self.folded))

    def has_unit_in_prose(self, unit: Unit, *, words_only: bool = False) -> bool:
        """Whether `unit` is named outside the quantities, or by an adverb such as "daily"."""
        adverbs = RATE_ADVERB_ROOTS.get(unit.name)
        has_adverb = bool(adverbs and re.search(adverbs, self.folded_prose))
        return has_adverb or self.has_unit_name(unit, words_only=words_only)

    def has_unit_name(self, unit: Unit, *, words_only: bool = False) -> bool:
        """Whether `unit` is named outside the quantities, not by a symbol if `words_only`."""
        lexicon = load_unit_lexicon(self.code)
        return lexicon.has_unit_name(self.folded_prose, unit, words_only=words_only)

    def may_have_negative_word(self) -> bool:
        """Whether a word may replace a minus sign. If CLDR cannot spell numbers, any word may."""
        zero, one, minus_one = (spell_number(value, self.language) for value in (0, 1, -1))
        minus = {form.replace(word, "") for form in minus_one for word in one if word in form}
        roots = {word.strip()[:4] for word in (*minus, *zero)}
        return (
            not minus
            or any(root in self.folded for root in roots)
            or self.has_phrase(NEGATIVE_ROOTS)
        )

    def has_month_name(self, month: int) -> bool:
        return bool(self.vocabulary.month_patterns[month - 1].search(self.folded))

    def has_spelled_number(self, value: int) -> bool:
        """Whether the text has `value` in words or in Roman numerals."""
        # Russian typists use the Cyrillic letter Kha for X.
        roman_numerals = _ROMAN_NUMERAL.findall(self.text.text.replace("Х", "X"))
        if 1 < value < 3000 and format_roman(value) in roman_numerals:
            return True
        years = _HAN_YEAR.findall(self.text.text)
        if str(value) in (year.translate(_HAN_DIGITS) for year in years):
            return True
        for spelling in spell_number(value, self.language):
            words = re.split(r"[ \-]", spelling)
            # "One hundred" is also "a hundred".
            if len(words) > 1 and value >= 100 and str(value)[0] == "1":
                del words[0]
            if all(map(self._has_word, words)):
                return True
        # Compounds such as the Czech "sedmatřicetiletá" are not in CLDR, but contain their tens.
        tens = spell_number(value - value % 10, self.language) if 20 < value < 100 else ()
        return self.language != "en" and any(
            len(word) > 5 and word[:6] in self.folded for word in tens
        )

    def _has_word(self, word: str) -> bool:
        # English "fifty" and "fifteen" differ only where other languages inflect.
        root = word if self.language == "en" else word[: max(3, len(word) - 2)]
        if root not in self.folded:
            return False
        end = f"(?!{_LETTER})" if len(root) < 3 else "(?!t?(?:een|y))" * (self.language == "en")
        return bool(re.search(f"(?<!{_LETTER}){re.escape(root)}{end}", self.folded))


def list_index_keys(quantity: Quantity) -> set[Decimal | str]:
    numeral = quantity.numeral
    return {numeral.normalized_digits, *numeral.values, *numeral.possible_values}
