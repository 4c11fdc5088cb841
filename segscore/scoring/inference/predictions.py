"""The layout of the network's outputs, and their assembly into a segment's prediction."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from segscore.scoring.tokenization.tokenizer import PairInput, PairOutput, Tokens
from segscore.scoring.tokenization.windowing import Window


class SegmentOutput(IntEnum):
    QUALITY = 0
    HTER = 1
    RISK = 2


class TokenOutput(IntEnum):
    """Logits for each token. CATEGORY_COLUMNS and KIND_COLUMNS follow."""

    ERROR = 0
    MAJOR = 1


CATEGORIES = ("mistranslation", "omission", "addition", "untranslated", "fluency")
# The kinds of mistranslation. A network without these columns counts as giving them zeros.
KINDS = ("other", "negation", "opposite", "term", "name", "quantity", "roles", "modality")
CATEGORY_COLUMNS = slice(len(TokenOutput), len(TokenOutput) + len(CATEGORIES))
KIND_COLUMNS = slice(CATEGORY_COLUMNS.stop, CATEGORY_COLUMNS.stop + len(KINDS))
TOKEN_OUTPUT_COUNT = KIND_COLUMNS.stop

# The inverse temperature of the softmax that turns cosine similarities into an alignment.
ALIGNMENT_SHARPNESS = 20.0
# Added to an attention score to mask a token; small enough for float16.
MASK_BIAS = -1e4
# The encoder's states have a small magnitude. Unless the added layers scale their inputs up and
# their outputs down, they converge slowly and degrade the pretrained representations.
READ_GAIN = 3.0
WRITE_GAIN = 0.1
# A cross-encoder's states are standardized per channel, clipped to this many standard
# deviations, and scaled to about the size of LaBSE's.
MAX_STANDARD_SCORE = 8.0
STANDARDIZED_GAIN = 0.2


@dataclass(frozen=True, slots=True)
class TokenPredictions:
    tokens: Tokens
    logits: NDArray[np.float32]
    # Attention relative to a uniform distribution over the window, which would be 1.
    relative_attention: NDArray[np.float32]
    # For each token, the index of its closest token on the other side, and their cosine.
    links: NDArray[np.int64]
    similarity: NDArray[np.float32]


@dataclass(frozen=True, slots=True)
class Prediction:
    source: TokenPredictions
    target: TokenPredictions
    # For each window, its segment logits and its length in tokens.
    windows: list[tuple[list[float], int]]


def _allocate_predictions(tokens: Tokens) -> TokenPredictions:
    count = len(tokens)
    return TokenPredictions(
        tokens,
        np.zeros((count, TOKEN_OUTPUT_COUNT), np.float32),
        np.empty(count, np.float32),
        np.empty(count, np.int64),
        np.empty(count, np.float32),
    )


def assemble_prediction(
    source: Tokens, target: Tokens, parts: Sequence[tuple[Window, PairInput, PairOutput]]
) -> Prediction:
    """Join the outputs of the windows in `parts` into one prediction for the segment."""
    prediction = Prediction(_allocate_predictions(source), _allocate_predictions(target), [])
    for window, pair, output in parts:
        for side, segment_slice, pair_slice, shift in (
            (
                prediction.source,
                window.source,
                pair.source,
                window.target.start - pair.target.start,
            ),
            (
                prediction.target,
                window.target,
                pair.target,
                window.source.start - pair.source.start,
            ),
        ):
            side.logits[segment_slice, : output.token.shape[1]] = output.token[pair_slice]
            side.relative_attention[segment_slice] = output.attention[pair_slice] * (
                pair_slice.stop - pair_slice.start
            )
            side.links[segment_slice] = output.links[pair_slice] + shift
            side.similarity[segment_slice] = output.similarity[pair_slice]
        prediction.windows.append((output.segment.tolist(), len(pair)))
    return prediction
