"""The words in which two texts differ."""

from dataclasses import dataclass

from rapidfuzz.distance import Levenshtein

from segscore.results import Range
from segscore.words import find_word_ranges


@dataclass(frozen=True, slots=True)
class Difference:
    """`old` was replaced by `new`. An insertion has an empty `old`, a deletion an empty `new`."""

    old: Range
    new: Range


def _get_range(words: list[tuple[int, int]], start: int, end: int) -> Range:
    if start < end:
        return Range(words[start][0], words[end - 1][1])
    offset = words[start - 1][1] if start else 0
    return Range(offset, offset)


def find_differences(old: str, new: str, language: str = "") -> list[Difference]:
    """Return the runs of words and punctuation that change from `old` to `new`, in order."""
    old_words, new_words = find_word_ranges(old, language), find_word_ranges(new, language)
    operations = Levenshtein.opcodes(
        [old[start:end] for start, end in old_words], [new[start:end] for start, end in new_words]
    )
    differences = []
    old_start = new_start = 0
    # The last block has size 0, and marks the end of both texts.
    for block in operations.as_matching_blocks():
        if block.a > old_start or block.b > new_start:
            differences.append(
                Difference(
                    _get_range(old_words, old_start, block.a),
                    _get_range(new_words, new_start, block.b),
                )
            )
        old_start, new_start = block.a + block.size, block.b + block.size
    return differences
