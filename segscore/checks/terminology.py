"""Check the target's terminology against a glossary.

The check favours precision: a term must match strictly in the source to be required,
and any approximate match of its translation in the target satisfies it.

A finding is major, or minor if the source term's inflection was guessed. Regions are ignored, and
so is case, except in short acronyms. A forbidden term counts only where the source has its entry. A
term without languages that equals its translation is a `name`, matched in its own case. "Vermieter"
passes for "Mieter", and a source term with an Arabic or Hebrew prefix is not found.
"""

import re
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import islice

from segscore.checks.glossary import Glossary, Term
from segscore.checks.names import create_name_finding
from segscore.checks.segment_text import MAX_FINDINGS, SegmentText, fold_text
from segscore.checks.surface_text import SurfaceText
from segscore.checks.term_index import VOWELS, WORD, TermIndex, TermMatch
from segscore.results import Highlight, Range, Severity

_NO_VOWELS = str.maketrans("", "", VOWELS)
_SEPARABLE = re.compile(
    r"(zuruck|herunter|weiter|hinzu|durch|fest|nach|auf|aus|ein|mit|vor|aan|uit|ab|an|um"
    r"|zu|af|op)(.{3,})"
)
# Each costs a pass over the target.
_MAX_TERMS = 50


def check_terms(source: SegmentText, target: SegmentText, glossary: Glossary) -> list[Highlight]:
    first_matches: dict[Term, TermMatch] = {}
    for occurrence in glossary.index.find_matches(source, target.language):
        first_matches.setdefault(occurrence.terms[0], occurrence)
    folded = fold_text(target.text) if first_matches else ""
    highlights: list[Highlight] = []
    for occurrence in islice(first_matches.values(), _MAX_TERMS):
        if all(map(_is_name, occurrence.terms)):
            highlights += _check_name(source, occurrence, target)
            continue
        approved = [term.target for term in occurrence.terms if not term.forbidden]
        forbidden_matches = _find_forbidden_matches(occurrence.terms, target)
        for use in forbidden_matches:
            advice = f" Use “{approved[0]}”." if approved else ""
            message = f"The glossary forbids {target.quote_span(use)}.{advice}"
            highlight = target.create_highlight(
                use, _get_severity(use), "terminology", 0.9, message, occurrence
            )
            # An inflected use would need the same inflection of the approved term.
            is_base_form = target.text[use.start : use.end] == use.terms[0].target
            suggestion = approved[0] if approved and is_base_form else None
            highlights.append(replace(highlight, suggestion=suggestion))
        if (
            approved
            and not forbidden_matches
            and not any(is_term_used(term, folded) for term in approved)
        ):
            message = f"The glossary translates {source.quote_span(occurrence)} as “{approved[0]}”."
            highlights.append(
                source.create_highlight(
                    occurrence, _get_severity(occurrence), "terminology", 0.7, message
                )
            )
    return highlights[:MAX_FINDINGS]


def _is_name(term: Term) -> bool:
    """Whether `term` must stay as it is in every language."""
    return term.source == term.target and not (term.forbidden or term.target_lang)


def _check_name(source: SegmentText, match: TermMatch, target: SegmentText) -> list[Highlight]:
    written = source.text[match.start : match.end]
    name = next((term.source for term in match.terms if term.source in written), None)
    # "word" is not the name "Word".
    if name is None:
        return []
    # A final vowel may inflect, and a plain word may lose its capital in a compound.
    stem = re.sub("(?<=...)[aeoyая]$", "", name)
    pattern = r"[\s\u2011-]".join(map(re.escape, re.split(r"[\s-]", stem)))
    if re.search(pattern, target.unmasked, re.IGNORECASE if name[1:].islower() else re.NOFLAG):
        return []
    start = match.start + written.index(name)
    source_text, target_text = (SurfaceText.from_side(side, ()) for side in (source, target))
    return [create_name_finding(source_text, Range(start, start + len(name)), target_text, "major")]


def _get_severity(occurrence: TermMatch) -> Severity:
    return "major" if occurrence.certain else "minor"


def _find_forbidden_matches(terms: list[Term], target: SegmentText) -> list[TermMatch]:
    if not any(term.forbidden for term in terms):
        return []
    # Approved terms are indexed too: "Platte" may be forbidden and "optische Platte" right.
    index = TermIndex(Term(term.target, term.target, forbidden=term.forbidden) for term in terms)
    return [
        use for use in index.find_matches(target, "") if all(term.forbidden for term in use.terms)
    ]


def is_term_used(term: str, text: str) -> bool:
    """Whether `text` has every word of `term`, in any order, inflection or compound."""
    term = fold_text(term)
    if term in text:
        return True
    words = WORD.findall(term)
    if all(len(word) == 1 for word in words):
        # Unspaced scripts do not inflect, but for the kana that end a Japanese verb.
        root = "".join(words).rstrip("するうくぐつぬぶむいなだ")
        return bool(root) and root in "".join(WORD.findall(text))
    # Articles and prepositions change with the sentence.
    content = [word for word in words if len(word) > 3] or words
    return all(_has_inflected_form(word, text) for word in content)


def _has_inflected_form(word: str, text: str) -> bool:
    ending = 0 if len(word) < 4 else 1 if len(word) < 6 else 2 if len(word) < 9 else 3
    # The dictionary form of a Korean verb ends in 하다 or 다.
    root = word[: len(word) - ending].removesuffix("다").removesuffix("하") or word
    if root in text:
        return True
    # German and Dutch verbs are separable: "schalten Sie es aus", "ausgeschaltet".
    parts = _SEPARABLE.fullmatch(root) if word.endswith("n") else None
    if parts and parts[2] in text and re.search(rf"\b{parts[1]}(?:\b|ge|zu)", text):
        return True
    # Stems change too: "окно" and "окон", "katu" and "kadun", "كتاب" and "كتب".
    consonants = word.translate(_NO_VOWELS)
    for other in {other for other in text.split() if other.startswith(word[0])}:
        same_consonants = len(consonants) > 1 and other.translate(_NO_VOWELS).startswith(consonants)
        if same_consonants and len(other) <= len(word) + 3:
            return True
        start = other[: len(word)]
        if start[:2] == word[:2] and SequenceMatcher(None, word, start).ratio() >= 0.75:
            return True
    return False
