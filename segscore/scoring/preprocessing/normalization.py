"""Normalizes text before tokenization, and maps results back to the original offsets.

A space is inserted where a tag such as a line break separates two words, and the
keyboard mnemonic of an interface string, which would split a word, is removed.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import regex

from segscore.results import Highlight, Range, Result, WordAttention
from segscore.segments import Code, Segment

MAX_MNEMONIC_TEXT_CHARACTERS = 80
# "Über_setzung" and "印刷(&P)", but not "R&D".
_MNEMONIC_PATTERN = regex.compile(r"\([_&]\w\)|(?!(?<=\p{Lu})&\p{Lu})[_&](?=\p{L})")
# In a text with these characters, the marker may belong to a placeholder, an address or an entity.
_MARKUP_CHARACTER = regex.compile(r"[{}%$<>/\\@=;]")


def _find_single_mnemonic(text: str, marker: str) -> Range | None:
    if (
        text.count(marker) != 1
        or len(text) > MAX_MNEMONIC_TEXT_CHARACTERS
        or _MARKUP_CHARACTER.search(text)
    ):
        return None
    matches = (
        match
        for match in _MNEMONIC_PATTERN.finditer(text)
        if marker in match[0] and match[0] != text.strip()
    )
    return next((Range(*match.span()) for match in matches), None)


def find_mnemonics(source: str, target: str) -> tuple[Range, Range] | None:
    """Return the mnemonic's range in `source` and in `target`, if each has exactly one."""
    for marker in "_&":
        if (in_source := _find_single_mnemonic(source, marker)) and (
            in_target := _find_single_mnemonic(target, marker)
        ):
            return in_source, in_target
    return None


_OPPOSITE_SIDE = {"source": "target", "target": "source"}


def _is_word_separator(text: str, code: Code) -> bool:
    if not 0 < code.offset < len(text):
        return False
    before, after = text[code.offset - 1], text[code.offset]
    if before.isspace() or not after.isalnum():
        return False
    # A tag pair may format part of a word, but not a footnote's number or the next list item.
    footnote = before.isdigit() and after.isdigit() and code.kind == "open"
    return code.kind == "empty" or footnote or (after.isupper() and not before.isupper())


def _insert_spaces(text: str, codes: Sequence[Code]) -> tuple[str, tuple[Code, ...], list[int]]:
    """Insert a space in `text` at each of `codes` that separates two words.

    Returns the new text, the shifted codes and the offsets of the inserted spaces.
    """
    offsets = sorted({code.offset for code in codes if _is_word_separator(text, code)})
    parts = (text[start:end] for start, end in pairwise([0, *offsets, len(text)]))
    shifted_codes = tuple(
        replace(c, offset=c.offset + bisect_left(offsets, c.offset)) for c in codes
    )
    return " ".join(parts), shifted_codes, [offset + i for i, offset in enumerate(offsets)]


def _shift_ranges(ranges: Sequence[Range], spaces: Sequence[int]) -> tuple[Range, ...]:
    """Return `ranges` in the text that has a space inserted at each of `spaces`."""
    offsets = [space - index for index, space in enumerate(spaces)]
    return tuple(
        Range(
            span.start + bisect_right(offsets, span.start),
            span.end + bisect_left(offsets, span.end),
        )
        for span in ranges
    )


def _shift_limit(limit: int | None, inserted_count: int) -> int | None:
    return None if limit is None else limit + inserted_count


def _remove_range(text: str, mnemonic: Range) -> str:
    return text[: mnemonic.start] + text[mnemonic.end :]


class NormalizedSegment:
    """The normalized form of `original`, with the mapping back to its offsets."""

    def __init__(self, original: Segment) -> None:
        self.original = self.segment = original
        self._spaces: dict[str, list[int]] = {}
        self._mnemonics: dict[str, Range] = {}
        if original.source_codes or original.target_codes:
            source, source_codes, in_source = _insert_spaces(original.source, original.source_codes)
            target, target_codes, in_target = _insert_spaces(original.target, original.target_codes)
            if in_source or in_target:
                self._spaces = {"source": in_source, "target": in_target}
                self.segment = replace(
                    original,
                    source=source,
                    target=target,
                    source_codes=source_codes,
                    target_codes=target_codes,
                    source_protected=_shift_ranges(original.source_protected, in_source),
                    target_protected=_shift_ranges(original.target_protected, in_target),
                    max_length=_shift_limit(original.max_length, len(in_target)),
                    max_bytes=_shift_limit(original.max_bytes, len(in_target)),
                )
        elif not (original.source_protected or original.target_protected) and (
            mnemonics := find_mnemonics(original.source, original.target)
        ):
            self._mnemonics = {"source": mnemonics[0], "target": mnemonics[1]}
            source, target = map(
                _remove_range, (original.source, original.target), mnemonics, strict=True
            )
            self.segment = replace(original, source=source, target=target)

    def restore_result(self, result: Result) -> Result:
        if self.segment is self.original:
            return result
        return replace(
            result,
            source=self.original.source,
            target=self.original.target,
            highlights=tuple(map(self._restore_highlight, result.highlights)),
            attention=tuple(self._restore_offsets(word, word.side) for word in result.attention),
        )

    def _restore_highlight(self, highlight: Highlight) -> Highlight:
        restored = self._restore_offsets(highlight, highlight.side)
        other_side = _OPPOSITE_SIDE[highlight.side]
        # A suggestion must neither drop the mnemonic nor add an inserted space.
        is_verbatim = restored.end - restored.start == highlight.end - highlight.start
        return replace(
            restored,
            links=tuple(self._restore_offsets(link, other_side) for link in highlight.links),
            suggestion=highlight.suggestion if is_verbatim else None,
        )

    def _restore_offsets[Ranged: (Highlight, Range, WordAttention)](
        self, item: Ranged, side: str
    ) -> Ranged:
        if mnemonic := self._mnemonics.get(side):
            start = item.start + (mnemonic.end - mnemonic.start) * (item.start >= mnemonic.start)
            end = item.end + (mnemonic.end - mnemonic.start) * (item.end > mnemonic.start)
        else:
            start, end = (i - bisect_left(self._spaces[side], i) for i in (item.start, item.end))
        return replace(item, start=start, end=end)
