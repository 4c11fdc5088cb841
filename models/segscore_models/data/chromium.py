"""Chromium's translated interface strings, from the `.pak` files of its `locales` directory."""

import html
import re
import struct
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from segscore.languages import get_primary_language
from segscore_models.data.example import Example

_HEADER, _ENTRY, _ALIAS = map(struct.Struct, ("<IIHH", "<HI", "<HH"))
# Tags, mnemonics and directional marks.
_MARKUP = re.compile(r"</?\w[^<>]*>|\(&\w\)|&(?=\w)(?!\w+;)|[\u200e\u200f\u202a-\u202e]")
_MAX_CHARACTERS = 400


def _read_pak(path: Path) -> dict[int, str]:
    """Return the plain text of each resource in a version 5 `.pak` file, by its id."""
    content = path.read_bytes()
    _, _, resource_count, alias_count = _HEADER.unpack_from(content)
    aliases_start = _HEADER.size + _ENTRY.size * (resource_count + 1)
    entries = list(_ENTRY.iter_unpack(content[_HEADER.size : aliases_start]))
    indices = {resource_id: index for index, (resource_id, _) in enumerate(entries[:-1])}
    indices |= _ALIAS.iter_unpack(content[aliases_start:][: _ALIAS.size * alias_count])
    texts = [content[a:b].decode(errors="replace") for (_, a), (_, b) in pairwise(entries)]
    return {
        resource_id: " ".join(html.unescape(_MARKUP.sub("", texts[index])).split())
        for resource_id, index in indices.items()
    }


def read_strings(data_directory: Path) -> Iterator[Example]:
    """Yield each distinct English string with its translation, in each language."""
    english = _read_pak(data_directory / "chromium" / "en-US.pak")
    for path in sorted((data_directory / "chromium").glob("*.pak")):
        # A name with "_" holds the variants for one grammatical gender.
        if "_" in path.stem or path.stem.startswith("en"):
            continue
        pairs = {english.get(key, ""): text for key, text in _read_pak(path).items()}
        for source, target in pairs.items():
            # Braces mark a plural message, and U+FFFD a binary resource.
            is_text = re.search("[A-Za-z]{2}", source) and not re.search(
                "[{}\ufffd]", source + target
            )
            is_translated = source != target or len(source.split()) < 3
            if is_text and is_translated and len(source) < _MAX_CHARACTERS:
                yield Example("chromium", source, target, "en", get_primary_language(path.stem))
