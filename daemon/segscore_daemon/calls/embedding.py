from segscore.engine import Engine, iter_chunks
from segscore.scoring.preprocessing.validation import MAX_SIDE_CHARACTERS
from segscore.v1 import quality_pb2 as wire


def handle_embed(engine: Engine, request: wire.EmbedRequest) -> wire.EmbedResponse:
    # A vector covers one window of tokens, so tokenizing the rest of a huge text is wasted.
    pairs = ((text[:MAX_SIDE_CHARACTERS], "") for text in request.texts)
    # The engine checks for cancellation before each chunk.
    rows = (row for chunk in iter_chunks(pairs) for row in engine.embed([s.source for s in chunk]))
    return wire.EmbedResponse(vectors=(wire.Vector(values=row.tolist()) for row in rows))
