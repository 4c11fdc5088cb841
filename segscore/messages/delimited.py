"""Plural forms that are separated by a delimiter.

These are the forms of a PO or Qt entry, the pipes of Symfony, Laravel and Vue I18n, MediaWiki's
`{{PLURAL:$1|...}}`, and Java's `{0,choice,...}`.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

from segscore.messages.choices import Choice, ChoiceTree, Option
from segscore.results import Range
from segscore.segments import Code

_COUNT = re.compile(r"%(?:smart_)?count%|:count\b|\{\s?(?:smart_count|count|n)\s?\}")
_BOUND = r"\s*(-?[0-9]{1,6}|[-+]?Inf|\*)\s*"
_INTERVAL = rf"\{{\s*(?P<exact>[0-9]{{1,6}})\s*\}}|[\[\]]{_BOUND},{_BOUND}[\[\]]"
_INTERVAL_LABEL = re.compile(rf"\s*(?:{_INTERVAL})\s*")
_HAS_INTERVALS = re.compile(rf"(?:^|\|)\s*[\[\]]{_BOUND},{_BOUND}[\[\]]")
_PIPE = re.compile(r"\|+")
_NESTED = r"(?:[^{}]|\{\{[^{}]*+\}\}|\{[^{}]*+\})*+"
_EMBEDDED = re.compile(
    rf"\{{\{{(?P<type>(?i:plural|gender)):(?P<name>[^|{{}}]{{0,30}})\|(?P<forms>{_NESTED})\}}\}}"
    rf"|\{{(?P<index>[0-9]{{1,2}}),\s*choice\s*,(?P<limits>{_NESTED})\}}"
)
_EMBEDDED_LABEL = re.compile(
    r"(?P<exact>[0-9]{1,6})=|\s*(?:(?P<limit>[0-9]{1,6})#|-?[0-9.]{1,9}[<≤#])"
)


def is_form_code(code: Code) -> bool:
    """Whether `code` is one that a reader puts between the plural forms of an entry."""
    return code.kind == "empty" and code.id.startswith("form") and code.id[4:].isdigit()


def parse_forms(text: str, codes: Sequence[Code]) -> ChoiceTree:
    """Split the `text` of a plural entry at its form codes, each of which follows a newline."""
    offsets = sorted(min(max(code.offset, 0), len(text)) for code in codes if is_form_code(code))
    bodies = [
        Range(start, end - text.endswith("\n", start, end))
        for start, end in pairwise([0, *offsets])
    ]
    bodies.append(Range(offsets[-1] if offsets else 0, len(text)))
    whole = Range(0, len(text))
    options = [Option(str(index), body, body) for index, body in enumerate(bodies)]
    return ChoiceTree([Choice("indexed", "", whole, whole, options)])


def has_pipe_forms(source: str) -> bool:
    """Whether the pipes in `source` separate plural forms, and not columns or page titles."""
    if "|" not in source:
        return False
    if _HAS_INTERVALS.search(source):
        return True
    *_, singular, plural = _PIPE.split(source.lower())
    # The forms of one message share a word stem or the count.
    stems = [{word[:3] for word in re.findall(r"\w{3,}|\bn\b", f)} for f in (singular, plural)]
    return bool(_COUNT.search(plural) and (stems[0] & stems[1]))


def parse_pipe_forms(text: str) -> ChoiceTree:
    whole = Range(0, len(text))
    options = _split_options(text, whole, _INTERVAL_LABEL, strip=True)
    return ChoiceTree([Choice("indexed", "", whole, whole, options)])


def has_embedded_forms(text: str) -> bool:
    return "|" in text and bool(_EMBEDDED.search(text))


def parse_embedded_forms(text: str) -> ChoiceTree:
    choices = []
    for match in _EMBEDDED.finditer(text):
        span, body = (
            Range(*match.span()),
            Range(*match.span("forms" if match["type"] else "limits")),
        )
        options = _split_options(text, body, _EMBEDDED_LABEL, strip=False)
        is_gender = (match["type"] or "").lower() == "gender"
        header = Range(span.start, body.start)
        variable = match["name"] or match["index"] or ""
        choices.append(
            Choice("select" if is_gender else "indexed", variable, span, header, options)
        )
        if is_gender:
            for option, key in zip(options, ("male", "female", "other"), strict=False):
                option.key = key
    return ChoiceTree(choices)


def _split_options(text: str, span: Range, label: re.Pattern[str], *, strip: bool) -> list[Option]:
    """Key each form by its `label`, or else by its index among the forms that have no label."""
    pipes = [offset for m in _PIPE.finditer(text, span.start, span.end) for offset in m.span()]
    offsets = [span.start, *pipes, span.end]
    options, index = [], 0
    for start, end in zip(offsets[::2], offsets[1::2], strict=True):
        if match := label.match(text, start, end):
            exact = match["exact"] or match.groupdict().get("limit")
            # Java's last limit has no upper bound.
            is_exact = exact and (match["exact"] or end < span.end)
            key, start = f"={exact}" if is_exact else match[0].strip(), match.end()
        else:
            key, index = str(index), index + 1
        if strip:
            form = text[start:end]
            start += len(form) - len(form.lstrip())
            end = start + len(form.strip())
        options.append(Option(key, Range(start, end), Range(start, end)))
    return options
