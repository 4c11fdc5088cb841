"""Write an adapted model's directory."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
from safetensors.numpy import save
from torch import Tensor

from segscore.files import write_directory_atomically
from segscore.scoring.loading.base_model import BASE_DIRECTORY, copy_network, locate_base_model
from segscore.scoring.loading.manifest import TRAINED_FILE, Manifest
from segscore.scoring.loading.pruning import StoredTensors
from segscore.scoring.loading.small_models import copy_small_models


def _rename_manifest(manifest: Manifest) -> Manifest:
    return replace(manifest, name=f"{manifest.name.partition('+')[0]}+adapted", small_models={})


def _write_network(directory: Path, manifest: Manifest, content: bytes) -> Manifest:
    directory.mkdir(exist_ok=True)
    (directory / TRAINED_FILE).write_bytes(content)
    written = replace(
        _rename_manifest(manifest), trained_sha256=hashlib.sha256(content).hexdigest()
    )
    written.write(directory)
    return written


def write_adapted_model(
    output_directory: Path,
    manifest: Manifest,
    base_directory: Path,
    base: StoredTensors,
    trained: Mapping[str, Tensor],
    ranges: Mapping[str, Tensor],
) -> None:
    """Write the `base` tensors, updated from `trained` and `ranges`, as a new model."""
    tensors = dict(base)
    for name, tensor in trained.items():
        tensors[name] = tensor.detach().cpu().numpy().astype(base[name].dtype)
    for name, observed in ranges.items():
        # Ranges are only widened: one customer's text does not cover all later input.
        both = np.concatenate([base[name], observed.cpu().numpy().astype(base[name].dtype)])
        tensors[name] = np.stack([both.min(0), both.max(0)])
    content = save(tensors)
    with write_directory_atomically(output_directory) as directory:
        if manifest.base and (source := locate_base_model(base_directory)):
            copy_network(base_directory, directory)
            first = _write_network(directory / BASE_DIRECTORY, Manifest.read(source), content)
            entry = replace(manifest.base, name=first.name, digest=first.digest)
            replace(_rename_manifest(manifest), base=entry).write(directory)
        else:
            _write_network(directory, manifest, content)
        # Adapting keeps the base model's scales, on which the small models were fitted.
        copy_small_models(base_directory, directory)
