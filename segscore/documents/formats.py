"""Detecting a file's format from its content, and dispatching to its reader."""

import re
from collections.abc import Iterator
from typing import Literal

from segscore.documents.document_stream import DocumentStream
from segscore.documents.resources.reading import detect_resource_type
from segscore.errors import InputError
from segscore.segments import Segment

FileFormat = Literal["xml", "po", "json", "csv", "zip", "qt", "xcstrings", "resource"]

_READ_ONLY_NAMES = {
    "qt": "a Qt .ts file",
    "xcstrings": "a String Catalog",
    "resource": "a key-based file",
    "json": "JSON",
}
_XLIFF_START = re.compile(r"<\?xml[^>]*>\s*<xliff\s")
_QT_START = re.compile(r"(?:<\?.*?\?>|<!--.*?-->|\s)*+<(?:!DOCTYPE\s+)?TS[\s>\[]", re.DOTALL)


def is_qt_file(stream: DocumentStream) -> bool:
    return bool(_QT_START.match(_decode_head(stream)))


def _decode_head(stream: DocumentStream) -> str:
    return stream.head.decode(stream.encoding, "replace").lstrip("\ufeff \t\r\n")


def _detect_json_format(name: str, text: str) -> FileFormat:
    if name.endswith(".xcstrings") or re.match(r'\{\s*"sourceLanguage".{,40}"strings"', text, re.S):
        return "xcstrings"
    # An object on several lines cannot be JSON Lines.
    is_indented = re.match(r"\{[ \t]*[\r\n]", text) and name.endswith(".json")
    is_segment = '"source"' in text and '"target"' in text
    return "resource" if name.endswith(".arb") or (is_indented and not is_segment) else "json"


def detect_format(stream: DocumentStream) -> FileFormat:
    if stream.head.startswith(b"PK\x03\x04"):
        return "zip"
    if stream.head.startswith(b"\xd0\xcf\x11\xe0"):
        raise stream.make_error("an old or password-protected Office file; save it as plain XLSX")
    if not (text := _decode_head(stream)):
        raise stream.make_error("the file is empty")
    name = stream.name.lower()
    if _XLIFF_START.match(text) or (text.startswith("<") and not name.endswith((".csv", ".tsv"))):
        return "qt" if is_qt_file(stream) else "resource" if detect_resource_type(stream) else "xml"
    if re.match(r'\{\s*"|\[\s*\{', text) or name.endswith(
        (".jsonl", ".ndjson", ".json", ".xcstrings")
    ):
        return _detect_json_format(name, text)
    if detect_resource_type(stream):
        return "resource"
    if re.search(r'(?:^|[\r\n])msgid\s+"', text):
        return "po"
    if "\0" in text[:16] or text.startswith(("%PDF", "\ufffd", "\x1f")):
        raise stream.make_error("not a translation file (XLIFF, TMX, PO, CSV, XLSX or JSON Lines)")
    return "csv"


def make_read_only_error(stream: DocumentStream, action: str = "edited") -> InputError:
    """Return the error for writing `stream`, whose format is only read."""
    name = _READ_ONLY_NAMES.get(detect_format(stream), "a table")
    return stream.make_error(
        f"{name} can be read but not written: "
        f"only XLIFF, TMX and PO files can be {action}; use `segscore score`"
    )


def read_segments(stream: DocumentStream) -> Iterator[Segment]:
    """Yield the segments of `stream`. Each format's libraries are imported on first use."""
    match detect_format(stream):
        case "xml":
            from segscore.documents.xml.dialects import read_xml as reader
        case "po":
            from segscore.documents.po import read_po as reader
        case "json":
            from segscore.documents.json_lines import read_json as reader
        case "csv":
            from segscore.documents.tables import read_csv as reader
        case "zip":
            from segscore.documents.workbooks import read_xlsx as reader
        case "qt":
            from segscore.documents.qt import read_qt as reader
        case "xcstrings":
            from segscore.documents.xcstrings import read_xcstrings as reader
        case "resource":
            from segscore.documents.resources.reading import read_source_resource as reader
    return reader(stream)
