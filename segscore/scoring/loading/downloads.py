"""Downloads files from Hugging Face into the cache, resuming after an interruption.

`hf_hub_download` is not used: it restarts an interrupted download, and orphans its partial file.
"""

import hashlib
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from segscore.errors import ModelError
from segscore.files import get_cache_directory, replace_path
from segscore.scoring.loading.cache import (
    DOWNLOAD_DIRECTORY,
    format_size,
    lock_cache,
)

# Marks a download that was needed for more than building a bundle, as by training.
_KEEP_FILE = "keep"
# A bundle stores each 4-byte weight in at most 3 bytes: once in int8 and once in float16.
_MAX_BUNDLE_RATIO = 0.75
# A value above 24 days overflows the poll timeout in huggingface_hub's HTTP client.
_MAX_TIMEOUT_SECONDS = 3600


@lru_cache(maxsize=16)
def _compute_sha256(path: Path, modified_ns: int, size: int) -> str:
    """`modified_ns` and `size` are part of the cache key only."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def has_sha256(path: Path, sha256: str) -> bool:
    if not path.is_file():
        return False
    status = path.stat()
    return _compute_sha256(path, status.st_mtime_ns, status.st_size) == sha256


@dataclass(frozen=True)
class HubFile:
    repository: str
    revision: str
    filename: str
    sha256: str

    @property
    def path(self) -> Path:
        return get_cache_directory() / DOWNLOAD_DIRECTORY / self.sha256 / self.filename

    @property
    def partial_path(self) -> Path:
        return self.path.with_name(f"{self.filename}.partial")

    @property
    def partial_size(self) -> int:
        return self.partial_path.stat().st_size if self.partial_path.exists() else 0

    def find_in_hub_cache(self) -> Path | None:
        """Return the copy in Hugging Face's own cache, which segscore only reads."""
        from huggingface_hub import try_to_load_from_cache

        path = try_to_load_from_cache(self.repository, self.filename, revision=self.revision)
        return Path(path) if isinstance(path, str) else None

    def find_verified_copy(self) -> Path | None:
        paths = filter(None, (self.path, self.find_in_hub_cache()))
        return next((path for path in paths if has_sha256(path, self.sha256)), None)


def fetch_file(file: HubFile) -> Path:
    """Return a verified copy of `file`. If one is downloaded, it stays in the cache."""
    if path := file.find_verified_copy():
        return path
    with lock_cache():
        _download_missing_files([file], is_temporary=False)
        (file.path.parent / _KEEP_FILE).touch()
    return file.path


@contextmanager
def download_temporarily(files: Sequence[HubFile]) -> Iterator[None]:
    """Provide `files` to `fetch_file` during the block. If it fails, they stay for a retry."""
    with lock_cache():
        _download_missing_files(files, is_temporary=True)
        yield
        for directory in (file.path.parent for file in files):
            if not (directory / _KEEP_FILE).exists():
                shutil.rmtree(directory, ignore_errors=True)


def _download_missing_files(files: Sequence[HubFile], *, is_temporary: bool) -> None:
    sizes = {file: _request_size(file) for file in files if not file.find_verified_copy()}
    if not sizes:
        return
    total, root = sum(sizes.values()), get_cache_directory()
    remaining = sum(max(size - file.partial_size, 0) for file, size in sizes.items())
    message = f"Downloading {files[0].repository} from Hugging Face: {format_size(total)}"
    if remaining < total:
        message += f", of which {format_size(remaining)} remain"
    if is_temporary:
        bundle_size = round(total * _MAX_BUNDLE_RATIO)
        message += (
            f". With the model built from it, this needs at most"
            f" {format_size(remaining + bundle_size)} in {root}. The download is then deleted."
        )
    else:
        message += f". It stays in {root} until `segscore model clean`."
    print(message, file=sys.stderr, flush=True)
    if (free := shutil.disk_usage(root).free) < remaining:
        raise ModelError(
            f"the download needs {format_size(remaining)} in {root}, but {format_size(free)} are "
            "free: free some space, or set SEGSCORE_CACHE to a directory on another disk"
        )
    for file, size in sizes.items():
        _download_file(file, size)


@contextmanager
def _connect_to_hub(file: HubFile) -> Iterator[str]:
    """Yield the URL of `file` with telemetry disabled, and turn any failure into a ModelError."""
    from huggingface_hub import constants, hf_hub_url

    # The environment variable is read only at import, which the host program may have done.
    constants.HF_HUB_DISABLE_TELEMETRY = True
    try:
        yield hf_hub_url(file.repository, file.filename, revision=file.revision)
    # The hub's errors share no base class with those of its HTTP client.
    except Exception as error:
        raise ModelError(
            f"cannot download {file.repository} from {constants.ENDPOINT}: {error}\n"
            "Run the command again to resume. Without a network, run `segscore model export DIR` "
            "on another machine and pass that directory as --model."
        ) from error


def _request_size(file: HubFile) -> int:
    from huggingface_hub import constants, get_hf_file_metadata

    timeout = min(constants.HF_HUB_ETAG_TIMEOUT, _MAX_TIMEOUT_SECONDS)
    with _connect_to_hub(file) as url:
        return get_hf_file_metadata(url, timeout=timeout).size or 0


def _download_file(file: HubFile, size: int) -> None:
    from huggingface_hub.file_download import http_get
    from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

    file.path.parent.mkdir(parents=True, exist_ok=True)
    file.path.unlink(missing_ok=True)
    if file.partial_size > size:
        file.partial_path.unlink()
    offset = file.partial_size
    with _connect_to_hub(file) as url, file.partial_path.open("ab") as output:
        http_get(
            url,
            output,
            resume_size=offset,
            headers=build_hf_headers(),
            expected_size=size or None,
            displayed_filename=file.filename,
        )
    replace_path(file.partial_path, file.path)
    if has_sha256(file.path, file.sha256):
        return
    file.path.unlink()
    if not offset:
        raise ModelError(
            f"the downloaded {file.filename} of {file.repository} lacks the SHA-256 that the "
            f"model requires: {file.sha256}"
        )
    # The bytes from before the interruption were damaged.
    _download_file(file, size)
