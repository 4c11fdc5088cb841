"""A source and its clean translation, with word alignment links."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from segscore.words import find_word_ranges


@dataclass(frozen=True)
class SegmentedSentence:
    text: str
    language: str
    ranges: list[tuple[int, int]]

    @classmethod
    def from_text(cls, text: str, language: str) -> Self:
        return cls(text, language, find_word_ranges(text, language))

    def __len__(self) -> int:
        return len(self.ranges)

    def get_range(self, words: Collection[int]) -> tuple[int, int]:
        return self.ranges[min(words)][0], self.ranges[max(words)][1]

    def get_phrase(self, words: Collection[int]) -> str:
        return self.text[slice(*self.get_range(words))]

    def get_word(self, index: int) -> str:
        return self.get_phrase([index])

    def is_content_word(self, index: int) -> bool:
        """Return whether the word at `index` is too long to be a function word.

        Its length is also measured in bytes, so that Chinese words qualify.
        """
        word = self.get_word(index)
        return (
            word[0].isalpha()
            and len(word.encode()) >= 5
            and len(word) >= (5 if word < "\u0800" else 2)
        )

    @cached_property
    def content_words(self) -> list[str]:
        return [self.get_word(i) for i in range(len(self)) if self.is_content_word(i)]


@dataclass(frozen=True)
class AlignedPair:
    source: SegmentedSentence
    target: SegmentedSentence
    # Pairs of a source word and a target word.
    links: frozenset[tuple[int, int]]

    def swap_sides(self) -> AlignedPair:
        return AlignedPair(self.target, self.source, frozenset((j, i) for i, j in self.links))

    def find_source_words(self, target_words: Iterable[int]) -> list[int]:
        """Return the source indices linked to `target_words`, and unlinked ones between."""
        target_indices = set(target_words)
        linked = {i for i, j in self.links if j in target_indices}
        linked_elsewhere = {i for i, j in self.links if j not in target_indices}
        for left, right in zip(sorted(linked), sorted(linked)[1:], strict=False):
            if linked_elsewhere.isdisjoint(between := range(left + 1, right)):
                linked.update(between)
        return sorted(linked)

    @property
    def coverage(self) -> float:
        return len({i for i, _ in self.links}) / len(self.source)
