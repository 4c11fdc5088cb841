"""Stores the small models, each fitted on one network's results and valid only for it."""

import hashlib
from dataclasses import replace
from pathlib import Path

from segscore.engine import Engine
from segscore.errors import ModelError
from segscore.files import atomic_write
from segscore.scoring.loading.manifest import Manifest, SmallModelEntry
from segscore.scoring.loading.registry import FIRST_RELEASE, get_shipped_directory

SMALL_MODEL_FILES = {
    "effort": "effort.json",
    "grader": "grader.json",
    "ranker": "ranker.safetensors",
    "difficulty": "difficulty.json",
}


def _locate_small_models(directory: Path) -> tuple[Path, Manifest]:
    """Return the directory and manifest that hold the small models of the model in `directory`.

    Format version 1 stores none: every model of that version uses those of FIRST_RELEASE.
    """
    manifest = Manifest.read(directory)
    if manifest.format_version == 1:
        directory = get_shipped_directory(FIRST_RELEASE)
        manifest = Manifest.read(directory)
    return directory, manifest


def read_small_models(directory: Path) -> dict[str, bytes]:
    """Return the content of each small model that was fitted on the network in `directory`."""
    directory, manifest = _locate_small_models(directory)
    contents = {}
    for name, filename in SMALL_MODEL_FILES.items():
        if (entry := manifest.small_models.get(name)) and entry.network == manifest.digest:
            path = directory / filename
            contents[name] = path.read_bytes() if path.is_file() else b""
            if hashlib.sha256(contents[name]).hexdigest() != entry.sha256:
                raise ModelError(
                    f"{path} is missing or damaged: restore it, or delete its entry in model.json"
                )
    return contents


def write_small_model(directory: Path, name: str, content: bytes, licence: str) -> None:
    """Store `content` in `directory` as fitted on its network, and declare it in the manifest."""
    manifest = Manifest.read(directory)
    entry = SmallModelEntry(hashlib.sha256(content).hexdigest(), licence, manifest.digest)
    with atomic_write(directory / SMALL_MODEL_FILES[name]) as file:
        file.write(content)
    replace(manifest, small_models={**manifest.small_models, name: entry}).write(directory)


def copy_small_models(source: Path, destination: Path) -> None:
    """Give the model in `destination` the small models of the one in `source`."""
    _, manifest = _locate_small_models(source)
    for name, content in read_small_models(source).items():
        write_small_model(destination, name, content, manifest.small_models[name].licence)


def require_small_model(engine: Engine, name: str) -> bytes:
    if not (content := engine.get_small_model(name)):
        raise ModelError(
            f"the model {engine.info().name} has no {name} fitted on it: "
            "run `segscore model refit --data DATA --model DIR`"
        )
    return content
