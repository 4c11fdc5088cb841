"""The optimisation loop."""

import math
import time
from collections.abc import Callable, Iterator
from itertools import batched
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from segscore_models.network.quality import QualityNetwork
from segscore_models.training.checkpoint import Checkpoint
from segscore_models.training.dataset import RowBatch, TokenizedDataset
from segscore_models.training.loss import Loss
from segscore_models.training.recipe import Recipe
from segscore_models.training.workers import count_batch_threads, open_batch_pool

# Receives a stage's label, its completed steps and its step count (0 if it has no steps).
ProgressCallback = Callable[[str, int, int], None]

WARM_UP_FRACTION = 0.03
# A run that `most_steps` shortens decays its learning rate to 0 over this final fraction.
COOL_DOWN_FRACTION = 0.6
# The learning rate factor for scalar parameters, which need larger updates than matrix entries.
SCALAR_RATE_FACTOR = 15
MAX_GRADIENT_NORM = 2.0
CHECKPOINT_SECONDS = 120
# Reading the loss synchronizes with the GPU, so it is averaged over this many steps.
LOSS_REPORT_STEPS = 25


def _create_optimizer(named: dict[str, torch.nn.Parameter]) -> torch.optim.AdamW:
    groups: dict[int, list[torch.nn.Parameter]] = {SCALAR_RATE_FACTOR: [], 1: []}
    for name, parameter in named.items():
        is_scalar = name.startswith(("loss", "bridge.across"))
        groups[SCALAR_RATE_FACTOR if is_scalar else 1].append(parameter)
    settings = [{"params": members, "factor": factor} for factor, members in groups.items()]
    return torch.optim.AdamW(settings, betas=(0.9, 0.98), weight_decay=0, fused=True)


def run_training_steps(
    network: QualityNetwork,
    dataset: TokenizedDataset,
    rows: NDArray[np.int64],
    recipe: Recipe,
    checkpoint_path: Path,
) -> Iterator[tuple[int, int, float]]:
    """Train on `rows` from the last checkpoint. Yield the step, the step count and the loss."""
    loss = Loss(dataset.groups, dataset.examples).to(network.device)
    named = network.get_trained_parameters() | dict(loss.named_parameters("loss"))
    parameters, optimizer = list(named.values()), _create_optimizer(named)
    thread_count, rng = count_batch_threads(network.device), np.random.default_rng(recipe.seed)
    batches = dataset.make_batches(rows, recipe.batch_tokens // thread_count, rng)
    planned = list(batched(batches, thread_count, strict=False))
    step_count = min(len(planned), recipe.most_steps or len(planned))
    run = f"{recipe.shape} {recipe.rows} {recipe.seed} {recipe.learning_rate} {len(batches)}"
    checkpoint = Checkpoint(checkpoint_path, run, named, optimizer)

    def compute_gradients(batch: RowBatch) -> tuple[torch.Tensor, ...]:
        inputs = dataset.collate_inputs(batch)
        value = loss(inputs, network(inputs), dataset.collate_labels(batch))
        # Unweighted, a paragraph would count as much as the many short rows that replace it.
        weight = math.sqrt(len(batch.rows) * len(batches) / len(rows)) / thread_count
        return value.detach(), *torch.autograd.grad(value * weight, parameters)

    losses: list[torch.Tensor] = []
    saved_at, mean_loss = time.monotonic(), math.nan
    with open_batch_pool(network.device) as pool:
        for step in range(checkpoint.restore(), step_count):
            values, *parts = zip(*pool.map(compute_gradients, planned[step]), strict=True)
            for parameter, (first, *others) in zip(parameters, parts, strict=True):
                parameter.grad = sum(others, first).contiguous()
            torch.nn.utils.clip_grad_norm_(parameters, MAX_GRADIENT_NORM)
            rate = min(
                (step + 1) / (WARM_UP_FRACTION * len(planned) + 1),
                1 - step / len(planned),
                (1 - step / step_count) / COOL_DOWN_FRACTION,
            )
            for group in optimizer.param_groups:
                group["lr"] = recipe.learning_rate * rate * group["factor"]
            optimizer.step()
            if step + 1 == step_count or time.monotonic() - saved_at > CHECKPOINT_SECONDS:
                checkpoint.save(step + 1)
                saved_at = time.monotonic()
            losses += values
            if math.isnan(mean_loss) or step % LOSS_REPORT_STEPS == 0:
                mean_loss, losses = float(torch.stack(losses).mean()), []
            yield step + 1, step_count, mean_loss
