import tracemalloc
from concurrent.futures import CancelledError

import numpy as np
import pytest

from segscore.scoring.request_context import REQUEST_CONTEXT, RequestContext
from segscore.scoring.tokenization.tokenizer import Tokens
from segscore.scoring.tokenization.windowing import split_into_windows

VOCABULARY_SIZE, WINDOW_TOKENS = 50_000, 256
EMBEDDINGS = np.random.RandomState(0).randn(VOCABULARY_SIZE, 32).astype(np.float32)


def build_side(token_count, sentence_tokens, seed):
    """Return a text and its tokens, whose ids are the same for every `seed` but for noise."""
    ids = np.random.RandomState(0).randint(VOCABULARY_SIZE, size=token_count)
    ids[np.random.RandomState(seed).rand(token_count) < 0.3] = seed
    text = "".join("w  " if (i + 1) % sentence_tokens else "w. " for i in range(token_count))
    starts = 3 * np.arange(token_count)
    return text, Tokens(ids, starts, starts + 2)


def split_segment(source_tokens, target_tokens, sentence_tokens=17, embed=EMBEDDINGS.__getitem__):
    sides = (
        build_side(source_tokens, sentence_tokens, 1),
        build_side(target_tokens, sentence_tokens, 2),
    )
    return split_into_windows(*zip(*sides, strict=True), WINDOW_TOKENS, embed)


@pytest.mark.parametrize(
    ("shape", "expected_stops"),
    [
        ((100, 100, 17), [(100, 100)]),
        (
            (140, 150, 17),
            [(17, 17), (34, 34), (51, 51), (68, 68), (85, 85), (102, 102), (119, 119), (140, 150)],
        ),
        ((190, 160, 40), [(40, 40), (80, 80), (190, 160)]),
        ((480, 520, 1000), [(93, 93), (194, 194), (248, 248), (355, 355), (433, 433), (480, 520)]),
        ((1, 600, 17), [(1, 150), (1, 300), (1, 450), (1, 600)]),
    ],
)
def test_cuts_are_stable(shape, expected_stops):
    assert [(p.source.stop, p.target.stop) for p in split_segment(*shape)] == expected_stops


def test_a_long_segment_is_covered_with_few_embedding_lookups():
    lookup_counts = []

    def embed(ids):
        lookup_counts.append(ids.size)
        return EMBEDDINGS[ids]

    windows = split_segment(10_000, 10_000, embed=embed)
    assert sum(lookup_counts) < 8 * 20_000
    for parts in ([p.source for p in windows], [p.target for p in windows]):
        assert [part.start for part in parts] + [10_000] == [0] + [part.stop for part in parts]
    assert all(window.source == window.target for window in windows)


def test_memory_does_not_grow_by_a_vector_for_each_token():
    tracemalloc.start()
    try:
        split_segment(8000, 8000, embed=lambda ids: np.tile(EMBEDDINGS[ids], 8))
        peak_bytes = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak_bytes < 16_000 * 256 * 4 / 3


def test_cancellation_stops_at_the_next_cut():
    context, lookups = RequestContext(), []

    def embed(ids):
        lookups.append(ids)
        context.cancelled = True
        return EMBEDDINGS[ids]

    with REQUEST_CONTEXT.set(context), pytest.raises(CancelledError):
        split_segment(10_000, 10_000, embed=embed)
    assert len(lookups) == 2
