"""Sharing a lane among named editors, by predicted time."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import replace

from segscore.errors import InputError
from segscore.planning.routing.job import EDITOR_NAME, RoutedSegment


def validate_editor_names(names: Sequence[str]) -> None:
    for name in names:
        if not re.fullmatch(EDITOR_NAME, name):
            raise InputError(
                f"the editor name {name!r} is part of file names, so it must have 1 to 40 "
                "letters, digits, hyphens or inner spaces"
            )
    if len({name.casefold() for name in names}) < len(names):
        raise InputError(f"an editor is named twice in {', '.join(names)}")


def _split_evenly(weights: Sequence[float], part_count: int) -> list[int]:
    """Return a part index for each of `weights`. Parts are contiguous, with similar sums."""
    part_indices: list[int] = []
    part_index, part_weight, remaining_weight = 0, 0.0, sum(weights)
    for index, weight in enumerate(weights):
        later_part_count = part_count - part_index - 1
        is_full = part_weight + weight / 2 > remaining_weight / (later_part_count + 1)
        if index and later_part_count and (is_full or len(weights) - index <= later_part_count):
            part_index, part_weight, remaining_weight = (
                part_index + 1,
                0.0,
                remaining_weight - part_weight,
            )
        part_weight += weight
        part_indices.append(part_index)
    return part_indices


def assign_editors(
    segments: Sequence[RoutedSegment],
    unit_keys: Sequence[Hashable],
    lane: str,
    editors: Sequence[str],
) -> list[RoutedSegment]:
    """Give each of `editors` a contiguous part of `lane`.

    Segments with equal `unit_keys` stay together, except that a repetition goes to the editor
    of its first occurrence.
    """
    blocks: dict[Hashable, list[int]] = {}
    repetition_keys: dict[int, Hashable] = {}
    for index, (segment, key) in enumerate(zip(segments, unit_keys, strict=True)):
        if editors and segment.lane == lane:
            if segment.repetition:
                key = repetition_keys.setdefault(segment.repetition, key)
            blocks.setdefault(key, []).append(index)
    seconds = [sum(segments[index].seconds or 0 for index in block) for block in blocks.values()]
    assigned = list(segments)
    for block, part in zip(blocks.values(), _split_evenly(seconds, len(editors)), strict=True):
        for index in block:
            assigned[index] = replace(segments[index], editor=editors[part])
    return assigned
