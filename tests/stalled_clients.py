"""Clients that stop in the middle of a request to a test's own daemon."""

import socket
import threading
from contextlib import contextmanager, suppress

import grpc

from segscore.v1 import quality_pb2 as wire
from segscore.v1.quality_pb2_grpc import QualityStub


def open_socket(address, timeout_seconds=30):
    host, _, port = address.rpartition(":")
    return socket.create_connection((host, int(port)), timeout_seconds)


def read_until_closed(connection):
    received = bytearray()
    with suppress(ConnectionError):
        while chunk := connection.recv(2**16):
            received += chunk
    return bytes(received)


def start_http_upload(address, sent_bytes, *, chunked=False, timeout_seconds=30):
    """Send all but the last byte of a `Score` body, and return the socket."""
    size = sent_bytes + 1
    framing = (
        f"Transfer-Encoding: chunked\r\n\r\n{size:x}\r\n"
        if chunked
        else f"Content-Length: {size}\r\n\r\n"
    )
    head = f"POST /segscore.v1.Quality/Score HTTP/1.1\r\nHost: {address}\r\n{framing}"
    connection = open_socket(address, timeout_seconds)
    connection.sendall(head.encode() + b" " * sent_bytes)
    return connection


def _forward_bytes(source, destination, max_bytes=float("inf")):
    with suppress(OSError):
        while max_bytes > 0 and (chunk := source.recv(2**16)):
            destination.sendall(chunk)
            max_bytes -= len(chunk)


@contextmanager
def start_grpc_upload(address, sent_bytes):
    """Yield the future of a `Score` call whose proxy stops forwarding after `sent_bytes`."""
    request = wire.ScoreRequest(segments=[{"source": "a" * (sent_bytes + 2**18)}])
    with (
        socket.create_server(("127.0.0.1", 0)) as proxy,
        open_socket(address, None) as upstream,
        grpc.insecure_channel(f"127.0.0.1:{proxy.getsockname()[1]}") as channel,
    ):
        call = QualityStub(channel).Score.future(request)
        del request
        with proxy.accept()[0] as downstream:
            for arguments in ((downstream, upstream, sent_bytes), (upstream, downstream)):
                threading.Thread(target=_forward_bytes, args=arguments, daemon=True).start()
            try:
                yield call
            finally:
                for connection in (downstream, upstream):
                    with suppress(OSError):
                        connection.shutdown(socket.SHUT_RDWR)
