"""Exit statuses, and the status, error and progress output on standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

EXIT_GATE_FAILED = 1
EXIT_BAD_INPUT = 2
# What a shell reports for SIGPIPE and SIGTERM.
EXIT_PIPE_CLOSED, EXIT_TERMINATED = 141, 143

# A smaller job finishes before its progress bar could be read.
MIN_PROGRESS_BAR_TOTAL = 50
# The interval between progress lines when standard error is not a terminal.
LOG_INTERVAL_SECONDS = 15


def print_status(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def print_error(error: Exception) -> None:
    if isinstance(error, OSError) and error.filename:
        print_status(f"segscore: {error.filename}: {error.strerror}")
    else:
        print_status(f"segscore: {error}")


@contextmanager
def track_progress(
    unit: str, *, show_bar: bool = True
) -> Iterator[Callable[[str, int, int], None]]:
    """Yield a callback `(label, done, total)`. A `total` of 0 shows only the label.

    Draws a bar if `show_bar` is set and standard error is a terminal; otherwise logs lines.
    """
    if show_bar and sys.stderr.isatty():
        with _show_progress_bar(unit) as update:
            yield update
        return
    last_log_time = 0.0

    def log_progress(label: str, done: int, total: int) -> None:
        nonlocal last_log_time
        last_log_time = last_log_time or time.monotonic()
        if not total:
            print_status(f"{label}...")
        elif time.monotonic() - last_log_time > LOG_INTERVAL_SECONDS:
            last_log_time = time.monotonic()
            print_status(f"{label}: {done:,} of {total:,} {unit}")

    yield log_progress


@contextmanager
def _show_progress_bar(unit: str) -> Iterator[Callable[[str, int, int], None]]:
    from rich import progress as bars
    from rich.console import Console

    bar = bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TextColumn(unit),
        bars.TimeElapsedColumn(),
        bars.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
    )
    task = bar.add_task("", total=None)

    def update_bar(label: str, done: int, total: int) -> None:
        bar.update(task, description=label, completed=done, total=total or None)
        if not total or total >= MIN_PROGRESS_BAR_TOTAL:
            bar.start()

    try:
        yield update_bar
    finally:
        if bar.live.is_started:
            bar.stop()
