"""Finding the documents of a job, for `route` and `compare`."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from segscore.errors import InputError
from segscore_cli.inputs import find_documents
from segscore_cli.messages import print_status

if TYPE_CHECKING:
    from segscore.documents import Document


def _list_routed_jobs(directory: Path) -> list[Path]:
    from segscore.planning.routing.job_directory import JOB_FILE, is_job_directory

    if is_job_directory(directory):
        raise InputError(
            f"{directory} holds a routed job once for each lane: name one of its files"
        )
    return [path.parent for path in directory.rglob(JOB_FILE) if is_job_directory(path.parent)]


def list_unroutable_files(paths: Sequence[Path], memories: Sequence[Path]) -> list[Path]:
    """List the undeclared memories and Word files in the directories of `paths`, with a warning."""
    from segscore.planning.quoting.job_files import find_job_files
    from segscore.planning.routing.lane_assignment import format_ids

    unroutable: list[Path] = []
    for directory in filter(Path.is_dir, paths):
        known = [path.resolve() for path in (*_list_routed_jobs(directory), *paths)]
        known = [path for path in known if not directory.resolve().is_relative_to(path)]
        files = find_job_files(directory, memories)
        for candidates, reason in (
            (files.undeclared_memories, "A finished TMX counts as a memory, unless it is named"),
            (files.word_files, "A Word file has no translation: convert it in a CAT tool"),
        ):
            if found := [p for p in candidates if not any(map(p.resolve().is_relative_to, known))]:
                print_status(f"Warning: left out {format_ids(list(map(str, found)))}. {reason}.")
                unroutable += found
    return unroutable


def find_job_documents(
    paths: Sequence[Path],
    source_lang: str,
    target_lang: str,
    exclude: Sequence[Path | None],
) -> list[Document]:
    """Like `find_documents`, without routed jobs or a second copy of a path."""
    excluded = list(exclude)
    for directory in filter(Path.is_dir, paths):
        excluded += _list_routed_jobs(directory)
    if len(paths) > 1:
        # The documents' common parent is found from their names.
        paths = [path if str(path) == "-" else Path(os.path.abspath(path)) for path in paths]  # noqa: PTH100 (keeps symlinks)
    found = find_documents(paths, source_lang, target_lang, exclude=excluded)
    return list({Path(document.name).resolve(): document for document in found}.values())
