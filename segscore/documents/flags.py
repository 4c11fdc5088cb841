"""A message's flags, in the notation of gettext and Weblate, and its notes."""

import re
from collections.abc import Iterable

_APPLE_DIRECTIVE = re.compile(r"%(?:\d+\$)?(?:#@|[\d.]*(?:hh?|ll?|[qzt])?[@dDiuUfs])")


def parse_limit(text: str | None) -> int | None:
    """Parse `text` as a length limit. Tools write 0, -1 or words when there is none."""
    match = re.fullmatch(r"\s*([0-9]{1,9})(?:\.0+)?\s*", text) if text else None
    return int(match[1]) or None if match else None


def find_max_length(flags: Iterable[str]) -> int | None:
    """Return the value of Weblate's `max-length:N` in `flags`."""
    for flag in flags:
        if flag.startswith("max-length:"):
            return parse_limit(flag.removeprefix("max-length:"))
    return None


def infer_apple_flags(source: str) -> tuple[str, ...]:
    """Apple's files do not mark format strings, and "50% off" is not one."""
    return ("objc-format",) if _APPLE_DIRECTIVE.search(source) else ()


def split_notes(text: str) -> tuple[str, ...]:
    """Return the non-empty lines of `text`, in which translate-toolkit joins a unit's notes."""
    return tuple(filter(None, map(str.strip, text.splitlines()))) if text else ()
