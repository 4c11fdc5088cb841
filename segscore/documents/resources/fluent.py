"""Reading Fluent files.

An invalid message in a target file becomes an entry, which gets a critical finding, so that the
other messages are still scored.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from inspect import cleandoc
from typing import Any

from fluent.syntax import ast, parse
from translate.storage.fluent import FluentUnit

from segscore.documents.document_stream import DocumentStream
from segscore.documents.resources.pairing import Resource, ResourceEntry

_HEADER = re.compile(
    r"(?:\A(?P<name>-?[A-Za-z][\w\-]*)|^ *(?P<attribute>\.[A-Za-z][\w\-]*)) *=", re.MULTILINE
)
# Localizers adjust a `.style` such as "width: 30em" to fit their text.
_CSS = re.compile(r"[a-z\-]+ *:|\{")


def _iter_patterns(entry: ast.Message | ast.Term) -> Iterator[tuple[str, Any]]:
    """Yield the key and pattern of the value and of each attribute that users see."""
    is_term = isinstance(entry, ast.Term)
    if entry.value:
        yield "-" * is_term + entry.id.name, entry.value
    # A term's attributes are grammatical data, such as its gender.
    for attribute in () if is_term else entry.attributes:
        yield f"{entry.id.name}.{attribute.id.name}", attribute.value


def _iter_invalid_entries(content: str, line: int) -> Iterator[ResourceEntry]:
    """Yield the value and attributes of the invalid message `content`, which starts at `line`."""
    headers = list(_HEADER.finditer(content))
    name = headers[0]["name"]
    ends = [header.start() for header in headers[1:]] + [len(content)]
    for header, end in zip(headers, ends, strict=True):
        if text := cleandoc(content[header.end() : end]).strip():
            key = name + (header["attribute"] or "")
            yield ResourceEntry(key, text, line + content.count("\n", 0, header.end()))


def _parse_resource(stream: DocumentStream, text: str) -> Resource:
    line_starts = [0, *(match.end() for match in re.finditer("\n", text))]
    entries: list[ResourceEntry] = []
    first_error, follows_junk = None, False
    entry: Any
    # `FluentFile` has no positions, and joins a message's attributes into one text.
    for entry in parse(text).body:
        if isinstance(entry, ast.Junk):
            junk: Any = entry
            annotation = junk.annotations[0]
            line = bisect_right(line_starts, annotation.span.start)
            error = stream.make_error(f"not valid Fluent syntax ({annotation.message})", line)
            first_error = first_error or error
            if (header := _HEADER.match(junk.content)) and header["name"]:
                line = bisect_right(line_starts, junk.span.start)
                entries += _iter_invalid_entries(junk.content, line)
            elif not follows_junk:
                # No key can carry the finding.
                raise error
        elif isinstance(entry, ast.Message | ast.Term):
            notes = (entry.comment and entry.comment.content) or ""
            for key, pattern in _iter_patterns(entry):
                unit = FluentUnit.new_from_entry(ast.Message(entry.id, pattern))
                line = bisect_right(line_starts, pattern.span.start)
                is_text = not (key.endswith(".style") and _CSS.match(unit.source))
                flags = ("fluent-format",)
                entries.append(ResourceEntry(key, unit.source, line, notes, flags, is_text))
        follows_junk = isinstance(entry, ast.Junk)
    return Resource("fluent", entries, syntax_error=first_error)


def read_fluent_resource(stream: DocumentStream) -> Resource:
    try:
        return _parse_resource(stream, "".join(stream.iter_lines()))
    except RecursionError:
        raise stream.make_error("the Fluent expressions are nested too deeply") from None
