"""Found terms as a list to read, as JSON Lines, and as glossaries in CSV and TBX."""

import re
from collections.abc import Sequence
from typing import Any, BinaryIO

from lxml import etree

from segscore.documents.xml.markup import NOT_XML
from segscore.documents.xml.rows import XML_NAMESPACE
from segscore.errors import InputError
from segscore.terms import FoundTerm, TermTranslation
from segscore_exporters import json_lines
from segscore_exporters.columns import write_columns
from segscore_exporters.csv_table import write_cells

_MAX_LISTED_SEGMENTS = 8


def write_terms(format: str, terms: Sequence[FoundTerm], out: BinaryIO) -> None:
    writers: dict[str, Any] = {
        "table": _write_table,
        "jsonl": json_lines.write,
        "csv": _write_csv,
        "tbx": _write_tbx,
    }
    writers[format](terms, out)


def _format_alternatives(term: FoundTerm) -> str:
    return " | ".join(translation.target for translation in term.renderings[1:])


def _format_locations(translation: TermTranslation, with_files: bool) -> str:
    names = [f"{s.file}#{s.id}" if with_files else s.id for s in translation.segments]
    omitted_count = len(names) - _MAX_LISTED_SEGMENTS
    return ", ".join(names[:_MAX_LISTED_SEGMENTS]) + (
        f" and {omitted_count:,} more" if omitted_count > 0 else ""
    )


def _write_table(terms: Sequence[FoundTerm], out: BinaryIO) -> None:
    """List `terms`. Inconsistent ones come last, so that they stay on the screen."""
    rows = [(t.source, t.target, f"{t.count:,}", f"{t.score:.2f}") for t in terms]
    write_columns(("Term", "Translation", ">Uses", ">Score"), rows, out)
    inconsistent = [term for term in terms if term.inconsistent]
    if inconsistent:
        files = {s.file for term in terms for r in term.renderings for s in r.segments}
        translation_rows = [
            (
                "" if index else term.source,
                translation.target,
                _format_locations(translation, len(files) > 1),
            )
            for term in inconsistent
            for index, translation in enumerate(term.renderings)
        ]
        out.write(b"\nTranslated in more than one way:\n\n")
        write_columns(("Term", "Translation", "Segments"), translation_rows, out)


def _write_csv(terms: Sequence[FoundTerm], out: BinaryIO) -> None:
    columns = ("source", "target", "source_lang", "target_lang", "score", "count")
    rows = (
        [*(getattr(term, name) for name in columns), _format_alternatives(term)] for term in terms
    )
    write_cells([(*columns, "other_renderings"), *rows], out)


def _add_elements(
    parent: etree._Element, path: str, text: str = "", language: str = ""
) -> etree._Element:
    """Add the nested elements of `path`, with `language` on the first and `text` in the last."""
    for name in path.split("/"):
        attributes = {f"{XML_NAMESPACE}lang": re.sub(NOT_XML, "", language)} if language else {}
        parent, language = etree.SubElement(parent, name, attributes), ""
    parent.text = re.sub(NOT_XML, "", text) or None
    return parent


def _write_tbx(terms: Sequence[FoundTerm], out: BinaryIO) -> None:
    """Write only each term's most frequent translation, so that a check flags the others."""
    if any(not term.source_lang or (term.target and not term.target_lang) for term in terms):
        raise InputError("TBX names its languages: give --source-lang and --target-lang")
    if not terms:
        raise InputError("no term was found, and a TBX file cannot be empty")
    main_language = re.sub(NOT_XML, "", terms[0].source_lang)
    root = etree.Element("martif", {"type": "TBX", f"{XML_NAMESPACE}lang": main_language})
    _add_elements(root, "martifHeader/fileDesc/sourceDesc/p", "Extracted by segscore")
    body = _add_elements(root, "text/body")
    for number, term in enumerate(terms, 1):
        entry = etree.SubElement(body, "termEntry", id=f"t{number}")
        if term.inconsistent:
            _add_elements(entry, "note", f"Also translated as: {_format_alternatives(term)}")
        _add_elements(entry, "langSet/tig/term", term.source, term.source_lang)
        if term.target:
            _add_elements(entry, "langSet/tig/term", term.target, term.target_lang)
    out.write(etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True))
