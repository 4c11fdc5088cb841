"""The training loss, over datasets with different labels and rating scales."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from segscore.scoring.inference.predictions import (
    CATEGORY_COLUMNS,
    KIND_COLUMNS,
    SegmentOutput,
    TokenOutput,
)
from segscore_models.data.example import Example
from segscore_models.network.tensors import NetworkInputs, NetworkOutputs
from segscore_models.training.dataset import BatchLabels, SoftLabels
from segscore_models.training.tokenization import UNKNOWN

HTER_STD = 0.25
# The standard deviation of clean and corrupted examples together; within either it is near 0.
ANCHOR_STD = 0.3
# The quality that one standard deviation of a group's ratings equals, and the gain's upper bound.
RATED_STD, MAX_GAIN = 0.22, 1.5
TOKEN_WEIGHT = 3.0
ATTENTION_WEIGHT = 0.2
KIND_WEIGHT = 0.5
# A teacher's outputs are less noisy than the labels, so they get smaller scales and more weight.
TEACHER_QUALITY_STD, TEACHER_HTER_STD = 0.12, 0.16
HARD_LABEL_WEIGHT = 0.4
# Shifts of quality are small beside shifts of logits, which learn at the same rate.
SHIFT_SCALE = 0.5
# Groups whose labels define the scales: see `Loss`.
SYNTHETIC_GROUP = "synthetic"
ANCHOR_GROUPS = (SYNTHETIC_GROUP, "contrast")
POST_EDITED_GROUP = "mlqe-pe"


def _compute_masked_mean(losses: Tensor, mask: Tensor, count: Tensor | int) -> Tensor:
    return torch.where(mask, losses, 0).sum() / count


def _compute_binary_cross_entropy(logits: Tensor, labels: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(logits, labels.float(), reduction="none")


def _compute_distillation_loss(
    inputs: NetworkInputs, outputs: NetworkOutputs, soft: SoftLabels
) -> Tensor:
    is_labelled, row_count = ~soft.segment[:, 0].isnan(), len(soft.segment)
    expected, predicted = soft.segment.nan_to_num().sigmoid(), outputs.segment.sigmoid()
    quality, hter, risk = SegmentOutput
    segment = (
        ((predicted - expected)[:, quality] / TEACHER_QUALITY_STD) ** 2
        + ((predicted - expected)[:, hter] / TEACHER_HTER_STD) ** 2
        + 2 * _compute_binary_cross_entropy(outputs.segment[:, risk], expected[:, risk])
    )
    probabilities = soft.token[..., : len(TokenOutput)].sigmoid()
    error = probabilities[..., TokenOutput.ERROR]
    token = _compute_binary_cross_entropy(
        outputs.token[..., : len(TokenOutput)], probabilities
    ).sum(-1)
    for columns in (CATEGORY_COLUMNS, KIND_COLUMNS):
        log_predicted = outputs.token[..., columns].log_softmax(-1)
        token = token - 0.4 * error * (soft.token[..., columns].softmax(-1) * log_predicted).sum(-1)
    errors_by_side = inputs.side_masks * error[:, None] ** 2
    attention = errors_by_side / errors_by_side.sum(-1, keepdim=True).clamp(min=1)
    segment = segment - ATTENTION_WEIGHT * (attention * outputs.log_attention).sum((1, 2))
    words = _compute_masked_mean(token, inputs.is_text & is_labelled[:, None], inputs.is_text.sum())
    return _compute_masked_mean(segment, is_labelled, row_count) + 2 * TOKEN_WEIGHT * words


class Loss(nn.Module):
    """A multi-task loss that learns a shift and a gain for each group's ratings.

    Raters differ in strictness, which the network would otherwise learn as a property of
    the language pair. The synthetic and contrast groups, which span many languages, fix
    the quality scale, on which a clean professional translation is 0.96. The shifts and
    gains are dropped after training. Post-edits and those two groups fix the rate of word errors.
    """

    group_std: Tensor
    group_mean: Tensor
    rated: Tensor
    marked: Tensor

    def __init__(self, groups: Sequence[str], examples: Iterable[Example]) -> None:
        super().__init__()
        qualities: dict[str, list[float]] = defaultdict(list)
        for example in examples:
            qualities[example.group] += [] if example.quality is None else [example.quality]
        values = [qualities[group] or [0.0] for group in groups]
        for name, column in {
            "group_mean": [np.mean(v) for v in values],
            "group_std": [
                ANCHOR_STD if group.startswith(ANCHOR_GROUPS) else max(float(np.std(v)), 0.1)
                for group, v in zip(groups, values, strict=True)
            ],
            "rated": [not group.startswith(ANCHOR_GROUPS) for group in groups],
            "marked": [
                not group.startswith((*ANCHOR_GROUPS, POST_EDITED_GROUP)) for group in groups
            ],
        }.items():
            self.register_buffer(name, torch.tensor(column, dtype=torch.float32), persistent=False)
        self.quality_shift, self.quality_gain, self.major_shift = (
            nn.Parameter(torch.zeros(len(groups))) for _ in range(3)
        )
        self.error_shift = nn.Parameter(torch.zeros(len(groups), 2))

    def forward(
        self, inputs: NetworkInputs, outputs: NetworkOutputs, labels: BatchLabels
    ) -> Tensor:
        loss = self._compute_segment_loss(outputs.segment, labels) + self._compute_token_loss(
            inputs, outputs, labels
        )
        if not labels.soft:
            return loss
        labelled_fraction = labels.soft.segment[:, 0].isfinite().float().mean()
        weight = 1 - (1 - HARD_LABEL_WEIGHT) * labelled_fraction
        return weight * loss + _compute_distillation_loss(inputs, outputs, labels.soft)

    def _compute_segment_loss(self, logits: Tensor, labels: BatchLabels) -> Tensor:
        group, predicted = labels.group, logits.sigmoid()
        shift, gain, major_shift = (
            (value * self.rated)[group]
            for value in (self.quality_shift * SHIFT_SCALE, self.quality_gain, self.major_shift)
        )
        mean, rated = self.group_mean[group], self.rated[group] > 0
        # Unbounded, the gain would shrink until a hard group's ratings had no effect on the loss.
        std = torch.where(rated, RATED_STD * MAX_GAIN ** -gain.tanh(), ANCHOR_STD)
        expected = (labels.quality.nan_to_num() - mean) / self.group_std[group]
        quality_error = (predicted[:, SegmentOutput.QUALITY] - mean + shift) / std - expected
        hter_error = (predicted[:, SegmentOutput.HTER] - labels.hter.nan_to_num()) / HTER_STD
        risk = _compute_binary_cross_entropy(
            logits[:, SegmentOutput.RISK] + major_shift, labels.has_major.nan_to_num()
        )
        return (
            _compute_masked_mean(quality_error**2, ~labels.quality.isnan(), len(group))
            + _compute_masked_mean(hter_error**2, ~labels.hter.isnan(), len(group))
            + _compute_masked_mean(risk, ~labels.has_major.isnan(), len(group))
        )

    def _compute_token_loss(
        self, inputs: NetworkInputs, outputs: NetworkOutputs, labels: BatchLabels
    ) -> Tensor:
        logits, count = outputs.token, inputs.is_text.sum()
        by_side = (self.error_shift * self.marked[:, None])[labels.group]
        shift = by_side.gather(1, inputs.sides.clamp(max=1))
        error = _compute_binary_cross_entropy(logits[..., TokenOutput.ERROR] + shift, labels.error)
        major = _compute_binary_cross_entropy(logits[..., TokenOutput.MAJOR], labels.major)
        category, kind = (
            functional.cross_entropy(
                logits[..., columns].flatten(0, 1),
                classes.flatten(),
                ignore_index=UNKNOWN,
                reduction="sum",
            )
            for columns, classes in (
                (CATEGORY_COLUMNS, labels.category),
                (KIND_COLUMNS, labels.kind),
            )
        )
        # On a side with errors, the expected attention is uniform over them.
        is_error = torch.stack([(labels.error == 1) & (inputs.sides == side) for side in (0, 1)], 1)
        expected = is_error / is_error.sum(-1, keepdim=True).clamp(min=1)
        attention = -(expected * outputs.log_attention).sum() / len(is_error)
        words = (
            _compute_masked_mean(error, labels.error != UNKNOWN, count)
            + _compute_masked_mean(major, labels.major != UNKNOWN, count)
            + (category + KIND_WEIGHT * kind) / count
        )
        return TOKEN_WEIGHT * words + ATTENTION_WEIGHT * attention
