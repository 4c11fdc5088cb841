"""Sentence splitting. The aligner merges sentences that are split too finely."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import regex

from segscore.checks.segment_text import UNSPACED_SCRIPTS
from segscore.languages import get_primary_language

_CLOSERS = r"""[\p{Pe}\p{Pf}"'“«]*"""
_END = regex.compile(
    rf"""(?<![.!?…])[.!?…]++(?:\ [»”])?{_CLOSERS}(?=\ (?!\p{{Ll}}))
    # Chinese and Japanese are often typed with Western stops, and no space after them.
    |(?<=[{UNSPACED_SCRIPTS}])[.!?]++(?=[{UNSPACED_SCRIPTS}])
    # A quotation in Japanese goes on with a particle: 「…。」と言った。
    |(?![.!?．])(?<![。！？])\p{{Sentence_Terminal}}++[\p{{Pe}}\p{{Pf}}]*+(?!(?<=[」』])[とっ])
    |(?<=[{UNSPACED_SCRIPTS}])．
    # Thai and Lao end a sentence, or a clause, with a space alone.
    |(?<=[\p{{Thai}}\p{{Lao}}]{{25}})(?=\ [\p{{Thai}}\p{{Lao}}]{{12}})""",
    regex.VERBOSE,
)
_FINAL_PUNCTUATION = regex.compile(rf"(?r)[\p{{Sentence_Terminal}}…](?:\ [»”])?{_CLOSERS}$")
_WORD_BEFORE_STOP = regex.compile(r"(?r)[\w.]*(?=\.$)")
# "J", "U.S", and the 3 of "3. Mai" or of a list.
_INITIALS_OR_ORDINAL = regex.compile(r"(?:[\p{Lu}\p{Ll}]\.)*[\p{Lu}\p{Ll}]|\d\d?")
_UNSPACED = regex.compile(f"[{UNSPACED_SCRIPTS}\\u3000-\\u303f\\uff00-\\uff65]")
_INVISIBLE = regex.compile(r"[\p{Cc}\p{Cs}\ufeff\u00ad]")
# The maximum line length of hard-wrapped text.
_MAX_WRAPPED_LINE_LENGTH = 130


def has_final_punctuation(text: str) -> bool:
    """Whether `text` ends like a sentence, unlike a name, a date or a heading."""
    return bool(_FINAL_PUNCTUATION.match(text.rstrip()))


def join_sentences(sentences: Sequence[str]) -> str:
    """Join `sentences` with spaces, except in scripts that use none."""
    joined = list(sentences[:1])
    for sentence in sentences[1:]:
        spaced = not _UNSPACED.match(joined[-1][-1]) or regex.match(r"[\p{Thai}\p{Lao}]", sentence)
        joined.append(f" {sentence}" if spaced else sentence)
    return "".join(joined)


@lru_cache(maxsize=64)
def _load_abbreviations(language: str) -> frozenset[str]:
    from sacremoses.corpus import NonbreakingPrefixes

    # For a language without a list, Moses gives the English one.
    return frozenset(NonbreakingPrefixes().words(language or "en"))


def _iter_paragraphs(text: str) -> Iterator[str]:
    """Yield the lines of `text`, joining those that a sentence continues across."""
    lines = [
        " ".join(_INVISIBLE.sub("", " ".join(raw.split())).split()) for raw in text.splitlines()
    ]
    max_length = max(map(len, lines), default=0)
    full = [line for line in lines if len(line) > 0.7 * max_length]
    wrapped = (
        max_length <= _MAX_WRAPPED_LINE_LENGTH
        and 2 * sum(map(has_final_punctuation, full)) < len(full) - 1
    )
    pending_lines: list[str] = []
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        pending_lines += [line] if line else []
        continues = following[:1].islower() or (wrapped and len(line) > 0.7 * max_length)
        if pending_lines and not (following and continues and not has_final_punctuation(line)):
            yield join_sentences(pending_lines)
            pending_lines = []


def split_sentences(text: str, language: str = "") -> list[str]:
    """Split `text` into sentences, dropping those with no letter or digit."""
    abbreviations = _load_abbreviations(get_primary_language(language))
    sentences = []
    for paragraph in _iter_paragraphs(text):
        start = 0
        for end in _END.finditer(paragraph):
            before = _WORD_BEFORE_STOP.search(paragraph[max(start, end.end() - 20) : end.end()])
            if not (
                before and (before[0] in abbreviations or _INITIALS_OR_ORDINAL.fullmatch(before[0]))
            ):
                sentences.append(paragraph[start : end.end()].strip())
                start = end.end()
        sentences.append(paragraph[start:].strip())
    return [sentence for sentence in sentences if any(map(str.isalnum, sentence))]
