"""Check the HTML, shortcodes and Markdown in the text of one branch.

Lost or misnested tags, changed attributes, and broken entities, links or emphasis are reported. A
translated link anchor, `title` or `alt` passes, and so does "&#160;" for a space.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from segscore.checks.literals import find_surplus, highlight_differences
from segscore.checks.segment_text import MAX_FINDINGS, SegmentText
from segscore.checks.tags import find_misnested_code
from segscore.messages.parser import Branch, BranchText
from segscore.messages.tokens import Token
from segscore.results import Highlight
from segscore.segments import Code

# Translators move, add and drop line breaks to fit their text.
_LINE_BREAKS = ("<br>", "<wbr>", "<nl>", "\\n", "\\t")


def _list_markup(text: BranchText) -> list[Token]:
    return [token for token in text.tokens if token.kind == "markup"]


def check_markup(branch: Branch, source: SegmentText, target: SegmentText) -> list[Highlight]:
    expected, actual = _list_markup(branch.source), _list_markup(branch.target)
    # A malformed token is already reported, and would also count as a missing one.
    if not (expected or actual) or any(token.error and not token.key for token in actual):
        return []
    keys = Counter(token.key for token in actual)
    if keys == Counter(token.key for token in expected):
        return _check_nesting(expected, target, actual) or _check_attributes(
            source, expected, target, actual
        )
    if keys == Counter(token.key for token in _list_markup(branch.general_source)):
        return []
    missing, added = find_surplus(expected, actual), find_surplus(actual, expected)
    # Plain text also has "*asterisks*", which a translator may replace with capitals.
    minor_keys = _LINE_BREAKS if keys["*"] % 2 else (*_LINE_BREAKS, "*")
    minor_missing = [token for token in missing if token.key in minor_keys]
    missing = [token for token in missing if token not in minor_missing]
    # Translators add a whole pair on purpose, to set a title in italics or split bold words.
    is_harmless = not missing and _is_balanced(added)
    minor_added = [token for token in added if is_harmless or token.key in _LINE_BREAKS]
    added = [token for token in added if token not in minor_added]
    highlights = highlight_differences(source, missing, target, added, "major", "tag", 0.95)
    if len(missing) == len(added) == 1:
        suggestion = source.text[missing[0].start : missing[0].end]
        highlights = [replace(highlights[0], suggestion=suggestion)]
    highlights += highlight_differences(source, minor_missing, target, [], "minor", "tag", 0.5)
    return highlights + highlight_differences(source, [], target, minor_added, "minor", "tag", 0.5)


def _is_balanced(tokens: Sequence[Token]) -> bool:
    counts = Counter(token.key for token in tokens if token.key not in _LINE_BREAKS)
    for key, count in counts.items():
        if key[:1] not in ("<", "["):
            counterpart_count = count - count % 2
        else:
            counterpart_count = counts[
                key.replace("/", "") if "/" in key else f"{key[0]}/{key[1:]}"
            ]
        if count != counterpart_count:
            return False
    return True


def _convert_to_codes(tokens: Sequence[Token]) -> list[Code]:
    """Return a code for each tag whose element is always closed. Its offset is the tag's index."""
    counts = Counter(token.key for token in tokens)
    return [
        Code(index, "close" if "/" in token.key else "open", name)
        for index, token in enumerate(tokens)
        if (name := token.key.replace("/", ""))[:1] in ("<", "[")
        and counts[name] == counts[f"{name[0]}/{name[1:]}"]
    ]


def _check_nesting(
    expected: Sequence[Token], target: SegmentText, actual: Sequence[Token]
) -> list[Highlight]:
    if any(find_misnested_code(_convert_to_codes(expected))):
        return []
    message = "The tags here close in the wrong order."
    return [
        target.create_highlight(actual[code.offset], "major", "tag", 0.9, message)
        for code in find_misnested_code(_convert_to_codes(actual))
    ]


def _check_attributes(
    source: SegmentText, expected: Sequence[Token], target: SegmentText, actual: Sequence[Token]
) -> list[Highlight]:
    """Report each tag whose attributes no target tag of its element has."""
    highlights = []
    unmatched = [token for token in actual if "/" not in token.key]
    changed = []
    for old in [token for token in expected if token.attributes][: 5 * MAX_FINDINGS]:
        matches = (n for n in unmatched if n.key == old.key and old.attributes <= n.attributes)
        if match := next(matches, None):
            unmatched.remove(match)
        else:
            changed.append(old)
    for old in changed[:MAX_FINDINGS]:
        if new := next((token for token in unmatched if token.key == old.key), None):
            unmatched.remove(new)
            if not new.error:
                highlights.append(
                    target.create_change_highlight(new, source, old, "major", "tag", 0.8)
                )
    return highlights
