"""The indexes in the user's cache directory: private, versioned, and rebuilt when stale."""

import hashlib
import json
import os
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from filelock import FileLock

from segscore import __version__
from segscore.documents import Document
from segscore.errors import InputError, MissingLanguageError
from segscore.files import get_cache_directory, write_directory_atomically
from segscore.language_pairs import LanguagePair, are_pairs_compatible
from segscore.languages import normalize_language_code
from segscore.memory.unit_index import UnitIndex, write_unit_index
from segscore.segments import Segment
from segscore.versioned import decode_versioned_json

FORMAT_VERSION = 1
_MANIFEST_FILE = "index.json"


@dataclass(frozen=True)
class _Manifest:
    format_version: int
    # The readers and `build_key` may change with any release.
    segscore_version: str
    memory_path: str
    file_sizes: dict[str, int]
    # Set if the index holds the whole file, and all its units have these languages.
    only_pair: tuple[str, str] | None


def _list_index_files(directory: Path) -> list[Path]:
    files = (file for file in directory.rglob("[!.]*") if file.is_file())
    return [file for file in files if file.name != _MANIFEST_FILE]


def _build_manifest(directory: Path, path: Path, only_pair: LanguagePair | None) -> _Manifest:
    sizes = {file.name: file.stat().st_size for file in _list_index_files(directory)}
    return _Manifest(FORMAT_VERSION, __version__, str(path.resolve()), sizes, only_pair)


def _read_manifest(directory: Path) -> _Manifest | None:
    with suppress(OSError, InputError):
        content = (directory / _MANIFEST_FILE).read_bytes()
        return decode_versioned_json(
            content, _Manifest, name=directory, max_version=FORMAT_VERSION, error_type=InputError
        )
    return None


def get_language_pair(segment: Segment) -> LanguagePair:
    return normalize_language_code(segment.source_lang), normalize_language_code(
        segment.target_lang
    )


def _write_whole_index(path: Path, directory: Path) -> LanguagePair | None:
    """Index `path` and return its language pair. Stop and return None if it has several."""
    pairs: set[LanguagePair | None] = set()

    def iter_units() -> Iterator[Segment]:
        try:
            for unit in Document(path).segments():
                if unit.target:
                    pairs.add(get_language_pair(unit))
                if len(pairs) > 1:
                    return
                yield unit
        except InputError:
            # A multilingual file needs languages. Any other error recurs when they are given.
            pairs.add(None)

    write_unit_index(iter_units(), directory)
    return None if len(pairs) > 1 else next(iter(pairs), ("", ""))


def _read_units(path: Path, languages: LanguagePair) -> Iterator[Segment]:
    with suppress(MissingLanguageError):
        units = Document(path, "", *languages).segments()
        yield from (u for u in units if are_pairs_compatible(get_language_pair(u), languages))


def _build_index(path: Path, languages: LanguagePair | None, directory: Path) -> _Manifest:
    with write_directory_atomically(directory) as partial:
        only_pair = None
        try:
            if languages:
                write_unit_index(_read_units(path, languages), partial)
            else:
                only_pair = _write_whole_index(path, partial)
        # Tantivy raises ValueError for an I/O error.
        except (ValueError, sqlite3.OperationalError) as error:
            raise OSError(f"cannot write the index of {path} to {directory}: {error}") from None
        manifest = _build_manifest(partial, path, only_pair)
        (partial / _MANIFEST_FILE).write_text(json.dumps(asdict(manifest)))
        for file in _list_index_files(partial):
            file.chmod(0o600)
    return manifest


def _open_or_build(
    path: Path, languages: LanguagePair | None, directory: Path, announce: Callable[[], None]
) -> tuple[UnitIndex, _Manifest]:
    manifest = _read_manifest(directory)
    if manifest and manifest == _build_manifest(directory, path, manifest.only_pair):
        with suppress(ValueError, sqlite3.DatabaseError):
            return UnitIndex(directory, path.name), manifest
    announce()
    shutil.rmtree(directory, ignore_errors=True)
    manifest = _build_index(path, languages, directory)
    return UnitIndex(directory, path.name), manifest


def _remove_orphans(root: Path) -> None:
    """Delete the indexes of deleted or moved memories, so that no copy of their text remains."""
    for directory in root.glob("*/*"):
        manifest = _read_manifest(directory)
        if manifest and not os.path.exists(manifest.memory_path):  # noqa: PTH110 (never raises)
            shutil.rmtree(directory, ignore_errors=True)


def _hash_name(*parts: str) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


def open_unit_index(
    path: Path, sha256: str, languages: LanguagePair, announce: Callable[[], None]
) -> UnitIndex:
    """Open the index of `path` for `languages`, after building it if it is missing or stale.

    A file with one language pair has one index, however a job spells those languages.
    `announce` is called before each build.
    """
    root = get_cache_directory() / "memories"
    root.mkdir(0o700, parents=True, exist_ok=True)
    root.chmod(0o700)
    _remove_orphans(root)
    slot = root / _hash_name(str(path.resolve()))
    # Each content has its own directories, since Windows cannot replace files that are open.
    prefix = f"{sha256[:16]}-v{FORMAT_VERSION}"
    with FileLock(slot.with_suffix(".lock"), mode=0o600):
        for directory in slot.glob("*"):
            if not directory.name.startswith(prefix):
                shutil.rmtree(directory, ignore_errors=True)
        index, manifest = _open_or_build(path, None, slot / prefix, announce)
        if manifest.only_pair and are_pairs_compatible(manifest.only_pair, languages):
            return index
        index.close()
        directory = slot / f"{prefix}-{_hash_name(*languages)}"
        return _open_or_build(path, languages, directory, announce)[0]
