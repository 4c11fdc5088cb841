"""Renders each branch of a message as plain text, and merges the predictions for them.

The network was trained on prose, so it reads what a user would see: markup is removed, and each
placeholder is replaced with a sample value. The merged prediction has the message's own offsets.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import cycle

import numpy as np
from numpy.typing import NDArray

from segscore.checks.addresses import find_addresses
from segscore.checks.segment_text import SegmentText
from segscore.messages.mapped_text import Edit, MappedText
from segscore.messages.parser import Branch, BranchText, Message
from segscore.messages.tokens import Token
from segscore.scoring.inference.predictions import Prediction, TokenOutput, TokenPredictions
from segscore.scoring.inference.runner import PendingPrediction, TextPair
from segscore.scoring.preprocessing.normalization import find_mnemonics
from segscore.scoring.tokenization.tokenizer import Tokens

SAMPLE_NUMBERS = ("7", "12", "25", "48", "63", "90")
SAMPLE_NAMES = ("X", "Y", "Z", "W", "Q", "K")
# The logit that keeps a sample value from being highlighted.
_NO_ERROR_LOGIT = -20.0


@dataclass(frozen=True, slots=True)
class RenderedText:
    mapped: MappedText
    # The original start offsets of the sample values.
    sample_offsets: Sequence[int]
    # Whether a free rendering is expected, so that the network's highlights are at most minor.
    is_free: bool = False


@dataclass(frozen=True, slots=True)
class RenderedBranch:
    source: RenderedText
    target: RenderedText

    @property
    def texts(self) -> TextPair:
        return self.source.mapped.text, self.target.mapped.text


class NetworkInput:
    """The pairs of texts that the network reads for one message."""

    def __init__(self, message: Message) -> None:
        self.message = message
        self.texts: list[TextPair] = [(message.segment.source, message.segment.target)]
        # Whether the sides of every branch have the same words, or none.
        self.is_copy = False
        branches = [_render_branch(branch) for branch in message.branches]
        branches = [branch for branch in branches if all(map(str.strip, branch.texts))]
        # The checks decide whether a copy is acceptable. The network rejects them all.
        translated = [branch for branch in branches if not _has_same_words(branch)]
        self._branches = translated or branches
        if self._branches:
            self.texts = [branch.texts for branch in self._branches]
            self.is_copy = not translated and any(b.source.sample_offsets for b in branches)

    def collect_prediction(
        self, pending: Mapping[TextPair, PendingPrediction]
    ) -> Prediction | None:
        """Wait for the predictions for `texts` and merge them. None if a side has no tokens."""
        predictions = [wait() if (wait := pending[pair]) else None for pair in self.texts]
        if not self._branches:
            return predictions[0]
        parts = [(b, p) for b, p in zip(self._branches, predictions, strict=True) if p]
        if not parts:
            return None
        source = _SideMerger([(branch.source, p.source) for branch, p in parts])
        target = _SideMerger([(branch.target, p.target) for branch, p in parts])
        windows = [window for _, prediction in parts for window in prediction.windows]
        return Prediction(source.merge(target), target.merge(source), windows)


def _has_same_words(branch: RenderedBranch) -> bool:
    source, target = (sorted(filter(str.isalpha, text)) for text in branch.texts)
    return source == target


def _render_branch(branch: Branch) -> RenderedBranch:
    samples: dict[str, str] = {}
    if branch.plural_form and branch.count_keys:
        samples[branch.count_keys[0]] = str(branch.plural_form.sample_count)
    numbers, names = cycle(SAMPLE_NUMBERS), cycle(SAMPLE_NAMES)
    sides = [_render_text(side, samples, numbers, names) for side in (branch.source, branch.target)]
    if mnemonics := find_mnemonics(sides[0].mapped.text, sides[1].mapped.text):
        sides = [
            RenderedText(side.mapped.apply_edits([(span.start, span.end, "")]), side.sample_offsets)
            for side, span in zip(sides, mnemonics, strict=True)
        ]
    # Arabic has one word for "2 songs", and French needs a noun for the singular "they".
    spells_count = branch.shows_count(branch.source) and not branch.shows_count(branch.target)
    is_free = spells_count or branch.is_gender_neutral
    return RenderedBranch(*(replace(side, is_free=is_free) for side in sides))


def _render_text(
    side: BranchText, samples: dict[str, str], numbers: Iterator[str], names: Iterator[str]
) -> RenderedText:
    """Add to `samples`, which is keyed by token key, so that both sides show the same values."""
    text = side.mapped.text
    # A localized address differs from the source's, so all get one key.
    addresses = [
        Token(address.start, address.end, "protected", "address")
        for address in find_addresses(SegmentText("source", text, ""))
    ]
    edits: list[Edit] = []
    sample_offsets = []
    for token in sorted([*side.tokens, *addresses], key=lambda token: (token.start, -token.end)):
        if edits and token.start < edits[-1][1]:
            edits[-1] = (edits[-1][0], max(edits[-1][1], token.end), edits[-1][2])
        elif token.rendering is not None:
            edits.append((token.start, token.end, token.rendering))
        else:
            if token.key not in samples:
                samples[token.key] = next(numbers if token.is_numeric else names)
            before, after = text[token.start - 1 : token.start], text[token.end : token.end + 1]
            # A sample name must not merge with an adjacent word.
            padding = [" " * (c.isalnum() and not token.is_numeric) for c in (before, after)]
            edits.append((token.start, token.end, samples[token.key].join(padding)))
            sample_offsets.append(side.mapped.starts[token.start])
    return RenderedText(side.mapped.apply_edits(edits), sample_offsets)


class _SideMerger:
    """Orders one side's tokens of all branches by their original offsets."""

    def __init__(self, parts: Sequence[tuple[RenderedText, TokenPredictions]]) -> None:
        self._parts = [predictions for _, predictions in parts]
        self._starts = np.concatenate(
            [_look_up(t.mapped.starts, p.tokens.starts) for t, p in parts]
        )
        self._ends = np.concatenate([_look_up(t.mapped.ends, p.tokens.ends - 1) for t, p in parts])
        self._logits = np.concatenate([predictions.logits for predictions in self._parts])
        is_sample = np.isin(self._starts, [i for text, _ in parts for i in text.sample_offsets])
        self._logits[np.ix_(is_sample, [TokenOutput.ERROR, TokenOutput.MAJOR])] = _NO_ERROR_LOGIT
        is_free = np.repeat([text.is_free for text, _ in parts], [len(p.tokens) for _, p in parts])
        self._logits[is_free, TokenOutput.MAJOR] = _NO_ERROR_LOGIT
        # Text that several branches share keeps the prediction with the highest error.
        order = np.lexsort((-self._logits[:, TokenOutput.ERROR], self._starts))
        distinct_starts, first_indices = np.unique(self._starts[order], return_index=True)
        self._kept = order[first_indices]
        self._merged_indices = distinct_starts.searchsorted(self._starts)
        self._part_offsets = np.cumsum([0, *(len(part.tokens) for part in self._parts[:-1])])

    def merge(self, other: _SideMerger) -> TokenPredictions:
        kept, parts = self._kept, self._parts
        offsets = other._part_offsets
        links = np.concatenate([part.links + i for part, i in zip(parts, offsets, strict=True)])
        ids = np.concatenate([part.tokens.ids for part in parts])
        return TokenPredictions(
            Tokens(ids[kept], self._starts[kept], np.maximum.accumulate(self._ends[kept])),
            self._logits[kept],
            np.concatenate([part.relative_attention for part in parts])[kept],
            other._merged_indices[links[kept]],
            np.concatenate([part.similarity for part in parts])[kept],
        )


def _look_up(offsets: Sequence[int], indices: NDArray[np.int64]) -> NDArray[np.int64]:
    return np.asarray(offsets, np.int64).take(indices, mode="clip")
