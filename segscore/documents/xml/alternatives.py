"""The other translations that an XLIFF unit carries: `alt-trans`, and the matches of XLIFF 2."""

from collections.abc import Iterator
from dataclasses import replace

from segscore.documents.document_stream import DocumentStream
from segscore.documents.xml.dialects import detect_dialect
from segscore.documents.xml.inline import extract_text_and_codes
from segscore.documents.xml.markup import Element, get_local_name
from segscore.documents.xml.rows import XML_NAMESPACE, SegmentRow
from segscore.documents.xml.streaming import iter_units
from segscore.documents.xml.vendor_dialects import Phrase
from segscore.documents.xml.xliff import Xliff, find_segment_markers
from segscore.languages import find_closest_codes
from segscore.segments import Segment

# The name of the system, and the segment with that system's target.
Alternative = tuple[str, Segment]
_Sides = tuple[Element | None, Element | None]


def list_candidates(rows: list[SegmentRow]) -> list[Element]:
    """List the `alt-trans` or `match` elements of the unit that has `rows`."""
    unit_data = rows[0].elements.unit_data if rows else None
    return [] if unit_data is None else unit_data.list_alternatives()


def read_alternatives(stream: DocumentStream) -> Iterator[list[Alternative]]:
    """Yield a list of alternatives for each segment of `stream`, in order."""
    dialect = detect_dialect(stream)
    is_phrase = isinstance(dialect, Xliff) and isinstance(dialect.vendor, Phrase)
    for unit in iter_units(stream, [dialect.unit_name]):
        rows = dialect.read_rows(unit)
        candidates = list_candidates(rows)
        for row in rows:
            yield [
                alternative
                for candidate in candidates
                if candidate.get("alttranstype") != "rejected"
                and candidate.get("reference") != "yes"
                for alternative in _iter_candidate_targets(
                    stream, candidate, row, len(rows) == 1, is_phrase
                )
            ]


def _iter_candidate_targets(
    stream: DocumentStream,
    candidate: Element,
    row: SegmentRow,
    is_only_segment: bool,
    is_phrase: bool,
) -> Iterator[Alternative]:
    segment, source = row.segment, candidate.find("{*}source")
    names = (candidate.get(name) for name in ("origin", "tool-id", "tool", "type"))
    system = next(filter(None, names), get_local_name(candidate))
    for target in candidate.iterfind("{*}target"):
        language = target.get(f"{XML_NAMESPACE}lang") or candidate.get(f"{XML_NAMESPACE}lang")
        if (
            language
            and segment.target_lang
            and not find_closest_codes(segment.target_lang, [language])
        ):
            continue
        sides: _Sides
        if get_local_name(candidate) == "match":
            sides = (
                (source, target)
                if _is_match_for_segment(stream, candidate, row, is_only_segment)
                else (None, None)
            )
        else:
            sides = _find_alt_trans_sides(candidate, target, row, is_only_segment)
        (_, source_codes), (text, codes) = (
            extract_text_and_codes(stream, side, is_phrase) for side in sides
        )
        if text.strip():
            copy = replace(segment, target=text, target_codes=codes, state="draft")
            yield system, copy if sides[0] is None else replace(copy, source_codes=source_codes)


def _find_alt_trans_sides(
    candidate: Element, target: Element, row: SegmentRow, is_only_segment: bool
) -> _Sides:
    """Return the source and target that `candidate` has for `row`.

    An `alt-trans` applies to the segment that its `mid` names, or is segmented like the
    unit, or applies to the whole unit.
    """
    mid, segment_mid = candidate.get("mid"), row.elements.source.get("mid")
    if segment_mid is not None and mid is None and (marked := find_segment_markers(target)):
        return find_segment_markers(candidate.find("{*}seg-source")).get(segment_mid), marked.get(
            segment_mid
        )
    is_for_segment = mid == segment_mid if mid is not None else is_only_segment
    return (candidate.find("{*}source"), target) if is_for_segment else (None, None)


def _is_match_for_segment(
    stream: DocumentStream, match: Element, row: SegmentRow, is_only_segment: bool
) -> bool:
    """Whether `match` refers to the whole segment of `row`, and not to a part of it."""
    name = match.get("ref", "").rpartition("/")[2].removeprefix("#")
    elements = row.elements
    if name.startswith("u="):
        return is_only_segment
    if elements.container is not None and elements.container.get("id") == name:
        return True
    side = elements.target if name.startswith("t=") else elements.source
    for marker in () if side is None else side.iter("{*}mrk", "{*}sm"):
        if marker.get("id") == name.removeprefix("t="):
            # An `sm` has no content, so the match's own source must show what it covers.
            is_range = get_local_name(marker) == "mrk"
            sides = (marker, side) if is_range else (match.find("{*}source"), elements.source)
            covered_text, full_text = (
                extract_text_and_codes(stream, element)[0].strip() for element in sides
            )
            return covered_text == full_text
    return False
