"""A run's state between two steps, in safetensors, so that resuming never unpickles."""

from collections.abc import Mapping
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import save

from segscore.errors import InputError
from segscore.files import atomic_write

_MOMENTS = ("step", "exp_avg", "exp_avg_sq")


class Checkpoint:
    def __init__(
        self,
        path: Path,
        run: str,
        parameters: Mapping[str, torch.nn.Parameter],
        optimizer: torch.optim.Optimizer,
    ) -> None:
        """`run` describes the run, so that another one is never resumed by mistake."""
        self._path, self._run = path, run
        self._parameters, self._optimizer = parameters, optimizer

    def save(self, step: int) -> None:
        tensors = {}
        for name, parameter in self._parameters.items():
            tensors[name] = parameter.detach()
            tensors |= {f"{name}/{key}": self._optimizer.state[parameter][key] for key in _MOMENTS}
        with atomic_write(self._path) as file:
            file.write(save(tensors, {"step": str(step), "run": self._run}))

    def restore(self) -> int:
        """Load the parameters and optimizer state, if saved, and return the completed steps."""
        if not self._path.exists():
            return 0
        with safe_open(self._path, "pt") as file, torch.no_grad():
            if file.metadata()["run"] != self._run:
                raise InputError(
                    f"{self._path} is from another recipe or other data: it was saved by "
                    f"{file.metadata()['run']}, and this run is {self._run}"
                )
            for name, parameter in self._parameters.items():
                parameter.copy_(file.get_tensor(name))
                self._optimizer.state[parameter] = {
                    key: file.get_tensor(f"{name}/{key}").to(parameter.device, copy=True)
                    for key in _MOMENTS
                }
            return int(file.metadata()["step"])
