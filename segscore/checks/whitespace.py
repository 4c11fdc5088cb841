"""Check the spaces, tabs and line breaks of a target against its source and its language."""

import re
from collections.abc import Iterator

from segscore.checks.locales import find_locale
from segscore.checks.surface_text import MASK, SurfaceText
from segscore.results import Highlight

_DOUBLE_SPACE = re.compile(r"[ \xa0\u202f]{2}(?<=\S..)[ \xa0\u202f]*+(?=\S)")
_SOURCE_ALIGNMENT = re.compile(r"\S(?:[ \xa0]{2}|\t)")
_SPACE_BEFORE_MARK = re.compile(
    rf" (?:[,.،。，](?<=[\w)”»{MASK}]..)|([?!:;])(?<=[\w)”»]..))(?=\s|$)(?! \.)"
)
_SPACE_BEFORE_ASCII_COMMA = re.compile(r" ,(?<=\w..)(?=\s|$)")
_SPACE_INSIDE_BRACKET = re.compile(r"(?<=\() (?=\w)|(?<=\w) (?=\))")
_MISSING_SPACE = re.compile(r"[,.;!?،](?=[^\W\d_]{2})(?<=[^\W\d_]{3}.)")
_FRENCH_MISSING_SPACE = re.compile(rf"[?!:;](?<=(?:[^\W\d_]|[)»{MASK}]).)(?=[?!]*+(?:\s|$))")
# These marks include their own spacing.
_FULL_WIDTH_MARKS = "：。，、；？！（）「」"
_MIN_WRAPPED_CHARACTERS = 60
_SPACE_BEFORE_HIGH_MARK_LANGUAGES = ("fr", "br", "oc")
# These attach prepositions or particles to a word, and so to its tag.
_PREFIXING_LANGUAGES = ("", "ar", "he", "fa", "ko", "am")
_MARKUP_INSIDE_WORD = re.compile(rf"{MASK}(?<=[^\W\d_].){MASK}*+(?=[^\W\d_])")
_UNSPACED_LANGUAGES = ("zh", "yue", "ja", "th", "lo", "km", "my", "bo", "dz")


def check_whitespace(source: SurfaceText, target: SurfaceText) -> Iterator[Highlight]:
    if any(len(side.unmasked.strip()) < len(side.unmasked) for side in (source, target)):
        yield from _check_edges(source, target)
    yield from _check_line_structure(source, target)
    if _DOUBLE_SPACE.search(target.text) and not _SOURCE_ALIGNMENT.search(source.unmasked.strip()):
        for match in _DOUBLE_SPACE.finditer(target.text):
            if not target.has_code(match.start() + 1, match.end() - 1):
                space = match[0].strip(" ")[:1] or " "
                yield target.create_finding(match.span(), "whitespace", "Double space.", space)
    yield from _check_spaces_before_marks(source, target)
    if target.language not in _UNSPACED_LANGUAGES:
        yield from _check_spaces_around_marks(source, target)
        if target.language not in _PREFIXING_LANGUAGES:
            yield from _check_spaces_at_tags(source, target)


def _get_edge(side: SurfaceText, *, at_start: bool) -> tuple[int, int]:
    """Return the span of the whitespace at the start or the end of `side`."""
    text = side.unmasked
    return (0, len(text) - len(text.lstrip())) if at_start else (len(text.rstrip()), len(text))


def _classify_edge(whitespace: str) -> str:
    return "line break" if "\n" in whitespace else "space" if whitespace else ""


def _check_edges(source: SurfaceText, target: SurfaceText) -> Iterator[Highlight]:
    for at_start, verb in ((True, "starts"), (False, "ends")):
        source_span, span = (_get_edge(side, at_start=at_start) for side in (source, target))
        expected = source.unmasked[slice(*source_span)]
        source_kind, kind = map(_classify_edge, (expected, target.unmasked[slice(*span)]))
        if source_kind == kind:
            continue
        # The whitespace may separate the text from a tag, which word order can move.
        edges = ((source, source_span), (target, span))
        if any(start < end and side.has_code(start, end) for side, (start, end) in edges):
            continue
        outer = target.unmasked.strip()[0 if at_start else -1]
        if (source_kind, kind) == ("space", "") and outer in _FULL_WIDTH_MARKS:
            continue
        if at_start and outer in ":;?!" and target.language in _SPACE_BEFORE_HIGH_MARK_LANGUAGES:
            continue
        if source_kind:
            message = f"The source {verb} with a {source_kind}, but the target does not."
        else:
            message = f"The target {verb} with a {kind}, but the source does not."
        yield target.create_finding(span, "whitespace", message, expected)


def _check_line_structure(source: SurfaceText, target: SurfaceText) -> Iterator[Highlight]:
    """Translators rewrap lines, so only a separator that one side lacks entirely is reported."""
    source_text, text = source.unmasked.strip(), target.unmasked.strip()
    is_wrapped = len(text) > _MIN_WRAPPED_CHARACTERS or source.unmasked.endswith("\n")
    whole = (_get_edge(target, at_start=True)[1], _get_edge(target, at_start=False)[0])
    for separator, name in (("\n", "line break"), ("\t", "tab")):
        if separator in source_text and separator not in text and "\n  " not in source_text:
            message = f"The source has a {name}, but the target has none."
            yield target.create_finding(whole, "whitespace", message)
        elif separator in text and separator not in source_text:
            offset = target.unmasked.index(separator, whole[0])
            if not is_wrapped and not target.has_code(offset, offset + 1):
                message = f"The target has a {name}, but the source has none."
                yield target.create_finding((offset, offset + 1), "whitespace", message)
    source_count, count = source_text.count("\\n"), text.count("\\n")
    if source_count != count:
        message = f"The escape \\n occurs {source_count} times in the source, but {count} here."
        yield target.create_finding(whole, "whitespace", message)


def _check_spaces_before_marks(source: SurfaceText, target: SurfaceText) -> Iterator[Highlight]:
    is_unspaced = target.language in _UNSPACED_LANGUAGES
    pattern = _SPACE_BEFORE_ASCII_COMMA if is_unspaced else _SPACE_BEFORE_MARK
    # Without a language, the target may be French.
    allows_space = not target.language or target.language in _SPACE_BEFORE_HIGH_MARK_LANGUAGES
    for match in pattern.finditer(target.text):
        span = (match.start(), match.start() + 1)
        is_in_source = match[0] in source.text and source.language != "fr"
        if not ((match.lastindex and allows_space) or is_in_source or target.has_code(*span)):
            message = f"There is a space before “{match[0][1]}”."
            yield target.create_finding(span, "whitespace", message, "")


def _check_spaces_around_marks(source: SurfaceText, target: SurfaceText) -> Iterator[Highlight]:
    text = target.text
    if "(" in text and "( " not in source.text and " )" not in source.text:
        for match in _SPACE_INSIDE_BRACKET.finditer(text):
            if not target.has_code(*match.span()):
                message = "There is a space inside the bracket."
                yield target.create_finding(match.span(), "whitespace", message, "")
    for match in _MISSING_SPACE.finditer(text):
        following = text[match.end() : match.end() + 2]
        # A file or host name has no capital after its dot.
        is_identifier = match[0] == "." and not following.istitle()
        if is_identifier or target.has_code(*match.span()):
            continue
        if not any(other[0] == match[0] for other in _MISSING_SPACE.finditer(source.text)):
            message = f"A space is missing after “{match[0]}”."
            yield target.create_finding(match.span(), "whitespace", message, f"{match[0]} ")
    if target.language == "fr":
        yield from _check_french_spaces(target)


def _find_joined_offsets(side: SurfaceText) -> list[int]:
    """Return the offsets of the opening tags and placeholders that have a letter on each side."""
    text = side.text
    matches = _MARKUP_INSIDE_WORD.finditer(text) if MASK in text else ()
    offsets = [
        match.start() for match in matches if not side.unmasked.startswith("</", match.start())
    ]
    inner = (
        code.offset for code in side.codes if code.kind == "open" and 0 < code.offset < len(text)
    )
    return offsets + [offset for offset in inner if text[offset - 1 : offset + 1].isalpha()]


def _check_spaces_at_tags(source: SurfaceText, target: SurfaceText) -> Iterator[Highlight]:
    offsets = _find_joined_offsets(target)
    if offsets and source.language not in _UNSPACED_LANGUAGES and not _find_joined_offsets(source):
        for offset in offsets:
            message = "A space seems to be missing at a tag or placeholder."
            yield target.create_finding((offset - 1, offset + 1), "whitespace", message)


def _check_french_spaces(target: SurfaceText) -> Iterator[Highlight]:
    locale = find_locale(target.language_code)
    # Canadian and Swiss usage requires a space at most before a colon.
    marks = {"CA": ":", "CH": ""}.get(str(locale and locale.territory), "?!:;")
    for match in _FRENCH_MISSING_SPACE.finditer(target.text):
        if match[0] in marks:
            space = "\xa0" if match[0] == ":" else "\u202f"
            message = f"French has a no-break space before “{match[0]}”."
            yield target.create_finding(match.span(), "whitespace", message, space + match[0])
