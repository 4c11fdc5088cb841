"""Record each linear layer's input range per channel, from which int8 scales are set."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from threading import Lock

import torch
from torch import Tensor, nn

from segscore_models.network.layers import LoRALinear


@contextmanager
def record_activation_ranges(network: nn.Module) -> Iterator[dict[str, Tensor]]:
    ranges: dict[str, Tensor] = {}
    lock = Lock()

    def record(name: str, _: nn.Module, inputs: tuple[Tensor]) -> None:
        rows = inputs[0].flatten(0, 1)
        low, high = rows.amin(0).float(), rows.amax(0).float()
        with lock:
            before = ranges.get(name, (low, high))
            ranges[name] = torch.stack([low.minimum(before[0]), high.maximum(before[1])])

    with ExitStack() as hooks:
        for name, module in network.named_modules():
            # The product after the GELU is scaled token by token instead.
            if isinstance(module, LoRALinear) and not name.endswith("contract"):
                hook = module.register_forward_pre_hook(partial(record, f"{name}.range"))
                hooks.callback(hook.remove)
        yield ranges
