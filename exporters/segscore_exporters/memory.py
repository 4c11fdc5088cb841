"""Cleaning a translation memory.

A removed unit's reasons are props such as `x-segscore1-removed-de`, which `annotate --remove`
deletes. One failing translation in the target language removes the whole unit.
"""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import IO

from segscore.checks import run_checks
from segscore.documents import Document
from segscore.documents.document_stream import DocumentStream
from segscore.documents.formats import detect_format
from segscore.documents.xml.dialects import detect_dialect
from segscore.documents.xml.markup import Markup, escape_text
from segscore.documents.xml.streaming import iter_fragments
from segscore.documents.xml.tmx import Tmx, add_properties
from segscore.errors import InputError
from segscore.languages import normalize_language_code
from segscore.results import Highlight, Result
from segscore.scoring.inference.predictions import CATEGORIES
from segscore.scoring.preprocessing.normalization import NormalizedSegment
from segscore.segments import Segment
from segscore_exporters.annotate.comments import ID_PREFIX
from segscore_exporters.descriptions import describe_highlight
from segscore_exporters.paired import PairedResults


@dataclass
class CleaningCounts:
    removed_count: int = 0
    # Units that score below `min_score`, and stay because that score is unreliable.
    unreliable_count: int = 0


def check_min_score(min_score: float) -> None:
    if not 0 <= min_score <= 100:
        raise InputError(f"--min-score must be from 0 to 100, not {min_score:g}")


def _find_critical_findings(segment: Segment, result: Result) -> list[Highlight]:
    """Return the critical highlights of `result` that come from the exact checks."""
    critical = [h for h in result.highlights if h.severity == "critical"]
    if all(h.category not in CATEGORIES for h in critical):
        return critical
    # The network and the checks share these categories.
    findings = {(h.category, h.message) for h in run_checks(NormalizedSegment(segment).segment)}
    return [
        h for h in critical if h.category not in CATEGORIES or (h.category, h.message) in findings
    ]


def _list_removal_reasons(segment: Segment, result: Result, min_score: float) -> list[str]:
    if result.score is None:
        return []
    reasons = [describe_highlight(result, h) for h in _find_critical_findings(segment, result)]
    if result.score < min_score and not result.is_unreliable:
        reasons.append(f"Score {result.score:g} is below {min_score:g}.")
    return reasons


def _write_units(
    document: Document,
    out: IO[bytes],
    select_unit: Callable[[Tmx, Markup], bool],
    *,
    keep_spacing: bool,
) -> bytes:
    """Copy `document` with only the units that `select_unit` accepts. Return all units' digest.

    Without `keep_spacing`, the white space before an omitted unit is omitted too.
    """
    digest = hashlib.sha256()

    def filter_pieces(stream: DocumentStream, memory: Tmx) -> Iterator[str]:
        spacing = ""
        for piece in iter_fragments(stream, [memory.unit_name]):
            if isinstance(piece, Markup):
                digest.update(piece.text.encode())
                if select_unit(memory, piece):
                    yield spacing + piece.render()
                spacing = ""
            elif keep_spacing or piece.strip():
                yield piece
            else:
                spacing = piece

    def write_stream(stream: DocumentStream, stream_out: IO[bytes]) -> None:
        memory = detect_dialect(stream) if detect_format(stream) == "xml" else None
        if not isinstance(memory, Tmx):
            raise stream.make_error("only a TMX file can be cleaned")
        stream.write(filter_pieces(stream, memory), stream_out)

    document.rewrite(out, write_stream)
    return digest.digest()


def write_cleaned(
    document: Document,
    results: Iterable[Result],
    out: IO[bytes],
    min_score: float,
    removed_out: IO[bytes],
) -> CleaningCounts:
    """Write each unit of the TMX `document` either to `out` or, with reasons, to `removed_out`.

    A unit is removed for a critical finding of the exact checks, or a reliable score below
    `min_score`. After an `InputError`, both outputs are unusable.
    """
    check_min_score(min_score)
    paired, counts, kept_flags = (
        PairedResults(document.name, results),
        CleaningCounts(),
        bytearray(),
    )

    def mark_if_removed(memory: Tmx, markup: Markup) -> bool:
        scored_segments = [
            (row.segment, paired.take_result(row.segment))
            for row in memory.read_rows(markup.element)
        ]
        properties = [
            (
                f"x-{ID_PREFIX}removed-{normalize_language_code(segment.target_lang)}",
                escape_text(reason),
            )
            for segment, result in scored_segments
            for reason in _list_removal_reasons(segment, result, min_score)
        ]
        if properties:
            add_properties(markup, properties)
            counts.removed_count += 1
        elif any(
            result.score is not None and result.score < min_score for _, result in scored_segments
        ):
            counts.unreliable_count += 1
        kept_flags.append(not properties)
        return bool(properties)

    first_digest = _write_units(document, removed_out, mark_if_removed, keep_spacing=False)
    paired.check_exhausted()
    flags = map(bool, kept_flags)
    second_digest = _write_units(document, out, lambda *_: next(flags, True), keep_spacing=True)
    if first_digest != second_digest:
        raise InputError(f"{document.name}: the file changed while it was being cleaned")
    return counts
