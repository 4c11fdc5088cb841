"""Word tokenization for term extraction."""

import regex

from segscore.checks.segment_text import UNSPACED_SCRIPTS
from segscore.words import find_word_ranges

_HAS_UNSPACED = regex.compile(f"[{UNSPACED_SCRIPTS}]")
_LETTERS = r"[\p{L}\p{N}][\p{L}\p{M}\p{N}\xad\u200c\u200d]*"
# Addresses and placeholders are matched so that their parts are not taken for words. The elided
# articles of French and Italian are words of their own, and so is the English "'s".
_TOKEN = regex.compile(
    r"(?:https?://|www\.)\S+|(?<!\S)[^\s@]{1,64}@\S+|\{[^{}\s]{0,40}\}|</?\w[^<>]{0,80}>"
    r"|%(?:\(\w+\)|\d\$)?[a-z]\b|&\w{2,8};"
    r"|(?P<word>(?i:[cdjlmnst]|\p{L}{0,5}qu|\p{L}{1,3}ll|un)['’](?=\p{L}{2}|[aàyè])"
    r"|(?<=\p{L})['’](?:s|t|d|m|re|ve|ll)\b"
    rf"|{_LETTERS}(?:[-‐‑]{_LETTERS})*)|\S"
)
_WORD = regex.compile(r"[\p{L}\p{N}]")
_LETTER = regex.compile(r"\p{L}")


def find_word_spans(text: str, language: str) -> list[tuple[int, int]]:
    """Return the spans of the words in `text`, without punctuation.

    Only unspaced text uses the Moses-based tokenizer, which is many times slower.
    """
    if _HAS_UNSPACED.search(text):
        return [span for span in find_word_ranges(text, language) if _WORD.match(text, span[0])]
    return [token.span() for token in _TOKEN.finditer(text) if token.lastgroup]


def can_delimit_term(word: str) -> bool:
    """Whether `word` can begin or end a term, unlike "12", "x" or "'s"."""
    if word[0] in "'’" or word[-1] in "'’":
        return False
    return bool(_LETTER.search(word)) and (len(word) > 1 or bool(_HAS_UNSPACED.match(word)))
