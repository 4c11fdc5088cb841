"""JSON Lines logging to standard error. It never includes request text.

Only a model's first build and a failure to start print plain text instead.
"""

import json
import logging
import os
import queue
import sys
import threading
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

logger = logging.getLogger("segscore")

_MAX_QUEUED_LINES = 10_000
_FLUSH_TIMEOUT_SECONDS = 1.0


def log_event(name: str, message: str, level: int = logging.INFO, **fields: object) -> None:
    logger.log(level, message, extra={"fields": {"event": name, **fields}})


def _show_warning(
    _: object, category: type[Warning], filename: str, line: int, *__: object
) -> None:
    log_event("library", f"A {category.__name__} at {filename}:{line}", logging.WARNING)


class JsonLinesFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, object] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat("T", "milliseconds"),
            "level": record.levelname.lower(),
        }
        # Library and exception messages may quote a request, so only their location is logged.
        if record.name == logger.name:
            line |= {**getattr(record, "fields", {}), "message": record.getMessage()}
        else:
            location = f"{record.name} at {record.filename}:{record.lineno}"
            line |= {"event": "library", "message": f"A message from {location}"}
        if record.exc_info and (error := record.exc_info[1]):
            frames = traceback.extract_tb(error.__traceback__)
            line["error"] = type(error).__name__
            line["stack"] = [f"{frame.filename}:{frame.lineno}" for frame in frames]
        return json.dumps(line)


class _NonBlockingHandler(logging.Handler):
    """Drops lines, instead of blocking calls, when standard error is not being read."""

    def __init__(self) -> None:
        super().__init__()
        self._lines: queue.Queue[str | None] = queue.Queue(_MAX_QUEUED_LINES)
        self._writer = threading.Thread(target=self._write_lines, daemon=True)
        self._writer.start()

    def emit(self, record: logging.LogRecord) -> None:
        with suppress(queue.Full):
            self._lines.put_nowait(self.format(record))

    def stop_writer(self) -> None:
        with suppress(queue.Full):
            self._lines.put_nowait(None)
        self._writer.join(_FLUSH_TIMEOUT_SECONDS)

    def _write_lines(self) -> None:
        for line in iter(self._lines.get, None):
            with suppress(OSError):
                os.write(sys.stderr.fileno(), f"{line}\n".encode())


@contextmanager
def enable_json_logging() -> Iterator[None]:
    handler = _NonBlockingHandler()
    handler.setFormatter(JsonLinesFormatter())
    logging.root.addHandler(handler)
    warnings.showwarning = _show_warning  # type: ignore[assignment]
    logger.setLevel(logging.INFO)
    try:
        yield
    finally:
        handler.stop_writer()
