"""Check for standalone tags that belong inside the text, but stand at its start or end.

Word order may move such a tag to an edge, so each finding needs a further sign of displacement.
"""

from collections.abc import Iterator, Sequence

import regex

from segscore.checks.segment_text import UNSPACED_SCRIPTS
from segscore.segments import Code

_ALPHANUMERIC = regex.compile(r"[\p{L}\p{N}]")
_SPACED_LETTER = regex.compile(rf"(?V1)[[\p{{L}}\p{{M}}]--[{UNSPACED_SCRIPTS}\p{{Hangul}}]]")
_SENTENCE_END = regex.compile(r"\p{Sentence_Terminal}")
# What remains where a tag was taken out from between two words.
_GAP = regex.compile(r"\S(?:  +\S| [,.](?!\S))")


def _has_gap(text: str, codes: Sequence[Code]) -> bool:
    offsets = {code.offset for code in codes}
    return any(offsets.isdisjoint(range(m.start() + 1, m.end())) for m in _GAP.finditer(text))


def iter_displaced_codes(
    source: str, source_codes: Sequence[Code], target: str, target_codes: Sequence[Code]
) -> Iterator[Code]:
    """Yield the standalone `target_codes` that were left at an edge of `target`."""
    first_word = _ALPHANUMERIC.search(source)
    source_start, source_end = first_word.start() if first_word else 0, len(source.rstrip())
    originals = {code.id: code for code in source_codes if code.kind == "empty"}
    if not first_word or not originals:
        return
    start, end = len(target) - len(target.lstrip()), len(target.rstrip())
    has_gap = _has_gap(target, target_codes) and not _has_gap(source, source_codes)
    standalone = [code for code in target_codes if code.kind == "empty" and code.id in originals]
    leading = [code for code in standalone if code.offset <= start]
    trailing = [code for code in standalone if code.offset >= end]
    for codes, is_trailing in ((leading, False), (trailing, True)):
        offsets = [originals[code.id].offset for code in codes] or [0]
        has_lost_words = bool(_ALPHANUMERIC.search(source, min(offsets), max(offsets)))
        for code in codes:
            offset = originals[code.id].offset
            if is_trailing and 0 < offset < source_end:
                is_spaced = source[offset - 1].isspace()
                is_in_sentence = is_spaced or bool(_ALPHANUMERIC.search(source, offset))
                is_formatting = not is_spaced and _SPACED_LETTER.match(source[offset - 1])
                neighbour = target[end - 1]
                follows_sentence = (
                    is_in_sentence and not is_formatting and _SENTENCE_END.match(neighbour)
                )
                is_joined = is_spaced and code.offset == end and _SPACED_LETTER.match(neighbour)
            elif not is_trailing and source_start < offset < source_end:
                follows_sentence = False
                is_spaced = source[offset - 1].isspace() and not source[offset].isalnum()
                is_joined = (
                    is_spaced and code.offset == start and _SPACED_LETTER.match(target[start])
                )
            else:
                continue
            if has_gap or has_lost_words or follows_sentence or is_joined:
                yield code
