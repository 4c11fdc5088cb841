"""Reading a job's segments from paths, documents, segments or pairs."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import cast

from segscore.documents import Document, open_documents
from segscore.documents.formats import detect_format
from segscore.documents.tables import is_prose
from segscore.engine import HasSegments
from segscore.errors import InputError
from segscore.planning.word_files import is_word_file, read_word_segments
from segscore.segments import Pair, Segment, as_segment

JobItem = Pair | HasSegments | str | os.PathLike[str]
JobInput = Iterable[JobItem] | HasSegments | str | os.PathLike[str]


def as_job_items(job: JobInput) -> Iterable[JobItem]:
    is_single_item = isinstance(job, str | os.PathLike) or not isinstance(job, Iterable)
    return [job] if is_single_item else job  # type: ignore[return-value,list-item]


def iter_job_items(job: JobInput) -> Iterator[HasSegments | Segment]:
    """Yield the items of `job`, opening paths as documents and converting pairs to segments."""
    for item in as_job_items(job):
        if isinstance(item, str | os.PathLike):
            yield from open_documents([Path(item)])
        elif hasattr(item, "segments"):
            yield cast(HasSegments, item)
        else:
            yield as_segment(item)


def _read_source_lines(document: Document) -> Iterator[Segment]:
    languages = document.source_lang, document.target_lang
    for number, line in enumerate(document.get_stream().iter_stripped_lines(), 1):
        if line.strip():
            yield Segment(line.strip(), "", *languages, str(number), document.name)


def _is_source_text(document: Document) -> bool:
    if not document.name.lower().endswith(".txt"):
        return False
    if detect_format(whole := document.get_stream()) == "csv":
        return is_prose(whole)
    try:
        next(document.segments(), None)
    except InputError:
        return True
    return False


def iter_job_segments(job: JobInput) -> Iterator[Segment]:
    """Yield the segments of `job`.

    A Word file has one source per sentence, and a .txt file that is not a table one per line.
    """
    for item in iter_job_items(job):
        if isinstance(item, Segment):
            yield item
        elif not isinstance(item, Document):
            yield from item.segments()
        elif is_word_file(item):
            yield from read_word_segments(item)
        elif _is_source_text(item):
            yield from _read_source_lines(item)
        else:
            yield from item.allow_missing_target().segments()
