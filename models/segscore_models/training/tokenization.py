"""Examples as flat arrays of tokens and labels. Worker processes import this, so no torch."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from segscore.scoring.inference.predictions import CATEGORIES, KINDS
from segscore.scoring.loading.encoder import Encoder
from segscore.scoring.tokenization.tokenizer import Tokens, load_tokenizer
from segscore_models.data.example import ErrorSpan, Example

UNKNOWN = -1
# Error, major, category and kind.
TOKEN_LABEL_COUNT = 4

load_cached_tokenizer = cache(load_tokenizer)


def _label_tokens(
    tokens: Tokens, spans: Sequence[ErrorSpan], has_severity: bool
) -> NDArray[np.int8]:
    labels = np.full((len(tokens), TOKEN_LABEL_COUNT), UNKNOWN, np.int8)
    labels[:, :2] = 0, 0 if has_severity else UNKNOWN
    for span in sorted(spans, key=lambda span: bool(span.major)):
        labels[tokens.find_overlapping(span.start, span.end)] = (
            1,
            UNKNOWN if span.major is None else span.major,
            UNKNOWN if span.category is None else CATEGORIES.index(span.category),
            UNKNOWN if span.kind is None else KINDS.index(span.kind),
        )
    return labels


def tokenize_examples(
    encoder: Encoder, window_tokens: int, examples: Sequence[Example]
) -> dict[str, NDArray[Any]]:
    """Return `lengths` and `target_lengths` by example, and `ids`, `labels` and `offsets` by token.

    An example that lacks text on a side or exceeds `window_tokens` gets a length of 0. `offsets`
    count characters through the target and then the source, and never decrease in an example.
    """
    texts = list(dict.fromkeys(text for example in examples for text in example.texts))
    tokenizer = load_cached_tokenizer(encoder)
    tokens = dict(zip(texts, tokenizer.tokenize_texts(texts), strict=True))
    lengths, target_lengths = np.zeros((2, len(examples)), np.int64)
    ids, offsets = [np.empty(0, np.int32)], [np.empty((0, 2), np.int32)]
    labels = [np.empty((0, TOKEN_LABEL_COUNT), np.int8)]
    for index, example in enumerate(examples):
        source, target = tokens[example.source], tokens[example.target]
        pair = tokenizer.build_pair(source, target)
        if not (source and target and len(pair) <= window_tokens):
            continue
        lengths[index], target_lengths[index] = len(pair), len(target)
        ids.append(pair.ids.astype(np.int32))
        labels.append(np.full((len(pair), TOKEN_LABEL_COUNT), UNKNOWN, np.int8))
        offsets.append(np.zeros((len(pair), 2), np.int32))
        for part, side, spans, shift in (
            (pair.target, target, example.target_spans, 0),
            (pair.source, source, example.source_spans, len(example.target)),
        ):
            offsets[-1][part, 0], offsets[-1][part, 1] = side.starts + shift, side.ends + shift
            offsets[-1][part.stop :] = side.ends[-1] + shift
            if spans is not None:
                labels[-1][part] = _label_tokens(side, spans, example.has_major is not None)
    return {
        "lengths": lengths,
        "target_lengths": target_lengths,
        "ids": np.concatenate(ids),
        "labels": np.concatenate(labels),
        "offsets": np.concatenate(offsets),
    }
