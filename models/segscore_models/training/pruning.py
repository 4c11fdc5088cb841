"""Structured pruning of attention heads and feed-forward units.

The method is that of Kurtić et al., "ZipLM: Inference-Aware Structured Pruning of
Language Models", with errors weighted by their effect on the network's outputs. Each head
or unit is ranked by how much the outputs would change once the others compensate for it, against
its inference time. A low-rank correction stores that compensation.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from segscore.scoring.loading.pruning import UPSTREAM_PROJECTIONS, get_upstream_rows
from segscore_models.network.layers import LoRALinear
from segscore_models.network.quality import QualityNetwork
from segscore_models.training.sensitivity import KroneckerFactors

# A layer's feed-forward units are removed in this many blocks, and its heads one at a time.
FFN_BLOCK_COUNT = 32
MAX_REMOVED_FRACTION = {"contract": 7 / 8, "out": 0.6}
# The inference time of a head's channel, relative to that of a feed-forward unit.
CHANNEL_TIME = {"contract": 1.0, "out": 2.5}
CORRECTION_RANK = 96


def _add_damping(matrix: Tensor, fraction: float) -> Tensor:
    return matrix + torch.eye(len(matrix)) * matrix.diagonal().mean() * fraction


def _iter_removal_blocks(
    weight: Tensor, factors: KroneckerFactors, unit_width: int, units_per_block: int
) -> Iterator[tuple[Tensor, float]]:
    """Yield blocks of channels in removal order, each with its cost after compensation."""
    channels = weight.shape[1]
    inverse = torch.linalg.cholesky(_add_damping(factors.inputs, 2e-3).double())
    inverse = torch.cholesky_inverse(inverse).float()
    weighted = torch.linalg.cholesky(_add_damping(factors.outputs, 1e-2).double()).float().T
    weighted = weighted @ torch.nn.functional.pad(weight, (0, 1))
    remaining = torch.arange(channels).view(-1, unit_width)
    while True:
        unit_weights = weighted.T[remaining]
        costs = (
            torch.linalg.solve(inverse[remaining[:, :, None], remaining[:, None]], unit_weights)
            * unit_weights
        )
        order = costs.sum((1, 2)).argsort()
        removed_channels, remaining = (
            remaining[order[:units_per_block]].flatten(),
            remaining[order[units_per_block:]],
        )
        block = torch.linalg.inv(inverse[removed_channels][:, removed_channels])
        yield (
            removed_channels,
            float((weighted[:, removed_channels] @ block * weighted[:, removed_channels]).sum()),
        )
        update = block @ inverse[removed_channels]
        weighted, inverse = (
            weighted - weighted[:, removed_channels] @ update,
            inverse - inverse[:, removed_channels] @ update,
        )


def _fit_low_rank_correction(
    weight: Tensor, factors: KroneckerFactors, kept: Tensor
) -> dict[str, Tensor]:
    """Fit a reduced-rank regression of the removed output on `kept` and a constant."""
    removed_channels = torch.cat([~kept, torch.tensor([False])])
    inputs = torch.linalg.cholesky(
        _add_damping(factors.inputs[~removed_channels][:, ~removed_channels], 1e-2)
    )
    full = torch.cholesky_solve(
        factors.inputs[~removed_channels][:, removed_channels] @ weight[:, ~kept].T, inputs
    ).T
    outputs = torch.linalg.cholesky(_add_damping(factors.outputs / factors.outputs.trace(), 0.3)).T
    whitened = outputs @ full @ inputs
    directions = torch.linalg.eigh(whitened @ whitened.T).eigenvectors[:, -CORRECTION_RANK:]
    up = torch.linalg.solve(outputs, directions)
    down = directions.T @ outputs @ full * up.norm(dim=0)[:, None]
    up /= up.norm(dim=0)
    return {"mend_up": up, "mend_down": down[:, :-1], "mend_bias": up @ down[:, -1]}


@torch.no_grad()
def prune_network(
    network: QualityNetwork, factors: Mapping[str, KroneckerFactors], fraction: float
) -> dict[str, NDArray[Any]]:
    """Return the tensors of `network` with `fraction` of its layers' compute removed."""
    head_width = network.words.embedding_dim // network.shape.heads
    weights, steps, total = {}, [], 0.0
    for name in factors:
        module, projection = network.get_submodule(name), name.rpartition(".")[2]
        assert isinstance(module, LoRALinear)
        weight = weights[name] = module.merge_weight().cpu()
        channels, max_cost, removed_count = weight.shape[1], 0.0, 0
        total += channels * CHANNEL_TIME[projection]
        sizes = (head_width, 1) if projection == "out" else (1, channels // FFN_BLOCK_COUNT)
        for removed_channels, cost in _iter_removal_blocks(weight, factors[name], *sizes):
            if (removed_count := removed_count + len(removed_channels)) > MAX_REMOVED_FRACTION[
                projection
            ] * channels:
                break
            time = len(removed_channels) * CHANNEL_TIME[projection]
            # A block's cost is valid only after the preceding blocks are removed.
            max_cost = max(max_cost, cost / time)
            steps.append((max_cost, name, removed_channels, time))

    kept = {name: torch.ones(w.shape[1], dtype=torch.bool) for name, w in weights.items()}
    saved = 0.0
    for _, name, removed_channels, time in sorted(steps, key=lambda step: step[0]):
        if saved < fraction * total:
            kept[name][removed_channels], saved = False, saved + time

    tensors = {
        name: p.detach().cpu().clone() for name, p in network.get_trained_parameters().items()
    }
    stored: dict[str, NDArray[Any]] = {}
    for name, mask in kept.items():
        correction = _fit_low_rank_correction(weights[name], factors[name], mask)
        indices = mask.nonzero().flatten()
        stored[f"{name}.kept"] = indices.numpy().astype(np.int32)
        stored |= {
            f"{name}.{part}": v.half().contiguous().numpy() for part, v in correction.items()
        }
        if f"{name}.down" in tensors:
            _prune_trained_tensors(tensors, name, indices, correction["mend_bias"])
            if name.endswith("out") and "bridge.across" in tensors:
                joint = int(name.split(".")[1]) - network.shape.apart_layers
                heads = indices[::head_width] // head_width
                for per_head in (tensors["bridge.across"], tensors["bridge.across_match"]):
                    per_head[joint, : len(heads)] = per_head[joint, heads]
    return stored | {name: tensor.contiguous().numpy() for name, tensor in tensors.items()}


def _prune_trained_tensors(
    tensors: dict[str, Tensor], name: str, kept: Tensor, shift: Tensor
) -> None:
    layer, _, projection = name.rpartition(".")
    upstream, channels = (
        f"{layer}.{UPSTREAM_PROJECTIONS[projection]}",
        tensors[f"{name}.down"].shape[1],
    )
    rows = get_upstream_rows(kept.numpy(), channels, len(tensors[f"{upstream}.bias"]))
    for part in (f"{upstream}.up", f"{upstream}.bias"):
        tensors[part] = tensors[part][torch.from_numpy(rows)]
    tensors[f"{name}.down"] = tensors[f"{name}.down"][:, kept]
    tensors[f"{name}.bias"] += shift
