"""The context that error injection rules sample from, and the labelled edit they make."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from random import Random

import numpy as np
from numpy.typing import NDArray

from segscore_models.data.example import ErrorSpan, Example, swap_sides
from segscore_models.data.wordnet import WordRelations
from segscore_models.synthetic.aligned_pair import AlignedPair, SegmentedSentence

CLEAN_QUALITY = 0.96


@dataclass(frozen=True)
class CorruptionContext:
    """The random generator, and the sentences and lexicons that supply replacements."""

    random: Random
    sentences: Mapping[str, Sequence[SegmentedSentence]]
    # The dot product of two embeddings is high for words of related meaning.
    embed_word: Callable[[str], NDArray[np.float32]]
    relations: WordRelations
    # For each language, the usual translation of English words.
    lexicons: Mapping[str, Mapping[str, str]]

    def sample_word_range(
        self, sentence: SegmentedSentence, min_length: int, max_length: int
    ) -> range:
        length = min(self.random.randint(min_length, max_length), len(sentence))
        start = self.random.randint(0, len(sentence) - length)
        return range(start, start + length)

    def sample_sentence(self, sentence: SegmentedSentence) -> SegmentedSentence:
        """Return a random sentence in the language of `sentence`."""
        return self.random.choice(self.sentences[sentence.language])

    def sample_content_words(self, sentence: SegmentedSentence, sentence_count: int) -> list[str]:
        others = [self.sample_sentence(sentence) for _ in range(sentence_count)]
        return [word for other in others for word in other.content_words]

    def choose_index(self, words: Sequence[int]) -> int | None:
        return self.random.choice(words) if words else None


ErrorRule = Callable[[AlignedPair, CorruptionContext], Example | None]


def make_clean_example(pair: AlignedPair) -> Example:
    source, target = pair.source, pair.target
    return Example(
        "synthetic/intact",
        source.text,
        target.text,
        source.language,
        target.language,
        quality=CLEAN_QUALITY,
        hter=0.02,
        has_major=0.0,
        source_spans=(),
        target_spans=(),
    )


def replace_target_range(
    pair: AlignedPair,
    target_range: tuple[int, int],
    text: str,
    category: str,
    quality: float,
    source_words: Collection[int] = (),
    major: bool = True,
) -> Example | None:
    """Replace `target_range` of `pair` by `text`, and label the resulting example.

    `quality` is the label for a minimal change; it falls as the changed fraction grows.
    """
    (start, end), old = target_range, pair.target.text
    before, after = old[:start], old[end:]
    if not text and (not before or before.endswith(" ")):
        before, after = (before, after.lstrip()) if after[:1] == " " else (before.rstrip(), after)
    new = before + text + after
    if new.casefold() == old.casefold() or not any(map(str.isalpha, new)):
        return None
    fraction = min(max(end - start, len(text)) / max(len(old), len(new)), 1.0)
    return replace(
        make_clean_example(pair),
        target=new,
        quality=max(quality * (1 - fraction) if major else quality - 0.2 * fraction, 0.02),
        hter=fraction if major else fraction / 2,
        has_major=float(major),
        source_spans=tuple(
            ErrorSpan(*pair.source.ranges[i], major, category) for i in source_words
        ),
        target_spans=(ErrorSpan(start, start + len(text), major, category),) if text else (),
    )


def swap_optional_sides(example: Example | None) -> Example | None:
    return example and swap_sides(example)
