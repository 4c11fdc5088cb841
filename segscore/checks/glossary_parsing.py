"""Parse glossary terms from TBX, XLSX, CSV and TSV files."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, permutations, product
from pathlib import Path

from segscore.checks.glossary_term import Term
from segscore.documents import Document
from segscore.documents.columns import (
    ColumnLayout,
    has_field_heading,
    is_language_heading,
    is_metadata_heading,
    parse_header,
)
from segscore.documents.document_stream import DocumentStream
from segscore.documents.formats import detect_format
from segscore.documents.headers import find_header_index
from segscore.documents.tables import (
    NumberedRows,
    is_quoted,
    iter_csv_rows,
    take_sample,
    validate_row_width,
)
from segscore.documents.xml.markup import Element
from segscore.documents.xml.streaming import find_first_element, iter_units
from segscore.languages import is_language, normalize_language_code

# One concept's terms in each language, and whether each is forbidden.
Concept = dict[str, list[tuple[str, bool]]]

_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_STATUS_NOTES = ("administrativestatus", "normativeauthorization", "usagestatus", "status")
_FORBIDDEN = re.compile(r"(?i)\s*(?:forbid|deprecat|supersed|obsolete|not ?recomm|do not use)")
_STATUS_VALUE = re.compile(
    r"(?i)preferred|admitted|approved|allowed|forbidden|deprecated|superseded|obsolete"
    r"|not recommended|do not (?:use|translate)|[0-9]+"
)
_NO_TARGET_COLUMN = (
    'the glossary has no target column: it needs a header that names "source" and "target", '
    "or two languages"
)
_NO_HEADER = 'the glossary needs a header that names "source" and "target", or languages'
_TRUE_VALUES = ("yes", "y", "true", "x", "1")
# Above this, only pairs with the main language are generated, to bound the glossary's size.
_MAX_LANGUAGES = 4


def read_terms(path: Path) -> list[Term]:
    part = Document(path).get_stream()
    kind = detect_format(part)
    readers = {"xml": _read_tbx_terms, "csv": _read_table_terms, "zip": _read_workbook_terms}
    if kind not in readers:
        raise part.make_error("a glossary must be a TBX, CSV or TSV file, or an XLSX workbook")
    terms = list(readers[kind](part))
    if not terms:
        raise part.make_error("the glossary has no term with a translation")
    if kind != "xml" and _has_only_status_values(terms):
        raise part.make_error(_NO_TARGET_COLUMN)
    return terms


def _has_only_status_values(terms: list[Term]) -> bool:
    """Whether the column read as the target holds statuses or row numbers."""
    targets = [term.target for term in terms]
    return len(targets) > 1 and all(map(_STATUS_VALUE.fullmatch, targets))


def _expand_concept(concept: Concept, main_language: str) -> Iterator[Term]:
    if main_language not in concept:
        main_language = next(iter(concept), "")
    for source_lang, target_lang in permutations(concept, 2):
        if len(concept) <= _MAX_LANGUAGES or main_language in (source_lang, target_lang):
            for (source, _), (target, forbidden) in product(
                concept[source_lang], concept[target_lang]
            ):
                yield Term(source, target, source_lang, target_lang, forbidden)


def _read_tbx_terms(part: DocumentStream) -> Iterator[Term]:
    root = find_first_element(part)
    if root is None or not root.tag.lower().endswith(("martif", "tbx")):
        raise part.make_error("this XML file is not a TBX glossary")
    for entry in iter_units(part, ["termEntry", "conceptEntry"]):
        concept: Concept = {}
        for section in entry.iter("{*}langSet", "{*}langSec"):
            language = normalize_language_code(section.get(_XML_LANG) or section.get("lang") or "")
            for term in section.iter("{*}term"):
                if text := _extract_text(term):
                    concept.setdefault(language, []).append((text, _is_deprecated(term)))
        yield from _expand_concept(concept, normalize_language_code(root.get(_XML_LANG) or ""))


def _extract_text(element: Element) -> str:
    return " ".join("".join(map(str, element.itertext())).split())


def _is_deprecated(term: Element) -> bool:
    """The status is a note's type or, in TBX 3's other style, an element's name."""
    return any(
        (note.get("type") or note.tag.rpartition("}")[2]).lower() in _STATUS_NOTES
        and _FORBIDDEN.match(_extract_text(note))
        for sibling in term.itersiblings()
        for note in sibling.iter("{*}*")
    )


def _clean_rows(rows: NumberedRows) -> NumberedRows:
    for line, row in rows:
        cells = [" ".join(cell.split()) for cell in row]
        is_comment = len(cells) == 1 and cells[0].startswith("#")
        if any(cells) and not is_comment:
            yield line, cells


def _read_rows(part: DocumentStream, separator: str, *, strict: bool = False) -> NumberedRows:
    quoted = is_quoted(part, separator)
    return _clean_rows(iter_csv_rows(part, separator, quoted=quoted, strict=strict))


def _find_header(part: DocumentStream, rows: NumberedRows) -> tuple[_GlossaryHeader, int] | None:
    """Return the header in `rows`, and the index of the row after it."""
    sample = [_normalize_headings(row) for row in take_sample(rows)]
    index = find_header_index(part, sample)
    if index is not None and (header := _parse_header(part, sample[index])):
        return header, index + 1
    return None


def _read_headerless_terms(part: DocumentStream, table: list[list[str]]) -> Iterator[Term]:
    if _is_incomplete_header(table[0]):
        raise part.make_error(_NO_TARGET_COLUMN)
    return (Term(row[0], row[1]) for row in table if row[0] and row[1])


def _read_table_terms(part: DocumentStream) -> Iterator[Term]:
    for separator in "\t,;|":
        if found := _find_header(part, _read_rows(part, separator)):
            header, start = found
            body = islice(_read_rows(part, separator, strict=True), start, None)
            rows = validate_row_width(part, len(header.names), body)
            return (term for _, cells in rows for term in header.parse_row(cells))
    # With no header, as OmegaT keeps it: the source, the target and perhaps a comment.
    for separator in "\t,;":
        table = [row for _, row in _read_rows(part, separator)]
        max_column_count = 3 if separator == "\t" else 2
        if table and all(2 <= len(row) <= max_column_count for row in table):
            table = [row for _, row in _read_rows(part, separator, strict=True)]
            return _read_headerless_terms(part, table)
    raise part.make_error(_NO_HEADER)


def _read_workbook_terms(part: DocumentStream) -> Iterator[Term]:
    """Read each visible sheet that has a header, or else each one with just two columns."""
    from segscore.documents.workbooks import UNCALCULATED, open_workbook

    with open_workbook(part) as workbook:
        sheets = [list(_clean_rows(workbook.iter_rows(name))) for name in workbook.sheet_names]
    headed = [(rows, found) for rows in sheets if (found := _find_header(part, iter(rows)))]
    terms = [
        term
        for rows, (header, start) in headed
        for _, cells in rows[start:]
        for term in header.parse_row(cells)
    ]
    if not headed:
        narrow = [rows for rows in sheets if rows and not any(any(row[2:]) for _, row in rows)]
        if not narrow:
            raise part.make_error(_NO_HEADER)
        for rows in narrow:
            terms += _read_headerless_terms(part, [[*row, ""] for _, row in rows])
    if any(UNCALCULATED in (term.source, term.target) for term in terms):
        raise part.make_error(
            "a term is a formula with no saved result; "
            "open the workbook in a spreadsheet program and save it"
        )
    return iter(terms)


def _is_incomplete_header(row: list[str]) -> bool:
    """Whether a first row that `find_header_index` rejected holds headings and not a term pair."""
    first, second = _normalize_headings(row[:2])
    if has_field_heading(row) or has_field_heading([first, second]):
        return True
    if normalize_language_code(first) == normalize_language_code(second):
        # A word beside itself, such as "status, Status", or two names of one language.
        return False
    return is_language_heading(first) or is_language_heading(second) or is_metadata_heading(second)


@dataclass(frozen=True)
class _GlossaryHeader:
    """Either a source and a target column, or the columns of three or more languages."""

    names: list[str]
    pair: ColumnLayout | None
    languages: list[int]

    def parse_row(self, row: list[str]) -> Iterator[Term]:
        cells = row + [""] * len(self.names)
        named = dict(zip(self.names, cells, strict=False))
        forbidden = named.get("forbidden", "").lower() in _TRUE_VALUES or any(
            _FORBIDDEN.match(named.get(name, "")) for name in ("status", "usage", "forbidden")
        )
        if self.pair is None:
            first = self.languages[0]
            concept = {
                normalize_language_code(self.names[i]): [(cells[i], forbidden and i != first)]
                for i in self.languages
                if cells[i]
            }
            yield from _expand_concept(concept, normalize_language_code(self.names[first]))
            return
        field = {name: cells[i] for name, i in self.pair.indices.items()}
        if field["source"] and field["target"]:
            source_lang = normalize_language_code(field.get("source_lang") or self.pair.source_lang)
            target_lang = normalize_language_code(field.get("target_lang") or self.pair.target_lang)
            yield Term(field["source"], field["target"], source_lang, target_lang, forbidden)


def _normalize_headings(row: Sequence[str]) -> list[str]:
    headings = [re.sub(r"(?i)[ _]terms?\b", "", cell) for cell in row]
    return ["source" if cell.lower() in ("term", "terms") else cell for cell in headings]


def _parse_header(part: DocumentStream, headings: list[str]) -> _GlossaryHeader | None:
    names = [cell.lower() for cell in headings]
    # "id" and "no" are languages too, but here they number the rows.
    languages = [
        i for i, name in enumerate(names) if is_language(name) and name not in ("id", "no")
    ]
    if len(languages) > 2:
        return _GlossaryHeader(names, None, languages)
    pair = parse_header(part, headings)
    return _GlossaryHeader(names, pair, []) if pair else None
