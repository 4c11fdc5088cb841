"""Separating a tool's indentation and line wrapping from an editor's changes to white space.

Editors do not change sources, so whatever changed in a source's white space is the tool's.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from typing import NamedTuple

from segscore.documents.xml.restoring import XML_SPACE
from segscore.segments import Code, Segment

_SPACE_RUN = re.compile(f"([{XML_SPACE}]+)")
# A word, or a code with its offset set to 0.
type _Token = str | Code


class TokenizedSide(NamedTuple):
    tokens: list[_Token]
    # The white space before each token, and after the last. No-break spaces belong to words.
    gaps: list[str]


def tokenize_side(text: str, codes: Sequence[Code]) -> TokenizedSide:
    side, position = TokenizedSide([], [""]), 0
    for code in (*codes, None):
        end = code.offset if code else len(text)
        for index, substring in enumerate(_SPACE_RUN.split(text[position:end])):
            if index % 2:
                side.gaps[-1] = substring
            elif substring:
                side.tokens.append(substring)
                side.gaps.append("")
        if code:
            side.tokens.append(replace(code, offset=0))
            side.gaps.append("")
        position = end
    return side


def _join_side(tokens: Sequence[_Token], gaps: Sequence[str]) -> tuple[str, tuple[Code, ...]]:
    text, codes = gaps[0], []
    for token, gap in zip(tokens, gaps[1:], strict=True):
        if isinstance(token, Code):
            codes.append(replace(token, offset=len(text)))
        else:
            text += token
        text += gap
    return text, tuple(codes)


def _align_gaps(old: TokenizedSide, new: TokenizedSide) -> dict[int, str]:
    """By index in `new.gaps`, the old value of each inner gap whose neighbours are unchanged."""
    blocks = SequenceMatcher(None, old.tokens, new.tokens).get_matching_blocks()
    return {
        new_start + offset: old.gaps[old_start + offset]
        for old_start, new_start, size in blocks
        for offset in range(1, size)
    }


class _Layout:
    """What a tool did to the white space of one source."""

    def __init__(
        self, old: TokenizedSide, new: TokenizedSide, old_target: TokenizedSide, is_editable: bool
    ) -> None:
        self._old, self._new, self._is_editable = old, new, is_editable
        aligned = _align_gaps(old, new)
        self._replacements = {
            (gap, new.gaps[i]) for i, gap in aligned.items() if gap != new.gaps[i]
        }
        self._line_breaks = {gap for gap in {*new.gaps} - {*old.gaps} if "\n" in gap}
        self._original_gaps = {*old.gaps, *old_target.gaps}
        self._pads_codes = any(not gap for gap, _ in self._replacements)

    def _is_indentation(self, gap: str) -> bool:
        if gap in self._line_breaks:
            return True
        is_indented = "\n" in gap and gap[-1] in " \t"
        return bool(self._line_breaks) and is_indented and gap not in self._original_gaps

    def restore_edge(self, gap: str, old_gap: str, index: int) -> str:
        """`index` is 0 for the leading gap and -1 for the trailing one."""
        old_source, new_source = self._old.gaps[index], self._new.gaps[index]
        if gap == old_gap or (old_gap, gap) == (old_source, new_source):
            return old_gap
        if index == 0 and new_source.endswith(old_source):
            stripped = gap.removeprefix(new_source.removesuffix(old_source))
        elif index and new_source.startswith(old_source):
            stripped = gap.removesuffix(new_source.removeprefix(old_source))
        else:
            stripped = gap
        return old_gap if stripped == gap and self._is_indentation(gap) else stripped

    def restore_gap(self, gap: str, old_gap: str | None, before: _Token, after: _Token) -> str:
        """`old_gap` is None if the editor changed the tokens `before` or `after` the gap."""
        if old_gap is not None and (gap == old_gap or (old_gap, gap) in self._replacements):
            return old_gap
        if not self._is_indentation(gap):
            return gap
        if old_gap and self._is_editable and not old_gap.strip(" "):
            # A line break replaces one space, so an editor may have removed the others.
            return " "
        if old_gap is not None:
            return old_gap or ("" if self._pads_codes else " ")
        for token, offset in ((before, 1), (after, 0)):
            if self._pads_codes and isinstance(token, Code) and token in self._old.tokens:
                return self._old.gaps[self._old.tokens.index(token) + offset]
        return " "


def restore_layout(old: Segment, new: Segment, *, is_editable: bool) -> Segment:
    """Undo in `new.target` the layout changes that `new.source` shows. Code ids must agree."""
    if old.source == new.source:
        return new
    old_target = tokenize_side(old.target, old.target_codes)
    target = tokenize_side(new.target, new.target_codes)
    if not target.tokens:
        return replace(new, target="" if old_target.tokens else old.target)
    sources = (tokenize_side(segment.source, segment.source_codes) for segment in (old, new))
    layout = _Layout(next(sources), next(sources), old_target, is_editable)
    aligned, tokens = _align_gaps(old_target, target), target.tokens
    inner = [
        layout.restore_gap(target.gaps[index], aligned.get(index), tokens[index - 1], tokens[index])
        for index in range(1, len(tokens))
    ]
    first, last = (layout.restore_edge(target.gaps[i], old_target.gaps[i], i) for i in (0, -1))
    text, codes = _join_side(tokens, [first, *inner, last])
    return replace(new, target=text, target_codes=codes)
