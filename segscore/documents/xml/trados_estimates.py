"""Trados's quality-estimate metadata: numbered `tqe-FIELD-N` values in a segment's definition."""

import re
from collections import defaultdict
from collections.abc import Callable

from segscore.documents.xml.markup import Element, Markup
from segscore.documents.xml.unwrapping import remove_children
from segscore.documents.xml.vendor_dialects import Trados

SDL = f"{{{Trados.namespace}}}"
_KEY = re.compile(r"(tqe-[a-z-]+)-([0-9]{1,6})")


def read_estimates(container: Element) -> dict[int, list[tuple[str, Element]]]:
    """Return the `(field, value element)` pairs of each estimate in `container`, by its number."""
    estimates = defaultdict(list)
    for value in container.iterchildren(f"{SDL}value"):
        if key := _KEY.fullmatch(value.get("key", "")):
            estimates[int(key[2])].append((key[1], value))
    return estimates


def remove_estimates(
    markup: Markup, is_own_system: Callable[[str], bool], scope: Element | None = None
) -> None:
    """Remove the estimates whose `tqe-system` satisfies `is_own_system`, within any `scope`."""
    # Trados copies a segment's values to `prev-origin` when the segment is edited.
    for container in (markup.element if scope is None else scope).iter(
        f"{SDL}seg", f"{SDL}prev-origin"
    ):
        removed_values: list[Element] = []
        removed_count = 0
        for number, fields in sorted(read_estimates(container).items()):
            if any(f == "tqe-system" and is_own_system(value.text or "") for f, value in fields):
                removed_values += (value for _, value in fields)
                removed_count += 1
            elif removed_count:
                # Trados stops reading at the first missing number.
                for field, value in fields:
                    markup.set_attribute(value, "key", f"{field}-{number - removed_count}")
        remove_children(markup, container, removed_values)
