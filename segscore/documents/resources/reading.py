"""Reading a source resource file and a target resource file as segments."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from segscore.documents.document_stream import DocumentStream
from segscore.documents.resources.pairing import Resource, pair_resources
from segscore.documents.resources.path_languages import infer_path_languages
from segscore.documents.resources.plural_keys import find_plural_prefixes, mark_plural_forms
from segscore.documents.xml.streaming import find_first_element
from segscore.errors import InputError
from segscore.segments import Segment

_TYPES_BY_SUFFIX = {
    ".json": "json",
    ".arb": "json",
    ".properties": "properties",
    ".ftl": "fluent",
}


def detect_resource_type(stream: DocumentStream) -> str:
    """Return the type of a key-based file, or "" for any other file."""
    suffix = Path(stream.name).suffix.lower()
    if suffix == ".xml" and "<resources" in stream.head.decode(stream.encoding, "replace"):
        root = find_first_element(stream)
        return "android" if root is not None and root.tag == "resources" else ""
    return _TYPES_BY_SUFFIX.get(suffix, "")


def _read_resource(stream: DocumentStream) -> Resource:
    """Each format's libraries are imported on first use."""
    match detect_resource_type(stream):
        case "android":
            from segscore.documents.resources.android import read_android_resource as read
        case "properties":
            from segscore.documents.resources.properties import read_properties_resource as read
        case "fluent":
            from segscore.documents.resources.fluent import read_fluent_resource as read
        case _:
            from segscore.documents.resources.json_files import read_json_resource as read
    return read(stream)


def _read_valid_resource(stream: DocumentStream) -> Resource:
    resource = _read_resource(stream)
    if resource.syntax_error:
        raise resource.syntax_error
    return resource


def read_resource_pair(
    source_stream: DocumentStream, target_stream: DocumentStream, source_lang: str, target_lang: str
) -> Iterator[Segment]:
    """A file's own language takes precedence over the requested one, and that over its path's."""
    names = f"{source_stream.name} and {target_stream.name}"
    if detect_resource_type(source_stream) != detect_resource_type(target_stream):
        raise InputError(f"{names} are not in the same format")
    source, target = _read_valid_resource(source_stream), _read_resource(target_stream)
    if source.datatype == "json":
        prefixes = find_plural_prefixes(source)
        source, target = mark_plural_forms(source, prefixes), mark_plural_forms(target, prefixes)
    source_keys, target_keys = (
        {e.plural_key or e.key for e in r.entries} for r in (source, target)
    )
    if target_keys and source_keys.isdisjoint(target_keys):
        raise InputError(f"{names} have no key in common")
    implied = infer_path_languages(Path(source_stream.name), Path(target_stream.name))
    source = replace(source, language=source.language or source_lang or implied[0])
    target = replace(target, language=target.language or target_lang or implied[1])
    return pair_resources(source, target, target_stream.name)


def read_source_resource(stream: DocumentStream) -> Iterator[Segment]:
    """Yield the entries of one file as untranslated segments, if `target_optional` is set."""
    if not stream.target_optional:
        raise stream.make_error(
            "a key-based file holds one language; "
            "name the source file, and its translation with --target-file"
        )
    source = _read_valid_resource(stream)
    source = replace(source, language=source.language or stream.source_lang)
    return pair_resources(source, Resource(source.datatype, [], stream.target_lang), stream.name)
