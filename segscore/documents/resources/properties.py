"""Reading Java .properties files."""

import re
from dataclasses import replace
from typing import Any

from translate.storage.properties import propfile

from segscore.documents.document_stream import DocumentStream
from segscore.documents.resources.pairing import Resource, ResourceEntry
from segscore.errors import InputError

_ARGUMENT = re.compile(r"\{[0-9]{1,3}[,}]")
_OTHER_SYNTAX = re.compile(r"\{(?![0-9])|%[sdS0-9]")
_SINGLE_APOSTROPHE = re.compile(r"\w'\w")


class _DecodedPropertiesFile(propfile):
    def detect_encoding(self, text: Any, default_encodings: Any = None) -> tuple[str, str]:
        """`text` is already decoded, and a statistical guess could change its words."""
        return text, "utf-8"


def _decode_text(stream: DocumentStream) -> str:
    try:
        return "\n".join(stream.iter_stripped_lines())
    except InputError:
        # Java reads a file that is not valid UTF-8 as ISO 8859-1.
        return b"".join(stream.iter_bytes()).decode("latin-1")


def _flag_message_formats(entries: list[ResourceEntry]) -> list[ResourceEntry]:
    """Set `java-format` on the `entries` with an argument such as "{0}"."""
    texts = {
        e.text for e in entries if _ARGUMENT.search(e.text) and not _OTHER_SYNTAX.search(e.text)
    }
    # A file that never doubles its apostrophes is read by another formatter, such as Eclipse's.
    if any(map(_SINGLE_APOSTROPHE.search, texts)) and not any("''" in text for text in texts):
        return entries
    return [replace(e, format_flags=("java-format",)) if e.text in texts else e for e in entries]


def read_properties_resource(stream: DocumentStream) -> Resource:
    store = _DecodedPropertiesFile(personality="java-utf8", encoding="utf-8")
    text, entries = _decode_text(stream), []
    try:
        store.parse(text)
        for unit in filter(lambda unit: unit.istranslatable(), store.units):
            # `line_number` is that of the first comment or blank line before the entry.
            line = unit.line_number + len(unit.comments)
            # The `\u` escapes of a surrogate pair are decoded separately.
            value = unit.source.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            entries.append(ResourceEntry(unit.getid(), value, line, unit.getnotes()))
    except ValueError, IndexError:
        raise stream.make_error("an entry has invalid syntax or an invalid escape") from None
    return Resource("properties", _flag_message_formats(entries))
