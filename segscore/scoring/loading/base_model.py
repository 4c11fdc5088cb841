"""Locates and stores the base model of an ensemble.

A user's directory holds a copy of its base model, so that it outlives a change of the shipped
models. A shipped model names another shipped one instead.
"""

import shutil
from dataclasses import replace
from pathlib import Path

from segscore.errors import ModelError
from segscore.scoring.loading.manifest import CONTENTS_FILE, MANIFEST_FILE, TRAINED_FILE, Manifest
from segscore.scoring.loading.registry import MODELS, get_shipped_directory

BASE_DIRECTORY = "base"


def locate_base_model(directory: Path) -> Path | None:
    """Return the directory of the base model of the model in `directory`, if it has one."""
    if not (entry := Manifest.read(directory).base):
        return None
    base = directory / BASE_DIRECTORY
    # An exported model must not fall back to one that needs a download.
    if entry.name in MODELS and not (base.exists() or (directory / CONTENTS_FILE).exists()):
        base = get_shipped_directory(entry.name)
    if not (base / MANIFEST_FILE).exists() or Manifest.read(base).digest != entry.digest:
        raise ModelError(
            f"{directory} needs the model {entry.name}:{entry.digest} in its subdirectory "
            f"{BASE_DIRECTORY!r}, which is missing or holds another: copy the whole directory again"
        )
    return base


def list_member_directories(directory: Path) -> list[Path]:
    """Return the directory of each network of the model in `directory`, its base model's first."""
    return [*filter(None, [locate_base_model(directory)]), directory]


def copy_network(source: Path, destination: Path) -> None:
    """Copy the manifest and trained weights in `source` to `destination`, without small models."""
    destination.mkdir(exist_ok=True)
    shutil.copyfile(source / TRAINED_FILE, destination / TRAINED_FILE)
    replace(Manifest.read(source), small_models={}).write(destination)
