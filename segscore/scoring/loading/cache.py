"""The cache directory, which holds bundles and downloads."""

from contextlib import AbstractContextManager
from pathlib import Path

from segscore.files import get_cache_directory

DOWNLOAD_DIRECTORY = "downloads"


def lock_cache() -> AbstractContextManager[object]:
    """Return the reentrant lock under which any process downloads, builds or removes files."""
    from filelock import FileLock

    root = get_cache_directory()
    root.mkdir(parents=True, exist_ok=True)
    return FileLock(root / "cache.lock", is_singleton=True)


def measure_directory(directory: Path) -> int:
    """Return the total size of the files under `directory`, in bytes."""
    return sum(path.stat().st_size for path in directory.rglob("*") if path.is_file())


def format_size(size: int) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"
