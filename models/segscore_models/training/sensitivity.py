"""Estimate the outputs' sensitivity to each prunable projection, as Kronecker factors."""

from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial

import torch
from torch import Tensor, nn

from segscore.scoring.inference.predictions import SegmentOutput, TokenOutput
from segscore.scoring.loading.pruning import UPSTREAM_PROJECTIONS
from segscore_models.network.quality import QualityNetwork
from segscore_models.network.tensors import PADDING_SIDE, NetworkInputs, NetworkOutputs

# The change in quality or HTER that counts as much as one standard error of a probability.
SEGMENT_STD = 0.2
WORD_WEIGHT = 0.3


@dataclass(frozen=True)
class KroneckerFactors:
    """A change D of a projection's weights and bias costs trace(outputs D inputs Dᵀ)."""

    inputs: Tensor
    outputs: Tensor


def _sample_fisher_probe(inputs: NetworkInputs, outputs: NetworkOutputs) -> Tensor:
    """Return a random sum of `outputs`. Its squared gradient estimates the Fisher matrix."""

    def standardize_logits(logits: Tensor) -> Tensor:
        probability = logits.detach().sigmoid()
        return logits * (probability * (1 - probability)).sqrt()

    parts = (
        outputs.segment[:, [SegmentOutput.QUALITY, SegmentOutput.HTER]].sigmoid() / SEGMENT_STD,
        standardize_logits(outputs.segment[:, SegmentOutput.RISK]),
        standardize_logits(outputs.token[..., TokenOutput.ERROR])[inputs.is_text] * WORD_WEIGHT,
    )
    return torch.stack([(part * torch.randn_like(part)).sum() for part in parts]).sum()


def estimate_kronecker_factors(
    network: QualityNetwork, batches: Iterable[NetworkInputs]
) -> dict[str, KroneckerFactors]:
    activations: dict[str, tuple[Tensor, Tensor]] = {}
    sums: dict[str, KroneckerFactors] = {}

    def record(name: str, _: nn.Module, inputs: tuple[Tensor], output: Tensor) -> None:
        activations[name] = inputs[0].detach(), output.requires_grad_()

    with ExitStack() as hooks:
        for name, module in network.named_modules():
            if name.startswith("layers.") and name.endswith(tuple(UPSTREAM_PROJECTIONS)):
                hooks.callback(module.register_forward_hook(partial(record, name)).remove)
        for inputs in batches:
            probe, is_unpadded = (
                _sample_fisher_probe(inputs, network(inputs)),
                inputs.sides != PADDING_SIDE,
            )
            gradients = torch.autograd.grad(probe, [output for _, output in activations.values()])
            for (name, (values, _)), gradient in zip(activations.items(), gradients, strict=True):
                g = gradient[is_unpadded].float()
                # Weight each token by its gradient norm, in both factors.
                weight = g.norm(dim=1, keepdim=True).sqrt() + 1e-12
                x, g = (
                    nn.functional.pad(values[is_unpadded].float(), (0, 1), value=1) * weight,
                    g / weight,
                )
                if name not in sums:
                    sums[name] = KroneckerFactors(
                        *(v.new_zeros(v.shape[1], v.shape[1]) for v in (x, g))
                    )
                sums[name].inputs.addmm_(x.T, x)
                sums[name].outputs.addmm_(g.T, g)
    return {name: KroneckerFactors(f.inputs.cpu(), f.outputs.cpu()) for name, f in sums.items()}
