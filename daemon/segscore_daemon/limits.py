"""Size, queue, connection and time limits. docs/operations.md states the main ones."""

from collections.abc import Sequence
from dataclasses import dataclass

from segscore.errors import InputError
from segscore.segments import Segment
from segscore.v1 import quality_pb2 as wire
from segscore.v1.messages import MAX_MESSAGE_BYTES
from segscore_daemon.errors import PayloadTooLargeError

MAX_DOCUMENT_BYTES = 64 * 2**20
MAX_SCORE_SEGMENTS = 100_000
MAX_EMBED_TEXTS = 4096
# For any other repeated field of a request.
MAX_LIST_ITEMS = 1_000_000


def check_document_size(size: int) -> None:
    if size > MAX_DOCUMENT_BYTES:
        limit = f"{MAX_DOCUMENT_BYTES // 2**20} MiB"
        raise InputError(f"the document of {size:,} bytes is over the limit of {limit}")


def check_response_size(size: int) -> None:
    if size > MAX_MESSAGE_BYTES:
        limit = f"{MAX_MESSAGE_BYTES // 2**20} MiB"
        raise PayloadTooLargeError(
            f"the response of at least {size:,} bytes is over the limit of {limit}: "
            "split the request"
        )


@dataclass(frozen=True, eq=False)
class PriorityQueueConfig:
    """The limits of one request size class. Its own threads prevent starvation by others."""

    name: str
    thread_count: int
    # Counts both running and queued calls.
    max_calls: int
    urgent: bool = False
    weight: int = 1
    max_bytes: int = 128 * 2**20


@dataclass(frozen=True)
class DaemonLimits:
    interactive: PriorityQueueConfig = PriorityQueueConfig(
        "keystroke", thread_count=16, max_calls=256, urgent=True
    )
    small_batch: PriorityQueueConfig = PriorityQueueConfig(
        "screen", thread_count=8, max_calls=128, weight=8
    )
    bulk: PriorityQueueConfig = PriorityQueueConfig("bulk", thread_count=8, max_calls=32)
    max_live_streams: int = 256
    # A response is aborted when its client reads nothing for this long.
    write_timeout_seconds: float = 120.0
    # All messages in transit together. It holds two gRPC messages of the maximum size.
    max_buffered_bytes: int = 2 * MAX_MESSAGE_BYTES
    # For a whole request, and for each read of an HTTP body.
    upload_timeout_seconds: float = 300.0
    read_timeout_seconds: float = 20.0
    # gRPC hides a partial message's size, so after this long it counts as the maximum size.
    slow_upload_seconds: float = 2.0
    handshake_timeout_seconds: float = 10.0
    idle_timeout_seconds: float = 60.0
    # Their sum stays under the usual limit of 1,024 file descriptors.
    max_http_connections: int = 256
    max_grpc_connections: int = 512

    @property
    def queues(self) -> tuple[PriorityQueueConfig, ...]:
        return self.interactive, self.small_batch, self.bulk

    def select_queue_for_segments(
        self, segments: Sequence[wire.Segment | Segment]
    ) -> PriorityQueueConfig:
        if len(segments) > 32:
            return self.bulk
        character_count = sum(len(segment.source) + len(segment.target) for segment in segments)
        if len(segments) == 1 and character_count <= 2000:
            return self.interactive
        return self.small_batch if character_count <= 32_000 else self.bulk

    def select_queue_for_size(self, size: int) -> PriorityQueueConfig:
        return self.small_batch if size <= 32_000 else self.bulk
