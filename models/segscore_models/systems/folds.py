"""Cross-validation folds, grouped by source."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from segscore.errors import InputError
from segscore.segments import Segment
from segscore_models.data.datasets import normalize_source

Indices = NDArray[np.intp]


def assign_source_ids(segments: Sequence[Segment]) -> Indices:
    """Return an id for the source of each of `segments`, in order of first appearance."""
    numbers: dict[str, int] = {}
    return np.array(
        [numbers.setdefault(normalize_source(s.source), len(numbers)) for s in segments]
    )


def split_folds(sources: Indices, count: int) -> Iterator[tuple[Indices, Indices]]:
    """Yield `count` pairs of training and test rows, grouped by `sources`.

    The folds are contiguous, since adjacent rows often come from one document.
    """
    distinct = np.unique(sources)
    if len(distinct) < count:
        raise InputError(
            f"cross-validation needs labelled translations of at least {count} different sources, "
            f"but there are {len(distinct)}"
        )
    for block in np.array_split(distinct, count):
        is_test = np.isin(sources, block)
        yield np.flatnonzero(~is_test), np.flatnonzero(is_test)
