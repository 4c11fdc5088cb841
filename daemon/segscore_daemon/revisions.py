"""Orders single-segment calls so that a newer revision of a segment overtakes a waiting one.

A unary call does not say that it replaces another: a program may send two candidates for one
source at once, and expect both results. So a superseded call is not dropped. It runs once no
other call waits, and is rejected only when too many do.
"""

import asyncio
from collections import OrderedDict
from collections.abc import AsyncIterator, Hashable
from contextlib import asynccontextmanager
from contextvars import ContextVar
from typing import NamedTuple

from segscore.segments import Segment
from segscore.v1 import quality_pb2 as wire
from segscore_daemon.errors import OverloadedError

# The sender of the current call: a gRPC connection, or for HTTP an IP address, because each
# concurrent HTTP call has a connection of its own.
CURRENT_PEER: ContextVar[str] = ContextVar("current_peer", default="")


class _Revision(NamedTuple):
    segment_key: Hashable
    target: str


class RevisionScheduler:
    """Runs `slot_count` calls at once. Past `max_waiting` calls, rejects superseded ones."""

    def __init__(self, slot_count: int, max_waiting: int) -> None:
        self._free_slot_count, self._max_waiting = slot_count, max_waiting
        # Oldest first. A future's result is whether its call was given a slot.
        self._latest: OrderedDict[asyncio.Future[bool], _Revision] = OrderedDict()
        self._superseded: OrderedDict[asyncio.Future[bool], _Revision] = OrderedDict()

    @asynccontextmanager
    async def acquire_slot(self, segment: wire.Segment | Segment) -> AsyncIterator[None]:
        """Wait for a slot, and hold it within the block. Raises `OverloadedError` if rejected."""
        identity = segment.file, segment.id, segment.source, segment.target_lang
        revision = _Revision((CURRENT_PEER.get(), identity), segment.target)
        for other, waiting in list(self._latest.items()):
            if waiting.segment_key == revision.segment_key and waiting.target != revision.target:
                self._superseded[other] = self._latest.pop(other)
        decision: asyncio.Future[bool] = asyncio.get_running_loop().create_future()
        self._latest[decision] = revision
        self._dispatch_calls()
        try:
            # Shielded, so that only `_dispatch_calls` completes it.
            if not await asyncio.shield(decision):
                raise OverloadedError(
                    f"over {self._max_waiting} calls are waiting, and a newer one has "
                    "another target for this segment"
                )
            yield
        finally:
            self._latest.pop(decision, None)
            self._superseded.pop(decision, None)
            if decision.done() and decision.result():
                self._free_slot_count += 1
                self._dispatch_calls()

    def _dispatch_calls(self) -> None:
        while self._free_slot_count and (queue := self._latest or self._superseded):
            self._free_slot_count -= 1
            queue.popitem(last=False)[0].set_result(True)
        while self._superseded and len(self._latest) + len(self._superseded) > self._max_waiting:
            self._superseded.popitem(last=False)[0].set_result(False)
