"""`segscore serve`."""

import signal
from pathlib import Path
from typing import Annotated

import typer

from segscore.v1 import DEFAULT_PORT
from segscore_cli import options


def run_daemon(
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="The gRPC port; 0 picks a free one.")
    ] = DEFAULT_PORT,
    http_port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="Also serve HTTP/JSON, on this port.")
    ] = None,
    host: Annotated[
        str, typer.Option(help="The address to listen on. Beyond loopback, a token is required.")
    ] = "127.0.0.1",
    tls_cert: Annotated[Path | None, typer.Option(help="A PEM certificate, for TLS.")] = None,
    tls_key: Annotated[Path | None, typer.Option(help="The certificate's key.")] = None,
    allow_host: Annotated[
        list[str] | None, typer.Option(help="Another name that HTTP clients use for this machine.")
    ] = None,
    token: options.Token = None,
    model: options.Model = None,
    device: options.Device = "auto",
    threads: options.Threads = None,
) -> None:
    """Hold the model in memory and score for CAT tools and other clients."""
    # Ignore the reload signal until its handler is installed: by default it ends the process.
    if hasattr(signal, "SIGUSR1"):
        signal.signal(signal.SIGUSR1, signal.SIG_IGN)
    import asyncio

    from segscore.engine import Engine
    from segscore.scoring.inference.runtime import BatcherPool
    from segscore.scoring.loading import bundles
    from segscore.scoring.loading.registry import (
        DEFAULT_MODEL,
        TYPING_MODEL,
        get_chosen_model,
        resolve_model_directory,
    )
    from segscore_daemon import server
    from segscore_daemon.access import AccessPolicy
    from segscore_daemon.engines import ModelSelection
    from segscore_daemon.handlers import RequestHandlers
    from segscore_daemon.logs import enable_json_logging

    # A keystroke for one model goes before the bulk work of another.
    batchers = BatcherPool()

    def load_engine(name: str) -> Engine:
        # Other commands check only file sizes. The daemon starts once, so it checks the contents.
        bundles.ensure_member_bundles(resolve_model_directory(name), verify_checksums=True)
        # The speed of a cache hit would tell one client that another had sent the same sentence.
        return server.warm_up_engine(
            options.open_engine(
                options.EngineOptions(name, device, threads, no_cache=True), batchers=batchers
            )
        )

    access = AccessPolicy(host, token, tls_cert, tls_key, tuple(allow_host or ()))
    selected_model = get_chosen_model(model)
    choice = ModelSelection(
        load_engine, str(selected_model or DEFAULT_MODEL), str(selected_model or TYPING_MODEL)
    )
    handlers = RequestHandlers(load_engine(choice.default), selection=choice)
    # The first keystroke should not wait for a load, but nothing is downloaded in advance.
    can_preload = (
        not selected_model
        and bundles.get_bundle_path(resolve_model_directory(TYPING_MODEL)).exists()
    )
    with enable_json_logging():
        asyncio.run(
            server.run_daemon(
                handlers, access, port, http_port, TYPING_MODEL if can_preload else ""
            )
        )
