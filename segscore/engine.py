"""The methods shared by the in-process scorer and the daemon's client."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, Self

from segscore.checks.consistency import ConsistencyChecker
from segscore.checks.glossary import Glossary
from segscore.results import ModelInfo, Result
from segscore.segments import Pair, Segment, as_segment

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    type Embeddings = NDArray[np.float32]
else:
    # An alias is evaluated on demand, so signatures resolve and thin clients do not import numpy.
    type Embeddings = import_module("numpy.typing").NDArray[import_module("numpy").float32]

# Segments are scored in chunks, so that memory does not grow with the input.
CHUNK_SEGMENTS = 512
CHUNK_CHARACTERS = 200_000


class HasSegments(Protocol):
    def segments(self) -> Iterator[Segment]: ...


def iter_chunks(pairs: Iterable[Pair]) -> Iterator[list[Segment]]:
    """Yield `pairs` as lists of segments, bounded by CHUNK_SEGMENTS and CHUNK_CHARACTERS."""
    chunk: list[Segment] = []
    characters = 0
    for segment in map(as_segment, pairs):
        chunk.append(segment)
        characters += len(segment.source) + len(segment.target)
        if len(chunk) == CHUNK_SEGMENTS or characters >= CHUNK_CHARACTERS:
            yield chunk
            chunk, characters = [], 0
    if chunk:
        yield chunk


class Engine(ABC):
    @abstractmethod
    def stream(
        self, pairs: Iterable[Pair], *, attention: bool = False, glossary: Glossary | None = None
    ) -> Iterator[Result]:
        """Yield one result for each of `pairs`, in order, in constant memory."""

    @abstractmethod
    def embed(self, texts: Sequence[str]) -> Embeddings:
        """Return a unit vector for each of `texts`, or zeros for a text without tokens.

        It is the mean state at the alignment depth, over the tokens that fit in one window.
        """

    @abstractmethod
    def info(self) -> ModelInfo: ...

    @abstractmethod
    def get_small_model(self, name: str) -> bytes:
        """Return the stored form of the model's small model `name`, or b"" if it has none."""

    @abstractmethod
    def close(self) -> None: ...

    def score(
        self, pairs: Iterable[Pair], *, attention: bool = False, glossary: Glossary | None = None
    ) -> list[Result]:
        return list(self.stream(pairs, attention=attention, glossary=glossary))

    def score_document(
        self,
        document: HasSegments | str | os.PathLike[str],
        *,
        source_lang: str = "",
        target_lang: str = "",
        attention: bool = False,
        glossary: Glossary | None = None,
        consistency: ConsistencyChecker | None = None,
    ) -> Iterator[Result]:
        """Like `stream`, and also flags inconsistent translations in `document`.

        `source_lang` and `target_lang` apply to a path; a `Document` has its own.
        Documents that share one `consistency` are also compared with each other.
        """
        from segscore.documents import Document

        if isinstance(document, str | os.PathLike):
            document = Document(Path(document), "", source_lang, target_lang)
        stream = partial(self.stream, attention=attention, glossary=glossary)
        return (consistency or ConsistencyChecker()).score_segments(document.segments(), stream)

    def score_documents(
        self,
        documents: Iterable[HasSegments | str | os.PathLike[str]],
        *,
        attention: bool = False,
        glossary: Glossary | None = None,
    ) -> Iterator[Result]:
        """Like `score_document` on each of `documents`, as the files of one job."""
        consistency = ConsistencyChecker()
        for document in documents:
            yield from self.score_document(
                document, attention=attention, glossary=glossary, consistency=consistency
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class EngineWrapper(Engine):
    """Delegates every method to `engine`. A subclass overrides those that it extends."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def stream(
        self, pairs: Iterable[Pair], *, attention: bool = False, glossary: Glossary | None = None
    ) -> Iterator[Result]:
        return self._engine.stream(pairs, attention=attention, glossary=glossary)

    def embed(self, texts: Sequence[str]) -> Embeddings:
        return self._engine.embed(texts)

    def info(self) -> ModelInfo:
        return self._engine.info()

    def get_small_model(self, name: str) -> bytes:
        return self._engine.get_small_model(name)

    def close(self) -> None:
        self._engine.close()
