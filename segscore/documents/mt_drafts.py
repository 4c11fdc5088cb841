"""Reading the MT output that a file stores next to the post-edited target."""

from collections.abc import Iterator
from dataclasses import replace

from segscore.documents.document import Document
from segscore.documents.document_stream import DocumentStream
from segscore.documents.formats import detect_format
from segscore.documents.xml.alternatives import list_candidates
from segscore.documents.xml.dialects import detect_dialect
from segscore.documents.xml.inline import extract_text_and_codes
from segscore.documents.xml.markup import Element
from segscore.documents.xml.rows import SegmentRow
from segscore.documents.xml.streaming import iter_units
from segscore.documents.xml.tmx import Tmx, is_machine_translated
from segscore.documents.xml.vendor_dialects import Phrase, detect_vendor
from segscore.segments import Segment

_MT_LABELS = ("mt", "machine-trans", "machine translation", "x-mt", "x-machine-translation")


def _find_tmx_draft(rows: list[SegmentRow]) -> Iterator[tuple[Segment, Segment]]:
    """Yield the MT output from a `prop`, or from one of two variants, with its post-edit.

    Of two variants, the MT output is the one created by "MT!", or else the first.
    """
    last = rows[-1]
    for prop in last.elements.unit.iter("{*}prop"):
        if prop.get("type", "").lower() in _MT_LABELS:
            yield replace(last.segment, target=prop.text or "", target_codes=()), last.segment
            return
    if len(rows) == 2:
        before, after = sorted(
            rows, key=lambda row: not is_machine_translated(row.elements.container)
        )
        yield before.segment, after.segment


def _find_xliff_draft(
    stream: DocumentStream, candidates: list[Element], row: SegmentRow
) -> Iterator[tuple[Segment, Segment]]:
    is_phrase = isinstance(detect_vendor(row.elements.unit.getroottree().getroot()), Phrase)
    for match in candidates:
        is_for_segment = not row.elements.key or row.elements.key == match.get("mid")
        if is_for_segment and any(
            match.get(name, "").lower() in _MT_LABELS for name in ("origin", "type")
        ):
            text, codes = extract_text_and_codes(stream, match.find("{*}target"), is_phrase)
            yield replace(row.segment, target=text, target_codes=codes), row.segment
            return


def read_mt_drafts(document: Document) -> list[tuple[Segment, Segment]] | None:
    """Return the (MT output, post-edit) pairs in `document`, or None if it is not XML."""
    pairs: list[tuple[Segment, Segment]] = []
    for stream in document.iter_streams():
        if detect_format(stream) != "xml":
            return None
        dialect = detect_dialect(stream)
        for unit in iter_units(stream, [dialect.unit_name]):
            rows = dialect.read_rows(unit)
            if isinstance(dialect, Tmx):
                pairs += _find_tmx_draft(rows) if rows else ()
            else:
                candidates = list_candidates(rows)
                for row in rows:
                    pairs += _find_xliff_draft(stream, candidates, row)
    return pairs
