"""Admission of calls to priority queues, their execution on threads, and cancellation.

Cancellation drops a call's queued segments, and stops its document reading and windowing. A running
batch, or a step such as parsing JSON or computing a quote, runs to its end.
"""

import asyncio
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractAsyncContextManager, contextmanager, nullcontext
from typing import Any

import numpy as np
from numpy.typing import NDArray

from segscore.checks.glossary import Glossary
from segscore.engine import Engine
from segscore.results import ModelInfo, Result
from segscore.scoring.request_context import REQUEST_CONTEXT, RequestContext
from segscore.segments import Pair, Segment
from segscore.v1 import quality_pb2 as wire
from segscore_daemon.errors import OverloadedError
from segscore_daemon.limits import DaemonLimits, PriorityQueueConfig
from segscore_daemon.metrics import DaemonMetrics
from segscore_daemon.revisions import RevisionScheduler

# A smaller cache than the CLI's, since many calls may run concurrently.
_MAX_CACHE_CHARACTERS = 400_000


class RequestScopedEngine(Engine):
    """An engine for one call. It keeps its model across a reload, and `close` cancels it."""

    def __init__(
        self,
        engine: Engine,
        context: RequestContext,
        executor: ThreadPoolExecutor,
        count_segment: Callable[[], None],
    ) -> None:
        self._engine, self._context, self._executor, self._count_segment = (
            engine,
            context,
            executor,
            count_segment,
        )
        self.last_future: Future[Any] | None = None

    async def run_task[T](self, task: Callable[[], T]) -> T:
        def run_in_context() -> T:
            REQUEST_CONTEXT.set(self._context)
            return task_holder[0]()

        # A cancelled task stays queued until a thread is free. Clearing this frees its request.
        task_holder = [task]
        self.last_future = future = self._executor.submit(run_in_context)
        future.add_done_callback(lambda _: task_holder.clear())
        return await asyncio.wrap_future(future)

    def stream(
        self, pairs: Iterable[Pair], *, attention: bool = False, glossary: Glossary | None = None
    ) -> Iterator[Result]:
        for result in self._engine.stream(pairs, attention=attention, glossary=glossary):
            self._context.raise_if_cancelled()
            self._count_segment()
            yield result

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        self._context.raise_if_cancelled()
        return self._engine.embed(texts)

    def info(self) -> ModelInfo:
        return self._engine.info()

    def get_small_model(self, name: str) -> bytes:
        return self._engine.get_small_model(name)

    def close(self) -> None:
        self._context.cancelled = True


class RequestScheduler:
    def __init__(self, limits: DaemonLimits, metrics: DaemonMetrics) -> None:
        self._metrics = metrics
        self._executors = {queue: ThreadPoolExecutor(queue.thread_count) for queue in limits.queues}
        self._call_counts: Counter[PriorityQueueConfig] = Counter()
        self._byte_counts: Counter[PriorityQueueConfig] = Counter()
        self._lock = threading.Lock()
        # Superseded calls leave half of the queue, and of the HTTP connections, to newer ones.
        self._revisions = RevisionScheduler(
            limits.interactive.thread_count,
            min(limits.interactive.max_calls, limits.max_http_connections) // 2,
        )
        for queue in limits.queues:
            self._update_counts(queue, 0, 0)

    def get_call_count(self, queue: PriorityQueueConfig) -> int:
        return self._call_counts[queue]

    def check_capacity(self, queue: PriorityQueueConfig, size: int) -> None:
        call_count, total_bytes = self._call_counts[queue], self._byte_counts[queue] + size
        if call_count >= queue.max_calls or total_bytes > queue.max_bytes:
            calls = f"{call_count}/{queue.max_calls} calls"
            sizes = f"{total_bytes:,}/{queue.max_bytes:,} bytes with this request"
            raise OverloadedError(f"queue {queue.name!r} is full ({calls}, {sizes})")

    @contextmanager
    def admit_call(
        self, engine: Engine, queue: PriorityQueueConfig, size: int
    ) -> Iterator[RequestScopedEngine]:
        """Count a call of `size` bytes in `queue`, and cancel its work when the block exits.

        Call `check_capacity` first.
        """
        start = time.monotonic()
        count_segment = self._metrics.segments.labels(queue.name).inc
        context = RequestContext(queue.urgent, queue.weight, _MAX_CACHE_CHARACTERS)
        scoped_engine = RequestScopedEngine(engine, context, self._executors[queue], count_segment)
        self._update_counts(queue, 1, size)
        try:
            yield scoped_engine
        finally:
            scoped_engine.close()
            self._metrics.call_seconds.labels(queue.name).observe(time.monotonic() - start)
            # The call counts against the queue's limits until its thread has finished.
            if future := scoped_engine.last_future:
                scoped_engine.last_future = None
                future.add_done_callback(lambda _: self._update_counts(queue, -1, -size))
            else:
                self._update_counts(queue, -1, -size)

    def acquire_slot(
        self, queue: PriorityQueueConfig, segments: Sequence[wire.Segment | Segment]
    ) -> AbstractAsyncContextManager[None]:
        """Order an admitted unary call on `segments` by revision, if `queue` is the urgent one."""
        return self._revisions.acquire_slot(segments[0]) if queue.urgent else nullcontext()

    def _update_counts(self, queue: PriorityQueueConfig, call_delta: int, byte_delta: int) -> None:
        with self._lock:
            self._call_counts[queue] += call_delta
            self._byte_counts[queue] += byte_delta
            self._metrics.admitted_calls.labels(queue.name).set(self._call_counts[queue])
