"""Locates, verifies and exports a model's bundle, and builds it on first use."""

import json
import os
import shutil
import sys
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from segscore.errors import ModelError
from segscore.files import get_cache_directory, replace_path
from segscore.scoring.loading.base_model import (
    BASE_DIRECTORY,
    list_member_directories,
    locate_base_model,
)
from segscore.scoring.loading.cache import lock_cache
from segscore.scoring.loading.downloads import download_temporarily
from segscore.scoring.loading.manifest import CONTENTS_FILE, Manifest
from segscore.scoring.loading.small_models import copy_small_models

# Increment when the graph or the built files change.
BUNDLE_VERSION = 5
EMBEDDINGS_FILE = "words.npy"
EMBEDDING_SCALES_FILE = "word_scales.npy"
GRAPH_FILES = {"cpu": "int8.onnx", "cuda": "float16.onnx"}
PARTIAL_SUFFIX = ".segscore-partial"


def _print_progress(message: str) -> None:
    print(f"{message}...", file=sys.stderr, flush=True)


def _read_contents(bundle: Path) -> dict[str, Any]:
    try:
        return dict(json.loads((bundle / CONTENTS_FILE).read_bytes()))
    except OSError, ValueError, TypeError:
        return {}


def get_bundle_path(directory: Path) -> Path:
    """Return the bundle directory for the model in `directory`. It may not be built yet."""
    digest = Manifest.read(directory).digest
    # A bundle that another release built still holds the weights from which to build ours.
    version = _read_contents(directory).get("bundle_version", BUNDLE_VERSION)
    if (directory / CONTENTS_FILE).exists() and version == BUNDLE_VERSION:
        return directory
    return get_cache_directory() / f"{digest}-v{BUNDLE_VERSION}"


def list_bundle_paths(directory: Path) -> list[Path]:
    return list(map(get_bundle_path, list_member_directories(directory)))


def _compute_checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return checksum


def find_integrity_error(bundle: Path, *, verify_checksums: bool = False) -> str | None:
    """Describe the first missing or damaged file of `bundle`, or return None.

    Compares file sizes, and also checksums if `verify_checksums` is set.
    """
    if not (files := _read_contents(bundle).get("files")):
        return f"{CONTENTS_FILE} is missing or damaged"
    for name, (size, checksum) in files.items():
        path = bundle / name
        if not path.is_file():
            return f"{name} is missing"
        if path.stat().st_size != size or (
            verify_checksums and _compute_checksum(path) != checksum
        ):
            return f"{name} is damaged"
    return None


def ensure_bundle(directory: Path, *, verify_checksums: bool = False) -> Path:
    """Return an intact bundle for the model in `directory`, building it if necessary.

    Only a build uses the network.
    """
    bundle = get_bundle_path(directory)
    integrity_error = find_integrity_error(bundle, verify_checksums=verify_checksums)
    if integrity_error and bundle == directory:
        raise ModelError(
            f"the model in {directory} cannot be used: {integrity_error}. "
            "Export the whole model again."
        )
    if integrity_error:
        _print_progress(f"First use of this model: preparing it in {bundle.parent}")
        try:
            with lock_cache():
                # Another first run may have built it while this one waited.
                if find_integrity_error(bundle, verify_checksums=verify_checksums):
                    _build_bundle(directory, bundle)
        except OSError as error:
            raise ModelError(f"cannot build the model in {bundle.parent}: {error}") from error
    return bundle


def ensure_member_bundles(directory: Path, *, verify_checksums: bool = False) -> list[Path]:
    """Like `ensure_bundle`, for each of `list_member_directories`."""
    members = list_member_directories(directory)
    return [ensure_bundle(member, verify_checksums=verify_checksums) for member in members]


def _write_contents(bundle: Path) -> None:
    paths = (path for path in bundle.iterdir() if path.is_file() and path.name != CONTENTS_FILE)
    files = {path.name: (path.stat().st_size, _compute_checksum(path)) for path in paths}
    contents = {"bundle_version": BUNDLE_VERSION, "files": files}
    (bundle / CONTENTS_FILE).write_text(json.dumps(contents))


def _build_bundle(directory: Path, bundle: Path) -> None:
    from importlib.metadata import entry_points

    manifest, exporters = Manifest.read(directory), entry_points(group="segscore.exporters")
    manifest.read_trained_weights(directory)
    if manifest.exporter not in exporters.names:
        raise ModelError(
            f"{directory} needs the exporter {manifest.exporter!r}, which is not installed"
        )

    def write_files(partial: Path) -> None:
        exporters[manifest.exporter].load()(directory, partial, _print_progress)
        copy_small_models(directory, partial)
        _write_contents(partial)

    shutil.rmtree(bundle, ignore_errors=True)
    with download_temporarily(manifest.encoder.list_hub_files()):
        _write_bundle_directory(bundle, write_files)


def export_bundle(directory: Path, output_directory: Path) -> None:
    """Copy the bundle of the model in `directory` to `output_directory`, for offline use."""
    if output_directory.exists() and not (
        output_directory.is_dir() and not any(output_directory.iterdir())
    ):
        raise ModelError(f"{output_directory} already exists: name a new or empty directory")
    bundle = ensure_bundle(directory, verify_checksums=True)
    ignore_base = shutil.ignore_patterns(BASE_DIRECTORY)

    def write_files(partial: Path) -> None:
        shutil.copytree(bundle, partial, ignore=ignore_base, dirs_exist_ok=True)
        if base := locate_base_model(directory):
            export_bundle(base, partial / BASE_DIRECTORY)
        # A cached bundle's manifest may be older than the last refit.
        Manifest.read(directory).write(partial)
        copy_small_models(directory, partial)
        _write_contents(partial)

    _write_bundle_directory(output_directory.resolve(), write_files)


def _write_bundle_directory(directory: Path, write_files: Callable[[Path], object]) -> None:
    """Create `directory` atomically with `write_files`, removing a killed run's leftovers."""
    partial = directory.with_name(f".{directory.name}{PARTIAL_SUFFIX}")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir(parents=True)
    try:
        write_files(partial)
        for path in filter(Path.is_file, partial.iterdir()):
            with path.open("r+b") as file:
                os.fsync(file.fileno())
        if directory.exists():
            directory.rmdir()
        replace_path(partial, directory)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
