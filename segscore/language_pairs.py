"""Deciding whether two segments have the same languages, however their files spell the codes."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

# A source code and a target code.
type LanguagePair = tuple[str, str]

# Bounds the search when a column of language codes holds arbitrary text.
_MAX_GROUPED_PAIRS = 512
# In the result of `_parse_pair`.
_TARGET_LANGUAGE_INDEX = 1


class _Subtags(NamedTuple):
    """A field is empty if the code leaves it unspecified."""

    language: str = ""
    script: str = ""
    region: str = ""
    variant: str = ""


@lru_cache(maxsize=1024)
def _parse_subtags(code: str) -> _Subtags:
    # Babel is slow to import, and the engine imports this module.
    from babel.core import get_global

    from segscore.languages import normalize_language_code

    language, *others = normalize_language_code(code).split("-")
    if language in ("", "und"):
        return _Subtags()
    script = next((tag for tag in others if re.fullmatch("[a-z]{4}", tag)), "")
    region = next((tag for tag in others if re.fullmatch(r"[a-z]{2}|\d{3}", tag)), "")
    variant = "-".join(tag for tag in others if tag not in (script, region))
    if region and not script:
        # A region implies a script: "zh-TW" is not "zh-Hans".
        likely = get_global("likely_subtags")
        locale = likely.get(f"{language}_{region.upper()}") or likely.get(language, "_")
        script = locale.split("_")[1].lower()
    return _Subtags(language, script, region, variant)


def _parse_pair(pair: LanguagePair) -> tuple[str, ...]:
    # An identical source means the same in every region, so only its language counts.
    return _parse_subtags(pair[0]).language, *_parse_subtags(pair[1])


def _are_subtags_compatible(first: tuple[str, ...], second: tuple[str, ...]) -> bool:
    return all(a == b or not (a and b) for a, b in zip(first, second, strict=True))


def are_pairs_compatible(first: LanguagePair, second: LanguagePair) -> bool:
    """Whether no subtag differs. Targets "" and "pt" match "pt-BR", but "pt-PT" does not."""
    return _are_subtags_compatible(_parse_pair(first), _parse_pair(second))


class LanguageGroups:
    """Partitions the language pairs of one job into groups of mutually compatible pairs.

    A pair that fits several groups, such as "pt" after "pt-BR" and "pt-PT", joins none. A missing
    target language is grouped with no stated one, since an edit could then cross languages.
    `known_pairs` are added most specific first, so that their order does not matter.
    """

    def __init__(self, known_pairs: Iterable[LanguagePair] = ()) -> None:
        self._groups: list[list[tuple[str, ...]]] = []
        self._keys: dict[tuple[str, ...], tuple[str, ...]] = {}
        for subtags in sorted(set(map(_parse_pair, known_pairs)), key=lambda s: (s.count(""), s)):
            self._assign_subtags(subtags)

    def _assign_subtags(self, subtags: tuple[str, ...]) -> tuple[str, ...]:
        if subtags not in self._keys and len(self._keys) < _MAX_GROUPED_PAIRS:
            groups = [
                group
                for group in self._groups
                if group[0][_TARGET_LANGUAGE_INDEX] == subtags[_TARGET_LANGUAGE_INDEX]
                and all(_are_subtags_compatible(subtags, member) for member in group)
            ]
            self._keys[subtags] = groups[0][0] if len(groups) == 1 else subtags
            if len(groups) == 1:
                groups[0].append(subtags)
            elif not groups:
                self._groups.append([subtags])
        return self._keys.get(subtags, subtags)

    def assign_group(self, source_lang: str, target_lang: str) -> str:
        """Return a key that is equal for the pairs of one group, and never changes for a pair."""
        return "/".join(self._assign_subtags(_parse_pair((source_lang, target_lang))))
