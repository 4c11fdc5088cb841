"""Word alignment by the encoder: two tokens are linked if each is the other's closest."""

from collections.abc import Sequence

import numpy as np

from segscore.scoring.inference.runner import InferenceRunner
from segscore.scoring.tokenization.tokenizer import Tokens
from segscore_models.data.example import Example
from segscore_models.synthetic.aligned_pair import AlignedPair, SegmentedSentence

# Below this fraction of linked source words, a target is too free or is not a translation.
MIN_COVERAGE = 0.5


def _map_tokens_to_words(sentence: SegmentedSentence, tokens: Tokens) -> list[int]:
    ends = np.array([end for _, end in sentence.ranges])
    words: list[int] = ends.searchsorted(tokens.starts, "right").clip(max=len(ends) - 1).tolist()
    return words


def link_words(
    example: Example, tokens: Sequence[Tokens], token_links: Sequence[Sequence[int]]
) -> AlignedPair:
    """Link the words of `example` whose tokens are each other's nearest neighbours.

    `tokens` and `token_links` each hold the source's values, then the target's.
    """
    source = SegmentedSentence.from_text(example.source, example.source_lang)
    target = SegmentedSentence.from_text(example.target, example.target_lang)
    source_words, target_words = map(_map_tokens_to_words, (source, target), tokens, strict=True)
    forward, backward = token_links
    links = ((source_words[i], target_words[j]) for i, j in enumerate(forward) if backward[j] == i)
    return AlignedPair(source, target, frozenset(links))


def align_examples(clean: Sequence[Example], runner: InferenceRunner) -> list[AlignedPair]:
    pairs = []
    for example, prediction in zip(clean, runner.predict([e.texts for e in clean]), strict=True):
        if prediction:
            sides = prediction.source, prediction.target
            pairs.append(
                link_words(example, [s.tokens for s in sides], [s.links.tolist() for s in sides])
            )
    return [pair for pair in pairs if pair.coverage >= MIN_COVERAGE]
