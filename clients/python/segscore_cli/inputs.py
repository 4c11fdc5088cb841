"""Finding a command's input documents, and preventing its output from overwriting them."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from segscore.errors import InputError
from segscore_cli.project import get_active_project

if TYPE_CHECKING:
    from segscore.documents import Document, ParallelText


def find_documents(
    files: Sequence[Path],
    source_lang: str,
    target_lang: str,
    *,
    exclude: Iterable[Path | None],
    exclude_suffixes: Sequence[str] = (),
) -> list[Document]:
    """Open `files`, searching directories recursively.

    The search skips segscore's reports, `exclude_suffixes`, the project's memories and glossaries,
    and paths in or under `exclude`.
    """
    from segscore.documents import open_documents
    from segscore_exporters.formats import is_report

    named = {path.resolve() for path in files}
    excluded = {path.resolve() for path in (*exclude, *get_active_project().paths) if path} - named

    def is_included(path: Path) -> bool:
        resolved = path.resolve()
        is_excluded = any(ancestor in excluded for ancestor in _iter_ancestors(resolved, named))
        return resolved in named or not (
            is_excluded or path.suffix.lower() in exclude_suffixes or is_report(path)
        )

    found = [
        d for d in open_documents(files, source_lang, target_lang) if is_included(Path(d.name))
    ]
    if not found:
        raise InputError(f"{files[0]}: no file in this directory suits this command")
    return found


def find_bilingual_documents(
    files: Sequence[Path],
    target_file: Path | None,
    source_lang: str,
    target_lang: str,
    *exclude: Path | None,
) -> Sequence[Document | ParallelText]:
    from segscore.documents import ParallelText

    if not target_file:
        return find_documents(files, source_lang, target_lang, exclude=exclude)
    if len(files) != 1:
        raise InputError("--target-file goes with exactly one source file")
    return [ParallelText(files[0], target_file, source_lang, target_lang)]


def _iter_ancestors(path: Path, stop_directories: set[Path]) -> Iterable[Path]:
    """Yield `path` and its parents, stopping before the first one in `stop_directories`."""
    for ancestor in (path, *path.parents):
        if ancestor in stop_directories:
            return
        yield ancestor


def _get_file_id(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


def check_outputs_are_not_inputs(
    outputs: Iterable[Path | None], inputs: Iterable[Path | None]
) -> None:
    existing = [output for output in outputs if output and output.is_file()]
    if not existing:
        return
    protected = *inputs, *get_active_project().paths
    input_ids = {_get_file_id(path) for path in protected if path and path.exists()}
    for output in existing:
        if _get_file_id(output) in input_ids:
            raise InputError(f"{output} is an input: write the output to another file")
