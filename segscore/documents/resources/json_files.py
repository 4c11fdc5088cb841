"""Reading JSON resources: nested or flat, i18next, WebExtension, FormatJS and ARB."""

from typing import Any

from translate.storage import base, jsonl10n

from segscore.documents.document_stream import DocumentStream
from segscore.documents.json_document import index_json_lines, parse_json
from segscore.documents.resources.pairing import Resource, ResourceEntry


def _detect_store(stream: DocumentStream, data: dict[str, Any]) -> tuple[Any, str]:
    """Return the store class for `data`, and the member that holds each message's text, if any."""
    if stream.name.lower().endswith(".arb") or "@@locale" in data:
        return jsonl10n.ARBJsonFile, ""
    for store_class, member, metadata in (
        (jsonl10n.WebExtensionJsonFile, "message", {"description", "placeholders", "example"}),
        (jsonl10n.FormatJSJsonFile, "defaultMessage", {"description", "file", "start", "end"}),
    ):
        if data and all(
            isinstance(value, dict) and value.keys() - metadata == {member}
            for value in data.values()
        ):
            return store_class, member
    return jsonl10n.JsonNestedFile, ""


def read_json_resource(stream: DocumentStream) -> Resource:
    text = "".join(stream.iter_lines())
    data = parse_json(stream, text)
    if not isinstance(data, dict):
        raise stream.make_error("a key-based JSON file must be one object")
    lines = index_json_lines(stream, text)
    store_class, member = _detect_store(stream, data)
    store = store_class()
    try:
        store.parse(text)
    except base.ParseError:
        # The library's message quotes the text.
        cause = "a message or its description is not a string, or its metadata is not an object"
        raise stream.make_error(cause) from None
    is_arb = store_class is jsonl10n.ARBJsonFile
    flags = ("icu-message-format",) if is_arb or member == "defaultMessage" else ()
    entries = []
    for unit in store.units:
        if not unit.isheader() and isinstance(value := unit.converttarget(), str):
            path = tuple(part for _, part in unit.get_unitid().parts)
            line = lines.get((*path, member) if member else path, 0)
            notes = unit.getnotes()
            notes = notes if isinstance(notes, str) else ""
            entries.append(ResourceEntry(".".join(map(str, path)), value, line, notes, flags))
    if is_arb:
        locale = data.get("@@locale")
        return Resource("arb", entries, locale if isinstance(locale, str) else "")
    return Resource("json", entries)
