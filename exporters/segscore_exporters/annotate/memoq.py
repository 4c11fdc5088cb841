"""memoQ comments: one on the row, and one on each highlighted range of the target."""

from datetime import UTC, datetime

from segscore.documents.document_stream import DocumentStream
from segscore.documents.xml.markup import (
    Markup,
    escape_text,
    format_element,
    qualify_name,
    qualify_sibling_name,
)
from segscore.documents.xml.rows import Dialect
from segscore.documents.xml.unwrapping import remove_children, unwrap_element
from segscore.documents.xml.vendor_dialects import MemoQ
from segscore_exporters.annotate.annotator import Annotator, SelectedRows, format_note
from segscore_exporters.annotate.comments import (
    AUTHOR,
    format_comment_lines,
    generate_guids,
    has_target_range,
)
from segscore_exporters.annotate.insertion import OffsetMap, add_children
from segscore_exporters.descriptions import describe_highlight

MQ = f"{{{MemoQ.namespace}}}"
# Information, warning and error.
_CATEGORIES = {"minor": "0", "major": "1", "critical": "2"}


class MemoQAnnotator(Annotator):
    def __init__(self, stream: DocumentStream, dialect: Dialect) -> None:
        super().__init__(stream, dialect)
        self._ids = generate_guids()
        self._time = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")

    def _format_comment(
        self, mq: str, comment_id: str, scope: str, category: str, text: str
    ) -> str:
        attributes = {"id": comment_id, "creatoruser": AUTHOR, "time": self._time}
        attributes |= {"deleted": "false", "category": category, "appliesto": scope}
        return format_element(f"{mq}comment", attributes, escape_text(text))

    def annotate_unit(self, markup: Markup, selected_rows: SelectedRows) -> None:
        unit = markup.element
        mq, comments = qualify_name(unit, MemoQ.namespace, ""), ""
        for row, result in selected_rows:
            text = format_note(row, format_comment_lines(result, except_target_ranges=True))
            comments += self._format_comment(mq, next(self._ids), "Row", "0", text)
            for highlight in result.highlights:
                if row.elements.target is None or not has_target_range(result, highlight):
                    continue
                owner, text = next(self._ids), describe_highlight(result, highlight)
                category = _CATEGORIES[highlight.severity]
                comments += self._format_comment(mq, owner, "TargetRange", category, text)
                offset_map = OffsetMap(markup, row.elements.target)
                ranges = list(offset_map.iter_enclosable_ranges(highlight.start, highlight.end))
                for kind, boundary in (("start", ranges[0][0]), ("end", ranges[-1][1])):
                    attributes = {"mtype": "x-mq-range", f"{mq}type": kind, f"{mq}ownerid": owner}
                    boundary.insert(
                        markup, format_element(qualify_sibling_name(unit, "mrk"), attributes)
                    )
        if (container := unit.find(f"{MQ}comments")) is not None:
            add_children(markup, container, comments)
        else:
            markup.append_content(unit, format_element(f"{mq}comments", {}, comments))

    def remove_annotations(self, markup: Markup) -> None:
        unit, owners = markup.element, set()
        # memoQ copies comments into a row's history when it saves a version.
        for container in unit.iter(f"{MQ}comments"):
            signed_comments = self.filter_signed(container, "creatoruser")
            owners |= {comment.get("id") for comment in signed_comments}
            if remove_children(markup, container, signed_comments):
                markup.remove_element(container)
        for marker in unit.iter("{*}mrk"):
            if marker.get(f"{MQ}ownerid", "") in owners:
                unwrap_element(markup, marker)
