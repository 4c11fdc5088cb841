"""The same scorer on a Ray cluster, for translation memories too large for one machine.

The caller reads the file and sends chunks of `CHUNK_SEGMENTS` through Ray Data. This module joins a
running cluster, never starts one, and turns off Ray's usage statistics in its own process.
"""

import logging
import os
import socket
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from importlib.util import find_spec
from itertools import chain, islice
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import numpy as np
from numpy.typing import NDArray

from segscore import __version__
from segscore.checks.glossary import Glossary
from segscore.engine import CHUNK_SEGMENTS, Engine, iter_chunks
from segscore.errors import DaemonError, InputError, ModelError, SegscoreError
from segscore.results import ModelInfo, Result, as_dict
from segscore.scoring.loading.manifest import Manifest
from segscore.scoring.loading.registry import (
    DEFAULT_MODEL,
    ModelSpec,
    get_chosen_model,
    is_shipped_name,
    resolve_model_directory,
)
from segscore.segments import Pair
from segscore.v1 import quality_pb2 as wire
from segscore.v1.messages import (
    build_score_request,
    decode_results,
    encode_glossary,
    from_message,
    run_score_request,
)

# Maps a request to a response on a worker. Both are in the daemon's wire format.
RequestHandler = Callable[[Engine, bytes], bytes]

# The input goes to Ray in datasets of this size, two at a time, so memory does not grow with it.
CHUNKS_PER_CORE = 4
_CONNECT_TIMEOUT_SECONDS = 10


def _handle_score(engine: Engine, request: bytes) -> bytes:
    results = run_score_request(engine, wire.ScoreRequest.FromString(request))
    messages = (wire.Result(**as_dict(result)) for result in results)
    return wire.ScoreResponse(results=messages).SerializeToString()


def _handle_embed(engine: Engine, request: bytes) -> bytes:
    return engine.embed(list(wire.EmbedRequest.FromString(request).texts)).tobytes()


def _handle_info(engine: Engine, request: bytes) -> bytes:
    return wire.ModelInfo(**as_dict(engine.info())).SerializeToString()


def _handle_get_small_model(engine: Engine, request: bytes) -> bytes:
    return engine.get_small_model(request.decode())


def _describe_installation(model: str) -> str:
    digest = Manifest.read(resolve_model_directory(model)).digest
    return f"segscore {__version__} with the model {digest}"


@lru_cache(maxsize=1)
def _load_scorer(model: str, identity: str) -> Engine:
    """Load `model` once per worker process, which Ray reuses."""
    from segscore.scoring.scorer import Scorer

    if (local_identity := _describe_installation(model)) != identity:
        raise ModelError(f"it has {local_identity}, but the command has {identity}")
    return Scorer(model, device="cpu", threads=1)


def _run_on_worker(
    handler: RequestHandler, model: str, identity: str, row: dict[str, Any]
) -> dict[str, Any]:
    try:
        return {"response": handler(_load_scorer(model, identity), row["request"]), "error": ""}
    # Returned as data, because Ray would show a raised exception with its traceback.
    except SegscoreError as error:
        return {"response": b"", "error": f"the Ray node {socket.gethostname()}: {error}"}


def _require_cluster(address: str) -> None:
    """Raise unless `address` accepts connections.

    Ray would retry a dead address for minutes, and for some values start a cluster.
    """
    if address == "auto":
        return
    try:
        parts = urlsplit(f"//{address}")
        if not (parts.hostname and parts.port):
            raise ValueError
        socket.create_connection((parts.hostname, parts.port), _CONNECT_TIMEOUT_SECONDS).close()
    except ValueError:
        raise InputError(f"a Ray address is the head's HOST:PORT or auto, not {address}") from None
    except OSError as error:
        raise DaemonError(f"no Ray cluster answers at {address}: {error}") from None


class ClusterScorer(Engine):
    """Every node needs the same segscore, and `model`, if it is a directory, at the same path."""

    def __init__(self, address: str, model: ModelSpec | None = None) -> None:
        if not find_spec("ray"):
            raise InputError(
                "this needs the cluster extra: run `pip install '.[cluster]'` in the checkout"
            )
        _require_cluster(address)
        model = get_chosen_model(model) or DEFAULT_MODEL
        self._model = str(model if is_shipped_name(model) else Path(model).absolute())
        self._identity = _describe_installation(self._model)
        os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
        import ray
        import ray.data

        self._ray: Any = ray
        self._owns_connection = not ray.is_initialized()
        if self._owns_connection:
            try:
                ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
            except (OSError, RuntimeError, ray.exceptions.RayError) as error:
                raise DaemonError(f"cannot join the Ray cluster at {address}: {error}") from None
            logging.getLogger("ray.data").setLevel(logging.CRITICAL)

    def stream(
        self, pairs: Iterable[Pair], *, attention: bool = False, glossary: Glossary | None = None
    ) -> Iterator[Result]:
        terms = encode_glossary(glossary)
        requests = (
            build_score_request(c, attention, terms).SerializeToString() for c in iter_chunks(pairs)
        )
        for response in self._map_requests(_handle_score, requests):
            yield from decode_results(wire.ScoreResponse.FromString(response))

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        requests = (
            wire.EmbedRequest(texts=texts[start : start + CHUNK_SEGMENTS]).SerializeToString()
            for start in range(0, len(texts), CHUNK_SEGMENTS)
        )
        values = np.frombuffer(
            bytearray().join(self._map_requests(_handle_embed, requests)), np.float32
        )
        return values.reshape(len(texts), -1 if texts else 0)

    def info(self) -> ModelInfo:
        (response,) = self._map_requests(_handle_info, iter([b""]))
        return from_message(ModelInfo, wire.ModelInfo.FromString(response))

    def get_small_model(self, name: str) -> bytes:
        (response,) = self._map_requests(_handle_get_small_model, iter([name.encode()]))
        return response

    def close(self) -> None:
        if self._owns_connection:
            self._ray.shutdown()

    def _map_requests(self, handler: RequestHandler, requests: Iterator[bytes]) -> Iterator[bytes]:
        """Yield the responses to `requests` in order. Ray retries a lost worker's request."""
        running: deque[Iterator[bytes]] = deque()
        try:
            while window := list(islice(requests, self._get_chunks_per_dataset())):
                running.append(self._start_dataset(handler, window))
                if len(running) == 2:
                    yield from running.popleft()
            yield from chain.from_iterable(running)
        except self._ray.exceptions.RayError as error:
            cause = type(getattr(error, "cause", error)).__name__
            raise DaemonError(
                f"the Ray job failed with {cause}: see the cluster's logs, and check that "
                "segscore is installed on every node"
            ) from None

    def _get_chunks_per_dataset(self) -> int:
        return CHUNKS_PER_CORE * max(int(self._ray.cluster_resources().get("CPU", 0)), 1)

    def _start_dataset(self, handler: RequestHandler, requests: list[bytes]) -> Iterator[bytes]:
        rows = [{"request": request} for request in requests]
        dataset = self._ray.data.from_items(rows, override_num_blocks=len(rows))
        dataset.context.execution_options.preserve_order = True
        dataset.context.enable_progress_bars = False
        on_worker = partial(_run_on_worker, handler, self._model, self._identity)
        responses = map(_unwrap_response, dataset.map(on_worker, num_cpus=1).iter_rows())
        # A dataset starts to run when its first row is asked for.
        return chain([next(responses)], responses)


def _unwrap_response(row: dict[str, Any]) -> bytes:
    if row["error"]:
        raise ModelError(row["error"])
    return bytes(row["response"])
