"""Reading and writing HTTP bodies within size limits and timeouts."""

import asyncio

from aiohttp import web

from segscore.v1.messages import MAX_MESSAGE_BYTES
from segscore_daemon.buffering import EXEMPT_BYTES, Reservation
from segscore_daemon.errors import DeadlineExceededError, PayloadTooLargeError
from segscore_daemon.limits import DaemonLimits

# JSON encodes documents as base64.
MAX_BODY_BYTES = MAX_MESSAGE_BYTES * 4 // 3
_WRITE_BYTES = 2**18
_JSON_HEADERS = {"Cache-Control": "no-store", "Content-Type": "application/json; charset=utf-8"}


def _check_body_size(size: int, max_bytes: int) -> None:
    if size > max_bytes:
        limit = f"{max_bytes / 2**20:.0f} MiB"
        raise PayloadTooLargeError(
            f"the body of at least {size:,} bytes is over the limit of {limit}"
        )


async def _read_chunk(request: web.Request, timeout_seconds: float) -> bytes:
    try:
        async with asyncio.timeout(timeout_seconds):
            return await request.content.readany()
    except TimeoutError:
        raise DeadlineExceededError(
            f"the client sent nothing for {timeout_seconds:g} seconds"
        ) from None


def _build_timeout_error(timeout_seconds: float) -> DeadlineExceededError:
    return DeadlineExceededError(f"the body did not arrive in {timeout_seconds:g} seconds")


async def read_body(
    request: web.Request,
    reservation: Reservation,
    limits: DaemonLimits,
    max_bytes: int = MAX_BODY_BYTES,
) -> bytearray:
    """Grow `reservation` by the bytes received, so that a header alone reserves nothing."""
    _check_body_size(request.content_length or 0, max_bytes)
    reservation.check_capacity(request.content_length or 0)
    body = bytearray()
    try:
        async with asyncio.timeout(limits.upload_timeout_seconds):
            while chunk := await _read_chunk(request, limits.read_timeout_seconds):
                _check_body_size(len(body) + len(chunk), max_bytes)
                reservation.resize(len(body) + len(chunk))
                body += chunk
    except BaseException as error:
        # The traceback would keep `body` alive until the next garbage collection.
        body.clear()
        if isinstance(error, TimeoutError):
            raise _build_timeout_error(limits.upload_timeout_seconds) from None
        raise
    return body


async def preload_body(request: web.Request, timeout_seconds: float) -> None:
    """Fill the cache from which a handler's own `request.read()` returns."""
    try:
        async with asyncio.timeout(timeout_seconds):
            await request.read()
    except TimeoutError:
        raise _build_timeout_error(timeout_seconds) from None


async def send_json(
    request: web.Request, body: bytes, timeout_seconds: float
) -> web.StreamResponse:
    """Abort the connection if the client reads none of `body` for `timeout_seconds`."""
    if len(body) <= EXEMPT_BYTES:
        return web.Response(body=body, headers=_JSON_HEADERS)
    response = web.StreamResponse(headers=_JSON_HEADERS)
    response.content_length = len(body)
    await response.prepare(request)
    try:
        for start in range(0, len(body), _WRITE_BYTES):
            async with asyncio.timeout(timeout_seconds):
                await response.write(body[start : start + _WRITE_BYTES])
    # The status line has been sent, so there is no way to report an error.
    except TimeoutError, ConnectionError:
        if request.transport:
            request.transport.abort()
        raise asyncio.CancelledError from None
    return response
