"""The gRPC server, with standard health checks and reflection."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable
from contextlib import aclosing, asynccontextmanager
from functools import cache, partial
from typing import Any

import grpc
from google.protobuf.message import DecodeError, Message
from google.protobuf.message_factory import GetMessageClass
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from segscore.errors import DaemonError, InputError
from segscore.v1 import quality_pb2 as wire
from segscore.v1.messages import CHANNEL_OPTIONS, MAX_MESSAGE_BYTES, RETRY_AFTER_KEY
from segscore_daemon.access import AccessPolicy
from segscore_daemon.buffering import wait_for_uncounted_upload
from segscore_daemon.errors import (
    RETRY_MS,
    DeadlineExceededError,
    OverloadedError,
    RpcError,
    UnauthenticatedError,
    clear_tracebacks,
)
from segscore_daemon.handlers import RequestHandlers, UnaryHandler
from segscore_daemon.limits import DaemonLimits, check_response_size
from segscore_daemon.prescan import MIN_SCANNED_BYTES, check_protobuf_request
from segscore_daemon.revisions import CURRENT_PEER

_SERVICE_DESCRIPTOR = wire.DESCRIPTOR.services_by_name["Quality"]
SERVICE_NAME = _SERVICE_DESCRIPTOR.full_name
RpcContext = grpc.aio.ServicerContext[Any, Any]
RpcHandler = Callable[[Any, RpcContext], Awaitable[bytes | None]]
_SERVER_OPTIONS = (
    *CHANNEL_OPTIONS,
    # With gRPC's default, a second daemon could bind the same port and get half the calls.
    ("grpc.so_reuseport", 0),
    # Allows the keepalive ping interval of `segscore_client`.
    ("grpc.http2.min_ping_interval_without_data_ms", 5000),
)
# The client's deadline timer may cancel the call just before the server's expires.
_DEADLINE_SLACK_SECONDS = 0.05


@cache
def get_request_type(method: str) -> type[Message]:
    return GetMessageClass(_SERVICE_DESCRIPTOR.methods_by_name[method].input_type)


def _is_deadline_expired(context: RpcContext) -> bool:
    remaining_seconds = context.time_remaining()
    return remaining_seconds is not None and remaining_seconds < _DEADLINE_SLACK_SECONDS


def _build_options(limits: DaemonLimits) -> tuple[tuple[str, int], ...]:
    return (
        *_SERVER_OPTIONS,
        ("grpc.max_allowed_incoming_connections", limits.max_grpc_connections),
        ("grpc.server_handshake_timeout_ms", round(limits.handshake_timeout_seconds * 1000)),
        ("grpc.max_connection_idle_ms", round(limits.idle_timeout_seconds * 1000)),
    )


async def _parse_request(method: str, payload: bytes) -> Any:
    message_type = get_request_type(method)
    if len(payload) >= MIN_SCANNED_BYTES:
        await asyncio.to_thread(check_protobuf_request, payload, message_type.DESCRIPTOR)
    try:
        return message_type.FromString(payload)
    except DecodeError:
        raise InputError(f"the request is not a {message_type.__name__}") from None


def _serialize_response(response: Message) -> bytes:
    payload = response.SerializeToString()
    check_response_size(len(payload))
    return payload


class _QualityService:
    def __init__(self, handlers: RequestHandlers, access: AccessPolicy) -> None:
        self._handlers, self._access = handlers, access

    def build_method_handlers(self) -> dict[str, grpc.RpcMethodHandler[Any, Any]]:
        """Messages pass as bytes, so that their size is known and the token is checked first.

        A single request is declared as a stream, which is the same on the wire. Otherwise gRPC
        would buffer it before the handler starts, with no token check and no timeout.
        """
        rpc_handlers: dict[str, tuple[Callable[..., Any], RpcHandler]] = {
            name: (grpc.stream_unary_rpc_method_handler, partial(self._handle_unary, name, handler))
            for name, handler in self._handlers.get_unary_handlers().items()
        }
        rpc_handlers["ScoreDocument"] = grpc.stream_stream_rpc_method_handler, self._score_document
        rpc_handlers["ScoreLive"] = grpc.stream_stream_rpc_method_handler, self._score_live
        return {
            name: create_handler(self._wrap_handler(name, rpc_handler))
            for name, (create_handler, rpc_handler) in rpc_handlers.items()
        }

    def _wrap_handler(self, method: str, rpc_handler: RpcHandler) -> RpcHandler:
        """Add authentication, metrics and error reporting to `rpc_handler`."""

        async def handle_call(request: Any, context: RpcContext) -> bytes | None:
            metadata: dict[str, Any] = dict(context.invocation_metadata() or ())
            CURRENT_PEER.set(context.peer())
            try:
                with self._handlers.metrics.observe_call(
                    "grpc", method, partial(_is_deadline_expired, context)
                ):
                    if not self._access.is_authorized(metadata.get("authorization", "")):
                        raise UnauthenticatedError
                    return await rpc_handler(request, context)
            except RpcError as error:
                clear_tracebacks(error)
                code, message = error.code, str(error)
                trailing_metadata = (
                    ((RETRY_AFTER_KEY, str(RETRY_MS)),)
                    if isinstance(error, OverloadedError)
                    else ()
                )
            # Unlike `abort`, this does not wait for a client that has stopped reading.
            context.set_code(code)
            context.set_details(message)
            context.set_trailing_metadata(trailing_metadata)
            return None

        return handle_call

    async def _receive_request(self, method: str, context: RpcContext) -> tuple[Any, int]:
        """Return the one request of `method`, and its size in bytes."""
        limits = self._handlers.limits
        read_task = asyncio.create_task(context.read())
        try:
            await wait_for_uncounted_upload(read_task, limits.slow_upload_seconds)
            if not read_task.done():
                with self._handlers.buffers.open_reservation() as reservation:
                    reservation.resize(MAX_MESSAGE_BYTES)
                    timeout_seconds = limits.upload_timeout_seconds
                    await asyncio.wait([read_task], timeout=timeout_seconds)
                if not read_task.done():
                    raise DeadlineExceededError(
                        f"the request did not arrive in {timeout_seconds:g} seconds"
                    )
        finally:
            read_task.cancel()
        if not isinstance(payload := read_task.result(), bytes):
            raise InputError(f"the call ended without a {get_request_type(method).__name__}")
        return await _parse_request(method, payload), len(payload)

    async def _handle_unary(
        self, method: str, handler: UnaryHandler, _: object, context: RpcContext
    ) -> bytes:
        return _serialize_response(await handler(*await self._receive_request(method, context)))

    async def _score_document(self, _: object, context: RpcContext) -> None:
        responses = self._handlers.score_document(
            *await self._receive_request("ScoreDocument", context)
        )
        await self._send_responses(responses, context)

    async def _score_live(self, payloads: AsyncIterator[bytes], context: RpcContext) -> None:
        async def parse_requests() -> AsyncIterator[wire.LiveRequest]:
            async for payload in payloads:
                yield await _parse_request("ScoreLive", payload)

        await self._send_responses(self._handlers.score_live(parse_requests()), context)

    async def _send_responses(
        self, responses: AsyncGenerator[Message], context: RpcContext
    ) -> None:
        timeout_seconds = self._handlers.limits.write_timeout_seconds
        async with aclosing(responses):
            async for response in responses:
                try:
                    async with asyncio.timeout(timeout_seconds):
                        await context.write(_serialize_response(response))
                except TimeoutError:
                    raise DeadlineExceededError(
                        f"the client read nothing for {timeout_seconds:g} seconds"
                    ) from None
                # gRPC raises this when the client has disconnected.
                except grpc.aio.InternalError:
                    raise asyncio.CancelledError from None


@asynccontextmanager
async def serve_grpc(
    handlers: RequestHandlers, access: AccessPolicy, port: int, grace_seconds: float
) -> AsyncIterator[int]:
    """Serve on `port` within the block, and yield the bound port.

    On exit, running calls have `grace_seconds` to finish.
    """
    server = grpc.aio.server(options=_build_options(handlers.limits))
    service = grpc.method_handlers_generic_handler(
        SERVICE_NAME, _QualityService(handlers, access).build_method_handlers()
    )
    server.add_generic_rpc_handlers([service])
    health_servicer = health.aio.HealthServicer()
    health_pb2_grpc.add_HealthServicer_to_server(health_servicer, server)
    await health_servicer.set(SERVICE_NAME, health_pb2.HealthCheckResponse.SERVING)
    reflection.enable_server_reflection(
        (SERVICE_NAME, health.SERVICE_NAME, reflection.SERVICE_NAME), server
    )
    address = access.format_address(port)
    try:
        if access.tls_cert and access.tls_key:
            key_and_certificate = access.tls_key.read_bytes(), access.tls_cert.read_bytes()
            port = server.add_secure_port(
                address, grpc.ssl_server_credentials([key_and_certificate])
            )
        else:
            port = server.add_insecure_port(address)
    except RuntimeError as error:
        raise DaemonError(f"cannot listen on {address}: is the port in use?") from error
    await server.start()
    try:
        yield port
    finally:
        await health_servicer.enter_graceful_shutdown()
        await server.stop(grace_seconds)
