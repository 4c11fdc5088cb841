"""A memory budget for messages in transit, which the queue limits do not count.

A partial edit in a live stream is outside the budget.
"""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psutil

from segscore_daemon.errors import OverloadedError

# Messages up to this size are not counted, so stalled uploads never block a small request.
EXEMPT_BYTES = 2**16
# gRPC hides the size of a partial message, so the growth of the process stands in for it.
MAX_UNCOUNTED_BYTES = 2**22
_POLL_INTERVAL_SECONDS = 0.01


async def wait_for_uncounted_upload(upload: asyncio.Future[Any], timeout_seconds: float) -> None:
    """Wait for `upload`, for `timeout_seconds` or a growth of `MAX_UNCOUNTED_BYTES` at most."""
    loop = asyncio.get_running_loop()
    deadline = loop.time() + timeout_seconds
    await asyncio.wait([upload], timeout=_POLL_INTERVAL_SECONDS)
    if upload.done():
        return
    process = psutil.Process()
    min_resident_bytes = process.memory_info().rss
    while not upload.done() and loop.time() < deadline:
        resident_bytes = process.memory_info().rss
        # Memory that another call frees meanwhile must not hide this upload's.
        min_resident_bytes = min(min_resident_bytes, resident_bytes)
        if resident_bytes - min_resident_bytes > MAX_UNCOUNTED_BYTES:
            return
        await asyncio.wait([upload], timeout=_POLL_INTERVAL_SECONDS)


class BufferBudget:
    """Not thread-safe: only the event loop uses it."""

    def __init__(self, max_bytes: int) -> None:
        self.available_bytes = max_bytes

    @contextmanager
    def open_reservation(self, allocated_bytes: int = 0) -> Iterator[Reservation]:
        """Reserve memory until the block ends, starting with `allocated_bytes`.

        Those are already allocated, so they are counted even if they exceed the budget.
        """
        reservation = Reservation(self)
        reservation.set_size(allocated_bytes)
        try:
            yield reservation
        finally:
            reservation.set_size(0)


class Reservation:
    def __init__(self, budget: BufferBudget) -> None:
        self._budget, self._counted_bytes = budget, 0

    def check_capacity(self, size: int) -> None:
        """Raise `OverloadedError` unless this reservation could grow to `size` bytes now."""
        max_size = max(EXEMPT_BYTES, self._counted_bytes + self._budget.available_bytes)
        if size > max_size:
            raise OverloadedError(
                f"the upload buffer is full ({size:,} bytes needed, {max_size:,} available)"
            )

    def resize(self, size: int) -> None:
        self.check_capacity(size)
        self.set_size(size)

    def set_size(self, size: int) -> None:
        """Like `resize`, but may exceed the budget."""
        counted_bytes = size if size > EXEMPT_BYTES else 0
        self._budget.available_bytes += self._counted_bytes - counted_bytes
        self._counted_bytes = counted_bytes
