"""The HTTP listener, with a limit on the number of connections and on their idle time."""

import asyncio
import logging
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, cast

from aiohttp import StreamReader, web

from segscore_daemon.access import AccessPolicy
from segscore_daemon.limits import DaemonLimits

# How long the rest of a rejected body is discarded, so that its sender can read the response.
_LINGER_SECONDS = 10.0


class ConnectionPool:
    """Past its limit, evicts the least recently active connection with no running call."""

    def __init__(self, limits: DaemonLimits) -> None:
        self._limits = limits
        self._transports: OrderedDict[object, asyncio.Transport] = OrderedDict()
        self._request_bodies: dict[object, StreamReader] = {}

    async def start_listener(
        self, runner: web.AppRunner, access: AccessPolicy, port: int
    ) -> asyncio.Server:
        loop, tls_context = asyncio.get_running_loop(), access.create_tls_context()
        # aiohttp would log the bytes of a malformed request.
        silent_logger = logging.Logger("silent", logging.CRITICAL + 1)

        def create_connection() -> _Connection:
            return _Connection(
                self,
                runner.server,
                loop=loop,
                access_log=None,
                logger=silent_logger,
                # It also runs before the first request, and while headers are incomplete.
                keepalive_timeout=self._limits.idle_timeout_seconds,
                lingering_time=min(_LINGER_SECONDS, self._limits.read_timeout_seconds),
            )

        return await loop.create_server(
            create_connection,
            access.host,
            port,
            backlog=128,
            ssl=tls_context,
            ssl_handshake_timeout=self._limits.handshake_timeout_seconds if tls_context else None,
        )

    @contextmanager
    def track_request(self, request: web.Request) -> Iterator[None]:
        """Within the block, protect the connection of `request` once its body has arrived."""
        self._request_bodies[request.protocol] = request.content
        try:
            yield
        finally:
            del self._request_bodies[request.protocol]
            self.record_activity(request.protocol)

    def add_connection(self, connection: object, transport: asyncio.Transport) -> None:
        self._transports[connection] = transport
        if len(self._transports) > self._limits.max_http_connections:
            # If all others run a call, this is `connection` itself.
            evicted = next(other for other in self._transports if not self._is_running(other))
            self._transports.pop(evicted).abort()

    def record_activity(self, connection: object) -> None:
        if connection in self._transports:
            self._transports.move_to_end(connection)

    def remove_connection(self, connection: object) -> None:
        self._transports.pop(connection, None)

    def _is_running(self, connection: object) -> bool:
        body = self._request_bodies.get(connection)
        return body is not None and body.is_eof()


class _Connection(web.RequestHandler):
    def __init__(self, pool: ConnectionPool, server: Any, **options: Any) -> None:
        super().__init__(server, **options)
        self._pool = pool

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self._pool.add_connection(self, cast(asyncio.Transport, transport))

    def data_received(self, data: bytes) -> None:
        self._pool.record_activity(self)
        super().data_received(data)

    def connection_lost(self, exc: BaseException | None) -> None:
        self._pool.remove_connection(self)
        super().connection_lost(exc)
