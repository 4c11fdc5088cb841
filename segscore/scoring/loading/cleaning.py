"""Finds and removes the bundles and downloads that are no longer needed."""

import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from segscore.errors import SegscoreError
from segscore.files import get_cache_directory
from segscore.scoring.loading.bundles import BUNDLE_VERSION, PARTIAL_SUFFIX, list_bundle_paths
from segscore.scoring.loading.cache import DOWNLOAD_DIRECTORY
from segscore.scoring.loading.manifest import Manifest
from segscore.scoring.loading.registry import MODELS

# SEGSCORE_CACHE may name a directory with other content, so only these names are ever removed.
_BUNDLE_NAME = re.compile(r"[0-9a-f]{12}-v(\d+)")
_PARTIAL_NAME = re.compile(rf"\.{_BUNDLE_NAME.pattern}{re.escape(PARTIAL_SUFFIX)}")
_DOWNLOAD_NAME = re.compile(r"[0-9a-f]{64}")


def _list_directories(parent: Path, pattern: re.Pattern[str]) -> list[Path]:
    paths = (path for path in parent.glob("*") if pattern.fullmatch(path.name))
    return sorted(path for path in paths if path.is_dir() and not path.is_symlink())


def _is_obsolete(bundle: Path) -> bool:
    """Whether `bundle` is of an older format, unreadable, or named like a shipped model."""
    version = int(bundle.name.partition("-v")[2])
    if version != BUNDLE_VERSION:
        return version < BUNDLE_VERSION
    try:
        return Manifest.read(bundle).name in MODELS
    except SegscoreError:
        return True


def list_removable_directories(kept_models: Iterable[Path], *, all_bundles: bool) -> list[Path]:
    """List downloads, unfinished builds, and obsolete bundles or else all bundles.

    The bundles of the model directories in `kept_models` are never listed.
    """
    root = get_cache_directory()
    kept = {path.resolve() for model in kept_models for path in list_bundle_paths(model)}
    bundles = [path for path in _list_directories(root, _BUNDLE_NAME) if path.resolve() not in kept]
    return [
        *_list_directories(root, _PARTIAL_NAME),
        *(bundle for bundle in bundles if all_bundles or _is_obsolete(bundle)),
        *_list_directories(root / DOWNLOAD_DIRECTORY, _DOWNLOAD_NAME),
    ]


def remove_directory(directory: Path) -> None:
    if _BUNDLE_NAME.fullmatch(directory.name):
        # On Windows this fails for a bundle that is in use, before any of its files is lost.
        directory = directory.rename(directory.with_name(f".{directory.name}{PARTIAL_SUFFIX}"))
    shutil.rmtree(directory)
