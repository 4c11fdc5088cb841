"""`Scorer`: the scoring pipeline in this process, with onnxruntime as its backend."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from segscore.scoring.inference.backend import LoadedNetwork
from segscore.scoring.inference.runtime import (
    BatcherPool,
    Device,
    OnnxRuntime,
    count_usable_cores,
    list_candidate_devices,
)
from segscore.scoring.loading.bundles import ensure_member_bundles
from segscore.scoring.loading.manifest import Manifest
from segscore.scoring.loading.registry import ModelSpec, resolve_model_directory
from segscore.scoring.loading.small_models import read_small_models
from segscore.scoring.pipeline import Pipeline
from segscore.scoring.tokenization.tokenizer import load_tokenizer


def _open_runtimes(
    bundles: list[Path], devices: list[str], threads: int, pool: BatcherPool | None
) -> list[OnnxRuntime]:
    first = OnnxRuntime(bundles[0], devices, threads, pool)
    return [first, *(OnnxRuntime(b, [first.device], threads, first.pool) for b in bundles[1:])]


class Scorer(Pipeline):
    """Scores segments with one `model`: a shipped model's name or a directory. Thread-safe.

    With `cache`, results and embeddings are kept on disk, and shared with the commands. Scorers
    with the same `batchers` share their threads, and the caller closes that pool.
    """

    def __init__(
        self,
        model: ModelSpec | None = None,
        *,
        device: Device = "auto",
        threads: int | None = None,
        cache: bool = False,
        batchers: BatcherPool | None = None,
    ) -> None:
        devices, directory = list_candidate_devices(device), resolve_model_directory(model)
        bundles, manifest = ensure_member_bundles(directory), Manifest.read(directory)
        with ThreadPoolExecutor(1) as pool:
            thread_count = threads or count_usable_cores()
            pending = pool.submit(_open_runtimes, bundles, devices, thread_count, batchers)
            tokenizers = [load_tokenizer(Manifest.read(path).encoder, path) for path in bundles]
        networks = list(map(LoadedNetwork, tokenizers, pending.result(), strict=True))
        super().__init__(manifest, networks, read_small_models(directory))
        if cache:
            from segscore.scoring.caching.fingerprint import compute_fingerprint
            from segscore.scoring.caching.persistent_cache import PersistentCache

            # An installation that cannot be read whole has no fingerprint, and so no cache.
            with suppress(OSError):
                self._cache = PersistentCache(
                    compute_fingerprint(self._signature, manifest, bundles, self._small_models)
                )
