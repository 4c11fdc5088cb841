"""Which files in a job's directory are work: Word files are, and translation memories are not."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from segscore.documents import Document, open_documents

_SAMPLE_UNITS = 200


@dataclass(frozen=True)
class JobFiles:
    # The files that `open_documents` finds, without the memories, and then `word_files`.
    work: list[Path]
    word_files: list[Path]
    # TMX files that were left out because they look like memories.
    undeclared_memories: list[Path]


def is_finished_tmx(path: Path) -> bool:
    """Whether `path` is a TMX whose first units mostly have a translation that is not MT."""
    if path.suffix.lower() != ".tmx" or not path.is_file():
        return False
    from segscore.documents.xml.streaming import iter_units
    from segscore.documents.xml.tmx import is_machine_translated

    # `Document.segments` would parse the whole file first, and reject a multilingual one.
    is_finished = [
        len({"".join(map(str, seg.itertext())).strip() for seg in unit.iter("{*}seg")} - {""}) > 1
        and not any(map(is_machine_translated, unit.iter("{*}tu", "{*}tuv")))
        for unit in islice(iter_units(Document(path).get_stream(), ["tu"]), _SAMPLE_UNITS)
    ]
    return 2 * sum(is_finished) >= len(is_finished)


def _list_word_files(directory: Path, bilingual_files: Sequence[Path]) -> list[Path]:
    """Skip "a.docx" if a CAT tool converted it to "a.docx.sdlxliff" or "a.xlf"."""
    converted = {
        name.casefold()
        for path in bilingual_files
        if path.suffix.lower() != ".tmx"
        for name in (f"{path.stem}.docx", f"{path.name.lower().partition('.docx')[0]}.docx")
    }
    return [
        path
        for path in sorted(directory.rglob("*.docx", case_sensitive=False))
        if path.name.casefold() not in converted
        and not any(part.startswith((".", "~$")) for part in path.relative_to(directory).parts)
    ]


def find_job_files(directory: Path, memories: Sequence[Path]) -> JobFiles:
    """Sort the files under `directory`. Without declared `memories`, a finished TMX is one.

    A directory that holds nothing but finished TMX files is a job of revising them.
    """
    declared = {path.resolve() for path in memories}
    found = [Path(document.name) for document in open_documents([directory])]
    files = [path for path in found if path != directory and path.resolve() not in declared]
    word_files = _list_word_files(directory, files)
    undeclared = [] if declared else list(filter(is_finished_tmx, files))
    if work := [path for path in (*files, *word_files) if path not in undeclared]:
        return JobFiles(work, word_files, undeclared)
    # Reading the directory itself reports that it has no files.
    return JobFiles(files or [directory], [], [])
