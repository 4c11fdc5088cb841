"""The ranges of an XLIFF unit that inline markers protect from translation, or release for it."""

from collections.abc import Iterable
from dataclasses import replace

from segscore.documents.xml.inline import tokenize_inline
from segscore.documents.xml.markup import Element, get_local_name
from segscore.documents.xml.rows import SegmentElements
from segscore.results import Range
from segscore.segments import Segment

_ITS_TRANSLATE = "{http://www.w3.org/2005/11/its}translate"
_TRANSLATE_BY_TYPE: dict[str | None, str] = {"protected": "no", "x-its-translate-yes": "yes"}


def _get_translate(element: Element) -> str | None:
    get = element.get
    return get("translate") or get(_ITS_TRANSLATE) or _TRANSLATE_BY_TYPE.get(get("mtype"))


def has_translate_markers(element: Element) -> bool:
    return any(map(_get_translate, element.iter("{*}mrk", "{*}sm")))


def _find_protected_ranges(
    sides: Iterable[Element | None], *, is_translatable: bool, is_phrase: bool
) -> dict[Element | None, tuple[Range, ...]]:
    """Map each of `sides`, one language's elements in order, to its protected ranges.

    `is_translatable` applies outside markers. An `sm` marker may continue into later sides.
    """
    ranges_by_side = {}
    # The `translate` values of the open markers, by element or by `sm` id, innermost last.
    open_markers: dict[object, str] = {None: "yes" if is_translatable else "no"}
    for side in sides:
        ranges: list[Range] = []
        offset = 0
        for token in tokenize_inline(side, is_phrase):
            element = token.element
            if token.text and not token.code:
                start, offset = offset, offset + len(token.text)
                if next(reversed(open_markers.values())) == "no":
                    is_adjacent = ranges and ranges[-1].end == start
                    ranges.append(Range(ranges.pop().start if is_adjacent else start, offset))
            elif token.component == "end":
                open_markers.pop(element, None)
            elif get_local_name(element) == "em":
                open_markers.pop(element.get("startRef", ""), None)
            elif translate := _get_translate(element):
                if token.component == "start":
                    open_markers[element] = translate
                elif get_local_name(element) == "sm":
                    open_markers[element.get("id", "")] = translate
        ranges_by_side[side] = tuple(ranges)
    return ranges_by_side


def _trim_ranges(text: str, ranges: Iterable[Range]) -> tuple[Range, ...]:
    """Return `ranges` without their outer white space, dropping those that are blank."""
    trimmed = []
    for span in ranges:
        fragment = text[span.start : span.end]
        if length := len(fragment.strip()):
            start = span.end - len(fragment.lstrip())
            trimmed.append(Range(start, start + length))
    return tuple(trimmed)


def _is_fully_protected(text: str, ranges: tuple[Range, ...]) -> bool:
    protected_text = "".join([text[span.start : span.end] for span in ranges])
    return bool(ranges) and "".join(protected_text.split()) == "".join(text.split())


def _list_sides(
    unit: Element, name: str, segment_sides: list[Element | None]
) -> list[Element | None]:
    """In XLIFF 2, a marker may also start or end in an `ignorable`."""
    parents = list(unit.iterchildren("{*}segment", "{*}ignorable"))
    return [parent.find(f"{{*}}{name}") for parent in parents] or segment_sides


def apply_translate_markers(
    segments: list[Segment], segment_elements: list[SegmentElements], is_phrase: bool
) -> list[Segment]:
    """Set the protected ranges of one unit's `segments`, whose markers override its `translate`."""
    unit, is_translatable = segment_elements[0].unit, not segments[0].do_not_translate
    sources = _list_sides(unit, "source", [elements.source for elements in segment_elements])
    targets = _list_sides(unit, "target", [elements.target for elements in segment_elements])
    # Without markers, nothing shows which part of a target is the protected one.
    is_unmarked = not any(side is not None and has_translate_markers(side) for side in targets)
    ranges = _find_protected_ranges(sources, is_translatable=is_translatable, is_phrase=is_phrase)
    ranges |= _find_protected_ranges(
        targets, is_translatable=is_translatable or is_unmarked, is_phrase=is_phrase
    )
    marked = []
    for segment, elements in zip(segments, segment_elements, strict=True):
        source_ranges = _trim_ranges(segment.source, ranges.get(elements.source, ()))
        target_ranges = _trim_ranges(segment.target, ranges.get(elements.target, ()))
        is_unchanged = segment.target.split() in ([], segment.source.split())
        is_skipped = _is_fully_protected(segment.source, source_ranges) and (
            is_unchanged or not is_translatable
        )
        marked.append(
            replace(
                segment,
                do_not_translate=is_skipped or not (is_translatable or segment.source.strip()),
                source_protected=source_ranges,
                target_protected=target_ranges,
            )
        )
    return marked
