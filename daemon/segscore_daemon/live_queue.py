"""The queue of one live stream, which holds only the newest revision of each segment."""

import asyncio
from collections import OrderedDict
from collections.abc import AsyncIterator, Sequence
from typing import Self

from segscore.v1 import quality_pb2 as wire

# At either limit the stream is not read, which applies backpressure to the client.
MAX_PENDING_REQUESTS = 1024
MAX_PENDING_BYTES = 2**20
# Past this count, the revision of the least recently edited segment is evicted.
MAX_REVISIONS = 4096


class CoalescingQueue:
    def __init__(self, requests: AsyncIterator[wire.LiveRequest]) -> None:
        self._requests = requests
        self._terms: Sequence[wire.Term] | None = None
        self._pending: OrderedDict[int, tuple[wire.LiveRequest, int]] = OrderedDict()
        self._pending_bytes = 0
        self._revisions: OrderedDict[int, int] = OrderedDict()
        self._enqueued, self._dequeued = asyncio.Event(), asyncio.Event()

    async def __aenter__(self) -> Self:
        self._read_task = asyncio.create_task(self._read_requests())
        self._read_task.add_done_callback(lambda _: self._enqueued.set())
        return self

    async def __aexit__(self, *exception: object) -> None:
        self._read_task.cancel()

    async def pop_request(self) -> wire.LiveRequest | None:
        """Await the oldest pending request. Return None once the stream is exhausted."""
        while not self._pending:
            if self._read_task.done():
                return self._read_task.result()
            self._enqueued.clear()
            await self._enqueued.wait()
        _, (request, size) = self._pending.popitem(last=False)
        self._pending_bytes -= size
        self._dequeued.set()
        return request

    def pop_glossary_terms(self) -> Sequence[wire.Term] | None:
        """Return the glossary terms received since the last call, or None."""
        terms, self._terms = self._terms, None
        return terms

    async def _read_requests(self) -> None:
        async for request in self._requests:
            self._terms = request.glossary or self._terms
            self._enqueue_request(request)
            while (
                len(self._pending) >= MAX_PENDING_REQUESTS
                or self._pending_bytes > MAX_PENDING_BYTES
            ):
                self._dequeued.clear()
                await self._dequeued.wait()

    def _enqueue_request(self, request: wire.LiveRequest) -> None:
        key = hash((request.segment.file, request.segment.id))
        if request.revision < self._revisions.get(key, 0):
            return
        self._revisions[key] = request.revision
        self._revisions.move_to_end(key)
        if len(self._revisions) > MAX_REVISIONS:
            self._revisions.popitem(last=False)
        size = request.ByteSize()
        self._pending_bytes += size - (self._pending[key][1] if key in self._pending else 0)
        self._pending[key] = request, size
        self._enqueued.set()
