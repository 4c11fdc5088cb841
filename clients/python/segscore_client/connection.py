"""The gRPC channel to one or more daemons, its retry policy, and error conversion."""

import os
import random
import socket
import time
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import grpc

from segscore.errors import DaemonError, InputError
from segscore.v1.messages import CHANNEL_OPTIONS, RETRY_AFTER_KEY

_CLIENT_CHANNEL_OPTIONS = (
    *CHANNEL_OPTIONS,
    # Text goes to the daemon that the user named, never through a proxy from the environment.
    ("grpc.enable_http_proxy", 0),
    ("grpc.max_reconnect_backoff_ms", 2000),
    ("grpc.lb_policy_name", "round_robin"),
)
_MAX_UNAVAILABLE_RETRIES, _UNAVAILABLE_DELAY_SECONDS = 4, 0.05


def _resolve_target(daemons: list[str]) -> str:
    """Resolve `daemons` to one gRPC target, which lists only IP addresses of one family."""
    addresses = []
    for daemon in daemons:
        try:
            parts = urlsplit(f"//{daemon}")
            if not (parts.hostname and parts.port):
                raise ValueError
            bracketed = daemon.startswith("[")
            addresses.append(
                daemon if bracketed else f"{socket.gethostbyname(parts.hostname)}:{parts.port}"
            )
        except ValueError:
            raise InputError(f"each daemon in a list must be HOST:PORT, not {daemon!r}") from None
        except OSError as error:
            raise DaemonError(f"cannot find the daemon {daemon}: {error}") from None
    families = {"ipv6" if address.startswith("[") else "ipv4" for address in addresses}
    if len(families) > 1:
        raise InputError("the daemons in a list must be all IPv6 addresses, or none")
    return f"{families.pop()}:{','.join(addresses)}"


def open_channel(address: str, tls_ca: str | os.PathLike[str] | None) -> grpc.Channel:
    if address.startswith(("http://", "https://")):
        raise InputError(f"{address} is an HTTP address: give the daemon's gRPC HOST:PORT")
    daemons = [
        part.strip().removeprefix("grpcs://").removeprefix("grpc://") for part in address.split(",")
    ]
    target, options = daemons[0], list(_CLIENT_CHANNEL_OPTIONS)
    if len(daemons) > 1:
        target = _resolve_target(daemons)
        # The host name that every daemon's certificate must contain.
        options.append(("grpc.default_authority", daemons[0]))
    if tls_ca or "grpcs://" in address:
        credentials = grpc.ssl_channel_credentials(Path(tls_ca).read_bytes() if tls_ca else None)
        return grpc.secure_channel(target, credentials, options)
    return grpc.insecure_channel(target, options)


def _is_daemon_unavailable(error: grpc.RpcError) -> bool:
    # A daemon that is shutting down cancels incoming calls. A local cancellation has other details.
    cancelled = error.code() == grpc.StatusCode.CANCELLED and error.details() == "CANCELLED"
    return cancelled or error.code() == grpc.StatusCode.UNAVAILABLE


def convert_rpc_error(error: grpc.RpcError, address: str) -> Exception:
    code, details = error.code(), error.details()
    if code == grpc.StatusCode.INVALID_ARGUMENT:
        return InputError(details)
    if _is_daemon_unavailable(error):
        return DaemonError(
            f"no daemon answers at {address}: it has stopped, or was never reached. "
            f"If it is running, is this its gRPC port, and does it need --tls-ca? ({details})"
        )
    return DaemonError(f"the daemon at {address}: {details} ({code.name})")


class RetryPolicy:
    """The retry state of one call. Daemons are stateless, so any of them can take a retry.

    gRPC's own retries stop after five attempts, and once a stream has begun.
    """

    def __init__(self, address: str, timeout_seconds: float) -> None:
        self._address, self._deadline = address, time.monotonic() + timeout_seconds
        self._unavailable_count = 0

    def wait_or_raise(self, error: grpc.RpcError) -> None:
        metadata: Any = error.trailing_metadata()
        hints = dict(metadata or ())
        if RETRY_AFTER_KEY in hints and time.monotonic() < self._deadline:
            time.sleep(int(hints[RETRY_AFTER_KEY]) / 1000 * random.uniform(0.2, 1))
        elif _is_daemon_unavailable(error) and self._unavailable_count < _MAX_UNAVAILABLE_RETRIES:
            self._unavailable_count += 1
            time.sleep(_UNAVAILABLE_DELAY_SECONDS)
        else:
            raise convert_rpc_error(error, self._address) from None
