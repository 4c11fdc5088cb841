"""Reading actual editing times from the editor's log, CAT files and tables."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from segscore.documents import Document
from segscore.documents.document_stream import DocumentStream
from segscore.documents.formats import detect_format
from segscore.documents.mt_drafts import read_mt_drafts
from segscore.engine import HasSegments
from segscore.errors import InputError
from segscore.planning.calibrating.timing_tables import read_timed_rows
from segscore.segments import Segment, as_segment

_LOG_VERSION = 1


@dataclass(frozen=True, slots=True)
class Timing:
    """`segment` has `editing_seconds`, and its target is the text before editing."""

    segment: Segment
    editor: str = ""
    # The target may be the delivered translation, whose score does not predict the effort.
    draft_unknown: bool = False


def _read_visits(part: DocumentStream) -> Iterator[dict[str, Any]]:
    for number, line in enumerate(part.iter_lines(), 1):
        try:
            visit = json.loads(line)
        except ValueError, RecursionError:
            # Truncated by a crash. The editor also skips such a line.
            continue
        if not isinstance(visit, dict) or visit.get("version") != _LOG_VERSION:
            raise part.make_error("written by another version of segscore's editor", number)
        seconds = visit.get("editing_seconds")
        if not isinstance(seconds, int | float) or not 0 <= seconds < math.inf:
            raise part.make_error("editing_seconds must be a number of seconds", number)
        yield visit


def _read_log_timings(part: DocumentStream) -> Iterator[Timing]:
    """Yield each confirmed or changed segment in `part`, with the total time of its visits."""
    segments: dict[tuple[str, str, str], Segment] = {}
    finished = set()
    for visit in {str(visit.get("visit")): visit for visit in _read_visits(part)}.values():
        try:
            segment = replace(as_segment(visit), file=str(visit.get("file")), editing_seconds=0)
        except InputError as error:
            raise part.make_error(str(error)) from None
        key = segment.file, segment.id, segment.source
        first = segments.get(key, segment)
        seconds = (first.editing_seconds or 0) + visit["editing_seconds"]
        segments[key] = replace(first, editing_seconds=seconds)
        if visit.get("confirmed") or visit.get("edited") != visit["target"]:
            finished.add(key)
    return (Timing(segment) for key, segment in segments.items() if key in finished)


def _read_cat_timings(document: Document) -> Iterator[Timing]:
    machine = {
        (old.id, old.source): old for old, _ in read_mt_drafts(document) or () if old.target.strip()
    }
    for segment in document.segments():
        draft = machine.get((segment.id, segment.source))
        yield Timing(draft or segment, draft_unknown=not draft)


def _iter_timings(item: HasSegments) -> Iterator[Timing]:
    if not isinstance(item, Document):
        return map(Timing, item.segments())
    # A package's member can be read only while `parts` holds the archive open.
    kind = next(map(detect_format, item.iter_streams()))
    part = item.get_stream()
    if kind in ("xml", "po"):
        return _read_cat_timings(item)
    if kind == "json" and part.head.startswith(b'{"version": ') and b'"visit": ' in part.head:
        return _read_log_timings(part)
    return (Timing(*row) for row in read_timed_rows(part))


def read_timings(item: HasSegments) -> list[Timing]:
    """Return the nonzero timings in `item`. Tools write 0 for a segment that was not opened."""
    found = [timing for timing in _iter_timings(item) if timing.segment.editing_seconds]
    if not found:
        raise InputError(
            f"{getattr(item, 'name', 'the input')}: no editing times. They are in the editor's "
            'times.jsonl, in Phrase and memoQ files that record them, or in a "seconds" column'
        )
    return found
