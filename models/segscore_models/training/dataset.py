"""Tokenized examples as flat tensors on the device, so that making a batch is one gather."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import batched
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from segscore.scoring.loading.encoder import Encoder
from segscore_models.data.example import Example
from segscore_models.network.quality import QualityNetwork
from segscore_models.network.tensors import PADDING_SIDE, NetworkInputs, NetworkOutputs
from segscore_models.training.tokenization import tokenize_examples
from segscore_models.training.workers import map_in_processes

SHARD_EXAMPLES = 10_000
# Batches are cut from pools of at least this many rows, sorted by length to save padding.
MIN_POOL_ROWS = 1024
# Matrix kernels are fastest at such lengths, and fewer shapes need compiling.
LENGTH_MULTIPLE = 8


class RowBatch(NamedTuple):
    rows: Tensor
    padded_length: int


class SoftLabels(NamedTuple):
    """A teacher's logits, by row and by token. `segment` is NaN in a row that it did not label."""

    segment: Tensor
    token: Tensor


@dataclass(frozen=True)
class BatchLabels:
    """NaN marks an unknown segment label, and UNKNOWN an unknown token label."""

    group: Tensor
    quality: Tensor
    hter: Tensor
    has_major: Tensor
    error: Tensor
    major: Tensor
    category: Tensor
    kind: Tensor
    soft: SoftLabels | None


def split_into_batches(lengths: NDArray[np.int64], batch_tokens: int) -> Iterator[slice]:
    """Split the descending `lengths` into slices of at most `batch_tokens` padded tokens."""
    start = 0
    while start < len(lengths):
        yield (part := slice(start, start + max(1, batch_tokens // int(lengths[start]))))
        start = part.stop


class TokenizedDataset:
    """Row i is `examples[i]`. A row longer than `window_tokens` is in no batch."""

    def __init__(
        self,
        examples: Sequence[Example],
        encoder: Encoder,
        window_tokens: int,
        device: torch.device,
    ) -> None:
        self.examples, self.device = examples, device
        self.soft_labels: SoftLabels | None = None
        shards = map_in_processes(
            partial(tokenize_examples, encoder, window_tokens),
            list(batched(examples, SHARD_EXAMPLES, strict=False)) or [()],
        )
        arrays = {key: np.concatenate([shard[key] for shard in shards]) for key in shards[0]}
        self.lengths: NDArray[np.int64] = arrays["lengths"]
        self.groups = sorted({example.group for example in examples})
        group_indices = {group: index for index, group in enumerate(self.groups)}
        arrays["starts"] = self.lengths.cumsum() - self.lengths
        arrays["groups"] = np.array([group_indices[e.group] for e in examples], np.int64)
        arrays["ratings"] = np.array([(e.quality, e.hter, e.has_major) for e in examples], "f4")
        self.tensors = {key: torch.from_numpy(array).to(device) for key, array in arrays.items()}

    def make_batches(
        self, rows: NDArray[np.int64], batch_tokens: int, rng: np.random.Generator | None = None
    ) -> list[RowBatch]:
        """Keep the order of `rows` from pool to pool. With `rng`, shuffle each pool's batches."""
        rows = rows[self.lengths[rows] > 0]
        pool_rows, batches = max(MIN_POOL_ROWS, batch_tokens), []
        for start in range(0, len(rows), pool_rows):
            pool = rows[start : start + pool_rows]
            pool = pool[np.argsort(-self.lengths[pool], kind="stable")]
            lengths = -(-self.lengths[pool] // LENGTH_MULTIPLE) * LENGTH_MULTIPLE
            on_device = torch.from_numpy(pool).to(self.device)
            pool_batches = [
                RowBatch(on_device[p], int(lengths[p.start]))
                for p in split_into_batches(lengths, batch_tokens)
            ]
            batches += (
                [pool_batches[index] for index in rng.permutation(len(pool_batches))]
                if rng
                else pool_batches
            )
        return batches

    def index_tokens(self, batch: RowBatch) -> Tensor:
        """Return each token's index in the flat tensors. Padding repeats its row's last token."""
        columns = torch.arange(batch.padded_length, device=self.device)
        last = self.tensors["lengths"][batch.rows, None] - 1
        return self.tensors["starts"][batch.rows, None] + torch.minimum(columns, last)

    def collate_inputs(self, batch: RowBatch) -> NetworkInputs:
        lengths, target_lengths = (
            self.tensors[k][batch.rows] for k in ("lengths", "target_lengths")
        )
        return build_inputs(self.tensors["ids"][self.index_tokens(batch)], lengths, target_lengths)

    def collate_labels(self, batch: RowBatch) -> BatchLabels:
        """Padding is unlabelled, like the special token that it repeats."""
        tokens, soft = self.index_tokens(batch), self.soft_labels
        quality, hter, has_major = self.tensors["ratings"][batch.rows].unbind(-1)
        error, major, category, kind = self.tensors["labels"][tokens].long().unbind(-1)
        soft = soft and SoftLabels(soft.segment[batch.rows], soft.token[tokens].float())
        group = self.tensors["groups"][batch.rows]
        return BatchLabels(group, quality, hter, has_major, error, major, category, kind, soft)

    @torch.no_grad()
    def predict(
        self, network: QualityNetwork, batches: Sequence[RowBatch]
    ) -> Iterator[tuple[RowBatch, NetworkOutputs]]:
        for batch in batches:
            yield batch, network(self.collate_inputs(batch))


def build_inputs(ids: Tensor, lengths: Tensor, target_lengths: Tensor) -> NetworkInputs:
    """Lay out the padded `ids` as `tokens.PairInput` does."""
    columns = torch.arange(ids.shape[1], device=ids.device)
    length, source_start = lengths[:, None], target_lengths[:, None] + 2
    in_source, is_padding = columns >= source_start, columns >= length
    positions = torch.where(in_source, columns - source_start, columns)
    is_text = (positions > 0) & (columns != source_start - 1) & (columns < length - 1)
    return NetworkInputs(
        ids.long(), positions, torch.where(is_padding, PADDING_SIDE, in_source), is_text
    )
