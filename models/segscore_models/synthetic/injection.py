"""Injecting errors into aligned pairs, with each kind in its proportion."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from random import Random

import numpy as np
from numpy.typing import NDArray

from segscore_models.data.example import Example
from segscore_models.data.wordnet import WordRelations
from segscore_models.synthetic.aligned_pair import AlignedPair, SegmentedSentence
from segscore_models.synthetic.aligner import MIN_COVERAGE
from segscore_models.synthetic.corruption import CorruptionContext, make_clean_example
from segscore_models.synthetic.errors import apply_error_rule
from segscore_models.synthetic.lexical_errors import build_lexicons
from segscore_models.synthetic.phrases import sample_phrase_pair

_RULE_WEIGHTS = {
    "omission": 12,
    "addition": 7,
    "negation": 9,
    "antonym": 7,
    "pronoun": 5,
    "logic": 5,
    "number": 6,
    "entity": 6,
    "exchanged": 6,
    "wrong_word": 6,
    "related_word": 9,
    "untranslated": 4,
    "word_order": 4,
    "repetition": 3,
    "unrelated": 1,
    "copy": 1,
    "inflection": 5,
    "typo": 2,
    "wordnet_antonym": 4,
    "wordnet_sister": 4,
    "target_antonym": 8,
    "target_sister": 6,
    "target_quantity": 3,
    "target_logic": 3,
    "dropped_negation": 5,
    "added_negation": 3,
    "dropped_word": 6,
    "swapped_roles": 8,
}
_SHORT_TEXT_RULE_WEIGHTS = {
    "omission": 4,
    "addition": 2,
    "antonym": 4,
    "wrong_word": 3,
    "related_word": 4,
    "unrelated": 5,
    "copy": 3,
    "typo": 1,
    "target_antonym": 6,
    "target_sister": 3,
    "dropped_negation": 3,
}
_MAX_SHORT_WORDS = 4
# A sentence with fewer linked source words than this may not be a translation at all.
_MIN_CLEAN_COVERAGE = 0.25
# The mean number of examples that `generate_examples` makes of one pair.
EXAMPLES_PER_PAIR = 2.3


class ErrorInjector:
    def __init__(
        self,
        pairs: Sequence[AlignedPair],
        random: Random,
        embed_word: Callable[[str], NDArray[np.float32]],
        relations: WordRelations | None = None,
    ) -> None:
        """`pairs` supply the replacement words. `relations` are WordNet's."""
        sentences: dict[str, list[SegmentedSentence]] = defaultdict(list)
        for pair in pairs:
            for sentence in (pair.source, pair.target):
                sentences[sentence.language].append(sentence)
        lexicons = build_lexicons(pairs)
        self._context = CorruptionContext(
            random, sentences, cache(embed_word), relations or {}, lexicons
        )
        self._counts: Counter[str] = Counter()

    def inject_error(self, kind: str, pair: AlignedPair) -> Example | None:
        return apply_error_rule(kind, pair, self._context)

    def inject_any_error(self, pair: AlignedPair, weights: dict[str, int]) -> Example | None:
        """Inject into `pair` the applicable kind with the lowest count relative to `weights`."""
        for kind in sorted(weights, key=lambda kind: self._counts[kind] / weights[kind]):
            if example := self.inject_error(kind, pair):
                self._counts[kind] += 1
                return example
        return None

    def generate_examples(self, pair: AlignedPair) -> Iterator[Example]:
        """Yield `pair` unchanged beside copies with an error, so that only the error differs."""
        random = self._context.random
        if random.random() < 0.25:
            pair = pair.swap_sides()
        is_short = len(pair.source) <= _MAX_SHORT_WORDS
        if not is_short and pair.coverage < _MIN_CLEAN_COVERAGE:
            return
        examples: list[Example | None] = [make_clean_example(pair)]
        if pair.coverage >= MIN_COVERAGE:
            for _ in range(1 + (random.random() < 0.2)):
                examples.append(
                    self.inject_any_error(
                        pair, _SHORT_TEXT_RULE_WEIGHTS if is_short else _RULE_WEIGHTS
                    )
                )
            if (
                not is_short
                and random.random() < 0.1
                and (short := sample_phrase_pair(pair, random))
            ):
                examples += [
                    make_clean_example(short),
                    self.inject_any_error(short, _SHORT_TEXT_RULE_WEIGHTS),
                ]
        yield from filter(None, examples)
