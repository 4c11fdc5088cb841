"""A teacher's logits as soft labels for a student, which may have another tokenizer."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from segscore.scoring.inference.predictions import TOKEN_OUTPUT_COUNT, SegmentOutput
from segscore.scoring.loading.manifest import OutputShares
from segscore_models.network.quality import QualityNetwork
from segscore_models.training.dataset import SoftLabels, TokenizedDataset
from segscore_models.training.torch_runtime import get_inference_batch_tokens


def _make_search_keys(dataset: TokenizedDataset, offsets: Tensor) -> Tensor:
    """Combine each token's row and its character offset into one ascending number."""
    return (torch.repeat_interleave(dataset.tensors["lengths"]) << 32) + offsets


def match_tokens(student: TokenizedDataset, teacher: TokenizedDataset) -> Tensor:
    """For each of `student`'s tokens, return the token of `teacher` with its middle character."""
    middles = _make_search_keys(student, (student.tensors["offsets"].sum(1) - 1) // 2)
    ends = _make_search_keys(teacher, teacher.tensors["offsets"][:, 1])
    return torch.searchsorted(ends, middles, right=True).clamp(max=len(ends) - 1)


def compute_soft_labels(
    network: QualityNetwork,
    teacher: TokenizedDataset,
    student: TokenizedDataset,
    rows: np.typing.NDArray[np.int64],
    report: Callable[[str, int, int], None],
) -> SoftLabels:
    """Label `rows` with `network`. `teacher` and `student` hold the same examples."""
    segment = torch.full(
        (len(teacher.lengths), len(SegmentOutput)), torch.nan, device=teacher.device
    )
    shape = len(teacher.tensors["ids"]), TOKEN_OUTPUT_COUNT
    token = torch.zeros(shape, dtype=torch.half, device=teacher.device)
    batches = teacher.make_batches(rows, get_inference_batch_tokens(teacher.device))
    for index, (batch, outputs) in enumerate(teacher.predict(network, batches), 1):
        segment[batch.rows] = outputs.segment
        # Padding overwrites only its row's last token, which is a special one.
        token[teacher.index_tokens(batch)] = outputs.token.half()
        report("Labelling with the teacher", index, len(batches))
    return SoftLabels(segment, token[match_tokens(student, teacher)])


def average_soft_labels(base: SoftLabels, own: SoftLabels, shares: OutputShares) -> SoftLabels:
    """Combine the labels of an ensemble's networks. A row that one lacks stays unlabelled."""
    averages = (
        first.lerp(second, torch.from_numpy(weights).to(first))
        for first, second, weights in zip(base, own, shares.arrays, strict=True)
    )
    return SoftLabels(*averages)
