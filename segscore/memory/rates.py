"""Match rates: the edit distance between two sources, in words.

A number, a code such as "M8" or a placeholder counts as one word whatever its value. Tags, case and
punctuation are not words. A difference in any of these alone gives `SAME_WORDS_PERCENT`.

In scripts without spaces, the distance is in characters.

CAT tools keep their formulas private, so their fuzzy rates differ from these.
"""

import re
import unicodedata
import zlib
from collections.abc import Sequence
from functools import lru_cache

import regex
from rapidfuzz.distance import Levenshtein

from segscore.checks.segment_text import UNSPACED_SCRIPTS
from segscore.segments import Code

CONTEXT_PERCENT, EXACT_PERCENT, SAME_WORDS_PERCENT = 101, 100, 99
# Below this, a match may share no bigram with the query, and the index cannot find it.
MIN_PERCENT = 50

# Not `segscore.messages`: a key may depend on neither the target nor the file's format flags.
_MARKUP = re.compile(r"</?[A-Za-z][\w:-]*(?:\s[^<>=]{1,60}=[^<>]{1,1000})?\s?/?>")
_PLACEABLE = re.compile(
    r"(?<!\d)%(?:\d\d?\$|\(\w{1,60}\))?[\d.]{0,5}l{0,2}[diufs@]|\{\w{0,60}\}"
    r"|(?<![A-Za-z])[A-Z]{1,10}-?\d[\dA-Z]{0,20}(?![A-Za-z])"
    r"|\d+(?:[.,:/'’]\d+| \d{3}(?!\d))*"
)
_ASCII_WORD = re.compile(r"0|[a-z]+(?:'[a-z]+)*")
_LETTERS = rf"[[\p{{L}}\p{{M}}]--[{UNSPACED_SCRIPTS}]]+"
# In a script without spaces, each character counts as a word.
_WORD = regex.compile(rf"0|[{UNSPACED_SCRIPTS}]\p{{M}}*|{_LETTERS}(?:'{_LETTERS})*", regex.VERSION1)
_INVISIBLE = regex.compile(r"[\p{Cf}--\u200b]+", regex.VERSION1)
_TAG_MARKS = {"open": "\x01", "close": "\x02", "empty": "\x03"}


def normalize_wording(text: str) -> str:
    """Return `text` in NFC with single spaces: the form in which two texts are identical."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def _insert_marks(text: str, marks: Sequence[tuple[int, str]]) -> str:
    pieces, position = [], 0
    for offset, mark in sorted(marks, key=lambda item: item[0]):
        pieces += [text[position:offset], mark]
        position = offset
    return "".join(pieces) + text[position:]


def normalize_tagged(text: str, codes: Sequence[Code]) -> str:
    """Like `normalize_wording`, with the position and kind of each tag. Tag ids vary by file."""
    marks = [(code.offset, _TAG_MARKS.get(code.kind, "")) for code in codes]
    return normalize_wording(_insert_marks(text, marks) if marks else text)


@lru_cache(maxsize=1 << 16)
def _hash_word(word: str) -> str:
    return chr(0x10000 + zlib.crc32(word.encode()) % 0x100000)


def build_key(text: str, codes: Sequence[Code] = ()) -> str:
    """Return a string with one code point for each word of `text`: a 20-bit hash of the word.

    RapidFuzz and Tantivy then work on words at the speed of characters.
    """
    if codes:
        # A standalone tag, such as a line break, separates words.
        text = _insert_marks(text, [(code.offset, " ") for code in codes if code.kind == "empty"])
    if "<" in text:
        text = _MARKUP.sub(" ", text)
    if text.isascii():
        words = _ASCII_WORD.findall(_PLACEABLE.sub("0", text).lower())
    else:
        text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", text))
        words = _WORD.findall(_PLACEABLE.sub("0", text).casefold().replace("’", "'"))
    return "".join(map(_hash_word, words))


def compute_key_percent(key: str, other: str) -> int:
    """Return the share of the longer key that needs no edit, rounded down."""
    length = max(len(key), len(other))
    return 100 * (length - Levenshtein.distance(key, other)) // length if length else 0
