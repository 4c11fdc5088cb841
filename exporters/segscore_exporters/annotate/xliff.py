"""Standard XLIFF: a note for each segment, and ITS 2.0 quality issues on the words.

XLIFF 2 also gets `its:locQualityRatingScore`. Lokalize shows the ITS marks as tags.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import count

from segscore.documents.xml.markup import (
    Element,
    Markup,
    escape_text,
    format_element,
    format_start_tag,
    qualify_sibling_name,
)
from segscore.documents.xml.rows import XML_NAMESPACE, SegmentRow
from segscore.documents.xml.unwrapping import remove_children, unwrap_element
from segscore.languages import normalize_language_code
from segscore.results import Highlight, Result
from segscore_exporters.annotate.annotator import Annotator, SelectedRows, format_note
from segscore_exporters.annotate.comments import AUTHOR, ID_PREFIX, format_comment_lines
from segscore_exporters.annotate.insertion import add_children, wrap_highlights
from segscore_exporters.descriptions import describe_highlight

ITS = "http://www.w3.org/2005/11/its"
_ITS_VERSION = "2.0"
_BEFORE_NOTES = ("source", "seg-source", "target", "note")
_AFTER_NOTES = ("originalData", "segment", "ignorable")
_SEVERITIES = {"minor": "25", "major": "75", "critical": "100"}
_ISSUE_TYPES = {
    **{name: name for name in ("mistranslation", "omission", "addition", "untranslated")},
    **{name: name for name in ("terminology", "inconsistency", "length", "whitespace")},
    **dict.fromkeys(("tag", "placeholder"), "markup"),
    "number": "numbers",
    **dict.fromkeys(("repetition", "doubled_word"), "duplication"),
    **dict.fromkeys(("punctuation", "bracket", "quotation", "capitalization"), "typographical"),
    **dict.fromkeys(("character", "script"), "characters"),
    "spelling": "misspelling",
    "shared_target": "inconsistency",
    "name": "inconsistent-entities",
    "fluency": "grammar",
}


class _ItsAnnotator(Annotator):
    reference_prefix: str

    @cached_property
    def _numbers(self) -> Iterator[int]:
        return count(1)

    def _generate_id(self, row: SegmentRow) -> str:
        """Return an id with the languages of `row`, so that it differs from another pair's ids."""
        pair = map(normalize_language_code, (row.segment.source_lang, row.segment.target_lang))
        return f"{ID_PREFIX}{'-'.join(pair)}-{next(self._numbers)}"

    def _get_marker_attributes(self, marker_id: str) -> dict[str, str]:
        return {"mtype": "x-its"}

    def _make_marker_tags(
        self, side: Element, marker_id: str, its: dict[str, str]
    ) -> tuple[str, str]:
        """Return a marker's tags. Each declares ITS, so the root is unchanged."""
        name = qualify_sibling_name(side, "mrk")
        declaration = {"xmlns:its": ITS, "its:version": _ITS_VERSION}
        attributes = self._get_marker_attributes(marker_id) | declaration | its
        return format_start_tag(name, attributes), f"</{name}>"

    def _mark_issues(self, markup: Markup, row: SegmentRow, result: Result) -> str:
        """Mark the words on both sides, and return the issues that the marks refer to."""
        lists = []

        def make_tags(covering: list[Highlight]) -> tuple[str, str]:
            list_id = self._generate_id(row)
            issues = "".join([_format_its_issue(result, highlight) for highlight in covering])
            # On ITS's own elements, the schema allows `version` only without a prefix.
            attributes = {"xmlns:its": ITS, "version": _ITS_VERSION, "xml:id": list_id}
            lists.append(format_element("its:locQualityIssues", attributes, issues))
            reference = {"its:locQualityIssuesRef": self.reference_prefix + list_id}
            return self._make_marker_tags(row.elements.source, f"{list_id}m", reference)

        for name, side in (("source", row.elements.source), ("target", row.elements.target)):
            highlights = [highlight for highlight in result.highlights if highlight.side == name]
            if highlights and side is not None:
                wrap_highlights(markup, side, highlights, make_tags)
        return "".join(lists)

    def _drop_issue_lists(self, markup: Markup) -> None:
        lists = markup.element.iterchildren(f"{{{ITS}}}locQualityIssues")
        for issues in self.filter_signed(lists, f"{XML_NAMESPACE}id"):
            markup.remove_element(issues)


def get_its_issue_type(highlight: Highlight) -> str:
    return _ISSUE_TYPES.get(highlight.category, "other")


def _format_its_issue(result: Result, highlight: Highlight) -> str:
    attributes = {
        "locQualityIssueType": get_its_issue_type(highlight),
        "locQualityIssueSeverity": _SEVERITIES[highlight.severity],
        "locQualityIssueComment": describe_highlight(result, highlight),
    }
    return format_element("its:locQualityIssue", attributes)


class Xliff1Annotator(_ItsAnnotator):
    reference_prefix = "#"

    def annotate_unit(self, markup: Markup, selected_rows: SelectedRows) -> None:
        unit = markup.element
        name = qualify_sibling_name(unit, "note")
        notes = [
            format_element(
                name, {"from": AUTHOR}, escape_text(format_note(row, format_comment_lines(result)))
            )
            for row, result in selected_rows
        ]
        # After other notes: Xcode takes the first one for the developer's comment.
        core = unit.tag.removesuffix("trans-unit")
        *_, last = unit.iterchildren(*(core + name for name in _BEFORE_NOTES))
        markup.insert(markup.spans[last].end, "".join(notes))
        if _allows_extensions(unit.getroottree().getroot()):
            markup.append_content(
                unit, "".join([self._mark_issues(markup, *pair) for pair in selected_rows])
            )

    def remove_annotations(self, markup: Markup) -> None:
        unit = markup.element
        for note in self.filter_signed(unit.iterchildren("{*}note"), "from"):
            markup.remove_element(note)
        for marker in self.filter_signed(unit.iter("{*}mrk"), f"{{{ITS}}}locQualityIssuesRef", "#"):
            unwrap_element(markup, marker)
        self._drop_issue_lists(markup)


def _allows_extensions(root: Element) -> bool:
    """False for XLIFF 1.0, and for the strict schema of 1.2, which rejects unknown namespaces."""
    schemas = root.get("{http://www.w3.org/2001/XMLSchema-instance}schemaLocation", "")
    return root.get("version") != "1.0" and "strict" not in schemas


class Xliff2Annotator(_ItsAnnotator):
    reference_prefix = "#its="

    def _get_marker_attributes(self, marker_id: str) -> dict[str, str]:
        return {"id": marker_id, "type": "its:generic"}

    def annotate_unit(self, markup: Markup, selected_rows: SelectedRows) -> None:
        unit = markup.element
        issues = notes = ""
        for row, result in selected_rows:
            closing, target = "", row.elements.target
            if target is not None and result.target and result.score is not None:
                # Neither a segment nor a target may have attributes from other namespaces.
                rating = {"its:locQualityRatingScore": f"{result.score:.1f}"}
                opening, closing = self._make_marker_tags(target, self._generate_id(row), rating)
                markup.insert(markup.spans[target].inner_start, opening)
            issues += self._mark_issues(markup, row, result)
            if target is not None and closing:
                markup.append_content(target, closing)
            attributes = {"category": AUTHOR, "appliesTo": "target"}
            text = escape_text(format_note(row, format_comment_lines(result)))
            notes += format_element(qualify_sibling_name(unit, "note"), attributes, text)
        # A unit holds other namespaces' elements, then notes, then the rest.
        markup.insert(markup.spans[unit].inner_start, issues)
        core = unit.tag.removesuffix("unit")
        if (container := unit.find(f"{core}notes")) is not None:
            add_children(markup, container, notes)
        else:
            first = next(unit.iterchildren(*(core + n for n in _AFTER_NOTES)))
            markup.insert(
                markup.spans[first].start,
                format_element(qualify_sibling_name(unit, "notes"), {}, notes),
            )

    def remove_annotations(self, markup: Markup) -> None:
        unit = markup.element
        for notes in unit.iterchildren("{*}notes"):
            if remove_children(markup, notes, self.filter_signed(notes, "category")):
                markup.remove_element(notes)
        for marker in self.filter_signed(unit.iter("{*}mrk"), "id"):
            unwrap_element(markup, marker)
        self._drop_issue_lists(markup)
