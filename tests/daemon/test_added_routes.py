"""Routes that the editor adds to the daemon's HTTP application."""

import asyncio
from types import SimpleNamespace

import pytest
from aiohttp import web

from segscore_daemon.access import AccessPolicy
from segscore_daemon.handlers import RequestHandlers
from segscore_daemon.http_server import create_http_app, serve_http
from segscore_daemon.limits import DaemonLimits


async def handle_echo(request):
    return web.Response(body=await request.read())


async def post_to_added_route(body):
    engine = SimpleNamespace(info=lambda: SimpleNamespace(signature="mock"))
    app = create_http_app(
        RequestHandlers(engine, DaemonLimits(read_timeout_seconds=0.2)), AccessPolicy()
    )
    app.router.add_post("/echo", handle_echo)
    async with serve_http(app, AccessPolicy(), 0, 1) as port, asyncio.timeout(30):
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        writer.write(b"POST /echo HTTP/1.0\r\nHost: localhost\r\nContent-Length: 4\r\n\r\n" + body)
        response = await reader.read()
        writer.close()
        return response


@pytest.mark.parametrize(
    ("body", "expected_status", "expected_text"),
    [(b"ping", b"200", b"ping"), (b"pi", b"408", b"did not arrive")],
)
def test_an_added_route_gets_its_body_or_times_out(body, expected_status, expected_text):
    response = asyncio.run(post_to_added_route(body))
    assert response.split()[1] == expected_status and expected_text in response
