"""Check that a label keeps the marker of its keyboard accelerator, as in "&Open" or "_Open"."""

import re
from collections.abc import Iterator

from segscore.checks.surface_text import SurfaceText
from segscore.results import Highlight

_MAX_LABEL_CHARACTERS = 80
_MARKERS = {
    # Not "R&D", the escape "&&" or an entity.
    "&": re.compile(r"(?<!&)&(?=[^\W_])(?!\w+;)(?!(?<=[A-Z]&)[A-Z])"),
    "_": re.compile(r"(?<!_)_(?=[^\W_])"),
}
# An identifier, such as "max_size" or "LC_ALL", is not a label.
_IDENTIFIER = re.compile(r"(?<![^\W\d])[a-z\d]{3,}_[a-z\d]{3,}|[A-Z\d]{2}_[A-Z]|\w_\w+_")


def check_accelerators(source: SurfaceText, target: SurfaceText) -> Iterator[Highlight]:
    label = source.text.strip(" ([")
    if len(label) > _MAX_LABEL_CHARACTERS or label[:1].islower():
        return
    for marker, pattern in _MARKERS.items():
        if source.text.count(marker) != 1 or not (expected := pattern.search(source.text)):
            continue
        if marker == "_" and _IDENTIFIER.search(source.text):
            continue
        matches = list(pattern.finditer(target.text))
        if not matches:
            message = f"The target has no accelerator, which “{marker}” marks in the source."
            yield Highlight("source", *expected.span(), "minor", "accelerator", 0.7, message)
        for match in matches[1:]:
            message = f"“{marker}” marks more than one accelerator."
            yield target.create_finding(match.span(), "accelerator", message, "")
