"""`ProjectEngine`: the one place where a project changes results."""

import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import tee
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from segscore.checks.glossary import Glossary
from segscore.engine import Engine, EngineWrapper, HasSegments
from segscore.project.project import Project
from segscore.results import Result
from segscore.segments import Pair, Segment, as_segment

if TYPE_CHECKING:
    from segscore.scoring.postprocessing.effort import TargetEffort


class _SegmentStream(NamedTuple):
    iterator: Iterator[Segment]

    def segments(self) -> Iterator[Segment]:
        return self.iterator


class ProjectEngine(EngineWrapper):
    """Applies `project` to the results of `engine`, in this process. Closing it closes `engine`.

    A daemon receives neither rules nor decisions, so a `Client` and a `Scorer` give equal results.
    A `glossary` argument replaces the project's glossaries. Other `options` go to `engine`.
    """

    def __init__(self, engine: Engine, project: Project) -> None:
        super().__init__(engine)
        self.project = project

    def stream(
        self, pairs: Iterable[Pair], *, glossary: Glossary | None = None, **options: Any
    ) -> Iterator[Result]:
        segments, sent = tee(map(as_segment, pairs))
        glossary = self.project.load_glossary(glossary)
        return self._iter_reviewed(
            segments, self._engine.stream(sent, glossary=glossary, **options)
        )

    def score_document(
        self,
        document: HasSegments | str | os.PathLike[str],
        *,
        source_lang: str = "",
        target_lang: str = "",
        glossary: Glossary | None = None,
        **options: Any,
    ) -> Iterator[Result]:
        # Overridden because decisions also cover the highlights that are added after `stream`.
        from segscore.documents import Document

        if isinstance(document, str | os.PathLike):
            document = Document(Path(document), "", source_lang, target_lang)
        segments, sent = tee(document.segments())
        glossary = self.project.load_glossary(glossary)
        results = self._engine.score_document(_SegmentStream(sent), glossary=glossary, **options)
        return self._iter_reviewed(segments, results)

    def _iter_reviewed(
        self, segments: Iterator[Segment], results: Iterator[Result]
    ) -> Iterator[Result]:
        self.project.decisions.refresh()
        for result, segment in zip(results, segments, strict=True):
            reviewed = self.project.review_result(segment, result)
            if (reviewed.score, reviewed.risk) != (result.score, result.risk):
                from segscore.scoring.postprocessing.effort import add_effort

                reviewed = add_effort(reviewed, self._effort_weights)
            yield reviewed

    @cached_property
    def _effort_weights(self) -> TargetEffort | None:
        from segscore.scoring.postprocessing.effort import TargetEffort

        content = self.get_small_model("effort")
        return TargetEffort.from_bytes(content) if content else None


def open_project_engine(project: Project, engine: Engine | None = None) -> ProjectEngine:
    """Apply `project`, with its memories, to `engine`: by default a `Scorer` for its model."""
    if engine is None:
        from segscore.scoring.scorer import Scorer

        engine = Scorer(project.settings.model)
    if project.settings.memories:
        from segscore.memory import MemoryEngine, TranslationMemory

        engine = MemoryEngine(engine, TranslationMemory(project.settings.memories))
    return ProjectEngine(engine, project)
