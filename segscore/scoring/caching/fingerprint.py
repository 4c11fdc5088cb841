"""A digest of everything that a result depends on, apart from its segment and the call's options.

The version number is not enough: it stays the same in a checkout, and the checks use the data of
other packages.
"""

import hashlib
import os
import platform
import sys
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from importlib import resources
from pathlib import Path

import numpy as np

import segscore
from segscore.scoring.loading.manifest import Manifest
from segscore.scoring.postprocessing.effort import EFFORT_FILE


def _iter_package_files() -> Iterator[Path]:
    for directory, subdirectories, names in Path(segscore.__file__).parent.walk():
        subdirectories[:] = [name for name in subdirectories if name != "__pycache__"]
        yield from (directory / name for name in names if not name.startswith("."))
    weights = Path(str(resources.files("segscore_weights")))
    yield weights / EFFORT_FILE


@cache
def _hash_package_files() -> bytes:
    """Cached, because a process keeps running the code that it has imported."""
    digests = (hashlib.sha256(path.read_bytes()).digest() for path in _iter_package_files())
    return hashlib.sha256(b"".join(sorted(digests))).digest()


def _list_distributions() -> list[str]:
    """Return the `NAME-VERSION.dist-info` names, without the cost of parsing their metadata."""
    directories = filter(os.path.isdir, sys.path)
    return [path.name for name in directories for path in sorted(Path(name).glob("*.dist-info"))]


def compute_fingerprint(
    signature: str, manifest: Manifest, bundles: Sequence[Path], small_models: Mapping[str, bytes]
) -> bytes:
    """Hash the model in `bundles`, segscore's code, the installed packages and the processor."""
    parts = (
        signature,
        manifest,
        # A rebuild replaces a damaged file, and the results that came from it.
        sorted((path.name, path.stat().st_mtime_ns) for b in bundles for path in b.iterdir()),
        {name: hashlib.sha256(content).digest() for name, content in small_models.items()},
        _hash_package_files(),
        _list_distributions(),
        sys.version,
        # The kernels of each instruction set round differently.
        platform.machine(),
        np.show_config("dicts").get("SIMD Extensions"),
    )
    return hashlib.sha256(repr(parts).encode()).digest()
