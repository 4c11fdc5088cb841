"""Segment validation, and the results of segments that are skipped without inference."""

from dataclasses import replace

from segscore.messages.keys import is_catalog_metadata, is_message_key
from segscore.results import Highlight, Result
from segscore.segments import SURROGATE_PATTERN, Segment

MAX_SIDE_CHARACTERS = 100_000
_COMPLETED_STATES = ("translated", "reviewed", "final")


def _find_validation_error(segment: Segment) -> str | None:
    for side, text, codes in (
        ("source", segment.source, segment.source_codes),
        ("target", segment.target, segment.target_codes),
    ):
        if len(text) > MAX_SIDE_CHARACTERS:
            return f"the {side} has {len(text):,} characters; the limit is {MAX_SIDE_CHARACTERS:,}"
        if SURROGATE_PATTERN.search(text):
            return f"the {side} holds half of a UTF-16 surrogate pair"
        for code in codes:
            if not 0 <= code.offset <= len(text):
                return f"a {side} code's offset, {code.offset}, is outside the text"
            if code.kind not in ("open", "close", "empty"):
                return f'a {side} code\'s kind must be "open", "close" or "empty"'
    return None


def is_scorable(segment: Segment) -> bool:
    has_text = bool(segment.source.strip() and segment.target.strip())
    is_translatable = not (
        segment.do_not_translate or is_catalog_metadata(segment) or is_message_key(segment)
    )
    return has_text and is_translatable and not _find_validation_error(segment)


def _build_key_result(segment: Segment, unscored_result: Result) -> Result:
    warning = "The source is a message key. Score the target against the source language's text."
    result = replace(unscored_result, skipped="source_is_key", warnings=(warning,))
    target = segment.target.strip()
    # Symfony fills an untranslated target with "__" and the key.
    if target.removeprefix("__") != segment.source.strip():
        return result
    start, message = segment.target.index(target), "The target is the message's key."
    highlight = Highlight(
        "target", start, start + len(target), "major", "untranslated", 0.9, message
    )
    return replace(result, highlights=(highlight,))


def build_skipped_result(segment: Segment, unscored_result: Result) -> Result:
    """Return the result for a `segment` that is not scorable, or has a side without tokens."""
    if validation_error := _find_validation_error(segment):
        return replace(unscored_result, skipped="invalid", error=validation_error)
    if segment.do_not_translate or is_catalog_metadata(segment):
        return replace(unscored_result, skipped="do_not_translate")
    if segment.target.strip() and is_message_key(segment):
        return _build_key_result(segment, unscored_result)
    if not segment.source.strip() or segment.target.strip():
        return replace(unscored_result, skipped="no_text")
    if segment.state not in _COMPLETED_STATES or not any(map(str.isalnum, segment.source)):
        return replace(unscored_result, skipped="no_target")
    start, end = len(segment.source) - len(segment.source.lstrip()), len(segment.source.rstrip())
    message = f"The segment is marked as {segment.state}, but its target is empty."
    highlight = Highlight("source", start, end, "critical", "omission", 1.0, message)
    return replace(unscored_result, skipped="no_target", highlights=(highlight,))
