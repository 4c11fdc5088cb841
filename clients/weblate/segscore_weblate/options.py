"""The SEGSCORE_ settings."""

from dataclasses import dataclass, field, fields
from typing import Self
from urllib.parse import urlsplit


class ScoreUnavailableError(Exception):
    """Scoring failed. Translators see the message, so it contains no address or text."""


def _is_url(url: object) -> bool:
    try:
        parts = urlsplit(str(url))
        has_host = bool(parts.hostname) and parts.port != 0 and "@" not in parts.netloc
        return parts.scheme in ("http", "https") and has_host
    except ValueError:
        return False


@dataclass(frozen=True)
class CheckOptions:
    url: str = "http://127.0.0.1:8551"
    token: str = field(default="", repr=False)
    ca_file: str = ""
    threshold: float = 64
    timeout_seconds: float = 2
    retry_seconds: float = 30

    def __post_init__(self) -> None:
        if not _is_url(self.url):
            raise ScoreUnavailableError(f"SEGSCORE_URL must look like {CheckOptions.url}")
        if not (isinstance(self.token, str) and self.token.isascii() and self.token.isprintable()):
            raise ScoreUnavailableError("SEGSCORE_TOKEN must be printable ASCII")
        if not (isinstance(self.threshold, int | float) and 0 <= self.threshold <= 100):
            raise ScoreUnavailableError("SEGSCORE_THRESHOLD must be a number from 0 to 100")
        for name in ("timeout_seconds", "retry_seconds"):
            if not (isinstance(seconds := getattr(self, name), int | float) and seconds > 0):
                raise ScoreUnavailableError(f"SEGSCORE_{name.upper()} must be a number above 0")

    @classmethod
    def from_settings(cls, settings: object) -> Self:
        values = {
            f.name: getattr(settings, f"SEGSCORE_{f.name.upper()}", None) for f in fields(cls)
        }
        return cls(**{name: value for name, value in values.items() if value is not None})
