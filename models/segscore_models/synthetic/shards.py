"""Error injection for one shard of the synthetic dataset, run in a worker process."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from segscore.scoring.inference.runner import embed_word
from segscore.scoring.loading.encoder import LABSE
from segscore_models.data.example import Example
from segscore_models.data.wordnet import WordRelations
from segscore_models.synthetic.aligner import link_words
from segscore_models.synthetic.injection import ErrorInjector
from segscore_models.training.tokenization import load_cached_tokenizer


class Shard(NamedTuple):
    seed: str
    pairs: Sequence[Example]
    # For each pair, `PairOutput.links` over LaBSE's tokens.
    links: Sequence[list[int]]


def inject_errors(table_path: Path, relations: WordRelations, shard: Shard) -> list[Example]:
    """`table_path` is LaBSE's embedding table as a `.npy` file."""
    tokenizer, table = load_cached_tokenizer(LABSE), np.asarray(np.load(table_path, mmap_mode="r"))
    pairs = []
    for example, links in zip(shard.pairs, shard.links, strict=True):
        tokens = tokenizer.tokenize_texts(example.texts)
        layout = tokenizer.build_pair(*tokens)
        forward = [link - layout.target.start for link in links[layout.source]]
        backward = [link - layout.source.start for link in links[layout.target]]
        pair = link_words(example, tokens, (forward, backward))
        # The lexicon and most rules read English as the source. Some pairs are reversed later.
        pairs.append(pair.swap_sides() if example.target_lang == "en" else pair)
    embed = partial(embed_word, tokenizer, table.__getitem__)
    injector = ErrorInjector(pairs, Random(shard.seed), embed, relations)
    return [example for pair in pairs for example in injector.generate_examples(pair)]
