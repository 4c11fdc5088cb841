"""Pairing the files and segments of two versions of a job, and totalling their changes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from segscore.checks.consistency import ConsistencyChecker
from segscore.checks.glossary import Glossary
from segscore.comparing.changes import ScoredSegment, build_change
from segscore.comparing.records import FORMAT_VERSION, Comparison, ComparisonTotals, SegmentChange
from segscore.documents import Document
from segscore.engine import Engine
from segscore.errors import InputError
from segscore.planning.routing.job_building import list_relative_names
from segscore.ranking.segment_matching import KeyedSegment, match_segments, read_keyed_segments
from segscore.segments import Segment

type _SegmentPair = tuple[Segment | None, Segment | None]


class _Row(NamedTuple):
    before: ScoredSegment | None
    after: ScoredSegment | None
    change: SegmentChange | None


def _pair_segments(
    before: Sequence[KeyedSegment], after: Sequence[KeyedSegment]
) -> list[_SegmentPair]:
    """Pair by source, in the order of `after`. The removed segments come last."""
    unpaired = {keyed.segment.id: keyed for keyed in before}
    matches = [unpaired.pop(m.id, None) if m else None for m in match_segments(after, before)]
    # Repetitions that nothing tells apart are paired in order.
    by_source: dict[str, list[KeyedSegment]] = {}
    for keyed in reversed(unpaired.values()):
        by_source.setdefault(keyed.source, []).append(keyed)
    pairs: list[_SegmentPair] = []
    for keyed, match in zip(after, matches, strict=True):
        candidates = by_source.get(keyed.source)
        old = match or (unpaired.pop(candidates.pop().segment.id) if candidates else None)
        pairs.append((old.segment if old else None, keyed.segment))
    return [*pairs, *((keyed.segment, None) for keyed in unpaired.values())]


def _sum_rows(file: str, rows: Sequence[_Row]) -> ComparisonTotals:
    changes = [row.change for row in rows if row.change]
    statuses = [change.status for change in changes]
    pairs = [(old.result, new.result) for old, new, _ in rows if old and new]
    scores = [(a.score, b.score) for a, b in pairs if a.score is not None and b.score is not None]
    character_edits = sum(change.character_edits for change in changes)
    character_count = sum(max(len(old.target), len(new.target)) for old, new in pairs)
    return ComparisonTotals(
        file,
        sum(row.after is not None for row in rows),
        statuses.count("edited") + statuses.count("tags"),
        statuses.count("added"),
        statuses.count("removed"),
        sum(change.word_edits for change in changes),
        character_edits,
        round(character_edits / max(character_count, 1), 4),
        round(fmean(old for old, _ in scores), 1) if scores else None,
        round(fmean(new for _, new in scores), 1) if scores else None,
        sum(row.before.result.needs_attention() for row in rows if row.before),
        sum(row.after.result.needs_attention() for row in rows if row.after),
        sum(len(change.fixed) for change in changes),
        sum(len(change.introduced) for change in changes),
    )


def _name_documents(
    before: Sequence[Document], after: Sequence[Document], roots: tuple[Path | None, Path | None]
) -> tuple[dict[str, Document], dict[str, Document]]:
    if not (before and after):
        raise InputError("a comparison needs a document before, and one after")
    old_names, new_names = map(list_relative_names, (before, after), roots, strict=True)
    if len(before) == len(after) == 1:
        old_names = new_names
    if set(old_names).isdisjoint(new_names):
        raise InputError(
            f"no file has the same name before and after, as {old_names[0]} and {new_names[0]} "
            "show: rename them, or compare two files"
        )
    return dict(zip(old_names, before, strict=True)), dict(zip(new_names, after, strict=True))


def compare_documents(
    engine: Engine,
    before: Iterable[Document],
    after: Iterable[Document],
    *,
    glossary: Glossary | None = None,
    roots: tuple[Path | None, Path | None] = (None, None),
    report_progress: Callable[[str, int, int], None] = lambda name, done, total: None,
) -> Comparison:
    """Score both versions of a job, and list the segments that differ.

    One document on each side is a pair. Several are paired by their paths relative to `roots`,
    by default each side's common parent.
    """
    old, new = _name_documents([*before], [*after], roots)
    # All files are read first, so that bad input fails before any scoring.
    pairs = {
        name: _pair_segments(read_keyed_segments(old[name]), read_keyed_segments(new[name]))
        for name in new
        if name in old
    }
    checkers = ConsistencyChecker(), ConsistencyChecker()

    def iter_scored(name: str, side: int) -> Iterator[ScoredSegment | None]:
        document = (old, new)[side][name]
        results = {}
        for result in engine.score_document(
            document, glossary=glossary, consistency=checkers[side]
        ):
            results[result.id] = result
            report_progress(document.name, len(results), len(pairs[name]))
        segments = (pair[side] for pair in pairs[name])
        return (ScoredSegment(s, results[s.id]) if s else None for s in segments)

    rows = {
        name: [
            _Row(*sides, build_change(name, *sides))
            for sides in zip(iter_scored(name, 0), iter_scored(name, 1), strict=True)
        ]
        for name in pairs
    }
    all_rows = [row for file_rows in rows.values() for row in file_rows]
    return Comparison(
        FORMAT_VERSION,
        min((side.result.model for row in all_rows for side in row[:2] if side), default=""),
        _sum_rows("", all_rows),
        tuple(_sum_rows(name, file_rows) for name, file_rows in rows.items()),
        tuple(name for name in old if name not in new),
        tuple(name for name in new if name not in old),
        tuple(row.change for row in all_rows if row.change),
    )
