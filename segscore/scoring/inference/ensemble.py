"""Averages the logits of a base network with those of a second one, which has its own tokenizer.

The base network decides the windows, and supplies the alignment, attention and embeddings.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from segscore.scoring.inference.backend import InferenceBackend
from segscore.scoring.loading.manifest import OutputShares
from segscore.scoring.loading.relative_positions import MAX_TOKENS
from segscore.scoring.tokenization.tokenizer import PairInput, PairOutput, SubwordTokenizer, Tokens

PendingOutput = Callable[[], PairOutput]


class WindowInput(NamedTuple):
    """One window in the base network's tokens, whose offsets are into `texts`."""

    texts: tuple[str, str]
    source: Tokens
    target: Tokens
    pair: PairInput


def _match_tokens(tokens: Tokens, others: Tokens) -> NDArray[np.intp]:
    """For each of `tokens`, return the index in `others` of the one with its middle character."""
    middles = (tokens.starts + tokens.ends - 1) // 2
    return others.ends.searchsorted(middles, "right").clip(max=len(others) - 1)


@dataclass(frozen=True)
class SecondNetwork:
    tokenizer: SubwordTokenizer
    backend: InferenceBackend
    shares: OutputShares

    def submit_windows(
        self, windows: Sequence[WindowInput], base_outputs: Sequence[PendingOutput]
    ) -> list[PendingOutput]:
        """Start inference on `windows`, and return `base_outputs` averaged with its outputs.

        A window in which this tokenizer finds no token, or too many, keeps its base output.
        """
        texts = list({text for window in windows for text in window.texts})
        tokens = dict(zip(texts, self.tokenizer.tokenize_texts(texts), strict=True))
        submissions = {}
        for index, window in enumerate(windows):
            source, target = (
                tokens[text][tokens[text].find_overlapping(side.starts[0], side.ends[-1])]
                for text, side in zip(window.texts, (window.source, window.target), strict=True)
            )
            pair = self.tokenizer.build_pair(source, target)
            if source and target and len(pair) <= MAX_TOKENS:
                indices = np.zeros(len(window.pair), np.intp)
                indices[window.pair.source] = pair.source.start + _match_tokens(
                    window.source, source
                )
                indices[window.pair.target] = pair.target.start + _match_tokens(
                    window.target, target
                )
                submissions[index] = pair, indices
        outputs = list(base_outputs)
        waits = self.backend.submit_pairs([pair for pair, _ in submissions.values()])
        for (index, (_, indices)), wait in zip(submissions.items(), waits, strict=True):
            outputs[index] = partial(self._average_outputs, outputs[index], wait, indices)
        return outputs

    def _average_outputs(
        self, wait_for_base: PendingOutput, wait: PendingOutput, indices: NDArray[np.intp]
    ) -> PairOutput:
        base, own = wait_for_base(), wait()
        segment_shares, token_shares = self.shares.arrays
        return replace(
            base,
            segment=base.segment + segment_shares * (own.segment - base.segment),
            token=base.token + token_shares * (own.token[indices] - base.token),
        )
