"""The daemon's lifecycle: start-up, model reload on SIGUSR1 and graceful shutdown."""

import asyncio
import logging
import signal
from contextlib import AsyncExitStack

from segscore.engine import Engine
from segscore.errors import SegscoreError
from segscore.scoring.request_context import REQUEST_CONTEXT, RequestContext
from segscore_daemon.access import AccessPolicy
from segscore_daemon.grpc_server import serve_grpc
from segscore_daemon.handlers import RequestHandlers
from segscore_daemon.http_server import create_http_app, serve_http
from segscore_daemon.logs import log_event
from segscore_daemon.process import (
    configure_low_latency,
    release_memory_periodically,
    wait_for_stop_signal,
)

GRACE_SECONDS = 10.0


def warm_up_engine(engine: Engine, source_lang: str = "en", target_lang: str = "de") -> Engine:
    """Trigger the lazy loading in `engine`, so that the first request is not slower."""
    with REQUEST_CONTEXT.set(RequestContext(urgent=True)):
        pair = "Ready in 2 seconds.", "In 3 Sekunden bereit.", source_lang, target_lang
        engine.score([pair], attention=True)
    return engine


async def _reload_on_signal(handlers: RequestHandlers) -> None:
    # Not SIGHUP, which must still end a daemon whose terminal is closed.
    if not hasattr(signal, "SIGUSR1"):
        return
    reload_requested, loop = asyncio.Event(), asyncio.get_running_loop()
    signal.signal(signal.SIGUSR1, lambda *_: loop.call_soon_threadsafe(reload_requested.set))
    try:
        while await reload_requested.wait():
            reload_requested.clear()
            await _reload_model(handlers)
    finally:
        signal.signal(signal.SIGUSR1, signal.SIG_IGN)


async def _reload_model(handlers: RequestHandlers) -> None:
    try:
        await handlers.engines.reload_default_engine()
    # On any load error, the previous model stays in use.
    except Exception as error:
        cause = error if isinstance(error, SegscoreError | OSError) else type(error).__name__
        handlers.metrics.model_swaps.labels("failed").inc()
        log_event("swap_failed", f"The model was not swapped: {cause}", logging.ERROR)
    else:
        signature = handlers.publish_signature()
        handlers.metrics.model_swaps.labels("swapped").inc()
        log_event("swapped", f"Now serving {signature}", model=signature)


async def run_daemon(
    handlers: RequestHandlers,
    access: AccessPolicy,
    port: int,
    http_port: int | None,
    preloaded_model: str = "",
) -> None:
    """Serve until SIGINT or SIGTERM. SIGUSR1 reloads the default model."""
    await handlers.engines.get_engine(preloaded_model)
    configure_low_latency()
    stop_task = asyncio.create_task(wait_for_stop_signal())
    background_tasks = asyncio.gather(
        _reload_on_signal(handlers),
        release_memory_periodically(
            lambda: handlers.scheduler.get_call_count(handlers.limits.bulk) > 0
        ),
    )
    grpc_stack, http_stack = AsyncExitStack(), AsyncExitStack()
    try:
        port = await grpc_stack.enter_async_context(
            serve_grpc(handlers, access, port, GRACE_SECONDS)
        )
        addresses = {"gRPC": access.format_address(port)}
        if http_port is not None:
            http_server = serve_http(
                create_http_app(handlers, access), access, http_port, GRACE_SECONDS
            )
            addresses["HTTP"] = access.format_address(
                await http_stack.enter_async_context(http_server)
            )
        signature = handlers.publish_signature()
        listening = " and ".join(f"{name} on {address}" for name, address in addresses.items())
        log_event(
            "started",
            f"Serving {listening} with {signature}",
            grpc=addresses["gRPC"],
            http=addresses.get("HTTP"),
            model=signature,
        )
        await stop_task
        log_event("stopping", "Stopping")
    finally:
        background_tasks.cancel()
        # Concurrently, so that neither server accepts calls while the other drains.
        await asyncio.gather(grpc_stack.aclose(), http_stack.aclose())
        await asyncio.gather(background_tasks, return_exceptions=True)
