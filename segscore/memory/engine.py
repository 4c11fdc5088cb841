"""An engine that compares every segment with a translation memory."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from segscore.checks.glossary import Glossary
from segscore.engine import Engine, EngineWrapper
from segscore.memory.translation_memory import TranslationMemory
from segscore.results import Result
from segscore.segments import Pair


class MemoryEngine(EngineWrapper):
    """Looks matches up in this process, and sends them to `engine` with their segments.

    Closing it closes both `engine` and `memory`.
    """

    def __init__(self, engine: Engine, memory: TranslationMemory) -> None:
        super().__init__(engine)
        self.memory = memory

    def stream(
        self, pairs: Iterable[Pair], *, attention: bool = False, glossary: Glossary | None = None
    ) -> Iterator[Result]:
        segments, suffix = self.memory.attach_matches(pairs), f"|tm:{self.memory.signature}"
        results = super().stream(segments, attention=attention, glossary=glossary)
        return (replace(result, model=result.model + suffix) for result in results)

    def close(self) -> None:
        self.memory.close()
        super().close()
