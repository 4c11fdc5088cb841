"""Check the placeholders, protected text and date patterns of one branch."""

import re
from collections.abc import Sequence
from dataclasses import replace

from segscore.checks.literals import find_absent, find_surplus, highlight_differences
from segscore.checks.segment_text import MAX_FINDINGS, SegmentText, quote_words
from segscore.messages.dates import FIELD_GROUPS
from segscore.messages.directives import get_dialect_names
from segscore.messages.parser import Branch, BranchText, Message, is_gettext
from segscore.messages.tokens import Token
from segscore.results import Highlight, Severity

_POSITIONAL_KEY = re.compile(r"%([0-9]{1,3})\$")
# These formatters fail if an argument is left over.
_DIALECTS_THAT_USE_ALL_ARGUMENTS = {"python", "ruby", "lua", "qt", "lisp", "scheme"}


def check_malformed_tokens(branch: Branch, target: SegmentText) -> list[Highlight]:
    """Report the target's malformed tokens, unless the source has the same fault."""
    tolerated = {"", *(token.error for token in branch.source.tokens)}
    tokens = [token for token in branch.target.tokens if token.error not in tolerated]
    highlights = []
    for token in tokens[:MAX_FINDINGS]:
        severity: Severity = "major" if token.kind == "markup" else "critical"
        highlight = target.create_highlight(token, severity, "tag", 0.95, token.error)
        highlights.append(replace(highlight, suggestion=_select_suggestion(branch, token)))
    return highlights


def _select_suggestion(branch: Branch, token: Token) -> str | None:
    """A malformed "%" is a damaged directive, and no percent sign, if an argument is missing."""
    text = branch.target.mapped.text[token.start : token.end]
    if token.kind != "directive" or token.key or not text.startswith("%"):
        return token.suggestion
    missing = find_absent(_list_arguments(branch.source), _list_arguments(branch.target))
    if not missing:
        return token.suggestion
    is_known = len(missing) == 1 and len(text) > 1
    return branch.source.mapped.text[missing[0].start : missing[0].end] if is_known else None


def _list_arguments(text: BranchText) -> list[Token]:
    return [t for t in text.tokens if t.kind in ("directive", "placeholder") and t.key]


def check_placeholders(
    message: Message, branch: Branch, source: SegmentText, target: SegmentText
) -> list[Highlight]:
    """A placeholder may occur more or less often than in the source, but it must occur."""
    own, general, actual = map(
        _list_arguments, (branch.source, branch.general_source, branch.target)
    )
    if {token.key for token in general} == {token.key for token in actual}:
        return []
    # msgfmt compares every form with the plural, and the Russian for "One file" also serves 21.
    is_strict = is_gettext(message.segment) and any(t.kind == "directive" for t in general + actual)
    counts = find_absent([t for t in general if t.key in branch.count_keys[:1]], own)
    expected = general if is_strict else own + counts
    allowed_keys = {token.key for token in general} if is_strict else message.source_keys
    if branch.general_source.mapped.text != branch.source.mapped.text:
        expected = _merge_own_tokens(expected, own)
    missing = [
        token
        for token in find_absent(expected, actual)
        if not (token.is_ambiguous and _contains_word(target, token.key))
    ]
    added = [t for t in actual if t.key not in allowed_keys and not t.error][:MAX_FINDINGS]
    if branch.plural_form and branch.plural_form.may_omit_count:
        missing, added = _allow_omitted_count(message, branch, missing, added, actual)
    elif not missing and not added and _has_conflicting_positions(actual):
        missing, added = find_absent(general, actual), find_absent(actual, general)
    # A new "@name" may be text, unless it replaces one of the source's.
    if not any(token.is_ambiguous for token in find_surplus(own, actual)):
        added = [token for token in added if not token.is_ambiguous]
    return _highlight_arguments(branch, source, missing, target, added)


def _contains_word(side: SegmentText, text: str) -> bool:
    return bool(re.search(rf"{re.escape(text)}(?![\wÀ-ž])", side.text, re.ASCII))


def _merge_own_tokens(expected: Sequence[Token], own: Sequence[Token]) -> list[Token]:
    """Return one token for each key of `expected`: that of `own` if there is one."""
    own_by_key = {token.key: token for token in reversed(own)}
    return list({token.key: own_by_key.get(token.key, token) for token in expected}.values())


def _has_conflicting_positions(tokens: Sequence[Token]) -> bool:
    keys = {token.key for token in tokens if _POSITIONAL_KEY.match(token.key)}
    return len(keys) > len({key.partition("$")[0] for key in keys})


def _allow_omitted_count(
    message: Message,
    branch: Branch,
    missing: list[Token],
    added: list[Token],
    actual: Sequence[Token],
) -> tuple[list[Token], list[Token]]:
    """Remove the count from `missing`, unless the formatter would fail without it."""
    count = next((token for token in missing if token.key in branch.count_keys), None)
    if count is None:
        return missing, added
    remaining = [token for token in missing if token.key != count.key]
    # "%.0s" consumes the count without showing it.
    prefix = count.key.partition("$")[0] + "$"
    if consumers := [t for t in added if t.rendering == "" and t.key.startswith(prefix)]:
        return remaining, [token for token in added if token not in consumers]
    dialects = set(get_dialect_names(message.segment.format_flags))
    if not (position := re.match(r"[%~]([0-9]{1,3})", count.key)):
        return remaining, added
    positions = [int(m[1]) for token in actual for m in _POSITIONAL_KEY.finditer(token.key)]
    leaves_gap = max(positions, default=0) > int(position[1]) and is_gettext(message.segment)
    if dialects & _DIALECTS_THAT_USE_ALL_ARGUMENTS or (leaves_gap and dialects & {"c", "objc"}):
        return missing, added
    return remaining, added


def _highlight_arguments(
    branch: Branch,
    source: SegmentText,
    missing: Sequence[Token],
    target: SegmentText,
    added: Sequence[Token],
) -> list[Highlight]:
    is_ambiguous = all(token.is_ambiguous for token in (*missing, *added))
    severity: Severity = "major" if is_ambiguous else "critical"
    highlights = []
    # A token of the general plural has no position in this branch's source.
    foreign = [token for token in missing if token not in branch.source.tokens]
    for token in [] if added else foreign:
        text = quote_words(branch.general_source.mapped.text[token.start : token.end])
        message = f"This plural form needs {text}, as the source's plural has."
        highlights.append(target.create_highlight(None, severity, "tag", 0.95, message))
    missing = [token for token in missing if token not in foreign]
    differences = highlight_differences(source, missing, target, added, severity, "tag", 0.95)
    for index, (old, new) in enumerate(zip(missing, added, strict=False)):
        old_text, new_text = source.text[old.start : old.end], target.text[new.start : new.end]
        if any(source.text[token.start : token.end] == new_text for token in missing):
            message = f"“{new_text}” takes another argument here, because the order has changed."
            differences[index] = replace(differences[index], message=message)
        elif len(missing) == len(added) == 1 and not _POSITIONAL_KEY.search(old_text + new_text):
            differences[index] = replace(differences[index], suggestion=old_text)
    return highlights + differences


def check_protected_text(
    branch: Branch, source: SegmentText, target: SegmentText
) -> list[Highlight]:
    """Check text that the file protects, and Markdown's code spans."""
    expected, actual = (
        [token for token in side.tokens if token.kind == "protected"]
        for side in (branch.source, branch.target)
    )
    missing = [
        token for token in find_absent(expected, actual) if not _contains_word(target, token.key)
    ]
    added = find_absent(actual, expected)[: len(missing)]
    highlights = highlight_differences(source, missing, target, added, "major", "tag", 0.8)
    if len(missing) == len(added) == 1:
        return [replace(highlights[0], suggestion=source.text[missing[0].start : missing[0].end])]
    return highlights


def check_date_pattern(branch: Branch, source: SegmentText, target: SegmentText) -> list[Highlight]:
    """A date pattern may change its order and notation, but must keep its fields."""
    keys = [token.key for token in branch.target.tokens if token.kind == "date"]
    fields = {field for key in keys for field in FIELD_GROUPS.get(key, [key])}
    highlights = []
    for token in branch.source.tokens:
        is_field = token.kind == "date" and token.key != "other"
        if is_field and fields.isdisjoint(FIELD_GROUPS.get(token.key, [token.key])):
            message = f"The target does not show the {token.key}, {source.quote_span(token)}."
            is_optional = token.key in ("weekday", "second") and fields
            severity: Severity = "minor" if is_optional else "major"
            highlights.append(source.create_highlight(token, severity, "tag", 0.8, message))
    return highlights[:MAX_FINDINGS]
