"""Conversions between the library's dataclasses and the proto messages of equal fields."""

from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import Any, get_args, get_type_hints

from google.protobuf.message import Message

from segscore.checks.glossary import Glossary, Term
from segscore.engine import Engine
from segscore.results import Result, as_dict
from segscore.segments import Segment
from segscore.v1 import quality_pb2

# The maximum document size of 64 MiB, plus 1 MiB for the other fields.
MAX_MESSAGE_BYTES = 65 * 2**20
CHANNEL_OPTIONS = (
    ("grpc.max_receive_message_length", MAX_MESSAGE_BYTES),
    ("grpc.max_send_message_length", MAX_MESSAGE_BYTES),
    # Keepalive pings detect a peer that disappeared without closing the connection.
    ("grpc.keepalive_time_ms", 20_000),
    ("grpc.keepalive_timeout_ms", 20_000),
    ("grpc.http2.ping_timeout_ms", 20_000),
    ("grpc.http2.max_pings_without_data", 0),
)
# Trailing metadata of a call that an overloaded daemon rejected: the milliseconds to wait.
RETRY_AFTER_KEY = "retry-after-ms"


@cache
def _describe_fields(record: Any, message: Any) -> list[tuple[str, Any, bool, bool]]:
    hints = get_type_hints(record)
    return [
        (
            field.name,
            # The record within `tuple[Record, ...]` or `Record | None`.
            field.message_type and next(iter(get_args(hints[field.name])), hints[field.name]),
            field.is_repeated,
            field.has_presence,
        )
        for field in message.DESCRIPTOR.fields
    ]


def from_message[Record](record: type[Record], message: Message) -> Record:
    """Convert `message` to the dataclass `record`. The inverse is `Message(**as_dict(x))`."""
    values: dict[str, Any] = {}
    kinds: Any = record, type(message)
    for name, nested, repeated, optional in _describe_fields(*kinds):
        value = getattr(message, name)
        if repeated:
            value = tuple(from_message(nested, item) for item in value) if nested else tuple(value)
        elif optional and not message.HasField(name):
            value = None
        elif nested:
            value = from_message(nested, value)
        values[name] = value
    return record(**values)


def build_score_request(
    segments: Iterable[Segment],
    attention: bool,
    terms: Iterable[quality_pb2.Term],
    model: str = "",
    typing: bool = False,
) -> quality_pb2.ScoreRequest:
    messages = (quality_pb2.Segment(**as_dict(segment)) for segment in segments)
    return quality_pb2.ScoreRequest(
        segments=messages, attention=attention, glossary=terms, model=model, typing=typing
    )


def run_score_request(engine: Engine, request: quality_pb2.ScoreRequest) -> Iterator[Result]:
    segments = (from_message(Segment, segment) for segment in request.segments)
    glossary = decode_glossary(request.glossary)
    return engine.stream(segments, attention=request.attention, glossary=glossary)


def decode_results(response: quality_pb2.ScoreResponse) -> Iterator[Result]:
    return (from_message(Result, result) for result in response.results)


def encode_glossary(glossary: Glossary | None) -> list[quality_pb2.Term]:
    return [quality_pb2.Term(**as_dict(term)) for term in glossary.terms] if glossary else []


# A client sends the same glossary with every call, and converting and indexing it is slow.
@lru_cache(maxsize=4)
def _parse_glossary(terms: bytes) -> Glossary:
    messages = quality_pb2.ScoreRequest.FromString(terms).glossary
    return Glossary(from_message(Term, term) for term in messages)


def decode_glossary(terms: Iterable[quality_pb2.Term]) -> Glossary | None:
    packed = quality_pb2.ScoreRequest(glossary=terms).SerializeToString()
    return _parse_glossary(packed) if packed else None
