"""XLIFF units that are plural forms: Xcode's, and those in gettext's plural groups."""

import re
from collections import defaultdict
from functools import cached_property

from segscore.documents.document_stream import DocumentStream
from segscore.documents.plural_forms import PLURAL_CATEGORIES, list_plural_sources
from segscore.documents.xml.inline import extract_text_and_codes
from segscore.documents.xml.markup import Element
from segscore.documents.xml.streaming import iter_units

GETTEXT_PLURAL_GROUP = "x-gettext-plurals"
_CATEGORY = f"({'|'.join(PLURAL_CATEGORIES)})"
# As in "/songs:dict/count:dict/one:dict/:string" and "%lld songs|==|plural.one".
_XCODE_FORM_ID = re.compile(
    rf"(?<=:dict/){_CATEGORY}(?::dict/)?:string\Z|(?<=[|.]plural\.){_CATEGORY}\Z"
)

type _UnitKey = tuple[str | None, ...]


def match_xcode_form(unit_id: str) -> re.Match[str] | None:
    is_candidate = unit_id.endswith(":string") or "|==|" in unit_id
    return _XCODE_FORM_ID.search(unit_id) if is_candidate else None


def _get_unit_key(unit: Element) -> _UnitKey:
    file = next(unit.iterancestors("{*}file"), unit)
    group_id = next(unit.iterancestors()).get("id")
    return file.get("original"), file.get("target-language"), group_id, unit.get("id")


class PluralUnits:
    """A form's siblings may follow it, so the first lookup reads the whole file once more."""

    def __init__(self, stream: DocumentStream) -> None:
        self._stream = stream

    @cached_property
    def _forms(self) -> dict[_UnitKey, tuple[str, dict[str, str]]]:
        forms = {}
        groups: dict[object, dict[str, str]] = defaultdict(dict)
        for unit in iter_units(self._stream, ["trans-unit"]):
            parent, unit_id = next(unit.iterancestors()), unit.get("id", "")
            if parent.get("restype") == GETTEXT_PLURAL_GROUP:
                sources = groups[parent]
                category = str(len(sources))
            elif match := match_xcode_form(unit_id):
                sources = groups[parent, unit_id[: match.start()]]
                category = match[1] or match[2]
            else:
                continue
            sources[category] = extract_text_and_codes(self._stream, unit.find("{*}source"))[0]
            forms[_get_unit_key(unit)] = category, sources
        return forms

    def find_form(self, unit: Element) -> tuple[str, tuple[str, ...]]:
        """Return the plural category of `unit`, and the sources of all forms of its message."""
        category, sources = self._forms.get(_get_unit_key(unit), ("", {}))
        return category, list_plural_sources(sources)
