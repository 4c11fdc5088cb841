"""Distinguishing a table's header row from titles, job metadata and segment text."""

from collections.abc import Sequence

from segscore.documents.columns import (
    ColumnLayout,
    has_field_heading,
    has_source_and_target_headings,
    is_header,
    is_language_heading,
    is_metadata_heading,
    parse_source_only_header,
)
from segscore.documents.document_stream import DocumentStream
from segscore.languages import is_language

RowSample = Sequence[Sequence[str]]


def _list_nonempty_cells(row: Sequence[str]) -> list[str]:
    return [cell.strip() for cell in row if cell.strip()]


def _are_languages(cells: list[str]) -> bool:
    return bool(cells) and all(map(is_language, cells))


def _is_language_declaration(cells: list[str]) -> bool:
    """Whether `cells` is like ["Source", "English"], or that plus ["Target", "German"]."""
    pairs = zip(cells[::2], cells[1::2], strict=False)
    return len(cells) in (2, 4) and all(has_field_heading([a]) and is_language(b) for a, b in pairs)


def strip_metadata_rows(sample: RowSample) -> list[list[str]]:
    """Return the non-empty cells of each row of `sample`.

    A metadata row, such as ["Client:", "Acme"], becomes an empty list.
    """
    rows = [_list_nonempty_cells(row) for row in sample]
    # A single such pair is a header: a source column, and a target named by its language.
    declarations = [cells for cells in rows if _is_language_declaration(cells)]
    if sum(map(len, declarations)) < 4:
        declarations = []
    return [
        [] if cells in declarations or [c.endswith(":") for c in cells] == [True, False] else cells
        for cells in rows
    ]


def _find_language_header_index(
    stream: DocumentStream, rows: list[list[str]], sample: RowSample
) -> int | None:
    """Return the index of the first header that is wider than the rows directly above it.

    Short words are often language codes too, so a row under equally wide ones is text.
    """
    max_width = 1
    for index, cells in enumerate(rows):
        if len(cells) > max_width and is_header(stream, sample[index]):
            return index
        max_width = max(max_width, len(cells)) if _list_nonempty_cells(sample[index]) else 1
    return None


def find_header_index(stream: DocumentStream, sample: RowSample) -> int | None:
    rows = strip_metadata_rows(sample)
    explicit = [index for index, cells in enumerate(rows) if has_source_and_target_headings(cells)]
    # "Source | Target" over "English | German" describes the job, if another header follows.
    while len(explicit) > 1 and _are_languages(rows[explicit[0] + 1]):
        del explicit[0]
    if not explicit:
        return _find_language_header_index(stream, rows, sample)
    index = explicit[0]
    language_index = _find_language_header_index(stream, rows[:index], sample)
    if (
        language_index is None
        or language_index + 1 == index
        or len(rows[language_index]) < len(rows[index])
    ):
        return index
    # In a contiguous table under a language header, "Source" and "Target" are segment text.
    return language_index if all(len(cells) > 1 for cells in rows[language_index:index]) else index


def find_source_only_header_index(sample: RowSample) -> int | None:
    """Return the index in `sample` of the header of a table without a target column.

    Only the first of the widest rows qualifies. In any other, "Source" is segment text.
    """
    widths = [len(cells) for cells in strip_metadata_rows(sample)]
    index = widths.index(max(widths)) if widths else None
    return index if index is not None and parse_source_only_header(sample[index]) else None


def detect_headerless_layout(sample: RowSample) -> ColumnLayout | None:
    """Return a source and target layout if `sample` has two columns and no header."""
    rows = [row for row in sample if any(row)]
    if {len(row) for row in rows} != {2} or has_field_heading(rows[0]):
        return None
    # A first row such as "English, Notes" is a header without a target column.
    if any(map(is_language_heading, rows[0])) and any(map(is_metadata_heading, rows[0])):
        return None
    return ColumnLayout({"source": 0, "target": 1}, 2)
