"""Compare notations in which the order or count of digits matters: ratios and chemical formulas."""

import re
from dataclasses import replace
from itertools import islice

from segscore.checks.literals import LiteralSpan, find_absent
from segscore.checks.segment_text import MAX_FINDINGS, SegmentText
from segscore.results import Highlight

_TERM = r"\d{1,6}(?:[.,]\d{1,3})?"
_RATIO = re.compile(rf"(?<![\d:/.,])({_TERM}) ?([:：∶/]) ?({_TERM})(?![:/.,]?\d)")
# Two numbers around a slash may be a date, or "24/7", unless both are in this range.
_SLASH_TERMS = range(25, 1000)

# Subscripts and Cyrillic look-alike letters, one character to one.
_TO_ASCII = str.maketrans("₀₁₂₃₄₅₆₇₈₉СОНК", "0123456789COHK")
# A digit after whitespace may be a subscript whose markup is masked.
_FORMULA = re.compile(
    r"[A-Z](?<![A-Za-z0-9À-ӿ].)[a-z]?(?=[A-Z\d])\d{0,2}(?:[A-Z][a-z]?\d{0,2}){0,7}"
    r"(?![A-Za-zÀ-ӿ\d])(?!(?<!\d)\s{1,12}\d(?![\d.,%]))"
)
# Any capitals can be read as elements, so one side must have a common formula.
_COMMON_FORMULAS = frozenset(
    re.findall(
        r"\w+",
        "CO CO2 O2 O3 N2 N2O NO2 NO3 NH3 NH4 H2O H2O2 H2S SO2 SO3 SO4 SF6 CH4 C2H2 C2H4 C2H6 C3H8 "
        "Cl2 ClO2 HCl HCN HNO3 HCO3 H2SO4 H3PO4 NaCl NaOH NaClO NaHCO3 Na2CO3 NaNO2 NaNO3 KCl KOH "
        "KNO3 KMnO4 CaCl2 CaCO3 CaO MgO MgCl2 MgSO4 CuSO4 FeSO4 Fe2O3 Al2O3 SiO2 TiO2 ZnO",
    )
)


def _find_ratios(side: SegmentText) -> list[LiteralSpan]:
    return [
        LiteralSpan(*match.span(), f"{match[1]}:{match[3]}".replace(",", "."))
        for match in islice(_RATIO.finditer(side.text), MAX_FINDINGS)
        if match[2] != "/"
        or all(t.isdecimal() and int(t) in _SLASH_TERMS for t in match.group(1, 3))
    ]


def _create_highlight(
    source: SegmentText, old: LiteralSpan, target: SegmentText, new: LiteralSpan, suggestion: str
) -> Highlight:
    highlight = target.create_change_highlight(new, source, old, "critical", "number", 0.8)
    return replace(highlight, suggestion=suggestion)


def check_ratios(source: SegmentText, target: SegmentText) -> list[Highlight]:
    """Report a ratio whose terms are reversed, such as "1:10" as "10:1"."""
    if not (originals := _find_ratios(source)):
        return []
    translations = _find_ratios(target)
    missing = {
        ":".join(reversed(old.key.split(":"))): old for old in find_absent(originals, translations)
    }
    highlights = []
    for new in find_absent(translations, originals):
        if old := missing.get(new.key):
            parts = re.split(r"( ?[:：∶/] ?)", target.text[new.start : new.end])
            highlights.append(_create_highlight(source, old, target, new, "".join(parts[::-1])))
    return highlights


def _find_formulas(side: SegmentText) -> list[LiteralSpan]:
    text = side.text if side.text.isascii() else side.text.translate(_TO_ASCII)
    return [LiteralSpan(*match.span(), match[0]) for match in _FORMULA.finditer(text)]


def _is_other_compound(first: str, second: str) -> bool:
    common_count = (first in _COMMON_FORMULAS) + (second in _COMMON_FORMULAS)
    elements = {re.sub(r"\d", "", formula) for formula in (first, second)}
    return common_count == 2 or (common_count == 1 and len(elements) == 1)


def check_chemical_formulas(source: SegmentText, target: SegmentText) -> list[Highlight]:
    """Report a formula that became another one, such as "CO2" as "CO"."""
    if not (originals := _find_formulas(source)):
        return []
    translations = _find_formulas(target)
    added, highlights = find_absent(translations, originals), []
    for old in find_absent(originals, translations):
        if new := next((f for f in added if _is_other_compound(old.key, f.key)), None):
            added.remove(new)
            suggestion = source.text[old.start : old.end]
            highlights.append(_create_highlight(source, old, target, new, suggestion))
    return highlights
