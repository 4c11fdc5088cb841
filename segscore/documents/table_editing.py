"""Setting the targets of a CSV, XLSX or JSON Lines table, and leaving the other cells unchanged."""

import copy
import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import IO, NamedTuple
from zipfile import ZipFile

from lxml import etree

from segscore.documents.columns import ColumnLayout
from segscore.documents.document import Document
from segscore.documents.document_stream import DocumentStream
from segscore.documents.formats import detect_format
from segscore.documents.json_lines import iter_json_records
from segscore.documents.packages import open_archive
from segscore.documents.tables import NumberedRows, detect_table, is_quoted
from segscore.documents.xml.markup import Element

# What XLSX writes as _xHHHH_: control characters, and an underscore that would start an escape.
_XLSX_ESCAPED = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_SEGMENT_KEYS = ("source", "target", "source_lang", "target_lang")


class _TableRow(NamedTuple):
    sheet_name: str
    line: int
    cells: list[str]
    columns: ColumnLayout


def is_table(document: Document) -> bool:
    file_format = detect_format(document.get_stream())
    if file_format == "zip":
        return not any(stream.member for stream in document.iter_streams())
    return file_format in ("csv", "json")


def escape_cell_text(text: str) -> str:
    return _XLSX_ESCAPED.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


def _iter_segment_rows(name: str, columns: ColumnLayout, rows: NumberedRows) -> Iterator[_TableRow]:
    for line, cells in rows:
        if any("".join(cells[index : index + 1]).strip() for index in columns.side_indices):
            yield _TableRow(name, line, cells, columns)


def _list_rows(stream: DocumentStream) -> list[_TableRow]:
    """One for each segment of a CSV file or workbook."""
    if detect_format(stream) == "csv":
        return list(_iter_segment_rows("", *detect_table(stream)[1:]))
    from segscore.documents.workbooks import find_sheet_tables, open_workbook

    with open_workbook(stream) as workbook:
        tables = find_sheet_tables(stream, workbook)
        return [row for name, table in tables.items() for row in _iter_segment_rows(name, *table)]


def read_other_cells(document: Document) -> list[list[str]]:
    """Return, for each segment, its row's non-empty cells apart from the sides and languages."""
    stream = document.get_stream()
    if detect_format(stream) == "json":
        records = (record for _, record in iter_json_records(stream) if isinstance(record, dict))
        rows = [
            [str(v) for k, v in r.items() if v is not None and k.lower() not in _SEGMENT_KEYS]
            for r in records
        ]
    else:
        rows = [
            [c for i, c in enumerate(cells) if i not in map(columns.indices.get, _SEGMENT_KEYS)]
            for _, _, cells, columns in _list_rows(stream)
        ]
    return [[cell for cell in row if cell.strip().strip("\uffff")] for row in rows]


def _write_lines(stream: DocumentStream, lines: list[str], out: IO[bytes]) -> None:
    bom = "\ufeff" if next(stream.iter_text()).startswith("\ufeff") else ""
    stream.write([bom, *lines], out)


def _write_json(stream: DocumentStream, targets: Mapping[int, str], out: IO[bytes]) -> None:
    lines, records = list(stream.iter_lines()), list(iter_json_records(stream))
    for index, target in targets.items():
        line, record = records[index]
        assert isinstance(record, dict)
        record[next(key for key in reversed(record) if key.strip().lower() == "target")] = target
        if line:
            terminator = lines[line - 1][len(lines[line - 1].rstrip()) :]
            lines[line - 1] = json.dumps(record, ensure_ascii=False) + terminator
    if targets and records[0][0] is None:
        lines = [json.dumps([record for _, record in records], ensure_ascii=False, indent=2), "\n"]
    _write_lines(stream, lines, out)


def _write_csv(stream: DocumentStream, targets: Mapping[int, str], out: IO[bytes]) -> None:
    separator, columns, numbered_rows = detect_table(stream)
    all_rows, lines = list(numbered_rows), list(stream.iter_lines())
    starts = [line - 1 for line, _ in all_rows]
    ends = dict(zip(starts, [*starts[1:], len(lines)], strict=False))
    rows, quoted = (
        list(_iter_segment_rows("", columns, iter(all_rows))),
        is_quoted(stream, separator),
    )
    delimiter, padding = re.escape(separator), "" if separator == "\t" else " *"
    cell = rf'{padding}"(?:[^"]|"")*+"|' * quoted + rf"[^{delimiter}\r\n]*"
    column = columns.indices["target"]
    row_start = re.compile(rf"(?P<before>(?:(?>{cell}){delimiter}){{0,{column}}})(?P<cell>{cell})")
    for index, target in targets.items():
        start = rows[index].line - 1
        text = "".join(lines[start : ends[start]])
        match = row_start.match(text)
        assert match
        # A row may end before its target column.
        missing_separators = separator * (column + 1 - len(rows[index].cells))
        was_quoted = not missing_separators and match["cell"].lstrip().startswith('"')
        special = rf'^[ "]|[{delimiter}\r\n]' if separator == "\t" else rf'^ |["{delimiter}\r\n]'
        if quoted and (was_quoted or re.search(special, target)):
            target = '"' + target.replace('"', '""') + '"'
        prefix = match[0] + missing_separators if missing_separators else match["before"]
        lines[start : ends[start]] = [""] * (ends[start] - start)
        lines[start] = prefix + target + text[match.end() :]
    _write_lines(stream, lines, out)


def _parse_member(archive: ZipFile, name: str) -> Element:
    return etree.fromstring(archive.read(name), etree.XMLParser(resolve_entities=False))


def _find_sheet_members(archive: ZipFile) -> dict[str, str]:
    """Map each sheet's name to the name of its member."""
    paths = {
        relation.get("Id"): posixpath.normpath(posixpath.join("/xl", relation.get("Target", "")))
        for relation in _parse_member(archive, "xl/_rels/workbook.xml.rels")
    }
    return {
        sheet.get("name", ""): paths[str(value)].lstrip("/")
        for sheet in _parse_member(archive, "xl/workbook.xml").iter("{*}sheet")
        for name, value in sheet.items()
        if str(name).endswith("}id")
    }


def _ensure_cell(row: Element, line: int, column: int) -> Element:
    """Return the cell at the 1-based `column` of `row`, creating it if it is missing."""
    from openpyxl.utils import coordinate_to_tuple, get_column_letter

    position = index = 0
    for cell in row.iterchildren("{*}c"):
        position = coordinate_to_tuple(name)[1] if (name := cell.get("r")) else position + 1
        if position == column:
            return cell
        index += position < column
    cell = etree.Element(row.tag.removesuffix("row") + "c", r=f"{get_column_letter(column)}{line}")
    row.insert(index, cell)
    return cell


def _set_cells(stream: DocumentStream, sheet: Element, edits: list[tuple[_TableRow, str]]) -> None:
    elements, line = {}, 0
    for element in sheet.iterfind("{*}sheetData/{*}row"):
        line = int(element.get("r") or line + 1)
        elements[line] = element
    for row, target in edits:
        cell = _ensure_cell(elements[row.line], row.line, row.columns.indices["target"] + 1)
        if cell.find("{*}f") is not None:
            raise stream.make_error(
                f"sheet {row.sheet_name}, row {row.line}: the target is a formula, "
                "which an edit cannot replace; paste the column as values"
            )
        del cell[:]
        cell.set("t", "inlineStr")
        namespace = cell.tag.removesuffix("c")
        text = etree.SubElement(etree.SubElement(cell, f"{namespace}is"), f"{namespace}t")
        text.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
        text.text = escape_cell_text(target)


def _write_workbook(stream: DocumentStream, targets: Mapping[int, str], out: IO[bytes]) -> None:
    """Patch the sheets' XML: saving with openpyxl would drop charts and formula results."""
    rows = _list_rows(stream)
    with open_archive(stream) as archive, ZipFile(out, "w") as output_archive:
        members, edits = _find_sheet_members(archive), defaultdict(list)
        for index, target in targets.items():
            edits[members[rows[index].sheet_name]].append((rows[index], target))
        for entry in archive.infolist():
            if entry.filename in edits:
                sheet = _parse_member(archive, entry.filename)
                _set_cells(stream, sheet, edits[entry.filename])
                content = etree.tostring(sheet, encoding="UTF-8", standalone=True)
            else:
                content = archive.read(entry)
            output_archive.writestr(copy.copy(entry), content)


def write_table_targets(document: Document, targets: Mapping[int, str], out: IO[bytes]) -> None:
    """Write the table `document` to `out` with `targets`, keyed by segment index."""
    stream = document.get_stream()
    if not targets:
        out.writelines(stream.iter_bytes())
        return
    writers = {"json": _write_json, "csv": _write_csv, "zip": _write_workbook}
    writers[detect_format(stream)](stream, targets, out)
