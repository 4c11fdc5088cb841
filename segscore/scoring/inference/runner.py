"""Runs text pairs through tokenization, windowing and the network, caching repeats."""

from collections import OrderedDict
from collections.abc import Callable, Iterable, Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from segscore.scoring.inference.backend import InferenceBackend
from segscore.scoring.inference.ensemble import PendingOutput, SecondNetwork, WindowInput
from segscore.scoring.inference.predictions import Prediction, assemble_prediction
from segscore.scoring.request_context import get_request_context
from segscore.scoring.tokenization.tokenizer import PairInput, SubwordTokenizer, Tokens
from segscore.scoring.tokenization.windowing import EmbedFunction, Window, split_into_windows

TextPair = tuple[str, str]
# Blocks until inference completes. None if a side has no tokens.
PendingPrediction = Callable[[], Prediction] | None
PendingWindow = tuple[Window, PairInput, PendingOutput]

# The fixed memory cost of a cache entry, expressed in characters.
_OVERHEAD_CHARACTERS = 100


def _collect_prediction(
    source: Tokens, target: Tokens, parts: Sequence[PendingWindow]
) -> Prediction:
    return assemble_prediction(
        source, target, [(window, pair, wait()) for window, pair, wait in parts]
    )


def _get_cache_cost(texts: TextPair) -> int:
    return len(texts[0]) + len(texts[1]) + _OVERHEAD_CHARACTERS


def embed_word(tokenizer: SubwordTokenizer, embed: EmbedFunction, word: str) -> NDArray[np.float32]:
    """Return the unit vector of `word` in the embedding table, without context."""
    total: NDArray[np.float32] = embed(tokenizer.tokenize_texts([word])[0].ids).sum(0)
    return total / max(np.linalg.norm(total), np.float32(1e-6))


class InferenceRunner:
    """Serves one request, so that no cached text outlives the call that sent it."""

    def __init__(
        self,
        tokenizer: SubwordTokenizer,
        network: InferenceBackend,
        window_tokens: int,
        second_network: SecondNetwork | None = None,
    ) -> None:
        self._second_network = second_network
        self._tokenizer, self._network, self._window_tokens = tokenizer, network, window_tokens
        self._cache: OrderedDict[TextPair, PendingPrediction] = OrderedDict()
        self._cached_characters = 0

    def submit_texts(self, texts: Iterable[TextPair]) -> dict[TextPair, PendingPrediction]:
        distinct_pairs = dict.fromkeys(texts)
        self._submit_uncached([pair for pair in distinct_pairs if pair not in self._cache])
        for pair in distinct_pairs:
            self._cache.move_to_end(pair)
        pending = {pair: self._cache[pair] for pair in distinct_pairs}
        while self._cached_characters > get_request_context().max_cache_characters:
            self._cached_characters -= _get_cache_cost(self._cache.popitem(last=False)[0])
        return pending

    def predict(self, texts: Sequence[TextPair]) -> list[Prediction | None]:
        pending = self.submit_texts(texts)
        return [wait() if (wait := pending[pair]) else None for pair in texts]

    def embed_word(self, word: str) -> NDArray[np.float32]:
        return embed_word(self._tokenizer, self._network.embed_tokens, word)

    def _tokenize_text(self, text: str) -> Tokens:
        get_request_context().raise_if_cancelled()
        return self._tokenizer.tokenize_texts([text])[0]

    def _submit_uncached(self, text_pairs: list[TextPair]) -> None:
        submissions, inputs = [], list[WindowInput]()
        for texts in text_pairs:
            source, target = map(self._tokenize_text, texts)
            self._cache[texts] = None
            self._cached_characters += _get_cache_cost(texts)
            if source and target:
                sides, embed = (source, target), self._network.embed_tokens
                windows = split_into_windows(texts, sides, self._window_tokens, embed)
                for window in windows:
                    parts = source[window.source], target[window.target]
                    inputs.append(WindowInput(texts, *parts, self._tokenizer.build_pair(*parts)))
                submissions.append((texts, sides, windows))
        pairs = [item.pair for item in inputs]
        outputs = self._network.submit_pairs(pairs)
        if self._second_network:
            outputs = self._second_network.submit_windows(inputs, outputs)
        pending = zip(pairs, outputs, strict=True)
        for texts, sides, windows in submissions:
            pending_windows = [(window, *next(pending)) for window in windows]
            self._cache[texts] = partial(_collect_prediction, *sides, pending_windows)
