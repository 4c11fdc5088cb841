"""Check the inline codes of a CAT file.

Codes may move, or all be renumbered. An added pair is minor. A pair that encloses words in the
source and nothing in the target is major.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from segscore.checks.displaced_tags import iter_displaced_codes
from segscore.checks.segment_text import MAX_FINDINGS, SegmentText
from segscore.results import Highlight, Range, Severity
from segscore.segments import Code

_ALPHANUMERIC, _NON_SPACE = re.compile(r"[^\W_]"), re.compile(r"\S")
# Angular names its placeholders, as in INTERPOLATION and START_BOLD_TEXT.
_NAMED_ID = re.compile(r"[A-Z]{3,}(?:_[A-Z0-9]+)*")


def check_tags(
    source: SegmentText,
    source_codes: Sequence[Code],
    target: SegmentText,
    target_codes: Sequence[Code],
) -> list[Highlight]:
    source_codes = [code for code in source_codes if not code.is_optional]
    target_codes = [code for code in target_codes if not code.is_optional]
    if not (source_codes or target_codes) or not (source.text.strip() and target.text.strip()):
        return []
    # Some tools renumber the target's codes.
    renumbered = {code.id for code in source_codes}.isdisjoint(code.id for code in target_codes)
    renumbered &= not any(_NAMED_ID.fullmatch(code.id) for code in source_codes)
    # A reference that keeps its lock unit's id has locked content that the source lacks.
    renumbered &= not any(code.id.startswith("lockTU_") for code in target_codes)
    if renumbered and [code.kind for code in source_codes] == [code.kind for code in target_codes]:
        renamed = [
            replace(new, id=old.id) for old, new in zip(source_codes, target_codes, strict=True)
        ]
        return _check_positions(source, source_codes, target, renamed)
    highlights = []
    for code in _find_surplus_codes(source_codes, target_codes).values():
        message = "A tag here is missing from the target."
        highlights.append(
            source.create_highlight(get_adjacent_range(source, code), "major", "tag", 0.9, message)
        )
    added = _find_surplus_codes(target_codes, source_codes)
    kinds = Counter((code.id, code.kind) for code in target_codes)
    for code in added.values():
        # Translators add a whole pair on purpose, to set a title in italics or split bold words.
        paired = code.kind != "empty" and kinds[code.id, "open"] == kinds[code.id, "close"]
        message = "A tag here is not in the source."
        severity: Severity = "minor" if paired else "major"
        highlights.append(
            target.create_highlight(get_adjacent_range(target, code), severity, "tag", 0.8, message)
        )
    if not highlights and not any(find_misnested_code(source_codes)):
        for code in find_misnested_code(target_codes):
            message = "The tags here close in the wrong order."
            highlights.append(
                target.create_highlight(
                    get_adjacent_range(target, code), "major", "tag", 0.9, message
                )
            )
    highlights += _check_positions(source, source_codes, target, target_codes)
    return list(dict.fromkeys(highlights))[:MAX_FINDINGS]


def _check_positions(
    source: SegmentText,
    source_codes: Sequence[Code],
    target: SegmentText,
    target_codes: Sequence[Code],
) -> list[Highlight]:
    message = "A tag here belongs inside the text, as in the source."
    displaced = dict.fromkeys(
        target.create_highlight(get_adjacent_range(target, code), "major", "tag", 0.8, message)
        for code in iter_displaced_codes(source.text, source_codes, target.text, target_codes)
    )
    return [*displaced, *_check_empty_pairs(source, source_codes, target, target_codes)]


def _check_empty_pairs(
    source: SegmentText,
    source_codes: Sequence[Code],
    target: SegmentText,
    target_codes: Sequence[Code],
) -> list[Highlight]:
    """Highlight tag pairs that enclose words in `source` and nothing in `target`.

    Typing over a whole target keeps its tags, but loses their formatting or link.
    """
    pairs = list(_iter_code_pairs(target_codes))
    empty = {id for id, _ in pairs}
    empty -= {id for id, span in pairs if _NON_SPACE.search(target.text, span.start, span.end)}
    spans = [
        span
        for id, span in _iter_code_pairs(source_codes)
        if id in empty and _ALPHANUMERIC.search(source.text, span.start, span.end)
    ]
    message = "The tags around these words enclose nothing in the target."
    return [
        source.create_highlight(span, "major", "tag", 0.8, message) for span in spans[:MAX_FINDINGS]
    ]


def _iter_code_pairs(codes: Sequence[Code]) -> Iterator[tuple[str, Range]]:
    starts: dict[str, int] = {}
    for code in codes:
        if code.kind == "open":
            starts[code.id] = max(code.offset, 0)
        elif code.kind == "close" and code.id in starts:
            yield code.id, Range(starts.pop(code.id), code.offset)


def _find_surplus_codes(codes: Sequence[Code], others: Sequence[Code]) -> dict[str, Code]:
    """Return the first of `codes` of each id that `others` lacks: one per lost pair."""
    unused = Counter((code.id, code.kind) for code in others)
    unmatched: dict[str, Code] = {}
    for code in codes:
        unused[code.id, code.kind] -= 1
        if unused[code.id, code.kind] < 0 and len(unmatched) < MAX_FINDINGS:
            unmatched.setdefault(code.id, code)
    return unmatched


def find_misnested_code(codes: Sequence[Code]) -> Iterator[Code]:
    """Yield the first closing code that does not close the innermost open pair."""
    paired = {code.id for code in codes if code.kind == "open"}
    paired &= {code.id for code in codes if code.kind == "close"}
    stack = []
    for code in codes:
        if code.id in paired and code.kind == "open":
            stack.append(code.id)
        elif code.id in paired and code.kind == "close" and (not stack or stack.pop() != code.id):
            yield code
            return


def get_adjacent_range(side: SegmentText, code: Code) -> Range:
    """Return the range of the character nearest to `code`, which has no width itself."""
    offset = max(code.offset, 0)
    before, after = side.text[:offset].rstrip(), side.text[offset:].lstrip()
    if before and (code.kind == "close" or not after):
        return Range(len(before) - 1, len(before))
    start = len(side.text) - len(after)
    return Range(start, start + 1)
