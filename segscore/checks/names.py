"""Check that product names, trademark symbols, options, functions and paths are preserved.

A finding is major for a trademarked name or one that the glossary lists, and otherwise minor.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from difflib import get_close_matches

from segscore.checks.locales import get_default_script
from segscore.checks.segment_text import fold_text
from segscore.checks.surface_text import SurfaceText
from segscore.results import Highlight, Range, Severity

_CASE_CHANGE = re.compile("[A-Z](?<=[a-z].)")
_CAMEL_CASE = re.compile(r"(?<![A-Za-z\\])[A-Za-z]*[a-z][A-Z][A-Za-z]*")
_UNIT_SYMBOL = re.compile(r".{,3}$|[kKMGT]i?B")
_SURNAME = re.compile(r"(?:Ma?c|De|Di|Du|La|Le|Van|Fitz)[A-Z][a-z]+")
_TRADEMARK = re.compile(r"(?<![\w-])([A-Za-z][\w-]*+)[™®℠]")
_SYMBOL = re.compile("[™®℠©]")
_SYMBOL_SPELLINGS = {"™": "(tm)", "®": "(r)", "℠": "(sm)", "©": "(c)"}
_IDENTIFIER = re.compile(
    r"(?<![\w/.-])(?:--[a-z][a-z\d]++(?:-[a-z\d]++)*+|[a-z_][\w.]*+(?=\(\))|~?(?:/[\w.-]*\w){2,})",
    re.ASCII,
)
_ACRONYM = re.compile(r"[A-Z](?<![A-Za-z].)[A-Z]{2,5}(?![A-Za-z])")
_TOKEN = re.compile(r"[A-Za-z~/-][\w./-]*\w", re.ASCII)
# Each name costs a pass over the target.
_MAX_NAMES = 50


def check_names(source: SurfaceText, target: SurfaceText) -> Iterator[Highlight]:
    names = _find_names(source, target)
    if names:
        # Hyphens, spaces and accelerators may be added to a name, and its ending may inflect.
        folded = re.sub(r"[\s_&\u2011-]", "", fold_text(target.unmasked))
        for name, (span, severity) in list(names.items())[:_MAX_NAMES]:
            if name[0] in "-/~":
                count = target.unmasked.count(name)
            else:
                count = folded.count(re.sub("[_-]|[aeys]$", "", name.lower()))
            if count >= source.text.count(name):
                continue
            finding = create_name_finding(source, span, target, severity)
            # A surname or a repeated name may become a pronoun, but may not be mistyped.
            is_optional = count > 0 or (severity == "minor" and _SURNAME.fullmatch(name))
            if finding.side == "target" or not is_optional:
                yield finding
    for match in _SYMBOL.finditer(source.text):
        if match[0] not in target.text and _SYMBOL_SPELLINGS[match[0]] not in target.text.lower():
            message = f"The symbol {match[0]} is missing from the target."
            yield Highlight("source", *match.span(), "minor", "name", 0.7, message)
    yield from _check_acronyms(source, target)


def _find_names(source: SurfaceText, target: SurfaceText) -> dict[str, tuple[Range, Severity]]:
    text = source.text
    names: dict[str, tuple[Range, Severity]] = {}
    # Other scripts transliterate names in running text.
    is_latin = get_default_script(target.language) in ("Latn", "")
    if _CASE_CHANGE.search(text):
        for match in _CAMEL_CASE.finditer(text):
            if not _UNIT_SYMBOL.match(match[0]) and (is_latin or _TOKEN.search(target.text)):
                names.setdefault(match[0], (Range(*match.span()), "minor"))
    if _SYMBOL.search(text):
        for match in _TRADEMARK.finditer(text):
            names[match[1]] = (Range(*match.span(1)), "major" if is_latin else "minor")
    if "--" in text or "()" in text or "/" in text:
        for match in _IDENTIFIER.finditer(text):
            names.setdefault(match[0], (Range(*match.span()), "minor"))
    return names


def create_name_finding(
    source: SurfaceText, span: Range, target: SurfaceText, severity: Severity
) -> Highlight:
    """Highlight what the name at `span` of `source` became, or else that name itself."""
    name = source.unmasked[span.start : span.end]
    new_tokens = {
        match[0]: match
        for match in _TOKEN.finditer(target.text)
        if match[0] not in source.unmasked and match[0].islower() == name.islower()
    }
    if closest := get_close_matches(name, list(new_tokens)[:200], 1, 0.5):
        message = f"“{name}” must stay as it is in the source."
        finding = target.create_finding(
            new_tokens[closest[0]].span(), "name", message, name, severity
        )
        return replace(finding, links=(span,))
    message = f"“{name}” is missing from the target."
    return Highlight("source", span.start, span.end, severity, "name", 0.7, message)


def _check_acronyms(source: SurfaceText, target: SurfaceText) -> Iterator[Highlight]:
    """Many acronyms are translated, so only one that seems mistyped is reported."""
    expected = set(_ACRONYM.findall(source.text)[:_MAX_NAMES])
    missing = sorted(acronym for acronym in expected if acronym not in target.text)
    if missing and source.text.isupper():
        return
    for match in _ACRONYM.finditer(target.text) if missing else ():
        for acronym in missing:
            is_anagram = sorted(acronym) == sorted(match[0]) and acronym[0] == match[0][0]
            if is_anagram and match[0] not in expected:
                message = f"The source has “{acronym}”, not “{match[0]}”."
                yield target.create_finding(match.span(), "name", message, acronym)
