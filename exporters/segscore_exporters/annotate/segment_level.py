"""Annotators for formats with only whole-segment comments: Phrase, Wordfast, TMX and PO.

Wordfast gets a `gs4tr:note`. TMX gets props such as `x-segscore1-score-de-at`, with `.1`, `.2` for
several translations in that language.
"""

import re
from typing import IO

from segscore.documents.document_stream import DocumentStream
from segscore.documents.xml.markup import Element, Markup, escape_text, format_element, qualify_name
from segscore.documents.xml.tmx import add_properties
from segscore.documents.xml.vendor_dialects import Phrase, Wordfast
from segscore.languages import normalize_language_code
from segscore_exporters.annotate.annotator import (
    Annotator,
    ResultSelector,
    SelectedRows,
    format_note,
)
from segscore_exporters.annotate.comments import (
    AUTHOR,
    ID_PREFIX,
    check_version,
    format_comment_lines,
    generate_guids,
)
from segscore_exporters.descriptions import describe_highlight

_SIGNATURE_PATTERN = r"\[(segscore/\d+)\] "
_ASCII_FALLBACKS = {"“": '"', "”": '"', "’": "'", "…": "..."}


class PhraseAnnotator(Annotator):
    """Phrase has one comment per segment, so annotations are appended to a user's comment."""

    _COMMENT = f"{{{Phrase.namespace}}}comment"

    def annotate_unit(self, markup: Markup, selected_rows: SelectedRows) -> None:
        unit = markup.element
        lines = [line for row, result in selected_rows for line in format_comment_lines(result)]
        text = escape_text("\n".join(f"[{AUTHOR}] {line}" for line in lines))
        comments = [e for e in unit.iterchildren(self._COMMENT) if e.text]
        if comments:
            markup.append_content(comments[0], f"&#10;{text}")
            return
        attributes = dict.fromkeys(("created-at", "modified-at"), "0")
        attributes |= {"created-by": "", "modified-by": "", "resolved": "false"}
        comment = format_element(qualify_name(unit, Phrase.namespace, "comment"), attributes, text)
        if (metadata := unit.find(f"{{{Phrase.namespace}}}tunit-metadata")) is not None:
            markup.insert(markup.spans[metadata].start, comment)
        else:
            markup.append_content(unit, comment)

    def remove_annotations(self, markup: Markup) -> None:
        for comment in markup.element.iterchildren(self._COMMENT):
            span = markup.spans[comment]
            text = markup.text[span.inner_start : span.inner_end]
            for signature in re.findall(_SIGNATURE_PATTERN, text):
                check_version(self.stream, signature)
            rest = re.sub(
                rf"(?:^|&#10;|\r?\n){_SIGNATURE_PATTERN}(?:(?!&#10;|\]\]>)[^\r\n])*", "", text
            )
            if rest != text and rest:
                markup.set_content(comment, rest)
            elif rest != text:
                markup.remove_element(comment)


class WordfastAnnotator(Annotator):
    def annotate_unit(self, markup: Markup, selected_rows: SelectedRows) -> None:
        unit = markup.element
        for row, result in selected_rows:
            attributes = {
                "from": AUTHOR,
                "segment-note-type": "review",
                "snid": next(generate_guids()),
            }
            text = escape_text(format_note(row, format_comment_lines(result)))
            markup.append_content(
                unit,
                format_element(qualify_name(unit, Wordfast.namespace, "note"), attributes, text),
            )

    def remove_annotations(self, markup: Markup) -> None:
        for note in self.filter_signed(markup.element.iterchildren("{*}note"), "from"):
            markup.remove_element(note)


class TmxAnnotator(Annotator):
    """A prop's type ends in the target's language, because a unit may have several."""

    def annotate_unit(self, markup: Markup, selected_rows: SelectedRows) -> None:
        for row, result in selected_rows:
            properties = [
                ("issue", escape_text(describe_highlight(result, h))) for h in result.highlights
            ]
            if result.score is not None:
                properties.insert(0, ("score", f"{result.score:.1f}"))
            target = normalize_language_code(
                row.segment.target_lang
            ) + f".{row.elements.key}" * bool(row.elements.key)
            add_properties(
                markup, [(f"x-{ID_PREFIX}{kind}-{target}", text) for kind, text in properties]
            )

    def _find_signed_properties(self, markup: Markup) -> list[Element]:
        return self.filter_signed(markup.element.iterchildren("{*}prop"), "type", "x-")

    def remove_annotations(self, markup: Markup) -> None:
        for prop in self._find_signed_properties(markup):
            markup.remove_element(prop)

    def remove_selected_language_annotations(self, markup: Markup) -> None:
        selected_languages = {
            normalize_language_code(row.segment.target_lang)
            for row in self.dialect.read_rows(markup.element)
        }
        for prop in self._find_signed_properties(markup):
            named = re.match(rf"x-{ID_PREFIX}\w+-([^.]*)", prop.get("type", ""))
            if not named or named[1] in selected_languages:
                markup.remove_element(prop)


def _replace_unencodable(line: str, encoding: str) -> str:
    """Replace the characters of `line` that `encoding` lacks: PO comments have no escapes."""
    return "".join(
        [c if c.encode(encoding, "ignore") else _ASCII_FALLBACKS.get(c, "?") for c in line]
    )


def annotate_po(
    stream: DocumentStream, select_result: ResultSelector | None, out: IO[bytes]
) -> None:
    """Replace segscore's translator comments, or only remove them if `select_result` is None."""
    from segscore.documents.po import PoCatalogue

    catalogue = PoCatalogue(stream)
    for block in catalogue.blocks:
        matches = [re.match(f"# {_SIGNATURE_PATTERN}", line) for line in block]
        for match in filter(None, matches):
            check_version(stream, match[1])
        block[:] = [line for line, match in zip(block, matches, strict=True) if not match]
    for entry in catalogue.entries:
        if result := select_result and select_result(entry.segment):
            lines = [
                _replace_unencodable(f"# [{AUTHOR}] {line}", stream.encoding)
                for line in format_comment_lines(result)
            ]
            catalogue.add_comments(entry, lines)
    catalogue.write(out)
