"""Signal handling, interpreter tuning and memory release for a long-running process."""

import asyncio
import ctypes
import gc
import signal
import sys
import time
from collections.abc import Callable

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_TRIM_INTERVAL_SECONDS = 5.0
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
# With less CPU time than this since the last collection, there is no memory to release.
_IDLE_CPU_SECONDS = 0.05


async def wait_for_stop_signal() -> None:
    stop, loop = asyncio.Event(), asyncio.get_running_loop()

    def handle_signal(*_: object) -> None:
        # Shutdown has begun, and by the next signal the loop may be closed.
        for signal_number in _STOP_SIGNALS:
            signal.signal(signal_number, signal.SIG_IGN)
        loop.call_soon_threadsafe(stop.set)

    for signal_number in _STOP_SIGNALS:
        signal.signal(signal_number, handle_signal)
    await stop.wait()


def configure_low_latency() -> None:
    # An interactive request acquires the GIL several times, and by default a bulk thread that
    # holds it would keep it for 5 ms each time.
    sys.setswitchinterval(0.0005)
    # Exclude start-up objects from garbage collection, which pauses every thread.
    gc.collect()
    gc.freeze()


async def release_memory_periodically(is_busy: Callable[[], bool]) -> None:
    """Collect garbage unless `is_busy()`, and return free heap pages to the system.

    A large call's garbage may wait long for a collection, and glibc retains it even then.
    """
    libc = ctypes.CDLL(None) if sys.platform == "linux" else None
    trim = getattr(libc, "malloc_trim", None)
    if libc and trim:
        # By default these grow to the largest freed block, and each arena retains that much.
        libc.mallopt(_M_MMAP_THRESHOLD, 2**20)
        libc.mallopt(_M_TRIM_THRESHOLD, 2**21)
    last_collection_time = 0.0
    while True:
        if time.process_time() - last_collection_time > _IDLE_CPU_SECONDS:
            # Traversing the objects of a running bulk call would delay interactive requests.
            if not is_busy():
                gc.collect()
                last_collection_time = time.process_time()
            if trim:
                await asyncio.to_thread(trim, 0)
        await asyncio.sleep(_TRIM_INTERVAL_SECONDS)
