"""What XLIFF's attributes say about a unit's segments: key, syntax, plural form and limits."""

from dataclasses import dataclass, replace
from typing import Any

from segscore.documents.flags import find_max_length, infer_apple_flags, parse_limit
from segscore.documents.plural_forms import PLURAL_CATEGORIES, list_plural_sources
from segscore.documents.xml.markup import Element
from segscore.documents.xml.moved_codes import mark_moved_codes
from segscore.documents.xml.plural_units import GETTEXT_PLURAL_GROUP, PluralUnits, match_xcode_form
from segscore.segments import Segment

_SLR = "{urn:oasis:names:tc:xliff:sizerestriction:2.0}"
_PGS = "{urn:oasis:names:tc:xliff:pgs:1.0}"
_LIMIT_NAMES = ("maxwidth", "maxbytes", "size-unit")
_APPLE_SUFFIXES = (".strings", ".stringsdict", ".xcstrings")
_METADATA_NAMES = frozenset(
    {*_LIMIT_NAMES, "resname", "name", "datatype", "weblate-flags"}
    | {f"{_SLR}sizeRestriction", f"{_SLR}storageRestriction"}
)


@dataclass(frozen=True, slots=True)
class UnitScope:
    """What the units in `parent` inherit from their groups, file and root."""

    parent: Element | None
    file: Element | None
    source_lang: str
    target_lang: str
    is_translatable: bool
    datatype: str
    limits: dict[str, str]
    # The attributes of XLIFF 2's `slr:profiles`.
    profiles: dict[Any, Any]
    is_apple: bool
    is_plural_group: bool


def read_scope(unit: Element, previous: UnitScope | None) -> UnitScope:
    """`previous` has the profiles of the file, whose element is freed after the first unit."""
    ancestors = list(unit.iterancestors())
    inherited: dict[Any, Any] = {k: v for e in reversed(ancestors) for k, v in e.items() if v}
    file = next(unit.iterancestors("{*}file"), None)
    if previous and previous.file is file:
        profiles = previous.profiles
    else:
        element = None if file is None else file.find(f"{_SLR}profiles")
        profiles = {} if element is None else dict(element.items())
    has_file_languages = "source-language" in inherited
    return UnitScope(
        ancestors[0],
        file,
        inherited.get("source-language" if has_file_languages else "srcLang", ""),
        inherited.get("target-language" if has_file_languages else "trgLang", ""),
        inherited.get("translate") != "no",
        inherited.get("datatype", ""),
        {name: inherited[name] for name in _LIMIT_NAMES if name in inherited},
        profiles,
        inherited.get("original", "").endswith(_APPLE_SUFFIXES),
        ancestors[0].get("restype") == GETTEXT_PLURAL_GROUP,
    )


def _read_limits(unit: Element, scope: UnitScope) -> tuple[int | None, int | None]:
    """Return the limits on the whole target of `unit`, in characters and in bytes."""
    width, size, size_unit = (unit.get(name) or scope.limits.get(name) for name in _LIMIT_NAMES)
    # The default unit is the pixel, and no character is narrower than one.
    length = width if size_unit in ("char", "glyph", None) else None
    size = size or (width if size_unit == "byte" else None)
    # XLIFF 2 writes "MAX" or "MIN,MAX".
    if scope.profiles.get("generalProfile", "xliff:codepoints") == "xliff:codepoints":
        length = length or unit.get(f"{_SLR}sizeRestriction", "").rpartition(",")[2]
    if scope.profiles.get("storageProfile") == "xliff:utf8":
        size = size or unit.get(f"{_SLR}storageRestriction", "").rpartition(",")[2]
    return parse_limit(length), parse_limit(size)


def _subtract_used(limit: int | None, used: int) -> int | None:
    return None if limit is None else max(limit - used, 0)


def read_unit_metadata(
    unit: Element, scope: UnitScope, plural_units: PluralUnits
) -> dict[str, Any]:
    """Return the `Segment` fields that `unit` sets for all of its segments."""
    fields: dict[str, Any] = {"datatype": scope.datatype}
    if scope.is_plural_group or match_xcode_form(unit.get("id", "")):
        fields["plural_category"], fields["plural_sources"] = plural_units.find_form(unit)
    if scope.limits or not _METADATA_NAMES.isdisjoint(unit.keys()):
        flags = tuple(filter(None, map(str.strip, unit.get("weblate-flags", "").split(","))))
        max_length, max_bytes = _read_limits(unit, scope)
        fields |= {
            "datatype": unit.get("datatype") or scope.datatype,
            "key": unit.get("resname") or unit.get("name", ""),
            "format_flags": flags,
            "max_length": max_length or find_max_length(flags),
            "max_bytes": max_bytes,
        }
    return fields


def add_apple_flags(segment: Segment) -> Segment:
    flags = infer_apple_flags("\n".join([segment.source, *segment.plural_sources]))
    return replace(segment, format_flags=segment.format_flags or flags)


def relate_segments(unit: Element, segments: list[Segment], *, allows_moves: bool) -> list[Segment]:
    """Set the fields that depend on the other `segments` of `unit`.

    With `allows_moves`, a code may be in the target of another segment than its source's.
    """
    if switch := unit.get(f"{_PGS}switch"):
        # Each segment is a whole message, for one case of the switch.
        cases = [element.get(f"{_PGS}case", "") for element in unit.iterchildren("{*}segment")]
        if not switch.startswith("plural:") or len(cases) != len(segments):
            return segments
        pairs = list(zip(cases, segments, strict=True))
        sources = list_plural_sources({case: segment.source for case, segment in pairs})
        return [
            replace(segment, plural_category=case, plural_sources=sources)
            if case in PLURAL_CATEGORIES
            else segment
            for case, segment in pairs
        ]
    *earlier, last = segments = mark_moved_codes(segments) if allows_moves else segments
    if last.max_length is None and last.max_bytes is None:
        return segments
    # The limit applies to the whole unit, so the last segment gets the remainder.
    used = "".join([segment.target for segment in earlier])
    max_length = _subtract_used(last.max_length, len(used))
    max_bytes = _subtract_used(last.max_bytes, len(used.encode()))
    return [*earlier, replace(last, max_length=max_length, max_bytes=max_bytes)]
