"""Mapping the inline code ids that a tool assigned back to the ids of the original."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple


class SideCodes[T](NamedTuple):
    source: Sequence[T]
    target: Sequence[T]


def pair_codes[T](
    old: SideCodes[T], new: SideCodes[T], get_key: Callable[[T], tuple[str, str]]
) -> list[tuple[T, T]]:
    """Pair `old` and `new` codes by position. `get_key` returns a code's kind and id.

    The result is empty unless the sources have the same kinds of codes, with different ids.
    """

    def pair_by_kind(old_codes: Sequence[T], new_codes: Sequence[T]) -> list[tuple[T, T]]:
        kinds = [[get_key(code)[0] for code in codes] for codes in (old_codes, new_codes)]
        return list(zip(old_codes, new_codes, strict=True)) if kinds[0] == kinds[1] else []

    def list_target_only(codes: SideCodes[T]) -> list[T]:
        source_keys = set(map(get_key, codes.source))
        return [code for code in codes.target if get_key(code) not in source_keys]

    pairs = pair_by_kind(old.source, new.source)
    if all(get_key(old_code) == get_key(new_code) for old_code, new_code in pairs):
        return []
    return pairs + pair_by_kind(list_target_only(old), list_target_only(new))


def restore_id(code_id: str, original_ids: Mapping[str, str]) -> str:
    """Look up `code_id`. An unmapped id is changed only if it collides with an original id."""
    if code_id in original_ids:
        return original_ids[code_id]
    tool_ids = {original: assigned for assigned, original in original_ids.items()}
    while code_id in tool_ids:
        code_id = tool_ids.pop(code_id)
    return code_id
