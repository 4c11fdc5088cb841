from collections import defaultdict

from segscore import grading
from segscore.engine import Engine
from segscore.errors import InputError
from segscore.results import as_dict
from segscore.segments import Segment
from segscore.v1 import grading_pb2 as wire
from segscore.v1 import segments_pb2
from segscore.v1.messages import decode_glossary, from_message
from segscore_daemon.documents import decode_document


def _read_text(message: segments_pb2.Document) -> grading.Text:
    # An empty submission is valid input.
    if not message.content:
        return grading.Text(message.name or "document", "")
    return grading.read_text(decode_document(message))


def handle_grade(engine: Engine, request: wire.GradeRequest) -> wire.GradeResponse:
    if request.segments and (request.documents or request.HasField("source")):
        raise InputError("send either segments, or documents with or without a source")
    compare = request.compare or not request.HasField("compare")
    options = grading.GradeOptions(compare, decode_glossary(request.glossary))
    if request.HasField("source"):
        graded = grading.grade_class(
            engine,
            _read_text(request.source),
            [_read_text(message) for message in request.documents],
            options,
            source_lang=request.source.source_lang,
            target_lang=request.source.target_lang,
        )
    else:
        files = defaultdict(list)
        for message in request.segments:
            files[message.file].append(from_message(Segment, message))
        documents = ((d.name, list(d.segments())) for d in map(decode_document, request.documents))
        graded = grading.grade_documents(engine, [*files.items(), *documents], options)
    return wire.GradeResponse(documents=(wire.GradedDocument(**as_dict(d)) for d in graded))
