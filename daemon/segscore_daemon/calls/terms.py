from itertools import chain

from segscore import terms
from segscore.engine import Engine
from segscore.results import as_dict
from segscore.segments import Segment
from segscore.v1 import terms_pb2 as wire
from segscore.v1.messages import from_message
from segscore_daemon.documents import decode_document


def handle_find_terms(engine: Engine, request: wire.FindTermsRequest) -> wire.FindTermsResponse:
    options = terms.TermOptions(
        request.min_score if request.HasField("min_score") else terms.TermOptions().min_score,
        request.min_count,
        request.limit if request.HasField("limit") else None,
        terms.Forest.from_bytes(request.forest) if request.forest else None,
    )
    segments = chain(
        (s for document in request.documents for s in decode_document(document).segments()),
        (from_message(Segment, segment) for segment in request.segments),
    )
    found_terms = terms.find_terms(engine, segments, options)
    return wire.FindTermsResponse(terms=(wire.FoundTerm(**as_dict(term)) for term in found_terms))
