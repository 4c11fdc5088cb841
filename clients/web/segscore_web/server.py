"""The editor server's lifecycle: binding its port, autosave and shutdown."""

import asyncio
import signal
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, suppress
from functools import partial

from segscore.checks.glossary import Glossary
from segscore.engine import Engine, EngineWrapper
from segscore.errors import DaemonError
from segscore.results import Result
from segscore.segments import Pair
from segscore_daemon.access import AccessPolicy
from segscore_daemon.engines import ModelSelection
from segscore_daemon.handlers import RequestHandlers
from segscore_daemon.http_server import serve_http
from segscore_daemon.process import configure_low_latency, wait_for_stop_signal
from segscore_web.address import EditorAddress
from segscore_web.app import POLL_SECONDS, EditorSession, create_editor_app

GRACE_SECONDS = 2.0


class GlossaryEngine(EngineWrapper):
    """Applies a default `glossary`, so that the page need not send it with every request."""

    def __init__(self, engine: Engine, glossary: Glossary | None) -> None:
        super().__init__(engine)
        self._glossary = glossary

    def stream(
        self, pairs: Iterable[Pair], *, attention: bool = False, glossary: Glossary | None = None
    ) -> Iterator[Result]:
        return self._engine.stream(pairs, attention=attention, glossary=glossary or self._glossary)


def _install_sighup_handler() -> None:
    """Treat SIGHUP as SIGTERM, which saves and exits, unless nohup has it ignored."""

    def handle_sighup(signal_number: int, _: object) -> None:
        # The shell and the terminal each send SIGHUP, and the second must not abort the save.
        signal.signal(signal_number, signal.SIG_IGN)
        signal.raise_signal(signal.SIGTERM)

    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, handle_sighup)


async def run_editor(
    engine: Engine,
    typing_engine: Engine | None,
    session: EditorSession,
    address: EditorAddress,
    on_ready: Callable[[], None],
    *,
    allow_other_port: bool,
) -> None:
    """`typing_engine`, if any, scores keystrokes, and `engine` refines its results."""
    selection = (
        ModelSelection(lambda _: typing_engine, "default", "typing") if typing_engine else None
    )
    handlers = RequestHandlers(engine, selection=selection)
    configure_low_latency()
    stop_task = asyncio.create_task(wait_for_stop_signal())
    async with AsyncExitStack() as stack:
        executor = stack.enter_context(ThreadPoolExecutor(1))
        run_serially = partial(asyncio.get_running_loop().run_in_executor, executor)

        async def start_server() -> int:
            access = AccessPolicy(token=address.token)
            app = create_editor_app(
                handlers, access, session, run_serially, has_typing_model=bool(typing_engine)
            )
            http_server = serve_http(app, access, address.port, GRACE_SECONDS)
            return await stack.enter_async_context(http_server)

        try:
            address.port = await start_server()
        except DaemonError:
            if not allow_other_port:
                raise
            address.change_port(0)
            address.port = await start_server()
        address.save_address()
        _install_sighup_handler()
        on_ready()
        while not stop_task.done():
            await asyncio.wait([stop_task], timeout=POLL_SECONDS)
            # A full disk is reported to the page when it next stores an edit.
            with suppress(OSError):
                await run_serially(session.job.poll_and_autosave)
