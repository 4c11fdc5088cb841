"""The request handlers, shared by the gRPC and HTTP servers."""

import io
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from functools import partial
from itertools import islice
from typing import Any

from google.protobuf.message import Message

from segscore.checks.glossary import Glossary
from segscore.engine import Engine
from segscore.results import WEAK_BELOW, Result, as_dict
from segscore.segments import Segment
from segscore.v1 import quality_pb2 as wire
from segscore.v1.messages import decode_glossary, from_message, run_score_request
from segscore_daemon.buffering import BufferBudget
from segscore_daemon.calls import HANDLER_PATHS, dispatch_call
from segscore_daemon.documents import decode_document
from segscore_daemon.engines import EnginePool, ModelSelection
from segscore_daemon.errors import OverloadedError
from segscore_daemon.limits import DaemonLimits, PriorityQueueConfig, check_response_size
from segscore_daemon.live_queue import CoalescingQueue
from segscore_daemon.metrics import DaemonMetrics
from segscore_daemon.scheduling import RequestScheduler, RequestScopedEngine
from segscore_exporters.annotate import annotate, remove_annotations

# Takes a request and its serialized size, since `ByteSize()` would copy the message twice.
UnaryHandler = Callable[[Any, int], Awaitable[Message]]

# A document's results are sent in slices. Between them the call holds no thread.
RESULTS_PER_SLICE = 128


def _build_score_response(results: Iterable[Result]) -> wire.ScoreResponse:
    response, size = wire.ScoreResponse(), 0
    for result in results:
        size += response.results.add(**as_dict(result)).ByteSize()
        check_response_size(size)
    return response


def _stream_document_results(
    engine: Engine, request: wire.ScoreDocumentRequest
) -> Iterator[Result]:
    documents = [decode_document(item) for item in (request.document, *request.other_documents)]
    glossary = decode_glossary(request.glossary)
    return engine.score_documents(documents, attention=request.attention, glossary=glossary)


def _build_live_response(
    engine: Engine, request: wire.LiveRequest, glossary: Glossary | None
) -> wire.LiveResponse:
    segment = from_message(Segment, request.segment)
    (result,) = engine.stream([segment], attention=request.attention, glossary=glossary)
    return wire.LiveResponse(result=wire.Result(**as_dict(result)), revision=request.revision)


class RequestHandlers:
    def __init__(
        self,
        engine: Engine,
        limits: DaemonLimits | None = None,
        selection: ModelSelection | None = None,
    ) -> None:
        self.limits, self.metrics = limits or DaemonLimits(), DaemonMetrics()
        self.scheduler = RequestScheduler(self.limits, self.metrics)
        self.buffers = BufferBudget(self.limits.max_buffered_bytes)
        self._live_stream_count = 0
        self.engines = EnginePool(engine, selection)
        self.publish_signature()

    def publish_signature(self) -> str:
        """Set the metric that names the default model, and return its signature."""
        signature = self.engines.default_engine.info().signature
        self.metrics.model.info({"signature": signature})
        return signature

    def get_unary_handlers(self) -> dict[str, UnaryHandler]:
        return {
            "Score": self.score_segments,
            "AnnotateDocument": self.annotate_document,
            "GetModelInfo": self.get_model_info,
            "GetSmallModel": self.get_small_model,
            **{method: partial(self.handle_library_call, method) for method in HANDLER_PATHS},
        }

    async def score_segments(self, request: wire.ScoreRequest, size: int) -> wire.ScoreResponse:
        def build_response() -> wire.ScoreResponse:
            # Results repeat their texts, so this lower bound is known before any scoring.
            check_response_size(sum(len((s.source + s.target).encode()) for s in request.segments))
            return _build_score_response(run_score_request(scoped_engine, request))

        engine = await self.engines.get_engine(request.model, typing=request.typing)
        queue = self.limits.select_queue_for_segments(request.segments)
        with self._admit_call(engine, size, queue) as scoped_engine:
            async with self.scheduler.acquire_slot(queue, request.segments):
                return await scoped_engine.run_task(build_response)

    async def score_live(
        self, requests: AsyncIterator[wire.LiveRequest]
    ) -> AsyncGenerator[wire.LiveResponse]:
        if self._live_stream_count >= self.limits.max_live_streams:
            raise OverloadedError(
                f"the limit of {self.limits.max_live_streams} live streams is reached"
            )
        glossary: Glossary | None = None

        async def score_edit(request: wire.LiveRequest) -> wire.LiveResponse:
            nonlocal glossary
            queue = self.limits.select_queue_for_segments([request.segment])
            engine = await self.engines.get_engine(request.model, typing=True)
            # No capacity check: a stream scores one edit at a time, and streams are limited.
            with self.scheduler.admit_call(engine, queue, 0) as scoped_engine:
                if terms := pending_edits.pop_glossary_terms():
                    glossary = await scoped_engine.run_task(partial(decode_glossary, terms))
                return await scoped_engine.run_task(
                    partial(_build_live_response, scoped_engine, request, glossary)
                )

        self._update_stream_count(1)
        try:
            async with CoalescingQueue(requests) as pending_edits:
                while request := await pending_edits.pop_request():
                    yield await score_edit(request)
        finally:
            self._update_stream_count(-1)

    async def score_document(
        self, request: wire.ScoreDocumentRequest, size: int
    ) -> AsyncGenerator[wire.ScoreResponse]:
        def read_next_slice() -> wire.ScoreResponse:
            return _build_score_response(islice(results, RESULTS_PER_SLICE))

        with self._admit_call(await self.engines.get_engine(request.model), size) as scoped_engine:
            results = await scoped_engine.run_task(
                partial(_stream_document_results, scoped_engine, request)
            )
            # The document has its own copy of the bytes.
            del request
            while (response := await scoped_engine.run_task(read_next_slice)).results:
                yield response

    async def annotate_document(
        self, request: wire.AnnotateDocumentRequest, size: int
    ) -> wire.AnnotateDocumentResponse:
        def build_response() -> wire.AnnotateDocumentResponse:
            document, output = decode_document(request.document), io.BytesIO()
            if request.remove:
                remove_annotations(document, output)
            else:
                results = scoped_engine.score_document(
                    document, glossary=decode_glossary(request.glossary)
                )
                threshold = request.threshold if request.HasField("threshold") else WEAK_BELOW
                annotate(
                    document,
                    results,
                    output,
                    all_segments=request.all_segments,
                    threshold=threshold,
                )
            return wire.AnnotateDocumentResponse(content=output.getvalue())

        with self._admit_call(await self.engines.get_engine(request.model), size) as scoped_engine:
            return await scoped_engine.run_task(build_response)

    async def get_model_info(self, request: wire.ModelInfoRequest, size: int) -> wire.ModelInfo:
        engine = await self.engines.get_engine(request.model, typing=request.typing)
        return wire.ModelInfo(**as_dict(engine.info()))

    async def get_small_model(
        self, request: wire.SmallModelRequest, size: int
    ) -> wire.SmallModelResponse:
        engine = await self.engines.get_engine(request.model)
        return wire.SmallModelResponse(content=engine.get_small_model(request.name))

    async def handle_library_call(self, method: str, request: Message, size: int) -> Message:
        # Merge has no `model` field, since it scores nothing.
        engine = await self.engines.get_engine(getattr(request, "model", ""))
        with self._admit_call(engine, size) as scoped_engine:
            return await scoped_engine.run_task(
                partial(dispatch_call, method, scoped_engine, request)
            )

    def _admit_call(
        self, engine: Engine, size: int, queue: PriorityQueueConfig | None = None
    ) -> AbstractContextManager[RequestScopedEngine]:
        queue = queue or self.limits.select_queue_for_size(size)
        self.scheduler.check_capacity(queue, size)
        return self.scheduler.admit_call(engine, queue, size)

    def _update_stream_count(self, delta: int) -> None:
        self._live_stream_count += delta
        self.metrics.live_streams.set(self._live_stream_count)
