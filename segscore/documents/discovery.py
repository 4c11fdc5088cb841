"""Expanding command-line paths into documents."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from segscore.documents.document import Document
from segscore.documents.formats import is_qt_file
from segscore.documents.packages import BILINGUAL_SUFFIXES
from segscore.documents.resources.path_languages import has_path_language
from segscore.errors import InputError

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".jsonl", ".ndjson")
_SUFFIXES = (
    *BILINGUAL_SUFFIXES,
    ".xlf2",
    ".sdlppx",
    ".sdlrpx",
    ".mqxlz",
    ".po",
    ".xcstrings",
    *TABLE_SUFFIXES,
)
_RESOURCE_SUFFIXES = (".json", ".arb", ".properties", ".ftl")
# Office creates a "~$" lock file for each open workbook.
_HIDDEN_PREFIXES = (".", "~$")


def open_documents(
    paths: Sequence[Path], source_lang: str = "", target_lang: str = ""
) -> Iterator[Document]:
    """Yield a document for each file in `paths`, expanding directories.

    `-` is standard input. An invalid file raises an error only when it is read.
    """
    for path in paths:
        if str(path) == "-":
            yield Document(sys.stdin.buffer.read(), "-", source_lang, target_lang)
        else:
            for file in _list_files(path) if os.path.isdir(path) else [path]:  # noqa: PTH112 (never raises)
                yield Document(file, "", source_lang, target_lang)


def _is_translation_file(directory: str, name: str) -> bool:
    if not name.lower().endswith(".ts"):
        return name.lower().endswith(_SUFFIXES)
    # Most files with Qt's extension are TypeScript.
    path = Path(directory, name)
    try:
        return path.is_file() and is_qt_file(Document(path).get_stream())
    except InputError:
        # The error is reported when the file is read.
        return True


def _list_files(directory: Path) -> list[Path]:
    """List the translation files under `directory`.

    An unreadable directory, or a `directory` without such files, is listed itself, and
    fails when it is read.
    """
    failures: list[OSError] = []
    files = _find_files(directory, _is_translation_file, failures.append)
    return sorted(files + [Path(failure.filename) for failure in failures]) or [directory]


def _is_resource_file(directory: str, name: str) -> bool:
    """Most JSON and XML files are no translations, so the path must name a language."""
    is_android = name.endswith(".xml") and Path(directory).name.startswith("values-")
    has_suffix = is_android or name.lower().endswith(_RESOURCE_SUFFIXES)
    return has_suffix and has_path_language(Path(directory, name))


def list_resource_files(paths: Sequence[Path]) -> list[Path]:
    """List the key-based files that `open_documents` skips in the directories among `paths`."""
    return sorted({file for path in paths for file in _find_files(path, _is_resource_file)})


def _find_files(
    directory: Path,
    is_included: Callable[[str, str], bool],
    report_error: Callable[[OSError], None] | None = None,
) -> list[Path]:
    files: list[Path] = []
    for parent, subdirectories, names in os.walk(directory, onerror=report_error):
        subdirectories[:] = [
            name for name in subdirectories if not name.startswith(_HIDDEN_PREFIXES)
        ]
        files += [
            Path(parent, name)
            for name in names
            if not name.startswith(_HIDDEN_PREFIXES) and is_included(parent, name)
        ]
    return files
