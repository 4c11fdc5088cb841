"""Splits a segment that exceeds the model's token limit into aligned windows."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import regex
from numpy.typing import NDArray

from segscore.scoring.request_context import get_request_context
from segscore.scoring.tokenization.tokenizer import SPECIAL_TOKEN_COUNT, Tokens

EmbedFunction = Callable[[NDArray[np.int64]], NDArray[np.float32]]

# Tokens on each side of a cut that are compared between the languages.
CONTEXT_TOKENS = 24
MAX_CANDIDATE_CUTS = 64
# About one sentence pair, like most training rows. A window that fits the model is split further
# only between sentences, at about the same relative position on both sides.
PREFERRED_WINDOW_TOKENS = 56
MAX_POSITION_DRIFT = 0.1
# BLAS runs a matrix product on threads that then spin, which for a long segment costs more than
# all other steps. Dot products avoid that, but round differently, so could move a tied cut.
_MAX_MATMUL_TOKENS = 2048
_SENTENCE_BONUS = 0.4
# The bonus for a cut at the end of a clause and of a sentence, on the scale of a cosine.
_BOUNDARY_BONUSES = (
    (regex.compile(r"[,;:，；：、،]"), 0.1),
    (
        regex.compile(r"""(?:[.!?]["'”’»“)]*(?=\s)|(?![.!?])\p{Sentence_Terminal}[」』”]*|\n)"""),
        _SENTENCE_BONUS,
    ),
)


@dataclass(frozen=True, slots=True)
class Window:
    source: slice
    target: slice


class _CutScorer:
    def __init__(self, text: str, tokens: Tokens, embed: EmbedFunction) -> None:
        self._ids, self._embed = tokens.ids, embed
        # Nested windows share most of their candidate cuts, so each context is summed once.
        self._context_sums: dict[int, NDArray[np.float32]] = {}
        # The bonus for a cut before each token.
        self.bonus = np.zeros(len(tokens) + 1)
        self.bonus[1:-1][tokens.starts[1:] == tokens.ends[:-1]] = -0.1
        for pattern, bonus in _BOUNDARY_BONUSES:
            ends = [match.end() for match in pattern.finditer(text)]
            self.bonus[tokens.starts.searchsorted(ends)] = bonus

    def select_cuts(self, part: slice, low: float, high: float) -> NDArray[np.int64]:
        """Return the best cuts between the fractions `low` and `high` of `part`'s length."""
        length = part.stop - part.start
        first = max(1, int(length * low))
        cuts = part.start + np.arange(first, min(max(int(length * high), first), length - 1) + 1)
        off_centre = np.abs(cuts - part.start - length / 2) / length
        order = np.argsort(0.05 * off_centre - self.bonus[cuts], kind="stable")
        return np.asarray(cuts[order[:MAX_CANDIDATE_CUTS]])

    def compute_context_shifts(self, cuts: NDArray[np.int64]) -> NDArray[np.float32]:
        """Return the unit difference between the embeddings before and after each of `cuts`.

        The two sides are comparable, because all languages share the embedding table.
        """
        sums = self._sum_contexts(np.concatenate([cuts - CONTEXT_TOKENS, cuts]).tolist())
        shift = sums[: len(cuts)] - sums[len(cuts) :]
        unit: NDArray[np.float32] = shift / (np.linalg.norm(shift, axis=1, keepdims=True) + 1e-6)
        return unit

    def evict_contexts(self, part: slice) -> None:
        """Drop the cached sums that only cuts before `part` need, which bounds the cache."""
        min_start = part.start - CONTEXT_TOKENS
        for start in [start for start in self._context_sums if start < min_start]:
            del self._context_sums[start]

    def _sum_contexts(self, starts: list[int]) -> NDArray[np.float32]:
        """For each of `starts`, sum the embeddings of the next CONTEXT_TOKENS tokens."""
        if uncached := list(set(starts).difference(self._context_sums)):
            indices = np.arange(CONTEXT_TOKENS)[:, None] + uncached
            ids, rows = np.unique(self._ids.take(indices, mode="clip"), return_inverse=True)
            vectors = self._embed(ids)
            # Prefix sums would round differently at each index, and break ties by that noise.
            sums = vectors[rows[0]]
            for row in rows[1:]:
                sums += vectors[row]
            self._context_sums.update(zip(uncached, sums, strict=True))
        return np.array([self._context_sums[start] for start in starts])


def _get_length(part: slice) -> int:
    return int(part.stop - part.start)


def _split_slice(part: slice, cut: int) -> tuple[slice, slice]:
    return slice(part.start, cut), slice(cut, part.stop)


def _compute_cosines(
    rows: NDArray[np.float32], columns: NDArray[np.float32], token_count: int
) -> NDArray[np.float32]:
    cosines: NDArray[np.float32] = (
        rows @ columns.T if token_count <= _MAX_MATMUL_TOKENS else np.vecdot(rows[:, None], columns)
    )
    return cosines


def split_into_windows(
    texts: tuple[str, str], tokens: tuple[Tokens, Tokens], window_tokens: int, embed: EmbedFunction
) -> list[Window]:
    """Return windows, in order, that cover every token of the source and the target.

    Raises CancelledError at the next cut once the current request is cancelled.
    """
    full_window = Window(*(slice(0, len(side)) for side in tokens))
    token_count = sum(map(len, tokens))
    if token_count + SPECIAL_TOKEN_COUNT <= window_tokens:
        return [full_window]
    source, target = (
        _CutScorer(text, side, embed) for text, side in zip(texts, tokens, strict=True)
    )
    context = get_request_context()

    def split_window(window: Window) -> list[Window]:
        context.raise_if_cancelled()
        source_length, target_length = _get_length(window.source), _get_length(window.target)
        fits = source_length + target_length + SPECIAL_TOKEN_COUNT <= window_tokens
        if fits and (
            source_length + target_length <= PREFERRED_WINDOW_TOKENS
            or min(source_length, target_length) == 1
        ):
            return [window]
        # A side of one token cannot be cut, so it is paired with both halves of the other.
        if source_length == 1:
            halves = _split_slice(window.target, window.target.start + target_length // 2)
            return [p for half in halves for p in split_window(Window(window.source, half))]
        if target_length == 1:
            halves = _split_slice(window.source, window.source.start + source_length // 2)
            return [p for half in halves for p in split_window(Window(half, window.target))]
        rows, columns = (
            source.select_cuts(window.source, 0.3, 0.7),
            target.select_cuts(window.target, 0.15, 0.85),
        )
        if fits and min(source.bonus[rows].max(), target.bonus[columns].max()) < _SENTENCE_BONUS:
            return [window]
        source.evict_contexts(window.source)
        target.evict_contexts(window.target)
        drift = (rows[:, None] - window.source.start) / source_length - (
            columns - window.target.start
        ) / target_length
        cosines = _compute_cosines(
            source.compute_context_shifts(rows), target.compute_context_shifts(columns), token_count
        )
        cut_scores = cosines - 1.5 * np.abs(drift)
        cut_scores += source.bonus[rows][:, None] + target.bonus[columns]
        row, column = np.unravel_index(cut_scores.argmax(), cut_scores.shape)
        bonus = min(source.bonus[rows[row]], target.bonus[columns[column]])
        if fits and (bonus < _SENTENCE_BONUS or abs(drift[row, column]) > MAX_POSITION_DRIFT):
            return [window]
        sides = (
            _split_slice(window.source, int(rows[row])),
            _split_slice(window.target, int(columns[column])),
        )
        return [p for half in zip(*sides, strict=True) for p in split_window(Window(*half))]

    return split_window(full_window)
