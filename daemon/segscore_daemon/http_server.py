"""The HTTP/JSON server: each unary RPC as POST /segscore.v1.Quality/METHOD.

It also serves LanguageTool's /v2/check and /v2/languages.
"""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, closing, nullcontext
from functools import partial

import grpc
from aiohttp import web
from aiohttp.typedefs import Handler
from google.protobuf import json_format
from google.protobuf.message import Message
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from segscore.errors import DaemonError, InputError
from segscore.v1 import quality_pb2 as wire
from segscore_daemon import languagetool
from segscore_daemon.access import AccessPolicy
from segscore_daemon.errors import (
    RETRY_MS,
    OverloadedError,
    RpcError,
    UnauthenticatedError,
    clear_tracebacks,
    to_rpc_error,
)
from segscore_daemon.grpc_server import SERVICE_NAME, get_request_type
from segscore_daemon.handlers import RequestHandlers, UnaryHandler
from segscore_daemon.http_bodies import MAX_BODY_BYTES, preload_body, read_body, send_json
from segscore_daemon.http_connections import ConnectionPool
from segscore_daemon.prescan import check_json_request
from segscore_daemon.revisions import CURRENT_PEER

StatusCode = grpc.StatusCode
_HTTP_STATUS_BY_CODE = {
    StatusCode.INVALID_ARGUMENT: 400,
    StatusCode.UNAUTHENTICATED: 401,
    StatusCode.PERMISSION_DENIED: 403,
    StatusCode.NOT_FOUND: 404,
    StatusCode.UNIMPLEMENTED: 405,
    StatusCode.DEADLINE_EXCEEDED: 408,
    StatusCode.RESOURCE_EXHAUSTED: 413,
    StatusCode.INTERNAL: 500,
}
_CODE_BY_HTTP_STATUS = {status: code for code, status in _HTTP_STATUS_BY_CODE.items()}
_CONNECTION_POOL_KEY = web.AppKey("connections", ConnectionPool)
# A parse error may quote a value of any length.
_MAX_ERROR_CHARACTERS = 1000
# Larger messages are converted on a thread, so that they do not block the event loop.
_MAX_INLINE_BYTES = 4096
_to_json = partial(
    json_format.MessageToJson,
    preserving_proto_field_name=True,
    always_print_fields_with_no_presence=True,
    indent=None,
    ensure_ascii=False,
)


def _build_error_response(error: RpcError) -> web.Response:
    body = {"code": error.code.name, "message": str(error)}
    if isinstance(error, OverloadedError):
        return web.json_response(body, status=429, headers={"Retry-After": str(RETRY_MS // 1000)})
    response = web.json_response(body, status=_HTTP_STATUS_BY_CODE[error.code])
    if error.code == StatusCode.DEADLINE_EXCEEDED:
        response.force_close()
    return response


def _parse_request(body: bytearray, message_type: type[Message]) -> Message:
    """Parse `body` as `message_type`. Clears `body` first, to lower peak memory."""
    try:
        check_json_request(body, message_type.DESCRIPTOR)
        text = body.decode()
        body.clear()
        return json_format.Parse(text or "{}", message_type())
    except (json_format.ParseError, UnicodeError) as error:
        cause = str(error)[:_MAX_ERROR_CHARACTERS]
        raise InputError(f"the body is not a {message_type.__name__} in JSON: {cause}") from None
    finally:
        body.clear()


def _serialize_response(message: Message) -> bytes:
    if not isinstance(message, wire.ScoreResponse):
        return _to_json(message).encode()
    # One at a time: as dictionaries, all the results together take many times their size.
    results = b", ".join(_to_json(result).encode() for result in message.results)
    return b'{"results": [%b]}' % results


async def _parse_body(body: bytearray, message_type: type[Message]) -> Message:
    if len(body) <= _MAX_INLINE_BYTES:
        return _parse_request(body, message_type)
    parsing = asyncio.get_running_loop().run_in_executor(None, _parse_request, body, message_type)
    try:
        return await asyncio.shield(parsing)
    # The thread cannot be interrupted, so the caller's reservation must last until it ends.
    except asyncio.CancelledError:
        await asyncio.gather(parsing, return_exceptions=True)
        raise


def _create_rpc_handler(
    handlers: RequestHandlers, message_type: type[Message], handler: UnaryHandler
) -> Handler:
    async def receive_request(request: web.Request) -> tuple[Message, int]:
        if 2**20 < (size := request.content_length or 0) <= MAX_BODY_BYTES:
            handlers.scheduler.check_capacity(handlers.limits.bulk, size)
        with handlers.buffers.open_reservation() as reservation:
            body = await read_body(request, reservation, handlers.limits)
            size = len(body)
            return await _parse_body(body, message_type), size

    async def build_response_body(request: web.Request) -> bytes:
        message, size = await receive_request(request)
        response = await handler(message, size)
        is_small = size <= _MAX_INLINE_BYTES and response.ByteSize() <= _MAX_INLINE_BYTES
        return (
            _serialize_response(response)
            if is_small
            else await asyncio.to_thread(_serialize_response, response)
        )

    async def handle_call(request: web.Request) -> web.StreamResponse:
        body = await build_response_body(request)
        with handlers.buffers.open_reservation(len(body)):
            return await send_json(request, body, handlers.limits.write_timeout_seconds)

    return handle_call


def _create_languagetool_routes(handlers: RequestHandlers) -> list[web.RouteDef]:
    limits, scheduler = handlers.limits, handlers.scheduler

    async def check_text(request: web.Request) -> web.StreamResponse:
        with handlers.buffers.open_reservation() as reservation:
            form = await read_body(request, reservation, limits, languagetool.MAX_FORM_BYTES)
            check = await asyncio.to_thread(languagetool.parse_check_request, request.query, form)
        engine = await handlers.engines.get_engine(check.model)
        queue = limits.select_queue_for_segments([check.segment])
        scheduler.check_capacity(queue, len(form))
        with scheduler.admit_call(engine, queue, len(form)) as scoped_engine:
            async with scheduler.acquire_slot(queue, [check.segment]):
                body = await scoped_engine.run_task(
                    partial(languagetool.build_check_response, scoped_engine, check)
                )
        with handlers.buffers.open_reservation(len(body)):
            return await send_json(request, body, limits.write_timeout_seconds)

    async def list_languages(request: web.Request) -> web.StreamResponse:
        languages = handlers.engines.default_engine.info().languages
        body = await asyncio.to_thread(languagetool.build_languages_response, languages)
        return await send_json(request, body, limits.write_timeout_seconds)

    return [
        web.post("/v2/check", check_text, name="LanguageToolCheck"),
        web.get("/v2/languages", list_languages, name="LanguageToolLanguages"),
    ]


def create_http_app(
    handlers: RequestHandlers,
    access: AccessPolicy,
    public_routes: Mapping[str, Handler] | None = None,
) -> web.Application:
    """Build the application. `public_routes` maps GET paths to handlers that need no token.

    The Host and Origin checks apply to those too.
    """
    pages, connections = public_routes or {}, ConnectionPool(handlers.limits)

    async def handle_if_authorized(request: web.Request, handler: Handler) -> web.StreamResponse:
        own_origin = f"{request.scheme}://{request.host}"
        if not access.is_allowed_host(request.host):
            raise RpcError(
                StatusCode.PERMISSION_DENIED, "Host is not allowed: see serve --allow-host"
            )
        if request.headers.get("Origin", own_origin) != own_origin:
            raise RpcError(StatusCode.PERMISSION_DENIED, f"Origin must be absent or {own_origin}")
        is_authorized = access.is_authorized(request.headers.get("Authorization", ""))
        if not is_authorized and request.match_info.handler not in pages.values():
            raise UnauthenticatedError
        is_call = bool(request.match_info.route.name)
        try:
            # Routes that the caller adds to the application read their bodies with no timeout.
            if request.method == "POST" and request.match_info.route.resource and not is_call:
                await preload_body(request, handlers.limits.read_timeout_seconds)
            with connections.track_request(request):
                return await handler(request)
        except web.HTTPClientError as error:
            code = _CODE_BY_HTTP_STATUS.get(error.status, StatusCode.INVALID_ARGUMENT)
            raise RpcError(code, error.text or error.reason) from None
        # The client disconnected during the upload.
        except ConnectionResetError:
            raise asyncio.CancelledError from None

    @web.middleware
    async def handle_request(request: web.Request, handler: Handler) -> web.StreamResponse:
        method = request.match_info.route.name
        CURRENT_PEER.set(request.remote or "")
        try:
            with handlers.metrics.observe_call("http", method) if method else nullcontext():
                return await handle_if_authorized(request, handler)
        except Exception as error:
            clear_tracebacks(error)
            return _build_error_response(to_rpc_error(error))

    async def get_metrics(request: web.Request) -> web.Response:
        body = generate_latest(handlers.metrics.registry)
        return web.Response(body=body, headers={"Content-Type": CONTENT_TYPE_LATEST})

    app = web.Application(middlewares=[handle_request], client_max_size=MAX_BODY_BYTES)
    app[_CONNECTION_POOL_KEY] = connections
    for name, handler in handlers.get_unary_handlers().items():
        rpc_handler = _create_rpc_handler(handlers, get_request_type(name), handler)
        app.router.add_post(f"/{SERVICE_NAME}/{name}", rpc_handler, name=name)
    app.add_routes(_create_languagetool_routes(handlers))
    app.router.add_get("/metrics", get_metrics)
    app.add_routes(web.get(path, page) for path, page in pages.items())
    return app


@asynccontextmanager
async def serve_http(
    app: web.Application, access: AccessPolicy, port: int, grace_seconds: float
) -> AsyncIterator[int]:
    """Serve `app`, from `create_http_app`, within the block, and yield the bound port.

    On exit, running calls have `grace_seconds` to finish.
    """
    # aiohttp waits for `shutdown_timeout` twice before it cancels a call.
    runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=grace_seconds / 2)
    await runner.setup()
    try:
        try:
            listener = await app[_CONNECTION_POOL_KEY].start_listener(runner, access, port)
        except OSError as error:
            address = access.format_address(port)
            raise DaemonError(f"cannot listen on {address}: is the port in use?") from error
        with closing(listener):
            yield listener.sockets[0].getsockname()[1]
    finally:
        await runner.cleanup()
