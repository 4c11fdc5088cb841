"""The `System` protocol, and system.json, which describes a stored system."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from segscore.errors import ModelError
from segscore.files import atomic_write
from segscore.versioned import decode_versioned_json
from segscore_models.data.labelled_table import LabelledSegments

FORMAT_VERSION = 1
SYSTEM_FILE = "system.json"

Predictions = dict[str, NDArray[np.float64]]
# Receives the stage name, the completed step count and the total (0 if the stage has no steps).
ProgressCallback = Callable[[str, int, int], None]


class System(Protocol):
    @property
    def labels(self) -> list[str]: ...

    @property
    def languages(self) -> tuple[str, ...]: ...

    def predict(self, table: LabelledSegments) -> Predictions: ...

    def write(self, directory: Path) -> None: ...


def write_description(directory: Path, description: Mapping[str, object]) -> None:
    with atomic_write(directory / SYSTEM_FILE) as file:
        stored = {"format_version": FORMAT_VERSION, **description}
        file.write(json.dumps(stored, indent=2).encode() + b"\n")


def read_description(directory: Path) -> dict[str, Any]:
    if not (directory / SYSTEM_FILE).is_file():
        raise ModelError(f"{directory} is not a trained system: it has no {SYSTEM_FILE}")
    content = (directory / SYSTEM_FILE).read_bytes()
    return decode_versioned_json(
        content, dict[str, Any], name=directory / SYSTEM_FILE, max_version=FORMAT_VERSION
    )
