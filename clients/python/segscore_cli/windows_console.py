"""Makes the Windows console behave like a POSIX terminal: UTF-8 output, and SIGTERM on closing."""

import ctypes
import io
import signal
import sys
import time

_CTRL_C_EVENT, _CTRL_BREAK_EVENT = 0, 1
# Longer than Windows waits for a handler, which is 5 seconds after the console is closed.
_EXIT_TIMEOUT_SECONDS = 30


def use_utf8_output() -> None:
    """Redirected output would be in the ANSI code page, which cannot encode most languages."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=stream.errors)


def handle_console_event(event: int) -> bool:
    """Raise SIGTERM for any `event` but Ctrl+C. Windows calls this on a thread of its own."""
    if event == _CTRL_C_EVENT:
        return False
    signal.raise_signal(signal.SIGTERM)
    if event != _CTRL_BREAK_EVENT:
        # Windows kills the process when this returns, so the main thread must exit first.
        time.sleep(_EXIT_TIMEOUT_SECONDS)
    return True


if sys.platform == "win32":
    # A global, because the callback must live as long as the process.
    _CALLBACK = ctypes.WINFUNCTYPE(ctypes.c_int, ctypes.c_uint)(handle_console_event)

    def configure_windows_console() -> None:
        use_utf8_output()
        ctypes.windll.kernel32.SetConsoleCtrlHandler(_CALLBACK, True)
