"""Billing word counts: by spaces, or by characters in scripts that have no spaces."""

import re

import regex

from segscore.languages import get_primary_language

# Characters to a word, from the standard GMX-V 2.0. It has no factor for the other scripts
# without spaces, which take that of Thai.
CHINESE_CHARACTERS_PER_WORD, JAPANESE_CHARACTERS_PER_WORD, THAI_CHARACTERS_PER_WORD = 2.8, 3.0, 6.0

_HAN_OR_KANA = r"\p{Han}\p{Hiragana}\p{Katakana}ーｰﾞﾟ"
_SOUTH_EAST_ASIAN_CLASS = r"\p{Line_Break=Complex_Context}\u0f40-\u0fbc"
_EAST_ASIAN = regex.compile(f"[{_HAN_OR_KANA}]")
_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")
_SOUTH_EAST_ASIAN = regex.compile(f"[{_SOUTH_EAST_ASIAN_CLASS}]")
# Most text is below these blocks, and this search is many times faster than theirs.
_POSSIBLY_UNSPACED = re.compile("[\u0e00-\u1aff\u2e80-\U0003ffff]")
# From a word's first letter or digit to the next space, so that punctuation alone is no word.
_WORD = re.compile(r"[^\W_]\S*")


def _count_by_script(text: str) -> tuple[int, int, int]:
    """Count the spaced words, East Asian characters and South-East Asian ones in `text`."""
    east_asian_count = south_east_asian_count = 0
    if _POSSIBLY_UNSPACED.search(text):
        text, east_asian_count = _EAST_ASIAN.subn(" ", text)
        text, south_east_asian_count = _SOUTH_EAST_ASIAN.subn(" ", text)
    return len(_WORD.findall(text)), east_asian_count, south_east_asian_count


def count_words(text: str, language: str = "") -> float:
    """Count the words of `text`, unrounded, so that totals are rounded only once."""
    spaced_word_count, east_asian_count, south_east_asian_count = _count_by_script(text)
    japanese = east_asian_count and (get_primary_language(language) == "ja" or _KANA.search(text))
    return (
        spaced_word_count
        + east_asian_count
        / (JAPANESE_CHARACTERS_PER_WORD if japanese else CHINESE_CHARACTERS_PER_WORD)
        + south_east_asian_count / THAI_CHARACTERS_PER_WORD
    )


def count_unspaced_characters(text: str) -> int:
    """Count the characters that `count_words` converts, by which some clients are billed."""
    return sum(_count_by_script(text)[1:])


def detect_language_by_script(text: str) -> str:
    """Return "zh", "ja" or "th" if `text` is mostly in an unspaced script, and else ""."""
    spaced_word_count, east_asian_count, south_east_asian_count = _count_by_script(text)
    if max(east_asian_count, south_east_asian_count) <= 2 * spaced_word_count:
        return ""
    return (
        "th" if south_east_asian_count > east_asian_count else "ja" if _KANA.search(text) else "zh"
    )
