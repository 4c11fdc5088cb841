"""Code ids for tools that number a target's tags independently of the source's.

Each function returns the target's tokens with the ids of the source codes that they correspond to.
"""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence

from segscore.documents.xml.inline import InlineToken
from segscore.documents.xml.locked_content import LockUnit, LockUnits, is_lock_reference

# Takes the tokens of a source and of its target.
CodeMatcher = Callable[[list[InlineToken], list[InlineToken]], list[InlineToken]]
_KeyFunction = Callable[[InlineToken], Hashable]


def _get_kind(token: InlineToken) -> str:
    return token.code[0] if token.code else ""


def _get_code_id(token: InlineToken) -> str:
    return token.code[1] if token.code else ""


def _match_tokens(
    source: Sequence[InlineToken],
    target: Sequence[InlineToken],
    key_functions: Iterable[_KeyFunction],
) -> dict[InlineToken, InlineToken]:
    """Map target tokens to source tokens, one to one and in order, by each key in turn."""
    matches: dict[InlineToken, InlineToken] = {}
    for get_key in key_functions:
        matched = set(matches.values())
        candidates: dict[Hashable, deque[InlineToken]] = defaultdict(deque)
        for token in source:
            if token not in matched:
                candidates[get_key(token)].append(token)
        for token in target:
            if token not in matches and (queue := candidates.get(get_key(token))):
                matches[token] = queue.popleft()
    return matches


def _replace_ids(tokens: list[InlineToken], ids: dict[InlineToken, str]) -> list[InlineToken]:
    return [t._replace(code=(t.code[0], ids[t])) if t.code and t in ids else t for t in tokens]


def match_lock_references(
    lock_units: LockUnits, source: list[InlineToken], target: list[InlineToken]
) -> list[InlineToken]:
    """Trados references match by their locked content. An unmatched one takes its `xid` as id."""
    in_source, in_target = (
        [t for t in side if t.code and t.component == "whole" and is_lock_reference(t.element)]
        for side in (source, target)
    )

    def find_unit(token: InlineToken) -> LockUnit | None:
        return lock_units.find_unit(token.element, token.element.get("xid", ""))

    def get_text(token: InlineToken) -> str | None:
        return lock_unit.text if (lock_unit := find_unit(token)) else None

    if not in_target:
        return target
    # If the file lacks a lock unit, only the order of the references can be compared.
    is_complete = all(map(find_unit, in_source + in_target))
    matches = _match_tokens(
        in_source, in_target, [find_unit, get_text] + ([] if is_complete else [_get_kind])
    )
    by_content = {find_unit(token): token for token in in_source}
    ids = {}
    for token in in_target:
        match = matches.get(token) or by_content.get(find_unit(token))
        ids[token] = _get_code_id(match) if match else token.element.get("xid", "")
    return _replace_ids(target, ids)


def _get_native_code(token: InlineToken) -> tuple[str, str, str]:
    """The kind, `ctype` and content of a tag, such as ("open", "", "<b>")."""
    content = "".join(map(str, token.element.itertext()))
    return _get_kind(token), token.element.get("ctype", ""), " ".join(content.split())


def _get_native_name(token: InlineToken) -> tuple[str, str]:
    """The kind of a tag and its content up to the first attribute."""
    kind, _, content = _get_native_code(token)
    return kind, re.split(r"[\s>]", content)[0]


def _find_closing_tags(tags: list[InlineToken]) -> dict[InlineToken, InlineToken]:
    """Map opening tags to closing tags by id or, where the ids disagree, by nesting."""
    pairs: dict[InlineToken, InlineToken] = {}
    for get_key in (_get_code_id, lambda token: ""):
        paired = {*pairs, *pairs.values()}
        stacks: dict[str, list[InlineToken]] = defaultdict(list)
        for token in tags:
            if token in paired:
                continue
            stack = stacks[get_key(token)]
            if _get_kind(token) == "open":
                stack.append(token)
            elif _get_kind(token) == "close" and stack:
                pairs[stack.pop()] = token
    return pairs


def match_native_codes(source: list[InlineToken], target: list[InlineToken]) -> list[InlineToken]:
    """memoQ tags match by content: tracked changes renumber `id`, and `rid` even within a pair."""
    in_source, in_target = (
        [t for t in side if t.code and t.component == "whole"] for side in (source, target)
    )
    source_pairs, target_pairs = _find_closing_tags(in_source), _find_closing_tags(in_target)
    key_functions: list[_KeyFunction] = [
        lambda token: (_get_native_code(token), token.element.get("id")),
        # A tag without content can be identified only by its id.
        lambda token: _get_native_code(token) if token.element.text else token.code,
        # A translator may edit a tag's attributes.
        lambda token: (_get_native_name(token), token.element.get("id")),
    ]
    not_closing = [token for token in in_target if _get_kind(token) != "close"]
    matches = _match_tokens(in_source, not_closing, key_functions)
    for opening, closing in target_pairs.items():
        expected = source_pairs.get(matches[opening]) if opening in matches else None
        if expected and _get_native_name(expected) == _get_native_name(closing):
            matches[closing] = expected
    matched = set(matches.values())
    unmatched_source = [token for token in in_source if token not in matched]
    unmatched_target = [token for token in in_target if token not in matches]
    matches |= _match_tokens(unmatched_source, unmatched_target, key_functions)

    ids = {token: _get_code_id(match) for token, match in matches.items()}
    source_ids = set(map(_get_code_id, in_source))
    duplicates = {(token.code, _get_native_code(token)) for token in in_source}
    openings = {closing: opening for opening, closing in target_pairs.items()}
    for token in in_target:
        if token in ids:
            continue
        code_id = _get_code_id(token)
        if token in openings and openings[token] not in matches:
            code_id = ids[openings[token]]
        elif code_id in source_ids and (token.code, _get_native_code(token)) not in duplicates:
            # The id belongs to a different tag in the source.
            code_id += "'"
        ids[token] = code_id
    return _replace_ids(target, ids)
