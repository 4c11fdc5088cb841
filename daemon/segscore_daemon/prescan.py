"""Limits that are checked on a request's bytes, before it is parsed.

Parsing a list of millions of items takes seconds and gigabytes. A scan builds no message and stops
at the first item past the limit. It also stops at a syntax error, which the parser then reports.
"""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from segscore.v1 import quality_pb2 as wire
from segscore_daemon.errors import PayloadTooLargeError
from segscore_daemon.limits import (
    MAX_DOCUMENT_BYTES,
    MAX_EMBED_TEXTS,
    MAX_LIST_ITEMS,
    MAX_SCORE_SEGMENTS,
    check_document_size,
)

_MAX_ITEMS = {
    (wire.ScoreRequest.DESCRIPTOR.full_name, "segments"): MAX_SCORE_SEGMENTS,
    (wire.EmbedRequest.DESCRIPTOR.full_name, "texts"): MAX_EMBED_TEXTS,
}
# In either encoding an item takes at least two bytes.
MIN_SCANNED_BYTES = 2 * min(_MAX_ITEMS.values())

_VARINT, _LENGTH_DELIMITED = 0, 2
_FIXED_BYTES_BY_WIRE_TYPE = {1: 8, 5: 4}
_JSON_KEY = re.compile(r'\s*[{,]\s*(?=")')
_JSON_COLON = re.compile(r"\s*:\s*")
_JSON_ITEM = re.compile(r"\s*+[\[,]\s*+(?!\])")
_JSON_LIST_END = re.compile(r"\s*(?:\[\s*)?\]")
_JSON_CONTENT = re.compile(rb'"content"\s*:\s*"')


def _check_item_counts(descriptor: Any, field_names: Iterable[str]) -> None:
    """`field_names` has one entry for each item of each field of the request."""
    counts: Counter[str] = Counter()
    limits = {
        name: limit
        for (message_name, name), limit in _MAX_ITEMS.items()
        if message_name == descriptor.full_name
    }
    # Both scans raise these on malformed input.
    with suppress(ValueError, LookupError, RecursionError):
        for name in field_names:
            counts[name] += 1
            if counts[name] > (limit := limits.get(name, MAX_LIST_ITEMS)):
                raise PayloadTooLargeError(f"a call may have at most {limit:,} {name}")


def _read_varint(data: bytes, offset: int) -> tuple[int, int]:
    """Return the varint at `offset`, and the offset after it."""
    if data[offset] < 0x80:
        return data[offset], offset + 1
    value = 0
    for index in range(10):
        value |= (data[offset + index] & 0x7F) << 7 * index
        if data[offset + index] < 0x80:
            return value, offset + index + 1
    raise ValueError("the varint has more than 10 bytes")


def _scan_protobuf_fields(data: bytes, descriptor: Any) -> Iterator[str]:
    names, offset = {field.number: _get_item_name(field) for field in descriptor.fields}, 0
    while offset < len(data):
        tag, offset = _read_varint(data, offset)
        if (wire_type := tag & 7) in (_VARINT, _LENGTH_DELIMITED):
            value, offset = _read_varint(data, offset)
            offset += value if wire_type == _LENGTH_DELIMITED else 0
        else:
            offset += _FIXED_BYTES_BY_WIRE_TYPE[wire_type]
        yield names.get(tag >> 3, "unknown fields")


def _scan_json_fields(text: str, descriptor: Any) -> Iterator[str]:
    names = {
        key: _get_item_name(field)
        for field in descriptor.fields
        for key in (field.name, field.json_name)
    }
    decode_value, offset = json.JSONDecoder().raw_decode, 0
    while key_start := _JSON_KEY.match(text, offset):
        key, offset = decode_value(text, key_start.end())
        if not (colon := _JSON_COLON.match(text, offset)):
            return
        name, offset = names.get(key, "unknown fields"), colon.end()
        if not text.startswith("[", offset):
            offset = decode_value(text, offset)[1]
            yield name
            continue
        while item_start := _JSON_ITEM.match(text, offset):
            offset = decode_value(text, item_start.end())[1]
            yield name
        if not (list_end := _JSON_LIST_END.match(text, offset)):
            return
        offset = list_end.end()


def _get_item_name(field: Any) -> str:
    return "glossary terms" if field.name == "glossary" else str(field.name)


def _check_base64_documents(body: bytearray) -> None:
    for match in _JSON_CONTENT.finditer(body):
        start, end = match.end(), body.find(b'"', match.end())
        # An escape sequence is longer than its character, so such a string is left to the parser.
        if end > start and body.find(b"\\", start, end) < 0:
            check_document_size((end - start - body.count(b"=", end - 2, end)) * 3 // 4)


def check_protobuf_request(data: bytes, descriptor: Any) -> None:
    """Raise if `data`, a serialized message of type `descriptor`, is over a limit."""
    _check_item_counts(descriptor, _scan_protobuf_fields(data, descriptor))


def check_json_request(body: bytearray, descriptor: Any) -> None:
    """Raise if `body`, a message of type `descriptor` in JSON, is over a limit."""
    if len(body) > MAX_DOCUMENT_BYTES:
        _check_base64_documents(body)
    if body.count(b",") >= min(_MAX_ITEMS.values()):
        # JSON's syntax is ASCII. Decoded as UTF-8, one emoji would quadruple the string's size.
        _check_item_counts(descriptor, _scan_json_fields(body.decode("latin-1"), descriptor))
