"""The signature that identifies segscore's comments, and their text."""

import re
from collections.abc import Iterator
from itertools import count
from secrets import token_hex

from segscore.documents.document_stream import DocumentStream
from segscore.results import Highlight, Result
from segscore_exporters.descriptions import describe_highlight

FORMAT_VERSION = 1
AUTHOR = f"segscore/{FORMAT_VERSION}"
# For ids and types, which cannot contain a slash.
ID_PREFIX = f"segscore{FORMAT_VERSION}-"
_SIGNATURE = re.compile(r"segscore/(\d+)\b|segscore(\d+)-")
_GUID_PREFIX = f"5e65c04e-{FORMAT_VERSION:04x}-4"


def is_segscore_signature(signature: str | None) -> bool:
    return signature is not None and _SIGNATURE.match(signature) is not None


def check_version(stream: DocumentStream, signature: str) -> None:
    match = _SIGNATURE.match(signature)
    if match and match[match.lastindex or 0] != str(FORMAT_VERSION):
        raise stream.make_error(
            f"annotated by a newer segscore (signature {match[0]!r}, supported up to version "
            f"{FORMAT_VERSION}); upgrade to replace or remove its marks"
        )


def may_have_annotations(stream: DocumentStream) -> bool:
    """Search the text of `stream` for "segscore", which is much faster than parsing it."""
    previous = ""
    for chunk in stream.iter_text():
        if "segscore" in previous[-8:] + chunk:
            return True
        previous = chunk
    return False


def generate_guids() -> Iterator[str]:
    """Yield GUIDs that are random per file, because tools join files and compare comment ids."""
    random = token_hex(3)
    return (f"{_GUID_PREFIX}{random[:3]}-8{random[3:]}-{number:012x}" for number in count(1))


def format_score_summary(result: Result) -> str:
    parts = []
    if result.score is not None:
        # Rounded down, so that a weak score never reads as the threshold.
        parts.append(f"Score {int(result.score)}/100" + (f" ({result.grade})" * bool(result.grade)))
    if result.risk is not None:
        parts.append(f"risk of a major error {result.risk:.0%}")
    return ", ".join(parts) + "." if parts else "Not scored."


def format_comment_lines(result: Result, *, except_target_ranges: bool = False) -> list[str]:
    """Return the score summary of `result` and a line for each highlight.

    `except_target_ranges` omits the highlights that get a comment of their own.
    """
    return [format_score_summary(result)] + [
        describe_highlight(result, highlight)
        for highlight in result.highlights
        if not (except_target_ranges and has_target_range(result, highlight))
    ]


def has_target_range(result: Result, highlight: Highlight) -> bool:
    return highlight.side == "target" and highlight.start < min(highlight.end, len(result.target))
