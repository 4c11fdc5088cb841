import io
from typing import cast

from segscore import ranking
from segscore.engine import Engine
from segscore.errors import InputError
from segscore.ranking.best import ReplacementSummary
from segscore.ranking.candidates import to_candidate_set
from segscore.ranking.ranks import RankMethod
from segscore.results import as_dict
from segscore.v1 import ranking_pb2 as wire
from segscore.v1.messages import decode_glossary
from segscore_daemon.documents import decode_document


def _decode_contest(message: wire.Contest) -> ranking.CandidateSet:
    texts = {
        name: getattr(message, name) for name in ("source", "source_lang", "target_lang", "id")
    }
    return to_candidate_set(
        texts | {"candidates": [*message.candidates], "systems": [*message.systems]}
    )


def handle_rank(engine: Engine, request: wire.RankRequest) -> wire.RankResponse:
    if request.contests and request.documents:
        raise InputError("give contests or documents, not both")
    if request.best and not request.documents:
        raise InputError("best needs a document to write the best candidates into")
    method = cast(RankMethod, request.method or "combined")
    options = ranking.RankOptions(method, decode_glossary(request.glossary))
    documents = [decode_document(document) for document in request.documents]
    contests = (
        ranking.read_contests(documents) if documents else [*map(_decode_contest, request.contests)]
    )
    rankings, output = list(ranking.rank(engine, contests, options)), io.BytesIO()
    write_report = ReplacementSummary((), 0)
    if request.best:
        ranked = zip(contests, rankings, strict=True)
        write_report = ranking.write_best(
            documents[0], ranked, output, replace_confirmed=request.replace_confirmed
        )
    return wire.RankResponse(
        rankings=(wire.Ranking(**as_dict(each)) for each in rankings),
        overall=wire.Overall(**as_dict(ranking.compare(rankings))),
        content=output.getvalue(),
        replacements=(wire.Replacement(**as_dict(each)) for each in write_report.replacements),
        held_back=write_report.held_back,
    )
