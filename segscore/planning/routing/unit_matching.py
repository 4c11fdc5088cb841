"""Finding the original unit that each unit of a returned file corresponds to."""

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Hashable, Iterable, Sequence
from itertools import pairwise

from segscore.documents.units import TranslationUnit
from segscore.planning.routing.contexts import UnitContext
from segscore.planning.routing.unit_comparison import (
    align_unit,
    is_locked,
    list_translations,
    remove_whitespace,
)

# Pairs of an index into the returned units and an index into the original's.
type _IndexPairs = list[tuple[int, int]]


def get_source_key(unit: TranslationUnit) -> str:
    # The segments of a memory's unit are several translations of one source.
    segments = unit.segments[:1] if unit.lock_granularity == "nothing" else unit.segments
    return remove_whitespace("".join([segment.source for segment in segments]))


def get_group_key(unit: TranslationUnit) -> Hashable:
    """The source, or for a unit without segments its element name and id."""
    return get_source_key(unit) if unit.segments else unit.name[2:]


def group_indices(
    indices: Iterable[int], get_key: Callable[[int], Hashable]
) -> dict[Hashable, list[int]]:
    groups: dict[Hashable, list[int]] = defaultdict(list)
    for index in indices:
        groups[get_key(index)].append(index)
    return dict(groups)


class UnitMatcher:
    """Matches by source, and repeated sources by context, id, position, lock or unchanged target.

    Units with a unique source or context are anchors: they show whether ids and order were kept.
    """

    def __init__(self, base: Sequence[TranslationUnit], units: Sequence[TranslationUnit]) -> None:
        self._base, self._units = base, units
        self._base_keys, self._keys = [*map(get_group_key, base)], [*map(get_group_key, units)]
        self._base_groups = group_indices(range(len(base)), self._base_keys.__getitem__)
        # Maps an index into `units` to an index into `base`.
        self.matches: dict[int, int] = {}
        # Indices into `units` whose entry in `matches` is only one of several candidates.
        self.ambiguous: set[int] = set()
        self._repeated: list[tuple[list[int], list[int]]] = []
        for key, indices in group_indices(range(len(units)), self._keys.__getitem__).items():
            candidates = self._base_groups.get(key, [])
            if not units[indices[0]].segments:
                self.matches.update(self._pair_by_name(indices, candidates))
            elif len(indices) == len(candidates) == 1:
                self.matches[indices[0]] = candidates[0]
            elif candidates:
                self._repeated.append((indices, candidates))

    @property
    def anchors(self) -> _IndexPairs:
        """Valid until `match_repeated` adds its matches."""
        return sorted(pair for pair in self.matches.items() if self._units[pair[0]].segments)

    @property
    def has_repeated_sources(self) -> bool:
        return bool(self._repeated)

    def match_contexts(
        self, base_contexts: Sequence[UnitContext], contexts: Sequence[UnitContext]
    ) -> None:
        """Split each group of repeated sources by each kind of context that the tool kept."""
        for kind in range(min(max(map(len, side)) for side in (base_contexts, contexts))):
            old, new = (
                [context[kind] if context else frozenset() for context in side]
                for side in (base_contexts, contexts)
            )
            known = frozenset[str]().union(*old)
            # A tool that moved a value to another source generates the values by position.
            if any(new[i] & known and old[b].isdisjoint(new[i]) for i, b in self.anchors):
                continue
            groups, self._repeated = self._repeated, []
            for indices, candidates in groups:
                self._split_group({i: new[i] for i in indices}, {b: old[b] for b in candidates})

    def _split_group(self, new: dict[int, frozenset[str]], old: dict[int, frozenset[str]]) -> None:
        # Editors and tools add values, such as notes.
        known = frozenset[str]().union(*old.values())
        groups = group_indices(new, lambda index: new[index] & known)
        base_groups = group_indices(old, old.__getitem__)
        if not any(groups) or any(len(g) > len(base_groups.get(k, ())) for k, g in groups.items()):
            self._repeated.append(([*new], [*old]))
            return
        for key, indices in groups.items():
            if len(base_groups[key]) == 1:
                self.matches[indices[0]] = base_groups[key][0]
            else:
                self._repeated.append((indices, base_groups[key]))

    def _pair_by_name(self, indices: list[int], candidates: list[int]) -> _IndexPairs:
        """Pair equal names first, and the rest in order."""
        groups = group_indices(reversed(candidates), lambda index: self._base[index].name)
        pairs = {i: group.pop() for i in indices if (group := groups.get(self._units[i].name))}
        unmatched = [index for index in indices if index not in pairs]
        return [
            *pairs.items(),
            *zip(unmatched, sorted({*candidates} - {*pairs.values()}), strict=False),
        ]

    def _match_positions(self, own_indices: Container[int]) -> dict[int, int]:
        """Match each run of units between two anchors, if the original has the same run."""
        if any(left[1] > right[1] for left, right in pairwise(self.anchors)):
            return {}
        matches: dict[int, int] = {}
        bounds = [(-1, -1), *self.anchors, (len(self._units), len(self._base))]
        for (start, base_start), (end, base_end) in pairwise(bounds):
            run = [i for i in range(start + 1, end) if self._units[i].segments]
            run = [index for index in run if self._keys[index] in self._base_groups]
            base_run = [i for i in range(base_start + 1, base_end) if self._base[i].segments]
            keys = [self._keys[index] for index in run]
            # Some tools drop the units that are locked.
            is_open = all(self._is_open(index) for index in run)
            own_run = [index for index in base_run if is_open and index in own_indices]
            for candidates in (base_run, own_run):
                if keys == [self._base_keys[index] for index in candidates]:
                    matches |= zip(run, candidates, strict=True)
                    break
        return matches

    def _is_open(self, index: int) -> bool:
        return not all(map(is_locked, self._units[index].segments))

    def _get_translations(self, index: int, base_index: int) -> Hashable:
        return tuple(list_translations(align_unit(self._base[base_index], self._units[index])))

    def _get_base_translations(self, base_index: int) -> Hashable:
        return tuple(list_translations(self._base[base_index]))

    def _flag_moved_targets(self, pairs: _IndexPairs) -> None:
        """A target that left one unit and appears in another may be an edit, or a reordering."""
        versions = {
            i: (self._get_base_translations(b), self._get_translations(i, b)) for i, b in pairs
        }
        changed = {index: (old, new) for index, (old, new) in versions.items() if old != new}
        if not {old for old, _ in changed.values()}.isdisjoint(new for _, new in changed.values()):
            self.ambiguous.update(changed)

    def _match_ids(self, indices: list[int], candidates: list[int]) -> _IndexPairs:
        groups = group_indices(indices, lambda index: self._units[index].name)
        base_groups = group_indices(candidates, lambda index: self._base[index].name)
        pairs = [
            (group[0], base_groups[name][0])
            for name, group in groups.items()
            if len(group) == len(base_groups.get(name, ())) == 1
        ]
        # A PO entry's name is its context, which no tool rewrites.
        if len(self._base[0].name) > 1:
            self._flag_moved_targets(pairs)
        return pairs

    def _match_contents(self, indices: list[int], candidates: list[int]) -> None:
        """Match unchanged targets. A changed one is ambiguous unless all were changed alike."""
        groups = group_indices(reversed(candidates), self._get_base_translations)
        translations = {index: self._get_translations(index, candidates[0]) for index in indices}
        is_uniform = len(indices) == len(candidates) and len({*translations.values()}) == 1
        for index in indices:
            if group := groups.get(translations[index]):
                self.matches[index] = group.pop()
        remaining = sorted(index for group in groups.values() for index in group)
        changed = [index for index in indices if index not in self.matches]
        self.matches |= zip(changed, remaining, strict=False)
        if len(candidates) > 1 and not is_uniform:
            self.ambiguous.update(changed[: len(remaining)])

    def _remove_matched(
        self, indices: list[int], candidates: list[int], pairs: _IndexPairs
    ) -> None:
        self.matches.update(pairs)
        taken = {base_index for _, base_index in pairs}
        indices[:] = [index for index in indices if index not in self.matches]
        candidates[:] = [index for index in candidates if index not in taken]

    def match_repeated(self, own_indices: Container[int]) -> None:
        """`own_indices` are the units of the original that were open in this file's lane."""
        if not self._repeated:
            return
        base_keys = {unit.name: key for unit, key in zip(self._base, self._base_keys, strict=True)}
        has_original_ids = all(self._units[i].name == self._base[b].name for i, b in self.anchors)
        name_counts = Counter(unit.name for unit in self._base)
        has_original_ids &= not any(
            name_counts[name := self._units[i].name] == 1 and base_keys[name] != self._keys[i]
            for indices, _ in self._repeated
            for i in indices
        )
        positions = self._match_positions(own_indices)
        for indices, all_candidates in self._repeated:
            candidates = list(all_candidates)
            if has_original_ids:
                self._remove_matched(indices, candidates, self._match_ids(indices, candidates))
            pairs = [(index, positions[index]) for index in indices if index in positions]
            is_complete = len(pairs) == len(indices) and {b for _, b in pairs} <= {*candidates}
            if is_complete:
                self._flag_moved_targets(pairs)
                self.matches.update(pairs)
                continue
            opened = [index for index in indices if self._is_open(index)]
            own = [index for index in candidates if index in own_indices]
            if opened and len(opened) == len(own):
                self._match_contents(opened, own)
                self._remove_matched(indices, candidates, [(i, self.matches[i]) for i in opened])
            if indices and candidates:
                self._match_contents(
                    indices, sorted(candidates, key=lambda b: b not in own_indices)
                )
