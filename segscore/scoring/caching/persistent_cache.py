"""Looks results and embeddings up in the store, and computes and stores only the misses.

It holds whole results rather than the network's outputs, because the checks and postprocessing
alone would take more than a twentieth of a first run. What depends on other segments or on a
project (consistency, decisions, rules) is applied later, so it is never stored.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import msgspec
import numpy as np
from numpy.typing import NDArray

from segscore.checks.dictionaries import describe_dictionaries
from segscore.result_cache import LOCATION_FIELDS, serialize_content
from segscore.results import Result
from segscore.scoring.caching.store import EntryKey, derive_keys, read_values, write_values
from segscore.scoring.request_context import get_request_context
from segscore.segments import Segment

# Starts inference on its segments at once, and postprocesses each as its result is requested.
type SubmitFunction = Callable[[Sequence[Segment]], Iterator[Result]]
type EmbedFunction = Callable[[Sequence[str]], NDArray[np.float32]]

_RESULT_DECODER = msgspec.msgpack.Decoder(Result)
# The fields of a result that repeat its segment's, and the values that are stored in their place.
_SEGMENT_FIELDS = {
    name: getattr(Segment("", ""), name) for name in (*LOCATION_FIELDS, "source", "target")
}


def _decode_result(value: bytes, segment: Segment) -> Result:
    result = _RESULT_DECODER.decode(value)
    # The object is not shared yet, and `replace` would take several times as long as decoding.
    for name in _SEGMENT_FIELDS:
        object.__setattr__(result, name, getattr(segment, name))
    return result


def _encode_result(result: Result) -> bytes | None:
    """Return `result` without its segment, or None if it would not be decoded exactly."""
    # A language code or a glossary term may hold a lone surrogate, which UTF-8 cannot encode.
    with suppress(UnicodeEncodeError, TypeError, msgspec.ValidationError):
        value = msgspec.msgpack.encode(replace(result, **_SEGMENT_FIELDS))
        if msgspec.msgpack.encode(_RESULT_DECODER.decode(value)) == value:
            return value
    return None


class PersistentCache:
    """The entries of the model and installation that have `fingerprint`. Thread-safe."""

    def __init__(self, fingerprint: bytes) -> None:
        self._fingerprint = fingerprint

    def wrap_submit_function(self, submit: SubmitFunction, options: object) -> SubmitFunction:
        """Return a caching `submit`. The `repr` of `options` is what else its results depend on."""
        # A half-typed target will not recur, and must not wait for a lock.
        if get_request_context().urgent:
            return submit
        namespace = repr(("result", self._fingerprint, options, describe_dictionaries())).encode()

        def submit_misses(segments: Sequence[Segment]) -> Iterator[Result]:
            if not (keys := derive_keys(namespace, map(serialize_content, segments))):
                return submit(segments)
            values = read_values(keys)
            misses = [segment for segment, value in zip(segments, values, strict=True) if not value]
            return _merge_results(segments, keys, values, submit(misses))

        return submit_misses

    def embed_texts(self, embed: EmbedFunction, texts: Sequence[str]) -> NDArray[np.float32]:
        """Like `embed(texts)`."""
        contents = (text.encode(errors="surrogatepass") for text in texts)
        if not (keys := derive_keys(b"embedding" + self._fingerprint, contents)):
            return embed(texts)
        values = [value or b"" for value in read_values(keys)]
        if missing := [index for index, value in enumerate(values) if not value]:
            for index, vector in zip(missing, embed([texts[i] for i in missing]), strict=True):
                values[index] = vector.tobytes()
            write_values([(keys[index], values[index]) for index in missing])
        return np.stack([np.frombuffer(value, np.float32) for value in values])


def _merge_results(
    segments: Sequence[Segment],
    keys: Sequence[EntryKey],
    values: Sequence[bytes | None],
    fresh_results: Iterator[Result],
) -> Iterator[Result]:
    """Yield the decoded `values`, with `fresh_results` for the misses, and store the latter."""
    entries: list[tuple[EntryKey, bytes]] = []
    try:
        for count, (segment, key, value) in enumerate(zip(segments, keys, values, strict=True), 1):
            if value:
                result = _decode_result(value, segment)
            else:
                result = next(fresh_results)
                if not result.skipped and (encoded := _encode_result(result)):
                    entries.append((key, encoded))
            # A caller that knows the number of results does not resume this after the last.
            if count == len(segments):
                write_values(entries)
                entries.clear()
            yield result
    finally:
        # An interrupted run keeps what it has scored.
        write_values(entries)
