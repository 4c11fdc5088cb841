"""Match the segments of one copy of a job with those of another copy.

Segments are matched by source. A repeated source is matched by `msgctxt` or `resname`, then by id
unless a tool renumbered the ids, then by position if both copies have the same order.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from segscore.documents import Document, ParallelText
from segscore.documents.document_stream import DocumentStream
from segscore.documents.formats import detect_format
from segscore.documents.xml.dialects import detect_dialect
from segscore.documents.xml.streaming import iter_units
from segscore.segments import Segment


class KeyedSegment(NamedTuple):
    segment: Segment
    # The source without white space, which tools change.
    source: str
    # PO's `msgctxt`, or XLIFF's `resname` or `name`. None where there is none.
    context: str | None = None
    # The package member, the `file` element and the id, where an XML file gives an id.
    qualified_id: tuple[str, str, str] | None = None


def _read_keys(part: DocumentStream) -> Iterator[tuple[str | None, tuple[str, str, str] | None]]:
    """Yield `context` and `qualified_id` for each segment of an XML or PO `part`."""
    if detect_format(part) == "po":
        from segscore.documents.po import PoCatalogue

        yield from ((entry.context, None) for entry in PoCatalogue(part).entries)
    elif detect_format(part) == "xml":
        dialect = detect_dialect(part)
        for unit in iter_units(part, [dialect.unit_name]):
            file = next(unit.iterancestors("{*}file"), unit)
            scope = part.member, file.get("original") or file.get("id", "")
            for row in dialect.read_rows(unit):
                qualified_id = (*scope, row.segment.id) if row.segment.id else None
                yield unit.get("resname") or unit.get("name"), qualified_id


def read_keyed_segments(job: Document | ParallelText) -> list[KeyedSegment]:
    parts = job.iter_streams() if isinstance(job, Document) else ()
    segments = list(job.segments())
    keys = (key for part in parts for key in _read_keys(part))
    return [KeyedSegment(s, "".join(s.source.split()), *next(keys, ())) for s in segments]


def _group_indices(keys: Iterable[Hashable]) -> dict[Hashable, list[int]]:
    groups = defaultdict(list)
    for index, key in enumerate(keys):
        if key is not None:
            groups[key].append(index)
    return groups


def _match_unique_keys(keys: Iterable[Hashable], other_keys: Iterable[Hashable]) -> dict[int, int]:
    other_groups = _group_indices(other_keys)
    return {
        indices[0]: other_groups[key][0]
        for key, indices in _group_indices(keys).items()
        if len(indices) == len(other_groups.get(key, ())) == 1
    }


def _list_matchings(
    first: Sequence[KeyedSegment], other: Sequence[KeyedSegment]
) -> Iterator[dict[int, int]]:
    """Yield mappings from indices of `first` to indices of `other`, the most reliable first."""
    copies = first, other
    yield _match_unique_keys(*([o.source for o in copy] for copy in copies))
    yield _match_unique_keys(
        *([None if o.context is None else (o.source, o.context) for o in copy] for copy in copies)
    )
    for ids in (
        ([o.qualified_id for o in copy] for copy in copies),
        ([o.segment.id for o in copy] for copy in copies),
    ):
        matching = _match_unique_keys(*ids)
        # One id on two different sources shows that a tool renumbered the segments.
        if all(first[index].source == other[match].source for index, match in matching.items()):
            yield matching
    indices, other_indices = ([i for i, o in enumerate(copy) if o.source] for copy in copies)
    if [first[i].source for i in indices] == [other[i].source for i in other_indices]:
        yield dict(zip(indices, other_indices, strict=True))


def match_segments(
    first: Sequence[KeyedSegment], other: Sequence[KeyedSegment]
) -> list[Segment | None]:
    """Return the segment of `other` for each of `first`, or None where that would be a guess."""
    pairs: dict[int, int] = {}
    for matching in _list_matchings(first, other):
        used = set(pairs.values())
        pairs = {index: match for index, match in matching.items() if match not in used} | pairs
    # Among indistinguishable repetitions, an only or an unchanged translation is still safe.
    unpaired: dict[str, dict[str, Segment]] = defaultdict(dict)
    for index in sorted(set(range(len(other))) - set(pairs.values())):
        unpaired[other[index].source].setdefault(other[index].segment.target, other[index].segment)

    def find_segment(index: int) -> Segment | None:
        if index in pairs:
            return other[pairs[index]].segment
        by_target = unpaired[first[index].source]
        if len(by_target) == 1:
            return next(iter(by_target.values()))
        return by_target.get(first[index].segment.target)

    return list(map(find_segment, range(len(first))))
