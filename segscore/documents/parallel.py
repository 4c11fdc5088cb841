"""A source file and a target file: key-based resources, or text with a segment on each line."""

from collections.abc import Iterator
from pathlib import Path

from segscore.documents.document import Document
from segscore.documents.resources.reading import detect_resource_type, read_resource_pair
from segscore.errors import InputError
from segscore.segments import Segment


class ParallelText:
    def __init__(
        self, source: Path, target: Path, source_lang: str = "", target_lang: str = ""
    ) -> None:
        self.name = str(target)
        self._sides = Document(source), Document(target)
        self._languages = source_lang, target_lang

    def segments(self) -> Iterator[Segment]:
        sources, targets = (side.get_stream() for side in self._sides)
        if detect_resource_type(sources) or detect_resource_type(targets):
            yield from read_resource_pair(sources, targets, *self._languages)
            return
        # Counted first: after one missing line every later pair would be wrong.
        last_text_lines = [
            max(
                (n for n, line in enumerate(side.iter_stripped_lines(), 1) if line.strip()),
                default=0,
            )
            for side in (sources, targets)
        ]
        line_counts = [sum(1 for _ in side.iter_stripped_lines()) for side in (sources, targets)]
        if max(last_text_lines) > min(line_counts):
            raise InputError(
                f"{sources.name} has {line_counts[0]} lines but {targets.name} has {line_counts[1]}"
            )
        pairs = zip(
            range(1, max(last_text_lines) + 1),
            sources.iter_stripped_lines(),
            targets.iter_stripped_lines(),
            strict=False,
        )
        for number, source, target in pairs:
            yield Segment(
                source, target, *self._languages, id=str(number), file=self.name, line=number
            )
