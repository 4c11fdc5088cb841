"""Check how a placeholder that both sides have formats its argument."""

import re
from collections import defaultdict
from dataclasses import replace

from segscore.checks.segment_text import MAX_FINDINGS, SegmentText
from segscore.messages.parser import Branch, BranchText
from segscore.messages.tokens import Token, overwrite_tokens
from segscore.results import Highlight, Range

_PRINTF_FLOAT = re.compile(r"%(?:\d+\$|\([^()]+\))?(?P<format>[-+ #',I\d.]*[lL]?[eEfFgG])")
_BRACED = re.compile(r"\{\s?[\w.\-\[\]]*(?:,-?\d+)?(?P<format>[:,][^{}]*)?\s?\}")
_ICU_FORMAT = re.compile(r",\s*(?:(date|time)\b|number\b(?:.*(currency|percent))?)")
_PYTHON_FLOAT = re.compile(r":(?:.?[<>^=])?[-+ #\d]*[,_]?(?:\.(\d+)([eEfFgGn%]?)|(%))")
_DOTNET_NUMBER = re.compile(r":([CPNcp]|[FfEen](?=\d))(\d{0,2})")


def _parse_format(placeholder: str) -> str:
    """Return the part of `placeholder`'s format that changes the value shown, or "" if none does.

    Width, digit grouping and date styles are excluded, because translators localize them.
    """
    if match := _PRINTF_FLOAT.fullmatch(placeholder):
        precision = re.search(r"\.\d*", match["format"])
        return precision[0] if precision else ""
    match = _BRACED.fullmatch(placeholder)
    specifier = (match and match["format"]) or ""
    if match := _ICU_FORMAT.match(specifier):
        return match[1] or match[2] or ""
    if match := _PYTHON_FLOAT.fullmatch(specifier):
        return f".{match[1] or ''}{'%' * specifier.endswith('%')}"
    if match := _DOTNET_NUMBER.fullmatch(specifier):
        # "N" is "F" with digit grouping.
        return match[1].upper().replace("N", "F") + match[2]
    return ""


def _get_text(side: SegmentText, token: Token) -> str:
    return side.text[token.start : token.end]


def _group_arguments(text: BranchText) -> dict[str, list[Token]]:
    tokens_by_key = defaultdict(list)
    for token in text.tokens:
        if token.is_argument:
            tokens_by_key[token.key].append(token)
    return tokens_by_key


def check_format_specifiers(
    branch: Branch, source: SegmentText, target: SegmentText
) -> list[Highlight]:
    """Report a changed precision or argument type, such as "{0:C}" as "{0:P}"."""
    originals, highlights = _group_arguments(branch.source), []
    for key, tokens in _group_arguments(branch.target).items():
        expected = {_parse_format(_get_text(source, old)): old for old in originals.get(key, ())}
        for token in tokens if expected else ():
            text = _get_text(target, token)
            actual = _parse_format(text)
            if actual in expected:
                continue
            original = next(iter(expected.values()))
            original_text = _get_text(source, original)
            # A translator may add a format to a bare "{0}".
            if text.startswith("{") and not re.search("[:,]", original_text):
                continue
            highlight = target.create_change_highlight(
                token, source, original, "major", "tag", 0.85
            )
            suggestion = _replace_format(text, original_text)
            highlights.append(replace(highlight, suggestion=suggestion))
    return highlights[:MAX_FINDINGS]


def _replace_format(placeholder: str, original: str) -> str | None:
    """Return `placeholder` with the format of `original`. Its argument position is preserved."""
    for pattern in (_PRINTF_FLOAT, _BRACED):
        match, original_match = pattern.fullmatch(placeholder), pattern.fullmatch(original)
        if match and original_match:
            start, end = match.span("format") if match["format"] else (-1, -1)
            return placeholder[:start] + (original_match["format"] or "") + placeholder[end:]
    return None


def check_stray_braces(branch: Branch, source: SegmentText, target: SegmentText) -> list[Highlight]:
    """Report an unpaired brace that touches a placeholder, as in "{name}}"."""
    tokens = [t for t in branch.target.tokens if t.is_argument and target.text[t.start] == "{"]
    if not tokens or re.search("[{}]", overwrite_tokens(source.text, branch.source.tokens)):
        return []
    remaining = overwrite_tokens(target.text, branch.target.tokens)
    if remaining.count("{") == remaining.count("}"):
        return []
    highlights = []
    for token in tokens[:MAX_FINDINGS]:
        start = token.start - remaining.endswith(("{", "}"), 0, token.start)
        end = token.end + remaining.startswith(("{", "}"), token.end)
        if (start, end) != (token.start, token.end):
            message = "This placeholder has an extra brace."
            highlight = target.create_highlight(Range(start, end), "major", "tag", 0.9, message)
            highlights.append(replace(highlight, suggestion=_get_text(target, token)))
    return highlights
