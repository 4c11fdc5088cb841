"""Prometheus metrics and per-call log events. No label value comes from a client."""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import prometheus_client as prometheus
from grpc import StatusCode

from segscore_daemon.errors import to_rpc_error
from segscore_daemon.logs import log_event

# Faster successful calls are counted but not logged, to limit the log volume.
SLOW_CALL_SECONDS = 1.0
_LATENCY_BUCKETS = (0.005, 0.01, 0.02, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60, 600)


class DaemonMetrics:
    def __init__(self) -> None:
        registry = self.registry = prometheus.CollectorRegistry()
        prometheus.ProcessCollector(registry=registry)
        self.calls = prometheus.Counter(
            "segscore_calls",
            "Calls that have ended.",
            ["face", "method", "code"],
            registry=registry,
        )
        self.call_seconds = prometheus.Histogram(
            "segscore_call_seconds",
            "From admission to the end, for each call and each edit of a live stream.",
            ["lane"],
            buckets=_LATENCY_BUCKETS,
            registry=registry,
        )
        self.admitted_calls = prometheus.Gauge(
            "segscore_admitted_calls", "Calls running or waiting.", ["lane"], registry=registry
        )
        self.live_streams = prometheus.Gauge(
            "segscore_live_streams", "Open live streams.", registry=registry
        )
        self.segments = prometheus.Counter(
            "segscore_segments", "Segments scored.", ["lane"], registry=registry
        )
        self.model = prometheus.Info("segscore_model", "The model in use.", registry=registry)
        self.model_swaps = prometheus.Counter(
            "segscore_model_swaps", "Requests to reload the model.", ["outcome"], registry=registry
        )

    @contextmanager
    def observe_call(
        self, transport: str, method: str, is_expired: Callable[[], bool] = lambda: False
    ) -> Iterator[None]:
        """Count and log a call of `method`. Exceptions leave the block as `RpcError`."""
        start, code = time.monotonic(), StatusCode.OK
        try:
            yield
        except asyncio.CancelledError:
            code = StatusCode.DEADLINE_EXCEEDED if is_expired() else StatusCode.CANCELLED
            raise
        except Exception as error:
            rpc_error = to_rpc_error(error)
            code = rpc_error.code
            raise rpc_error from None
        finally:
            seconds = round(time.monotonic() - start, 3)
            self.calls.labels(transport, method, code.name).inc()
            if code != StatusCode.OK or seconds >= SLOW_CALL_SECONDS:
                message = f"{method} ended with {code.name}"
                log_event(
                    "call", message, face=transport, method=method, code=code.name, seconds=seconds
                )
