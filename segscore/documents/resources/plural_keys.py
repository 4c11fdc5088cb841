"""Plural forms that are stored under separate keys, as in i18next."""

import re
from collections import defaultdict
from collections.abc import Container
from dataclasses import replace

from segscore.documents.plural_forms import PLURAL_CATEGORIES
from segscore.documents.resources.pairing import Resource, ResourceEntry

_PLURAL_KEY = re.compile(rf"(.+[_.])({'|'.join(PLURAL_CATEGORIES)})", re.DOTALL)
_COUNT = re.compile(r"\{\s*count\b")


def find_plural_prefixes(source: Resource) -> set[str]:
    """Return "file_" for the keys `file_one` and `file_other`, but not "step_" for `step_two`."""
    groups: dict[str, dict[str, str]] = defaultdict(dict)
    for entry in source.entries:
        if match := _PLURAL_KEY.fullmatch(entry.key):
            groups[match[1]][match[2]] = entry.text
    return {
        prefix
        for prefix, texts in groups.items()
        if texts.keys() == {"one", "other"} or _COUNT.search(texts.get("other", ""))
    }


def mark_plural_forms(resource: Resource, prefixes: Container[str]) -> Resource:
    def mark_entry(entry: ResourceEntry) -> ResourceEntry:
        match = _PLURAL_KEY.fullmatch(entry.key)
        if match and match[1] in prefixes:
            return replace(entry, plural_key=match[1], plural_category=match[2])
        return entry

    return replace(resource, entries=list(map(mark_entry, resource.entries)))
