"""Applying a bilingual glossary in the opposite direction."""

from collections.abc import Iterator, Sequence

from segscore.checks.glossary_term import ReversedTerm, Term
from segscore.languages import get_primary_language


def reverse_terms(terms: Sequence[Term]) -> Iterator[ReversedTerm]:
    """Yield the reverse of each term whose opposite direction has no entry in `terms`."""
    directions = {(term.source_lang, term.target_lang) for term in terms}
    primary = {code: get_primary_language(code) for pair in directions for code in pair}
    stated = {(primary[source], primary[target]) for source, target in directions}
    approved = {(term.source, term.source_lang) for term in terms if not term.forbidden}
    for term in terms:
        opposite = primary[term.target_lang], primary[term.source_lang]
        # If the source has an approved translation, the target is the forbidden term of the two.
        is_target_forbidden = term.forbidden and (term.source, term.source_lang) in approved
        if all(opposite) and opposite not in stated and not is_target_forbidden:
            yield ReversedTerm(
                term.target, term.source, term.target_lang, term.source_lang, term.forbidden
            )
