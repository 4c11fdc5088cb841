"""Term density: the fraction of a text's words that are part of a term."""

from collections.abc import Sequence
from itertools import groupby

from segscore.terms.tokens import can_delimit_term, find_word_spans
from segscore.terms.word_frequencies import WordFrequencies, get_word_frequencies

# A word up to this many times as frequent as a technical one, in log10, can be part of its term.
_COMPANION_ZIPF = 1.5


def term_density(texts: Sequence[str], language: str) -> list[float]:
    """Return, for each of `texts`, the fraction of its words in terms, or 0 if none.

    A text's value does not depend on the others, so of the ten statistics only Weirdness
    applies: a term is a run of content words, one of which is rare in general language.
    """
    return [_compute_density(text, get_word_frequencies(language, [text])) for text in texts]


def _compute_density(text: str, general: WordFrequencies) -> float:
    spans = find_word_spans(text, general.language)
    max_zipf = general.common_word_zipf + _COMPANION_ZIPF
    content: list[tuple[int, float]] = []
    run = previous_end = 0
    for start, end in spans:
        word = text[start:end]
        zipf = general.get_zipf(word)
        is_content = (
            can_delimit_term(word) and zipf < max_zipf and not general.is_function_word(word)
        )
        run += not is_content or bool(text[previous_end:start].strip())
        previous_end = end
        if is_content:
            content.append((run, zipf))
    runs = ([zipf for _, zipf in words] for _, words in groupby(content, lambda word: word[0]))
    in_terms = sum(len(zipfs) for zipfs in runs if min(zipfs) < general.common_word_zipf)
    return in_terms / max(len(spans), 1)
