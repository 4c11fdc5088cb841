"""The content by which results are cached, and an engine that caches them in memory."""

import hashlib
from collections import OrderedDict
from collections.abc import Iterable, Iterator
from dataclasses import fields, replace
from operator import attrgetter

from segscore.checks.glossary import Glossary
from segscore.engine import Engine, EngineWrapper, iter_chunks
from segscore.messages.keys import is_message_key
from segscore.results import Result
from segscore.segments import Pair, Segment

LOCATION_FIELDS = ("file", "id", "line", "form_locations")
_get_content_fields = attrgetter(
    *(field.name for field in fields(Segment) if field.name not in (*LOCATION_FIELDS, "notes"))
)


def serialize_content(segment: Segment) -> bytes:
    """Return everything in `segment` that its result depends on, apart from its location."""
    # By `repr`, because equality ignores fields that the checks read, such as `Code.sub_text`.
    # `is_message_key` is the only reader of `segment.id`.
    return repr((_get_content_fields(segment), is_message_key(segment))).encode()


def _compute_key(segment: Segment, options: object) -> bytes:
    content = serialize_content(segment) + repr(options).encode()
    return hashlib.blake2b(content, digest_size=16).digest()


class CachingEngine(EngineWrapper):
    """Keeps the results of `engine` by segment content, whatever the file, id or line.

    The cache grows until `trim_cache` is called. Not thread-safe.
    """

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self._results: OrderedDict[bytes, Result] = OrderedDict()
        self.miss_count = 0

    def stream(
        self, pairs: Iterable[Pair], *, attention: bool = False, glossary: Glossary | None = None
    ) -> Iterator[Result]:
        options = attention, glossary and glossary.signature
        for chunk in iter_chunks(pairs):
            keyed = [(_compute_key(segment, options), segment) for segment in chunk]
            if missing := {key: segment for key, segment in keyed if key not in self._results}:
                scored = super().stream(missing.values(), attention=attention, glossary=glossary)
                self._results.update(zip(missing, scored, strict=True))
                self.miss_count += len(missing)
            for key, segment in keyed:
                self._results.move_to_end(key)
                location = {name: getattr(segment, name) for name in LOCATION_FIELDS}
                yield replace(self._results[key], **location)

    def trim_cache(self, max_size: int) -> None:
        """Evict the least recently used results beyond `max_size`."""
        while len(self._results) > max_size:
            self._results.popitem(last=False)
