"""Check a target against the length limits of its file."""

from segscore.results import Highlight
from segscore.segments import Segment


def check_length(segment: Segment) -> list[Highlight]:
    """Highlight the part of the target that exceeds `max_length` or `max_bytes`."""
    text, max_length, max_bytes = segment.target, segment.max_length, segment.max_bytes
    if max_length is not None and len(text) > max_length:
        size, limit, unit, offset = len(text), max_length, "characters", max(max_length, 0)
    elif max_bytes is not None and len(data := text.encode(errors="replace")) > max_bytes:
        size, limit, unit = len(data), max_bytes, "bytes"
        offset = len(data[:max_bytes].decode(errors="ignore"))
    else:
        return []
    # Normalization adds spaces at inline codes to both the size and the limit.
    if segment.target_codes:
        message = f"The target exceeds its limit in {unit} by {size - limit:,}."
    else:
        message = f"The target has {size:,} {unit}; the limit is {limit:,}."
    end = len(text.rstrip())
    start = min(len(text) - len(text[offset:].lstrip()), end - 1)
    return [Highlight("target", start, end, "major", "length", 0.95, message)]
