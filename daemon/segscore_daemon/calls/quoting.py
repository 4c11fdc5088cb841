from segscore.documents import Document
from segscore.engine import Engine
from segscore.planning import calibrating, quoting
from segscore.planning.profiles import Profile
from segscore.results import as_dict
from segscore.segments import Segment
from segscore.v1 import quoting_pb2 as wire
from segscore.v1.messages import from_message
from segscore_daemon.documents import decode_document


def _collect_inputs(request: wire.QuoteRequest | wire.CalibrateRequest) -> list[Document | Segment]:
    segments = (from_message(Segment, segment) for segment in request.segments)
    return [*map(decode_document, request.documents), *segments]


def handle_quote(engine: Engine, request: wire.QuoteRequest) -> wire.QuoteResponse:
    options = quoting.QuoteOptions(
        request.rate if request.HasField("rate") else None,
        request.currency,
        from_message(Profile, request.profile) if request.HasField("profile") else None,
        dict(request.grid),
        request.words_per_hour if request.HasField("words_per_hour") else None,
        request.expect_mt,
        request.list_segments,
        internal_matches=request.internal_matches or not request.HasField("internal_matches"),
    )
    return wire.QuoteResponse(**quoting.quote(engine, _collect_inputs(request), options).to_dict())


def handle_calibrate(engine: Engine, request: wire.CalibrateRequest) -> wire.CalibrateResponse:
    options = calibrating.CalibrateOptions(request.name, list(map(decode_document, request.before)))
    return wire.CalibrateResponse(
        **as_dict(calibrating.calibrate(engine, _collect_inputs(request), options))
    )
