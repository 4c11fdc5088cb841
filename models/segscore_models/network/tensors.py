"""The inputs and outputs of a quality network."""

from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor

from segscore.scoring.inference.predictions import MASK_BIAS

PADDING_SIDE = 2


@dataclass(frozen=True)
class NetworkInputs:
    """A padded batch; every field is [segments, tokens]."""

    ids: Tensor
    positions: Tensor
    sides: Tensor
    is_text: Tensor

    @cached_property
    def across(self) -> Tensor:
        """[segments, tokens, tokens]: which tokens lie on different sides."""
        return self.sides[:, :, None] != self.sides[:, None, :]

    @cached_property
    def side_masks(self) -> Tensor:
        """[segments, 2, tokens]: which text tokens belong to which side."""
        return torch.stack([(self.sides == side) & self.is_text for side in (0, 1)], 1).float()

    @cached_property
    def padding_bias(self) -> Tensor:
        return (self.sides == PADDING_SIDE)[:, None, None] * MASK_BIAS


@dataclass(frozen=True)
class NetworkOutputs:
    segment: Tensor
    token: Tensor
    log_attention: Tensor
    links: Tensor
    similarity: Tensor
    target_sum: Tensor
