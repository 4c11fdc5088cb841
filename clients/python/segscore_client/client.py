"""`Client`: the RPCs of segscore.v1.Quality, with the library's types."""

import os
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import grpc

from segscore.checks.glossary import Glossary
from segscore.engine import CHUNK_SEGMENTS, Embeddings, Engine, iter_chunks
from segscore.errors import InputError
from segscore.results import WEAK_BELOW, ModelInfo, Result, as_dict
from segscore.segments import Pair, as_segment
from segscore.v1 import DEFAULT_PORT
from segscore.v1 import quality_pb2 as wire
from segscore.v1.messages import build_score_request, decode_results, encode_glossary, from_message
from segscore.v1.quality_pb2_grpc import QualityStub
from segscore_client.connection import RetryPolicy, convert_rpc_error, open_channel

_MODEL_CHANGED_WARNING = (
    "Another model scored this than the start of the job, so the scores may not compare."
)


def _add_model_change_warnings(results: Iterable[Result]) -> Iterator[Result]:
    first_model = None
    for result in results:
        first_model = first_model or result.model
        is_same_model = result.model == first_model
        yield (
            result
            if is_same_model
            else replace(result, warnings=(*result.warnings, _MODEL_CHANGED_WARNING))
        )


class Client(Engine):
    def __init__(
        self,
        address: str = f"127.0.0.1:{DEFAULT_PORT}",
        *,
        token: str | None = None,
        tls_ca: str | os.PathLike[str] | None = None,
        timeout_seconds: float = 600,
        model: str = "",
        typing: bool = False,
    ) -> None:
        """`grpcs://HOST:PORT` uses TLS, as does naming the certificate to trust in `tls_ca`.

        Calls go in turn to each daemon of a list, `HOST:PORT,HOST:PORT`.

        `model` is a shipped model's name. Without it the daemon chooses: its model for typing in
        `live`, and also in `score` if `typing` is set, and its default model otherwise.
        """
        if token and not (token.isascii() and token.isprintable()):
            raise InputError("the token must be printable ASCII")
        self._address, self._timeout_seconds = address, timeout_seconds
        self._model, self._typing = model, typing
        self._channel = open_channel(address, tls_ca)
        self._stub = QualityStub(self._channel)
        self._metadata = (("authorization", f"Bearer {token}"),) if token else ()
        self._unary_call_options: dict[str, Any] = {
            "metadata": self._metadata,
            "timeout": timeout_seconds,
        }

    def stream(
        self, pairs: Iterable[Pair], *, attention: bool = False, glossary: Glossary | None = None
    ) -> Iterator[Result]:
        terms = encode_glossary(glossary)
        requests = (
            build_score_request(chunk, attention, terms, self._model, self._typing)
            for chunk in iter_chunks(pairs)
        )
        return _add_model_change_warnings(
            chain.from_iterable(map(decode_results, self._iter_score_responses(requests)))
        )

    def embed(self, texts: Sequence[str]) -> Embeddings:
        import numpy as np

        parts = []
        for start in range(0, len(texts), CHUNK_SEGMENTS):
            request = wire.EmbedRequest(
                texts=texts[start : start + CHUNK_SEGMENTS], model=self._model
            )
            vectors = self._call_with_retries(self._stub.Embed, request).vectors
            parts.append(np.array([vector.values[:] for vector in vectors], np.float32))
        return np.concatenate(parts) if parts else np.empty((0, 0), np.float32)

    def live(
        self,
        edits: Iterable[tuple[Pair, int]],
        *,
        attention: bool = False,
        glossary: Glossary | None = None,
    ) -> Iterator[tuple[Result, int]]:
        """Send each `(segment, revision)` of `edits`. A superseded revision may get no response."""
        requests = (
            wire.LiveRequest(
                segment=wire.Segment(**as_dict(as_segment(pair))),
                revision=revision,
                attention=attention,
                glossary=[] if i else encode_glossary(glossary),
                model=self._model,
            )
            for i, (pair, revision) in enumerate(edits)
        )
        responses = self._stub.ScoreLive(requests, metadata=self._metadata)
        try:
            for response in responses:
                yield from_message(Result, response.result), response.revision
        except grpc.RpcError as error:
            raise convert_rpc_error(error, self._address) from None
        finally:
            responses.cancel()

    def score_bytes(
        self,
        content: bytes,
        name: str = "",
        *,
        source_lang: str = "",
        target_lang: str = "",
        attention: bool = False,
        glossary: Glossary | None = None,
    ) -> Iterator[Result]:
        """Like `score_document`, but the daemon reads the file."""
        document = wire.Document(
            content=content, name=name, source_lang=source_lang, target_lang=target_lang
        )
        request = wire.ScoreDocumentRequest(
            document=document,
            attention=attention,
            glossary=encode_glossary(glossary),
            model=self._model,
        )
        return _add_model_change_warnings(self._iter_document_results(request))

    def annotate_bytes(
        self,
        content: bytes,
        name: str = "",
        *,
        source_lang: str = "",
        target_lang: str = "",
        all_segments: bool = False,
        threshold: float = WEAK_BELOW,
        remove: bool = False,
        glossary: Glossary | None = None,
    ) -> bytes:
        request = wire.AnnotateDocumentRequest(
            document=wire.Document(
                content=content, name=name, source_lang=source_lang, target_lang=target_lang
            ),
            glossary=encode_glossary(glossary),
            all_segments=all_segments,
            threshold=threshold,
            remove=remove,
            model=self._model,
        )
        # A whole file may take longer than any timeout that suits a chunk.
        annotated: bytes = self._call_with_retries(
            self._stub.AnnotateDocument, request, timeout=None
        ).content
        return annotated

    def info(self) -> ModelInfo:
        request = wire.ModelInfoRequest(model=self._model, typing=self._typing)
        return from_message(ModelInfo, self._call_with_retries(self._stub.GetModelInfo, request))

    def get_small_model(self, name: str) -> bytes:
        request = wire.SmallModelRequest(name=name, model=self._model)
        return bytes(self._call_with_retries(self._stub.GetSmallModel, request).content)

    def close(self) -> None:
        self._channel.close()

    def _call_with_retries(
        self,
        method: Any,
        request: Any,
        pending_call: grpc.Future[Any] | None = None,
        **options: Any,
    ) -> Any:
        retries = RetryPolicy(self._address, self._timeout_seconds)
        while True:
            try:
                return (
                    pending_call.result()
                    if pending_call
                    else method(request, **self._unary_call_options | options)
                )
            except grpc.RpcError as error:
                pending_call = None
                retries.wait_or_raise(error)

    def _iter_score_responses(
        self, requests: Iterator[wire.ScoreRequest]
    ) -> Iterator[wire.ScoreResponse]:
        score, first = self._stub.Score, list(islice(requests, 2))
        if len(first) == 1:
            # A future would add the latency of starting a thread to an interactive request.
            yield self._call_with_retries(score, first[0])
            return
        # Keep two requests in flight per daemon, so that none is idle while this process works.
        max_in_flight = 2 * (self._address.count(",") + 1)
        calls: deque[tuple[wire.ScoreRequest, grpc.Future[wire.ScoreResponse]]] = deque()
        try:
            for request in chain(first, requests):
                calls.append((request, score.future(request, **self._unary_call_options)))
                if len(calls) == max_in_flight:
                    yield self._call_with_retries(score, *calls[0])
                    calls.popleft()
            for call in calls:
                yield self._call_with_retries(score, *call)
        finally:
            for _, future in calls:
                future.cancel()

    def _iter_document_results(self, request: wire.ScoreDocumentRequest) -> Iterator[Result]:
        retries, yielded_count = RetryPolicy(self._address, self._timeout_seconds), 0
        while True:
            responses = self._stub.ScoreDocument(request, metadata=self._metadata)
            try:
                # A retry restarts the document, so skip the results that were already yielded.
                for result in islice(
                    chain.from_iterable(map(decode_results, responses)), yielded_count, None
                ):
                    yielded_count += 1
                    yield result
                return
            except grpc.RpcError as error:
                retries.wait_or_raise(error)
            finally:
                responses.cancel()
