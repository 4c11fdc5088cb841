"""The port and token of a document's editor page.

The port persists across runs, because the browser stores unsent edits by origin. The
token persists only after a run is killed, so that its tab can reconnect.
"""

import secrets
from pathlib import Path

from segscore_web.storage import JsonLinesLog, write_private_file

ADDRESS_VERSION = 1


class EditorAddress:
    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self._log = JsonLinesLog(directory / "address.jsonl", ADDRESS_VERSION)
        saved_record = next(self._log.read_records(), {})
        self.port: int = saved_record.get("port", 0)
        self.token: str = saved_record.get("token") or secrets.token_urlsafe(32)

    def change_port(self, port: int) -> None:
        """Set `port` and a new token, since the old port's listener may have seen the old one."""
        self.port, self.token = port, secrets.token_urlsafe(32)

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}/#{self._directory.name}/{self.token}"

    def save_address(self) -> None:
        self._log.replace_records([{"port": self.port, "token": self.token}])

    def discard_token(self) -> None:
        self._log.replace_records([{"port": self.port}])

    def write_redirect_page(self) -> Path:
        """Write an owner-only page that redirects to `url`, and return its path.

        This keeps the token off the browser's command line, which other users can read.
        """
        path = self._directory / "open.html"
        page = f'<!DOCTYPE html><meta http-equiv="refresh" content="0;url={self.url}">'
        write_private_file(path, page.encode())
        return path.resolve()
