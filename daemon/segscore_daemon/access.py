"""Access control: the listen address, bearer token, TLS and Host header checks."""

import hmac
import ipaddress
import socket
import ssl
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from segscore.errors import InputError


def _parse_ip_address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def is_loopback(host: str) -> bool:
    address = _parse_ip_address(host)
    return address.is_loopback if address else host == "localhost"


@dataclass(frozen=True)
class AccessPolicy:
    host: str = "127.0.0.1"
    token: str | None = field(default=None, repr=False)
    tls_cert: Path | None = None
    tls_key: Path | None = None
    # Additional values accepted in the HTTP Host header.
    allowed_hosts: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not self.token and not is_loopback(self.host):
            raise InputError(
                f"host {self.host} is not a loopback address, so it requires authentication: "
                "set a token with --token or SEGSCORE_TOKEN"
            )
        if self.token and not (self.token.isascii() and self.token.isprintable()):
            raise InputError("the token must be printable ASCII")
        if bool(self.tls_cert) != bool(self.tls_key):
            raise InputError("TLS needs both --tls-cert and --tls-key")
        self.create_tls_context()

    def format_address(self, port: int) -> str:
        return f"[{self.host}]:{port}" if ":" in self.host else f"{self.host}:{port}"

    def create_tls_context(self) -> ssl.SSLContext | None:
        if not self.tls_cert:
            return None
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        try:
            context.load_cert_chain(self.tls_cert, self.tls_key, password="")
        except OSError as error:
            raise InputError(
                f"{self.tls_cert} and {self.tls_key} must be a PEM certificate and its "
                f"unencrypted key: {error}"
            ) from error
        return context

    def is_authorized(self, authorization: str) -> bool:
        received = authorization.encode(errors="replace")
        return not self.token or hmac.compare_digest(received, f"Bearer {self.token}".encode())

    def is_allowed_host(self, host_header: str) -> bool:
        """Whether `host_header` names this machine, which prevents DNS rebinding."""
        try:
            name = urlsplit(f"//{host_header}").hostname or ""
        except ValueError:
            return False
        if is_loopback(name) or name in map(str.lower, self.allowed_hosts):
            return True
        own_names = (self.host.lower(), socket.gethostname().lower())
        return not is_loopback(self.host) and (
            name in own_names or _parse_ip_address(name) is not None
        )
