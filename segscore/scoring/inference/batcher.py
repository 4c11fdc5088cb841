"""The inference queue, which schedules the pairs of all requests and batches them."""

import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Sequence, Sized
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from segscore.scoring.request_context import RequestContext, get_request_context

type BatchFunction[P: Sized, T] = Callable[[Sequence[P]], Sequence[T]]

# A running batch cannot be stopped, so batches are smaller for this long after an urgent one.
SMALL_BATCH_SECONDS = 1.0
# A non-urgent batch starts at least this often, even while urgent ones occupy every core.
STARVATION_TIMEOUT_SECONDS = 0.25


@dataclass(eq=False, slots=True)
class _QueueItem:
    context: RequestContext
    run: BatchFunction[Any, Any]
    pair: Sized
    output: Future[Any] = field(default_factory=Future)

    @property
    def batch_key(self) -> tuple[bool, BatchFunction[Any, Any], int]:
        """A batch holds pairs of exactly one length.

        Padding would change the last bits of a sum, and int8 rounding would magnify that into a
        score that depends on the batch.
        """
        return self.context.urgent, self.run, len(self.pair)


class Batcher:
    """Runs urgent requests first, in order, and the others by weighted fair queuing."""

    def __init__(self, slots: int, batch_tokens: int) -> None:
        self._slots, self._batch_tokens = slots, batch_tokens
        # Urgent batches have slots of their own, and do not wait for running ones to end.
        self._executor = ThreadPoolExecutor(2 * slots + 1)
        self._lock = threading.Lock()
        # Each queued item is in both indexes, oldest first.
        self._items_by_context: dict[RequestContext, OrderedDict[_QueueItem, None]] = {}
        self._items_by_batch_key: dict[object, OrderedDict[_QueueItem, None]] = {}
        # For each queued non-urgent request, its processed tokens divided by its weight.
        self._weighted_tokens: dict[RequestContext, float] = {}
        self._running_urgent = self._running_other = 0
        self._last_urgent = self._last_other = -SMALL_BATCH_SECONDS

    def submit[P: Sized, T](self, run: BatchFunction[P, T], pairs: Sequence[P]) -> list[Future[T]]:
        """Queue `pairs` for `run`. The futures are cancelled with the current request."""
        context = get_request_context()
        context.raise_if_cancelled()
        items = [_QueueItem(context, run, pair) for pair in pairs]
        with self._lock:
            for item in items:
                self._add_item(item)
            # A single pair runs on the caller's thread, which avoids two thread switches.
            inline_batch = (
                self._take_batch(context)
                if len(items) == 1 and self._select_request() is context
                else None
            )
            self._dispatch_batches()
        if inline_batch:
            self._run_batch(inline_batch)
        return [item.output for item in items]

    def is_running_single_urgent_batch(self) -> bool:
        """Whether the only running batch is an urgent one."""
        with self._lock:
            return (self._running_urgent, self._running_other) == (1, 0)

    def close(self) -> None:
        with self._lock:
            self._cancel_requests(*self._items_by_context)
        self._executor.shutdown()

    def _add_item(self, item: _QueueItem) -> None:
        if not item.context.urgent and item.context not in self._weighted_tokens:
            self._weighted_tokens[item.context] = min(self._weighted_tokens.values(), default=0)
        self._items_by_context.setdefault(item.context, OrderedDict())[item] = None
        self._items_by_batch_key.setdefault(item.batch_key, OrderedDict())[item] = None

    def _remove_item(self, item: _QueueItem) -> None:
        del (
            self._items_by_context[item.context][item],
            self._items_by_batch_key[item.batch_key][item],
        )
        if not self._items_by_batch_key[item.batch_key]:
            del self._items_by_batch_key[item.batch_key]
        if not self._items_by_context[item.context]:
            del self._items_by_context[item.context]
            self._weighted_tokens.pop(item.context, None)

    def _cancel_requests(self, *contexts: RequestContext) -> None:
        for item in [item for context in contexts for item in self._items_by_context[context]]:
            self._remove_item(item)
            item.output.cancel()

    def _select_request(self) -> RequestContext | None:
        urgent = next((context for context in self._items_by_context if context.urgent), None)
        other = min(self._weighted_tokens, key=self._weighted_tokens.__getitem__, default=None)
        is_starved = time.monotonic() - self._last_other > STARVATION_TIMEOUT_SECONDS
        if other and is_starved and not self._running_other:
            return other
        if urgent:
            return urgent if self._running_urgent < self._slots else None
        # Each running urgent batch reserves a second slot, for the next one and for transport.
        return other if 2 * self._running_urgent + self._running_other < self._slots else None

    def _take_batch(self, context: RequestContext) -> list[_QueueItem]:
        """Dequeue the oldest pair of `context`, and pairs of any request with its batch key."""
        first, now, tokens = (
            next(iter(self._items_by_context[context])),
            time.monotonic(),
            self._batch_tokens,
        )
        if context.urgent:
            self._running_urgent, self._last_urgent = self._running_urgent + 1, now
        else:
            self._running_other, self._last_other = self._running_other + 1, now
            if now - self._last_urgent < SMALL_BATCH_SECONDS:
                tokens //= 4
        compatible_items = (
            item for item in self._items_by_batch_key[first.batch_key] if item is not first
        )
        batch = [first, *islice(compatible_items, max(tokens // len(first.pair) - 1, 0))]
        for item in batch:
            if not context.urgent:
                self._weighted_tokens[item.context] += len(item.pair) / item.context.weight
            self._remove_item(item)
        return batch

    def _dispatch_batches(self) -> None:
        self._cancel_requests(*(context for context in self._items_by_context if context.cancelled))
        while context := self._select_request():
            batch = self._take_batch(context)
            try:
                self._executor.submit(self._run_batch, batch)
            # The executor or the interpreter has shut down: cancel, so that no caller blocks.
            except RuntimeError:
                self._finish_batch(batch)

    def _run_batch(self, batch: list[_QueueItem]) -> None:
        try:
            outputs = batch[0].run([item.pair for item in batch])
            for item, output in zip(batch, outputs, strict=True):
                item.output.set_result(output)
        except Exception as error:
            for item in batch:
                item.output.set_exception(error)
        finally:
            with self._lock:
                self._finish_batch(batch)
                self._dispatch_batches()

    def _finish_batch(self, batch: list[_QueueItem]) -> None:
        for item in batch:
            # No effect on a completed future.
            item.output.cancel()
        if batch[0].context.urgent:
            self._running_urgent -= 1
        else:
            self._running_other -= 1
