"""The inference backend that runs a bundle's graph in onnxruntime."""

import logging
import os
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from segscore.errors import InputError, ModelError
from segscore.scoring.inference.batcher import Batcher
from segscore.scoring.inference.cuda import has_gpu_package, prepare_cuda
from segscore.scoring.inference.embedding_table import EmbeddingTable
from segscore.scoring.loading.bundles import EMBEDDING_SCALES_FILE, EMBEDDINGS_FILE, GRAPH_FILES
from segscore.scoring.tokenization.tokenizer import PairInput, PairOutput

# Otherwise onnxruntime stores an identifier of the machine as it is imported, and sends events
# to Microsoft. Its function for turning that off comes too late for both.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# On newer GPUs it would prefer cuDNN's attention, which is planned anew for each shape of batch.
os.environ.setdefault("ORT_ENABLE_CUDNN_FLASH_ATTENTION", "0")
import onnxruntime as onnxruntime

Device = Literal["auto", "cpu", "cuda"]

_PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}
# On a CPU a batch's activations should stay in the core's cache.
_BATCH_TOKENS = {"cpu": 256, "cuda": 16384}
# The fused CPU kernel takes ten times as long as the two that it replaces.
_SLOWER_FUSIONS = {"cpu": ["SkipLayerNormFusion"], "cuda": []}
# The arena of activations only grows, unless a run is configured to release unused memory.
_SHRINK_SECONDS = 10
_LOGGER = logging.getLogger(__name__)


def _warn_of_fallback(cause: object) -> None:
    _LOGGER.warning("Scoring on the CPU, not the GPU: %s", cause)


def list_candidate_devices(device: Device) -> list[str]:
    """Return the devices to try for `device`, in order. Only "auto" has a fallback."""
    if device not in ("auto", *_PROVIDERS):
        raise InputError(f"the device must be auto, cpu or cuda, not {device!r}")
    if device == "cpu":
        return ["cpu"]
    cause = prepare_cuda(onnxruntime, _PROVIDERS["cuda"])
    if cause is None:
        return ["cuda", "cpu"] if device == "auto" else ["cuda"]
    if device == "cuda":
        raise ModelError(f"CUDA is not available: {cause}")
    if has_gpu_package(onnxruntime):
        _warn_of_fallback(cause)
    return ["cpu"]


def count_usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _open_session(graph: Path, device: str, threads: int = 1) -> Any:
    options = onnxruntime.SessionOptions()
    # Concurrent single-threaded batches have more throughput than one multithreaded batch.
    options.intra_op_num_threads = threads
    # Otherwise a second thread would keep its core busy for a while after each run.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    options.log_severity_level = 4
    # Every batch has its own shape, so cached allocation patterns would only accumulate.
    options.enable_mem_pattern = False
    try:
        session = onnxruntime.InferenceSession(
            str(graph),
            options,
            [_PROVIDERS[device]],
            enable_fallback=False,
            disabled_optimizers=_SLOWER_FUSIONS[device],
        )
    # onnxruntime's errors have no common base class.
    except Exception as error:
        raise ModelError(f"cannot load {graph} ({error}): run `segscore model build`") from error
    if session.get_providers()[0] != _PROVIDERS[device]:
        raise ModelError(f"CUDA is not available: onnxruntime cannot create {_PROVIDERS[device]}")
    return session


@dataclass(frozen=True, slots=True)
class _EmbeddedInput(PairInput):
    # Each token's row of the embedding table.
    rows: list[bytes]


class BatcherPool:
    """One inference queue for each device.

    Runtimes that share a pool stay within their thread count together, and an urgent request to
    one goes before the bulk work of another.
    """

    def __init__(self) -> None:
        self._batchers: dict[str, Batcher] = {}

    def get_batcher(self, device: str, threads: int) -> Batcher:
        slots = threads if device == "cpu" else 2
        return self._batchers.setdefault(device, Batcher(slots, _BATCH_TOKENS[device]))

    def close(self) -> None:
        for batcher in self._batchers.values():
            batcher.close()


class OnnxRuntime:
    def __init__(
        self, bundle: Path, devices: Sequence[str], threads: int, pool: BatcherPool | None = None
    ) -> None:
        """The caller closes `pool`. Without one, the runtime creates and closes its own."""
        onnxruntime.disable_telemetry_events()
        for self.device in devices:
            try:
                self._session = _open_session(bundle / GRAPH_FILES[self.device], self.device)
                break
            except ModelError as error:
                if self.device == devices[-1]:
                    raise
                _warn_of_fallback(error.__cause__ or error)
        self._bundle, self._has_spare_core = bundle, self.device == "cpu" and threads > 1
        self._embedding_table = EmbeddingTable(
            bundle / EMBEDDINGS_FILE, bundle / EMBEDDING_SCALES_FILE
        )
        self._shrink_options, self._shrunk_at = onnxruntime.RunOptions(), time.monotonic()
        self._shrink_options.add_run_config_entry("memory.enable_memory_arena_shrinkage", "cpu:0")
        self.pool, self._owns_pool = pool or BatcherPool(), pool is None
        self._batcher = self.pool.get_batcher(self.device, threads)

    def embed_tokens(self, ids: NDArray[np.int64]) -> NDArray[np.float32]:
        return self._embedding_table.dequantize_rows(
            ids, self._embedding_table.read_rows([ids.ravel()])[0]
        )

    def submit_pairs(self, pairs: Sequence[PairInput]) -> list[Callable[[], PairOutput]]:
        return [
            output.result
            for output in self._batcher.submit(self._run_outputs, self._read_embeddings(pairs))
        ]

    def compute_target_sums(self, pairs: Sequence[PairInput]) -> NDArray[np.float32]:
        outputs = self._batcher.submit(self._run_target_sums, self._read_embeddings(pairs))
        return np.stack([output.result() for output in outputs])

    def close(self) -> None:
        if self._owns_pool:
            self.pool.close()

    @cached_property
    def _two_thread_session(self) -> Any:
        """A second session, created on demand, so that only urgent requests cost its memory."""
        return _open_session(self._bundle / GRAPH_FILES["cpu"], "cpu", threads=2)

    def _read_embeddings(self, pairs: Sequence[PairInput]) -> list[_EmbeddedInput]:
        """Read the rows on the caller's thread: on an inference thread each read awaits the GIL."""
        rows = self._embedding_table.read_rows([pair.ids for pair in pairs])
        return [
            _EmbeddedInput(p.ids, p.target_length, pair_rows)
            for p, pair_rows in zip(pairs, rows, strict=True)
        ]

    def _run_target_sums(self, pairs: Sequence[_EmbeddedInput]) -> list[NDArray[np.float32]]:
        return list(self._run_session(["target_sum"], pairs)[0])

    def _run_outputs(self, pairs: Sequence[_EmbeddedInput]) -> list[PairOutput]:
        outputs = self._run_session(["segment", "token", "attention", "links", "similarity"], pairs)
        return [PairOutput(*row) for row in zip(*outputs, strict=True)]

    def _run_session(self, names: list[str], pairs: Sequence[_EmbeddedInput]) -> Any:
        feed = {
            name: np.array([getattr(pair, name) for pair in pairs])
            for name in ("positions", "sides", "is_text")
        }
        rows = chain.from_iterable(pair.rows for pair in pairs)
        feed["words"] = self._embedding_table.dequantize_rows(
            np.array([pair.ids for pair in pairs]), rows
        )
        options = None
        if self.device == "cpu" and time.monotonic() - self._shrunk_at > _SHRINK_SECONDS:
            options, self._shrunk_at = self._shrink_options, time.monotonic()
        use_two_threads = self._has_spare_core and self._batcher.is_running_single_urgent_batch()
        session = self._two_thread_session if use_two_threads else self._session
        # The outputs are allocated in the arena, and would pin it for as long as they are cached.
        return [output.copy() for output in session.run(names, feed, options)]
