"""Features from the encoder's sentence embeddings."""

import numpy as np
from numpy.typing import NDArray

from segscore_models.features.compose import Columns
from segscore_models.features.ngrams import Arrays
from segscore_models.features.pairs import Pairs, TextSide

DIMENSIONS = 100
_SAMPLE_SEGMENTS = 400


def _fit_projection(corpus: Pairs) -> Arrays:
    """Return each language's mean embedding in `corpus`, and the principal components."""
    step = max(len(corpus.segments) // _SAMPLE_SEGMENTS, 1)
    sides = {s.name: corpus.engine.embed(s.texts[::step]) for s in (corpus.source, corpus.target)}
    centres: Arrays = {name: vectors.mean(axis=0) for name, vectors in sides.items()}
    centred = np.concatenate([sides[name] - centres[name] for name in sides])
    axes = np.linalg.svd(centred, full_matrices=False)[2][:DIMENSIONS]
    return centres | {"axes": np.ascontiguousarray(axes)}


def _get_projection(side: TextSide) -> Arrays:
    return side.pairs.corpus.get_table("space", lambda: _fit_projection(side.pairs.corpus.human))


def _normalize_embeddings(side: TextSide) -> NDArray[np.float64]:
    vectors = side.vectors.astype(float) - _get_projection(side)[side.name]
    unit: NDArray[np.float64] = vectors / np.linalg.norm(vectors, axis=1)[:, None].clip(min=1e-12)
    return unit


def compute_similarity(first: TextSide, second: TextSide) -> NDArray[np.float64]:
    cosines: NDArray[np.float64] = (
        first.get_or_compute(_normalize_embeddings) * second.get_or_compute(_normalize_embeddings)
    ).sum(axis=1)
    return cosines


def compare_embeddings(pairs: Pairs) -> Columns:
    return {"embedding_similarity": compute_similarity(pairs.source, pairs.target)}


def project_embeddings(side: TextSide) -> Columns:
    columns = _get_projection(side)["axes"] @ side.get_or_compute(_normalize_embeddings).T
    return {f"embedding_{number}": column for number, column in enumerate(columns, 1)}
