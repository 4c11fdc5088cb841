"""The interface of a network, which onnxruntime implements for scoring and torch for training."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from segscore.scoring.tokenization.tokenizer import PairInput, PairOutput, SubwordTokenizer


class InferenceBackend(Protocol):
    device: str

    def embed_tokens(self, ids: NDArray[np.int64]) -> NDArray[np.float32]: ...

    def submit_pairs(self, pairs: Sequence[PairInput]) -> list[Callable[[], PairOutput]]:
        """Start inference on `pairs`. Calling a returned item blocks until its output is ready."""

    def compute_target_sums(self, pairs: Sequence[PairInput]) -> NDArray[np.float32]:
        """For each pair, the sum of its target's states after the lower layers."""

    def close(self) -> None: ...


class LoadedNetwork(NamedTuple):
    tokenizer: SubwordTokenizer
    backend: InferenceBackend
