"""The layers that both networks add to their encoder: alignment and attention pooling."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from segscore.scoring.inference.predictions import (
    ALIGNMENT_SHARPNESS,
    MASK_BIAS,
    READ_GAIN,
    TOKEN_OUTPUT_COUNT,
    SegmentOutput,
    TokenOutput,
)
from segscore.scoring.loading.manifest import NetworkConfig
from segscore_models.network.tensors import NetworkInputs


def _create_linear(input_width: int, output_width: int) -> nn.Linear:
    """Return a linear layer with twice torch's initial weights, which shrink the signal."""
    layer = nn.Linear(input_width, output_width)
    layer.weight.data *= 2
    return layer


class CrossLingualAlignment(nn.Module):
    """Computes each token's match features, its link, and their cosine, from the other side."""

    def __init__(self, shape: NetworkConfig, width: int, depth_count: int) -> None:
        super().__init__()
        self.matches = _create_linear(depth_count + 2, shape.head_width)
        self.difference = _create_linear(width, shape.head_width)

    def forward(
        self, x: Tensor, cosines: list[Tensor], inputs: NetworkInputs
    ) -> tuple[Tensor, Tensor, Tensor]:
        counterpart, sides = inputs.across & inputs.is_text[:, None, :], inputs.sides
        masked = [cosine.masked_fill(~counterpart, -1) for cosine in cosines]
        alignment = (masked[-1] * ALIGNMENT_SHARPNESS).softmax(-1)
        mutual = (alignment * alignment.transpose(1, 2)).sum(-1)
        features = torch.stack([*(cosine.amax(-1) for cosine in masked), mutual, sides], -1)
        match = functional.gelu(
            self.matches(4 * features - 2) + self.difference(READ_GAIN * (x - alignment @ x))
        )
        return match, masked[-1].argmax(-1), masked[-1].amax(-1)


class AlignmentWithAttentionBias(CrossLingualAlignment):
    """Also holds the weights that feed the alignment into the joint layers."""

    def __init__(self, shape: NetworkConfig, width: int, depth_count: int) -> None:
        super().__init__(shape, width, depth_count)
        self.inject = nn.Linear(shape.head_width, width)
        nn.init.zeros_(self.inject.weight)
        nn.init.zeros_(self.inject.bias)
        # Each joint layer's cross-side attention bias per head: a constant, and a cosine's factor.
        # A pruned layer uses as many entries as it has heads.
        per_head = (shape.layers - shape.apart_layers, shape.heads, 1, 1)
        self.across = nn.Parameter(torch.zeros(per_head))
        self.across_match = nn.Parameter(torch.zeros(per_head))


class AttentionPoolingHead(nn.Module):
    """Pools each side by attention conditioned on the mean of the other (Yuan, section 7.3.3)."""

    def __init__(self, width: int, head_width: int) -> None:
        super().__init__()
        self.token = _create_linear(width, head_width)
        self.match = _create_linear(head_width, head_width)
        self.own = _create_linear(head_width, head_width)
        self.other = _create_linear(head_width, head_width)
        self.relevance = _create_linear(head_width, 1)
        self.segment_hidden = _create_linear(4 * head_width, head_width)
        self.segment_out = nn.Linear(head_width, len(SegmentOutput))
        self.token_context = _create_linear(head_width, head_width)
        self.token_hidden = _create_linear(head_width, head_width)
        self.token_out = nn.Linear(head_width, TOKEN_OUTPUT_COUNT)
        # Data without severities then gives a model whose highlights are all minor.
        self.token_out.bias.data[TokenOutput.MAJOR] = -3

    def forward(
        self, x: Tensor, match: Tensor, side_masks: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        states = functional.gelu(self.token(READ_GAIN * x) + self.match(match))
        means = side_masks / side_masks.sum(-1, keepdim=True) @ states
        other_mean = side_masks.flip(1).transpose(1, 2) @ self.other(means)
        relevance = self.relevance(torch.tanh(self.own(states) + other_mean)).transpose(1, 2)
        log_attention = (relevance + (1 - side_masks) * MASK_BIAS).log_softmax(-1)
        pooled = torch.cat([log_attention.exp() @ states, means], 1).flatten(1)
        summary = functional.gelu(self.segment_hidden(pooled))
        in_context = self.token_hidden(states) + self.token_context(summary)[:, None]
        token = self.token_out(functional.gelu(in_context))
        return self.segment_out(summary), token, log_attention
