"""Finds the project that a job's files belong to."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from segscore.errors import InputError
from segscore.project.decision_store import DECISIONS_FILE, DecisionStore
from segscore.project.project import Project
from segscore.project.settings import Settings

SETTINGS_FILE = "segscore.toml"
_SPLIT_HINT = "run them separately, or give --project or --no-project"

type StrPath = str | os.PathLike[str]


def _get_directory(path: StrPath) -> Path:
    """Standard input and other streams belong to the working directory."""
    absolute = Path(os.path.abspath(path))  # noqa: PTH100 (collapses "..", and keeps links)
    if os.path.isdir(absolute):  # noqa: PTH112 (never raises)
        return absolute
    is_stream = os.path.exists(absolute) and not absolute.is_file()  # noqa: PTH110 (never raises)
    return Path.cwd() if is_stream else absolute.parent


def _iter_files_above(directory: Path) -> Iterator[Path]:
    """Yield the project files in `directory` and its ancestors, up to the nearest settings."""
    for ancestor in (directory, *directory.parents):
        if os.path.lexists(ancestor / DECISIONS_FILE):
            yield ancestor / DECISIONS_FILE
        if os.path.lexists(ancestor / SETTINGS_FILE):
            yield ancestor / SETTINGS_FILE
            return


def _iter_files_below(directory: Path) -> Iterator[Path]:
    for parent, subdirectories, names in directory.walk():
        subdirectories[:] = sorted(name for name in subdirectories if not name.startswith("."))
        yield from (parent / name for name in (DECISIONS_FILE, SETTINGS_FILE) if name in names)


def _require_documents_inside(directories: list[Path], settings_path: Path) -> None:
    """Raise if settings from a subdirectory of `directories` would apply to a file outside it."""
    from segscore.documents import open_documents

    for document in open_documents(directories):
        if not Path(document.name).is_relative_to(settings_path.parent):
            raise InputError(
                f"some inputs belong to {settings_path}, but {document.name} does not: "
                f"{_SPLIT_HINT}"
            )


def _read_settings(path: Path, is_trusted: bool) -> Settings:
    # Deferred, since most runs have no settings file.
    from segscore.project.settings_file import read_settings

    return read_settings(path, is_trusted=is_trusted)


def read_project(path: StrPath) -> Project:
    """Read the settings file `path`, or the one in the directory `path`, as a trusted file."""
    path = Path(path, SETTINGS_FILE) if Path(path).is_dir() else Path(path)
    return Project(_read_settings(path, True), DecisionStore(path.parent / DECISIONS_FILE), path)


def find_project(paths: StrPath | Iterable[StrPath]) -> Project:
    """Return the project of `paths`, whose nearest `segscore.toml` is read as untrusted.

    Every decisions file between the inputs and that file holds. Without settings, new decisions go
    to the nearest decisions file, or else beside the first of `paths`.
    """
    paths = [paths] if isinstance(paths, str | os.PathLike) else list(paths) or [Path()]
    directories = list(dict.fromkeys(map(_get_directory, paths)))
    above = [file for directory in directories for file in _iter_files_above(directory)]
    scanned = [_get_directory(path) for path in paths if os.path.isdir(path)]  # noqa: PTH112
    below = [file for directory in scanned for file in _iter_files_below(directory)]
    files = list(dict.fromkeys([*above, *below]))
    settings_paths = [file for file in files if file.name == SETTINGS_FILE]
    if len(settings_paths) > 1:
        raise InputError(
            f"the inputs belong to several projects, {settings_paths[0]} and {settings_paths[1]}: "
            f"{_SPLIT_HINT}"
        )
    settings_path = next(iter(settings_paths), None)
    if settings_path and settings_path not in above:
        _require_documents_inside(scanned, settings_path)
    marker = settings_path or next(iter(above), None)
    decisions_path = (marker.parent if marker else directories[0]) / DECISIONS_FILE
    other_paths = [file for file in files if file not in (settings_path, decisions_path)]
    settings = _read_settings(settings_path, False) if settings_path else Settings()
    return Project(settings, DecisionStore(decisions_path, other_paths), settings_path)
