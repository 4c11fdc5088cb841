from segscore.comparing import compare_documents
from segscore.engine import Engine
from segscore.results import as_dict
from segscore.v1 import comparing_pb2 as wire
from segscore.v1.messages import decode_glossary
from segscore_daemon.documents import decode_document


def handle_compare(engine: Engine, request: wire.CompareRequest) -> wire.CompareResponse:
    comparison = compare_documents(
        engine,
        list(map(decode_document, request.before)),
        list(map(decode_document, request.after)),
        glossary=decode_glossary(request.glossary),
    )
    return wire.CompareResponse(comparison=wire.Comparison(**as_dict(comparison)))
