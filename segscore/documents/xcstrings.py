"""Reading Xcode String Catalogs, for which translate-toolkit has no store."""

import re
from collections.abc import Iterator

import msgspec

from segscore.documents.document_stream import DocumentStream
from segscore.documents.flags import infer_apple_flags
from segscore.documents.json_document import JsonPath, index_json_lines, parse_json
from segscore.documents.resources.pairing import Resource, ResourceEntry, pair_resources
from segscore.errors import MissingLanguageError
from segscore.languages import find_closest_codes
from segscore.segments import Segment, State

# These bound the size of the expanded sentences.
MAX_VARIATIONS, MAX_SUBSTITUTIONS = 200, 20
_SUBSTITUTION = re.compile(r"%(?:\d+\$)?#@([^@]+)@")
_STATES: dict[str, State] = {"new": "new", "needs_review": "draft", "translated": "translated"}


class _StringUnit(msgspec.Struct):
    value: str = ""
    state: str = ""


class _Localization(msgspec.Struct, rename="camel"):
    string_unit: _StringUnit | None = None
    variations: dict[str, dict[str, _Localization]] = {}
    substitutions: dict[str, _Localization] = {}
    # The phrases of an App Shortcut, which do not correspond between languages.
    string_set: object = None
    # Only a substitution has these.
    arg_num: int = 0
    format_specifier: str = "lld"


class _String(msgspec.Struct, rename="camel"):
    localizations: dict[str, _Localization] = {}
    comment: str = ""
    extraction_state: str = ""
    should_translate: bool = True


class _Catalog(msgspec.Struct, rename="camel"):
    source_language: str
    strings: dict[str, _String]


def _iter_string_units(
    localization: _Localization, path: tuple[str, ...] = ()
) -> Iterator[tuple[tuple[str, ...], _StringUnit]]:
    """Yield each text of `localization`, with its JSON path below it."""
    if localization.string_unit:
        yield path, localization.string_unit
    for kind, variants in localization.variations.items():
        for name, variant in variants.items():
            yield from _iter_string_units(variant, (*path, "variations", kind, name))
    for name, substitution in localization.substitutions.items():
        yield from _iter_string_units(substitution, (*path, "substitutions", name))


def _exceeds_limits(localization: _Localization) -> bool:
    counts = [unit.value.count("#@") for _, unit in _iter_string_units(localization)]
    return len(counts) > MAX_VARIATIONS or max(counts, default=0) > MAX_SUBSTITUTIONS


def _expand_substitutions(localization: _Localization, path: tuple[str, ...], text: str) -> str:
    """Return the whole sentence for the `text` at `path`, with `other` for each other substitution.

    Languages need not have the same substitutions, so only sentences can be compared.
    """

    def expand(match: re.Match[str]) -> str:
        if (substitution := localization.substitutions.get(match[1])) is None:
            return match[0]
        forms = {names[-1:]: unit.value for names, unit in _iter_string_units(substitution)}
        form = text if path[:2] == ("substitutions", match[1]) else forms.get(("other",), "")
        position = f"{substitution.arg_num}$" if substitution.arg_num else ""
        return form.replace("%arg", f"%{position}{substitution.format_specifier}")

    sentence = localization.string_unit if path[:1] == ("substitutions",) else None
    return _SUBSTITUTION.sub(expand, sentence.value if sentence else text) if text else ""


def _iter_entries(
    key: str, string: _String, language: str, lines: dict[JsonPath, int]
) -> Iterator[ResourceEntry]:
    localization = string.localizations.get(language, _Localization())
    for path, unit in _iter_string_units(localization):
        is_plural = path[-3:-1] == ("variations", "plural")
        # The ids are those of Xcode's XLIFF export.
        variant = ".".join(name for name in path if name != "variations")
        entry_id = f"{key}|==|{variant}" if variant else key
        plural_key = re.sub(r"(?:\.|\|==\|)plural\.[^.]*$", "", entry_id)
        text = _expand_substitutions(localization, path, unit.value)
        yield ResourceEntry(
            entry_id,
            text,
            lines.get(("strings", key, "localizations", language, *path, "stringUnit", "value"), 0),
            string.comment,
            infer_apple_flags(text),
            string.should_translate,
            plural_key=plural_key if is_plural else "",
            plural_category=path[-1] if is_plural else "",
            fallback_key=key if path else "",
            state=_STATES.get(unit.state, ""),
        )


def _list_source_entries(
    key: str, string: _String, language: str, lines: dict[JsonPath, int]
) -> list[ResourceEntry]:
    """A string without a localization in the source language has its key as text."""
    line, flags = lines.get(("strings", key), 0), infer_apple_flags(key)
    return list(_iter_entries(key, string, language, lines)) or [
        ResourceEntry(key, key, line, string.comment, flags, string.should_translate)
    ]


def _select_target_languages(stream: DocumentStream, catalog: _Catalog) -> list[str]:
    codes = {code for string in catalog.strings.values() for code in string.localizations}
    available = sorted(codes - {catalog.source_language})
    selected = (
        find_closest_codes(stream.target_lang, available) if stream.target_lang else available
    )
    if (available and not selected) or (
        stream.source_lang and not find_closest_codes(stream.source_lang, [catalog.source_language])
    ):
        pair = f"{catalog.source_language} to {', '.join(available) or 'no language'}"
        cause = f"the file is from {pair}, not in the requested languages"
        raise stream.make_error(cause, error_type=MissingLanguageError)
    return selected or [stream.target_lang]


def read_xcstrings(stream: DocumentStream) -> Iterator[Segment]:
    """Yield the segments of each target language in turn, without stale strings."""
    text = "".join(stream.iter_lines())
    data = parse_json(stream, text)
    lines = index_json_lines(stream, text)
    try:
        catalog = msgspec.convert(data, _Catalog)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise stream.make_error(f"not a valid String Catalog: {error}") from None
    strings = {
        key: string
        for key, string in catalog.strings.items()
        if key and string.extraction_state != "stale"
        if not any(localization.string_set for localization in string.localizations.values())
    }
    for key, string in strings.items():
        if any(map(_exceeds_limits, string.localizations.values())):
            limits = f"{MAX_VARIATIONS} variations or {MAX_SUBSTITUTIONS} substitutions"
            raise stream.make_error(f"a string has over {limits}", lines.get(("strings", key)))
    source_lang = catalog.source_language
    languages = _select_target_languages(stream, catalog)
    for language in languages:
        id_prefix = f"{language}/" if len(languages) > 1 else ""
        for key, string in strings.items():
            sources = _list_source_entries(key, string, source_lang, lines)
            targets = list(_iter_entries(key, string, language, lines))
            yield from pair_resources(
                Resource("xcstrings", sources, source_lang),
                Resource("xcstrings", targets, language),
                stream.name,
                id_prefix=id_prefix,
                default_line=lines.get(("strings", key), 0),
            )
