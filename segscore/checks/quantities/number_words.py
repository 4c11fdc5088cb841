"""Words for numbers, multipliers and months, from CLDR."""

import re
from dataclasses import dataclass
from functools import lru_cache

from babel import Locale
from unicode_rbnf import FormatPurpose, RbnfEngine
from unicode_rbnf.engine import RbnfError

from segscore.checks.locales import find_locale
from segscore.checks.segment_text import fold_text

# Multipliers that occur in many languages, or that CLDR lacks, as powers of ten.
_COMMON_MULTIPLIERS = {
    "lakh": 5, "lac": 5, "crore": 7, "million": 6, "mio": 6, "mln": 6, "mn": 6, "mrd": 9, "mld": 9,
    "bn": 9, "млн": 6, "млрд": 9, "тыс": 3, "тис": 3, "tys": 3, "tsd": 3, "ezres": 3,
    "hundred": 2, "मिलियन": 6, "बिलियन": 9, "ट्रिलियन": 12, "밀리언": 6, "ملايين": 6, "بليون": 9,
    "মিলিয়ন": 6, "বিলিয়ন": 9,
    "लाख": 5, "करोड": 7, "লাখ": 5,
    "লক্ষ": 5, "কোটি": 7, "لاکھ": 5, "کروڑ": 7, "லட்ச": 5, "கோடி": 7, "లక్ష": 5, "కోట": 7, "ಲಕ್ಷ": 5,
    "ಕೋಟಿ": 7, "ലക്ഷ": 5, "കോടി": 7, "લાખ": 5, "કરોડ": 7, "ਲੱਖ": 5, "ਕਰੋੜ": 7,
}  # fmt: skip
_EAST_ASIAN_MULTIPLIERS = {
    "十": 1, "百": 2, "千": 3, "万": 4, "萬": 4, "億": 8, "亿": 8, "憶": 8, "兆": 12,
    "십": 1, "백": 2, "천": 3, "만": 4, "억": 8, "조": 12,
}  # fmt: skip
_ROMAN_NUMERALS = (
    (1000, "M"), (900, "CM"), (500, "D"), (400, "CD"), (100, "C"), (90, "XC"), (50, "L"),
    (40, "XL"), (10, "X"), (9, "IX"), (5, "V"), (4, "IV"), (1, "I"),
)  # fmt: skip
# The inflection of a multiplier, where it is shorter than usual or the script has no spaces.
_ENDINGS = {"ar": r"\w{0,3}\b", "th": "", "lo": "", "km": "", "my": ""}
# Languages whose regions use different decimal signs.
_MIXED_DECIMAL_LANGUAGES = ("es", "ar")


@dataclass(frozen=True, slots=True)
class NumberVocabulary:
    """A language's separators and folded words. Words that inflect are cut to their roots."""

    locale: Locale | None
    # Both signs are "" if the language is unknown.
    decimal_sign: str
    group_sign: str
    # False if "1,500" may be read either way, as in Spanish without a region.
    has_fixed_decimal_sign: bool
    multipliers: dict[str, int]
    multiplier_pattern: re.Pattern[str]
    # False if CLDR has no words for this language's thousands and millions.
    has_multipliers: bool
    month_patterns: tuple[re.Pattern[str], ...]


@lru_cache(maxsize=256)
def load_number_vocabulary(code: str) -> NumberVocabulary:
    locale = find_locale(code)
    cldr_words = _list_multipliers(locale) if locale else {}
    words = {fold_text(word): power for word, power in _COMMON_MULTIPLIERS.items()} | cldr_words
    roots = sorted(words.keys() - _EAST_ASIAN_MULTIPLIERS.keys(), key=len, reverse=True)
    ending = _ENDINGS.get(locale.language if locale else "", r"[^\s\d.,;:()/]{0,8}")
    # A short word must match in full: "mil" is not the start of "milímetro".
    short = [word for word in roots if len(word) <= 3 and word < "\u0590"]
    long = [word for word in roots if word not in short]
    pattern = (
        rf"[ \-]?(?:de |多|余|餘|여 ?)?(?:([{''.join(_EAST_ASIAN_MULTIPLIERS)}])"
        rf"|({'|'.join(map(re.escape, long))}){ending}|({'|'.join(map(re.escape, short))})s?\b)"
    )
    symbols = locale.number_symbols["latn"] if locale else {}
    return NumberVocabulary(
        locale=locale,
        decimal_sign=symbols.get("decimal", ""),
        group_sign=symbols.get("group", ""),
        has_fixed_decimal_sign=locale is not None
        and (locale.territory is not None or locale.language not in _MIXED_DECIMAL_LANGUAGES),
        multipliers=words | _EAST_ASIAN_MULTIPLIERS,
        multiplier_pattern=re.compile(pattern),
        has_multipliers=bool(cldr_words),
        month_patterns=_compile_month_patterns(locale or Locale("en")),
    )


def _list_multipliers(locale: Locale) -> dict[str, int]:
    words = {}
    for patterns in locale.compact_decimal_formats.get("long", {}).values():
        for magnitude, pattern in patterns.items():
            positive = pattern.pattern.split(";")[0]
            word = fold_text(positive).replace("0", "").replace("'", "").strip(" .")
            zero_count = positive.count("0")
            if zero_count and word and " " not in word and not (word.isascii() and len(word) < 2):
                words[word[:-1] if len(word) > 4 else word] = len(magnitude) - zero_count
    return words


def _compile_month_patterns(locale: Locale) -> tuple[re.Pattern[str], ...]:
    patterns = []
    for month in range(1, 13):
        names = set()
        for context in ("format", "stand-alone"):
            widths = locale.months[context]
            wide = fold_text(widths["wide"][month]).split("'")[-1].removeprefix("de ")
            short = fold_text(widths["abbreviated"][month]).rstrip(".")
            if not any(map(str.isdigit, wide)):
                names.add(re.escape(wide[:-1] if len(wide) > 4 else wide))
                names.add(re.escape(short) + r"\b")
        if locale.language == "en" and month == 9:
            names.add(r"sept\b")
        patterns.append(re.compile(rf"(?<![a-zа-я])(?:{'|'.join(sorted(names)) or '(?!)'})"))
    return tuple(patterns)


@lru_cache(maxsize=64)
def _load_spelling_engine(language: str) -> RbnfEngine | None:
    try:
        return RbnfEngine.for_language(language)
    except ValueError:
        return None


def can_spell_numbers(language: str) -> bool:
    # Ewe writers seldom spell a number as CLDR does.
    return language != "ee" and _load_spelling_engine(language) is not None


@lru_cache(maxsize=4096)
def spell_number(number: int, language: str) -> frozenset[str]:
    """Return `number` as a cardinal, ordinal and year in `language`, folded."""
    engine = _load_spelling_engine(language)
    forms: set[str] = set()
    for purpose in (FormatPurpose.CARDINAL, FormatPurpose.ORDINAL, FormatPurpose.YEAR):
        try:
            forms.update(
                engine.format_number(number, purpose).text_by_ruleset.values() if engine else ()
            )
        except RbnfError, ValueError, RecursionError:
            continue
    if language in ("zh", "yue"):
        forms.update(spell_number(number, "zh_Hant"), spell_number(number, "ja"))
    return frozenset(fold_text(form) for form in forms if not any(map(str.isdecimal, form)))


def format_roman(number: int) -> str:
    letters = ""
    for value, letter in _ROMAN_NUMERALS:
        count, number = divmod(number, value)
        letters += letter * count
    return letters
