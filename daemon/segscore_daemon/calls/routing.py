from segscore.documents import Document
from segscore.engine import Engine
from segscore.errors import InputError
from segscore.planning import routing
from segscore.planning.profiles import Profile
from segscore.results import as_dict
from segscore.v1 import routing_pb2 as wire
from segscore.v1.messages import decode_glossary, from_message
from segscore_daemon.documents import decode_document


def _decode_documents(request: wire.RouteRequest | wire.MergeRequest) -> list[Document]:
    if request.documents and request.HasField("document"):
        raise InputError("send either `document` or `documents`")
    return list(map(decode_document, request.documents or [request.document]))


def handle_route(engine: Engine, request: wire.RouteRequest) -> wire.RouteResponse:
    names = "publish_risk", "senior_risk", "senior_share", "senior_hours", "context"
    limits = {field.name: value for field, value in request.ListFields() if field.name in names}
    options = routing.RouteOptions(
        **limits,
        editors=tuple(request.editors),
        senior_editors=tuple(request.senior_editors),
        separate_repetitions=request.separate_repetitions,
        glossary=decode_glossary(request.glossary),
        profile=from_message(Profile, request.profile) if request.HasField("profile") else None,
    )
    documents = _decode_documents(request)
    for document in () if request.report_only else documents:
        routing.check_editable(document)
    if request.documents:
        job = routing.route_documents(engine, documents, options)
    else:
        job = routing.route(engine, documents[0], options)
    files = () if request.report_only else routing.lane_files(documents, job)
    return wire.RouteResponse(
        job=wire.Job(**as_dict(job)), files=[wire.LaneFile(**as_dict(file)) for file in files]
    )


def handle_merge(engine: Engine, request: wire.MergeRequest) -> wire.MergeResponse:
    if not request.HasField("job"):
        raise InputError("send the job that Route returned")
    job = from_message(routing.RoutingJob, request.job)
    merged = routing.merge_documents(
        _decode_documents(request),
        job,
        [decode_document(lane) for lane in request.lanes],
        routing.MergeOptions(request.allow_missing, request.trust),
    )
    if job.files:
        return wire.MergeResponse(files=[wire.MergedFile(**as_dict(file)) for file in merged])
    return wire.MergeResponse(**as_dict(merged[0]))
