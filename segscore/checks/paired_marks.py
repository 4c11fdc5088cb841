"""Check for unpaired brackets and quotation marks."""

import re
from collections import defaultdict
from collections.abc import Iterator

import regex

from segscore.checks.segment_text import UNSPACED_SCRIPTS
from segscore.checks.surface_text import SurfaceText
from segscore.results import Highlight

# A full-width bracket pairs with its ASCII form, since both are common in one East Asian text.
_BRACKET_KINDS = {
    **dict.fromkeys("(（)）", "()"),
    **dict.fromkeys("[［]］", "[]"),
    **dict.fromkeys("{｛}｝", "{}"),
    **{bracket: pair for pair in ("【】", "〔〕", "〖〗", "〈〉", "《》") for bracket in pair},
}
_OPENING_BRACKETS = "(（[［{｛【〔〖〈《"
_BRACKET = re.compile(f"[{re.escape(''.join(_BRACKET_KINDS))}]")
_EMOTICON = re.compile(r"(?<!\S)[:;]-?[()]$")
_LIST_MARKER = re.compile(r"(?<![^\s:;,：；，。])(?:\d{1,2}|[^\W\d]|[ivx]{2,4})\.?[)）]$")

_QUOTE_FAMILIES = ('"“”„‟＂〝〞〟', "«»", "‹›", "「」｢｣", "『』")
_DOUBLE_QUOTE = re.compile(f"[{''.join(_QUOTE_FAMILIES)}]")
# A Hebrew abbreviation has the mark before its last letter.
_HEBREW_ABBREVIATION = re.compile('["“”](?<=[א-ת].)(?=[א-ת](?:ים|ות|ית|י)?(?![א-ת]))')
_SINGLE_QUOTE = re.compile("['‘’‚`]")
_SPACED_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED_SCRIPTS}\p{{Hangul}}]]"
_SINGLE_PAIR = regex.compile(rf"(?V1)(?<!{_SPACED_LETTER})['‘’‚`].{{1,400}}?['‘’`´]", regex.DOTALL)
_OUTER_SINGLE_QUOTE = regex.compile(
    rf"(?V1)(?<!{_SPACED_LETTER})['‘‚]|['’‘](?!{_SPACED_LETTER})(?<![sS]['’])"
)


def _match_brackets(text: str) -> tuple[list[int], int]:
    """Return the offsets of the unpaired brackets of `text`, and the number of pairs."""
    stacks: dict[str, list[int]] = defaultdict(list)
    unpaired, pair_count = [], 0
    for match in _BRACKET.finditer(text):
        if not _EMOTICON.search(text, max(match.start() - 2, 0), match.end()):
            bracket = match[0]
            stack = stacks[_BRACKET_KINDS[bracket]]
            if bracket in _OPENING_BRACKETS:
                stack.append(match.start())
            elif stack:
                stack.pop()
                pair_count += 1
            else:
                unpaired.append(match.start())
    return sorted(unpaired + [offset for stack in stacks.values() for offset in stack]), pair_count


def check_brackets(source: SurfaceText, target: SurfaceText) -> Iterator[Highlight]:
    unpaired, pair_count = _match_brackets(target.text)
    if not unpaired:
        return
    source_unpaired, source_pair_count = _match_brackets(source.text)
    # Segmentation can split a pair, and the target then has the same half.
    split_kinds = {_BRACKET_KINDS[source.text[offset]] for offset in source_unpaired}
    for offset in unpaired:
        bracket = target.text[offset]
        is_list_marker = _LIST_MARKER.search(target.text, max(offset - 6, 0), offset + 1)
        if _BRACKET_KINDS[bracket] in split_kinds or (
            is_list_marker and pair_count >= source_pair_count
        ):
            continue
        problem = "closed" if bracket in _OPENING_BRACKETS else "opened"
        message = f"The bracket “{bracket}” is never {problem}."
        yield target.create_finding((offset, offset + 1), "bracket", message)


def _find_unpaired_double_quotes(side: SurfaceText) -> list[int]:
    """Languages use the marks of a family in either direction, so only parity is reliable."""
    if not _DOUBLE_QUOTE.search(side.text):
        return []
    text = _HEBREW_ABBREVIATION.sub("_", side.text)
    matches = list(_DOUBLE_QUOTE.finditer(text))
    offsets = (
        [match.start() for match in matches if match[0] in marks] for marks in _QUOTE_FAMILIES
    )
    return [_select_unpaired(text, family) for family in offsets if len(family) % 2]


def _select_unpaired(text: str, offsets: list[int]) -> int:
    """Return the first of an odd number of `offsets` that does not open a plausible pair."""
    for opening, closing in zip(offsets[::2], offsets[1::2], strict=False):
        closes_word = opening and text[opening - 1].isalnum() and text[opening + 1].isspace()
        opens_word = text[closing - 1].isspace() and text[closing + 1].isalnum()
        if closes_word or opens_word:
            return opening
    return offsets[-1]


def _find_unpaired_single_quotes(text: str) -> tuple[list[int], int]:
    """Return the offsets of the single marks outside words and pairs, and the number of pairs."""
    remainder, pair_count = _SINGLE_PAIR.subn(lambda match: "_" * len(match[0]), text)
    return [match.start() for match in _OUTER_SINGLE_QUOTE.finditer(remainder)], pair_count


def check_quotes(source: SurfaceText, target: SurfaceText) -> Iterator[Highlight]:
    offsets = _find_unpaired_double_quotes(target)
    if not offsets and not (_SINGLE_QUOTE.search(target.text) and _has_quotes(source.text)):
        return
    source_singles, source_pair_count = _find_unpaired_single_quotes(source.text)
    # A quotation can span several segments.
    if source_singles or _find_unpaired_double_quotes(source):
        return
    source_pair_count += len(_DOUBLE_QUOTE.findall(source.text)) // 2
    if not offsets:
        # A lone single mark is an apostrophe, unless a pair of the source is missing.
        singles, pair_count = _find_unpaired_single_quotes(target.text)
        if pair_count + len(_DOUBLE_QUOTE.findall(target.text)) // 2 < source_pair_count:
            offsets = singles[:1]
    for offset in offsets:
        is_inch_mark = target.text[offset] in '"”' and target.text[offset - 1].isdigit()
        if source_pair_count or not is_inch_mark:
            message = f"The quotation mark {target.text[offset]} has no partner."
            yield target.create_finding((offset, offset + 1), "quotation", message)


def _has_quotes(text: str) -> bool:
    return bool(_DOUBLE_QUOTE.search(text) or _SINGLE_QUOTE.search(text))
