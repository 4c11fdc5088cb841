"""Conversion of a request's `Document` message to a library document."""

from collections.abc import Iterator

from segscore.documents import Document
from segscore.errors import InputError
from segscore.scoring.request_context import get_request_context
from segscore.segments import Segment
from segscore.v1 import quality_pb2 as wire
from segscore_daemon.limits import check_document_size


class _CancellableDocument(Document):
    def segments(self) -> Iterator[Segment]:
        """Yield the segments, raising `CancelledError` once the request is cancelled."""
        for segment in super().segments():
            get_request_context().raise_if_cancelled()
            yield segment


def decode_document(message: wire.Document) -> Document:
    # Each access to a protobuf bytes field copies it.
    content = message.content
    if not content:
        raise InputError("the document has no content: send the file's bytes")
    check_document_size(len(content))
    return _CancellableDocument(
        content, message.name or "document", message.source_lang, message.target_lang
    )
