"""Trados comments: defined at the top of the file, and marked on the target's words.

A word's comment has the level Low, Medium or High. The segment's comment also lists the source's
highlights, and its quality estimate is `tqe-score-N`.
"""

from collections.abc import Iterator
from datetime import UTC, datetime
from functools import partial
from tempfile import TemporaryFile

from segscore.documents.document_stream import CHUNK_BYTES, DocumentStream
from segscore.documents.xml.markup import (
    Markup,
    escape_text,
    format_element,
    format_start_tag,
    insert_after_root_tag,
    qualify_name,
    qualify_sibling_name,
)
from segscore.documents.xml.rows import Dialect
from segscore.documents.xml.streaming import iter_fragments, rewrite_units
from segscore.documents.xml.trados_estimates import SDL, remove_estimates
from segscore.documents.xml.unwrapping import remove_children, unwrap_element
from segscore.documents.xml.vendor_dialects import Trados
from segscore.results import SEVERITIES, Highlight, Result
from segscore_exporters.annotate.annotator import Annotator, ResultSelector, SelectedRows
from segscore_exporters.annotate.comments import (
    AUTHOR,
    format_comment_lines,
    generate_guids,
    has_target_range,
)
from segscore_exporters.annotate.insertion import add_children, wrap_highlights
from segscore_exporters.annotate.trados_estimates import add_estimate
from segscore_exporters.descriptions import describe_highlight

_LEVELS: dict[str, str] = dict(zip(SEVERITIES, ("Low", "Medium", "High"), strict=True))
# A placeholder for the comment definitions. XML cannot contain this character.
_PLACEHOLDER = "\0"


class TradosAnnotator(Annotator):
    def __init__(self, stream: DocumentStream, dialect: Dialect) -> None:
        super().__init__(stream, dialect)
        self._ids = generate_guids()
        self._time = datetime.now(UTC)
        self._date = self._time.isoformat(timespec="seconds")
        self._definitions: list[str] = []
        # Trados may give comments new ids when it saves, so ours are identified by author.
        self._removed_ids: set[str | None] = set()

    def _define_comment(self, markup: Markup, comments: list[tuple[str, str]]) -> tuple[str, str]:
        """Define `(level, text)` comments, and return the tags that mark their range."""
        comment_id, written = next(self._ids), ""
        for level, text in comments:
            attributes = {"severity": level, "user": AUTHOR, "date": self._date, "version": "1.0"}
            written += format_element("Comment", attributes, escape_text(text))
        attributes = {"xmlns": Trados.namespace, "id": comment_id}
        self._definitions.append(
            format_element("cmt-def", attributes, format_element("Comments", {}, written))
        )
        name = qualify_sibling_name(markup.element, "mrk")
        reference = qualify_name(markup.element, Trados.namespace, "cid")
        return format_start_tag(
            name, {"mtype": "x-sdl-comment", reference: comment_id}
        ), f"</{name}>"

    def _define_range_comment(
        self, markup: Markup, result: Result, covering: list[Highlight]
    ) -> tuple[str, str]:
        return self._define_comment(
            markup, [(_LEVELS[h.severity], describe_highlight(result, h)) for h in covering]
        )

    def annotate_unit(self, markup: Markup, selected_rows: SelectedRows) -> None:
        for row, result in selected_rows:
            target = row.elements.target
            if target is None or not (result.target or len(target)):
                continue
            max_severity = max(
                (h.severity for h in result.highlights), key=SEVERITIES.index, default="minor"
            )
            text = "\n".join(format_comment_lines(result, except_target_ranges=True))
            opening, closing = self._define_comment(markup, [(_LEVELS[max_severity], text)])
            markup.insert(markup.spans[target].inner_start, opening)
            ranges = [h for h in result.highlights if has_target_range(result, h)]
            wrap_highlights(
                markup, target, ranges, partial(self._define_range_comment, markup, result)
            )
            markup.append_content(target, closing)
            if (definition := Trados().find_definition(row.elements)) is not None:
                add_estimate(markup, definition, result, self._time)

    def iter_annotated_xml(self, select_result: ResultSelector) -> Iterator[str]:
        """Buffer the body in a temporary file, because the comment definitions precede it."""
        fragments = iter_fragments(self.stream, ["doc-info", self.dialect.unit_name])
        head = str(next(fragments))
        plain, opened = head, _insert_doc_info(head)
        spool = partial(TemporaryFile, "w+", encoding="utf-8", newline="")
        with spool() as definitions, spool() as body:
            for index, piece in enumerate(fragments):
                if isinstance(piece, str):
                    body.write(piece)
                elif index == 0 and piece.element.tag == f"{SDL}doc-info":
                    plain, opened = head + piece.text, head + _insert_placeholder(piece)
                else:
                    if piece.element.tag.endswith(self.dialect.unit_name):
                        self.visit_unit(piece, select_result)
                    body.write(piece.render())
                    definitions.writelines(self._definitions)
                    self._definitions.clear()
            before, _, after = (opened if definitions.tell() else plain).partition(_PLACEHOLDER)
            for text, file in ((before, definitions), (after, body)):
                yield text
                file.seek(0)
                yield from iter(partial(file.read, CHUNK_BYTES), "")

    def iter_cleared_xml(self) -> Iterator[str]:
        # A Trados file has one language pair, and its comments are defined outside the units.
        return self.iter_unannotated_xml()

    def iter_unannotated_xml(self) -> Iterator[str]:
        return rewrite_units(
            self.stream, ["doc-info", self.dialect.unit_name], self.remove_annotations
        )

    def remove_annotations(self, markup: Markup) -> None:
        remove_estimates(markup, self.is_own_signature)
        info = markup.element
        for marker in info.iter("{*}mrk"):
            if marker.get(f"{SDL}cid") in self._removed_ids:
                unwrap_element(markup, marker)
        for definitions in info.iterchildren(f"{SDL}cmt-defs"):
            # A person's reply keeps the definition and its range.
            emptied_definitions = [
                definition
                for definition in definitions
                for comments in definition
                if remove_children(markup, comments, self.filter_signed(comments, "user"))
            ]
            self._removed_ids |= {definition.get("id") for definition in emptied_definitions}
            if remove_children(markup, definitions, emptied_definitions) and remove_children(
                markup, info, [definitions]
            ):
                markup.remove_element(info)


def _insert_doc_info(head: str) -> str:
    info = format_element(
        "doc-info", {"xmlns": Trados.namespace}, format_element("cmt-defs", {}, _PLACEHOLDER)
    )
    return insert_after_root_tag(head, info)


def _insert_placeholder(info: Markup) -> str:
    definitions = info.element.find(f"{SDL}cmt-defs")
    if definitions is None:
        name = qualify_sibling_name(info.element, "cmt-defs")
        add_children(info, info.element, format_element(name, {}, _PLACEHOLDER))
    else:
        add_children(info, definitions, _PLACEHOLDER)
    return info.render()
