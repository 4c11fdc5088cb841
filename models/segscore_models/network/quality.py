"""The two quality networks: one for each encoder family, under the same head."""

from collections.abc import Mapping
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from segscore.scoring.inference.predictions import (
    MASK_BIAS,
    MAX_STANDARD_SCORE,
    STANDARDIZED_GAIN,
    WRITE_GAIN,
)
from segscore.scoring.loading.encoder import EncoderFamily
from segscore.scoring.loading.manifest import NetworkConfig
from segscore_models.network.head import (
    AlignmentWithAttentionBias,
    AttentionPoolingHead,
    CrossLingualAlignment,
)
from segscore_models.network.layers import EncoderLayer, LoRALinear, load_norm
from segscore_models.network.tensors import NetworkInputs, NetworkOutputs


class EncoderOutput(NamedTuple):
    """The head's input. `links` were computed from `aligned_states`."""

    states: Tensor
    aligned_states: Tensor
    match: Tensor
    links: Tensor
    similarity: Tensor


def _compute_cosines(states: Tensor) -> Tensor:
    unit = functional.normalize(states, dim=-1)
    return unit @ unit.transpose(1, 2)


class QualityNetwork(nn.Module):
    """A pretrained encoder with LoRA adapters above `shape.apart_layers`, and the head."""

    def __init__(
        self, shape: NetworkConfig, family: EncoderFamily, base: Mapping[str, Tensor]
    ) -> None:
        super().__init__()
        self.shape, epsilon = shape, family.norm_epsilon
        self.words = nn.Embedding.from_pretrained(base["words"])
        has_table = family.first_position is not None
        self.positions = nn.Embedding.from_pretrained(base["positions"]) if has_table else None
        self.embedding_norm = load_norm(base, "embedding_norm", epsilon).requires_grad_(False)
        ranks = [shape.rank if i >= shape.apart_layers else 0 for i in range(shape.layers)]
        self.layers = nn.ModuleList(
            EncoderLayer(base, f"layers.{i}", shape.heads, rank, epsilon)
            for i, rank in enumerate(ranks)
        )
        self.reader = AttentionPoolingHead(self.words.embedding_dim, shape.head_width)

    @property
    def device(self) -> torch.device:
        return self.get_parameter("words.weight").device

    def get_trained_parameters(self) -> dict[str, nn.Parameter]:
        return {name: p for name, p in self.named_parameters() if p.requires_grad}

    def use_bfloat16(self) -> None:
        """Cast the frozen matrices to bfloat16 once, instead of on every step."""
        for module in self.modules():
            if isinstance(module, LoRALinear):
                module.weight = module.weight.bfloat16()

    def embed_tokens(self, ids: Tensor, positions: Tensor) -> Tensor:
        x = self.words(ids)
        output: Tensor = self.embedding_norm(x + self.positions(positions) if self.positions else x)
        return output

    def initialize_from(self, inputs: NetworkInputs) -> None:
        """Set the parameters whose initial values depend on the data, if there are any."""

    def freeze_aligned_states(self) -> None:
        """Freeze the parameters that affect `aligned_states`, and so `Engine.embed`."""

    def encode(self, inputs: NetworkInputs) -> EncoderOutput:
        raise NotImplementedError

    def forward(self, inputs: NetworkInputs) -> NetworkOutputs:
        encoded, side_masks = self.encode(inputs), inputs.side_masks
        segment, token, log_attention = self.reader(encoded.states, encoded.match, side_masks)
        target_sum = (side_masks[:, :1] @ encoded.aligned_states).flatten(1)
        return NetworkOutputs(
            segment, token, log_attention, encoded.links, encoded.similarity, target_sum
        )


class BiEncoderNetwork(QualityNetwork):
    """A frozen bi-encoder under trained cross-encoder layers.

    The frozen layers encode each side alone, as in LaBSE's pretraining, so their cosines
    align the sides. The upper layers attend across sides, biased by that alignment.
    """

    def __init__(
        self, shape: NetworkConfig, family: EncoderFamily, base: Mapping[str, Tensor]
    ) -> None:
        super().__init__(shape, family, base)
        self.bridge = AlignmentWithAttentionBias(
            shape, self.words.embedding_dim, len(shape.compared_layers)
        )

    def encode(self, inputs: NetworkInputs) -> EncoderOutput:
        aligned = self.embed_tokens(inputs.ids, inputs.positions)
        cosines, across, frozen_count = [], inputs.across[:, None], self.shape.apart_layers
        for depth in range(1, frozen_count + 1):
            aligned = self.layers[depth - 1](aligned, across * MASK_BIAS)
            if depth in self.shape.compared_layers:
                cosines.append(_compute_cosines(aligned))
        match, links, similarity = self.bridge(aligned, cosines, inputs)
        x = aligned + WRITE_GAIN * self.bridge.inject(match)
        for i, layer in enumerate(self.layers[frozen_count:]):
            bias = self.bridge.across[i] + self.bridge.across_match[i] * cosines[-1][:, None]
            x = layer(x, across * bias + inputs.padding_bias)
        return EncoderOutput(x, aligned, match, links, similarity)


class Standardizer(nn.Module):
    """Standardizes each channel. XLM-R's outlier channels would make all cosines near 1."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.mean, self.scale = nn.Parameter(torch.zeros(width)), nn.Parameter(torch.ones(width))

    def fit(self, states: Tensor) -> None:
        deviation, self.mean.data = torch.std_mean(states, 0)
        self.scale.data = STANDARDIZED_GAIN / deviation

    def forward(self, x: Tensor) -> Tensor:
        limit = MAX_STANDARD_SCORE * STANDARDIZED_GAIN
        return ((x - self.mean) * self.scale).clamp(-limit, limit)


class CrossEncoderNetwork(QualityNetwork):
    """Every layer attends to both sides. The head gets a learned mix of the upper layers."""

    def __init__(
        self, shape: NetworkConfig, family: EncoderFamily, base: Mapping[str, Tensor]
    ) -> None:
        super().__init__(shape, family, base)
        width, output_count = self.words.embedding_dim, len(shape.output_depths)
        self.bridge = CrossLingualAlignment(shape, width, len(shape.alignment_depths))
        self.output_mix = nn.Parameter(torch.full((output_count,), 1 / output_count))
        depths = sorted({*shape.alignment_depths, *shape.output_depths})
        self.standardizers = nn.ModuleDict({str(depth): Standardizer(width) for depth in depths})

    def _run_layers(self, inputs: NetworkInputs) -> dict[str, Tensor]:
        """Return the states at each depth that has a standardizer."""
        positions = torch.arange(inputs.ids.shape[1], device=self.device)
        x, states = self.embed_tokens(inputs.ids, positions), {}
        for depth, layer in enumerate(self.layers, 1):
            x = layer(x, inputs.padding_bias)
            if str(depth) in self.standardizers:
                states[str(depth)] = x
        return states

    @torch.no_grad()
    def initialize_from(self, inputs: NetworkInputs) -> None:
        for depth, states in self._run_layers(inputs).items():
            standardizer = self.standardizers[depth]
            assert isinstance(standardizer, Standardizer)
            standardizer.fit(states[inputs.is_text])

    def freeze_aligned_states(self) -> None:
        self.layers[: self.shape.alignment_depths[-1]].requires_grad_(False)
        self.standardizers.requires_grad_(False)

    def encode(self, inputs: NetworkInputs) -> EncoderOutput:
        shape = self.shape
        states = {int(d): self.standardizers[d](x) for d, x in self._run_layers(inputs).items()}
        aligned = states[shape.alignment_depths[-1]]
        cosines = [_compute_cosines(states[depth]) for depth in shape.alignment_depths]
        first, *others = (
            weight * states[depth]
            for depth, weight in zip(shape.output_depths, self.output_mix, strict=True)
        )
        return EncoderOutput(sum(others, first), aligned, *self.bridge(aligned, cosines, inputs))
