"""Injected errors that leave both sides fluent, made with WordNet and an alignment lexicon."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from segscore_models.data.example import Example
from segscore_models.synthetic import english
from segscore_models.synthetic.aligned_pair import AlignedPair
from segscore_models.synthetic.corruption import CorruptionContext, replace_target_range
from segscore_models.synthetic.word_errors import STEM_LETTERS, list_linked_words, replace_word

_NEGATORS = {"not", "never", "no", "without", "cannot", "nor", "neither", "n't", "'t", "’t", "t"}
_MAX_NEGATOR_LETTERS = 6
_MAX_ALTERNATIVES = 12


def build_lexicons(pairs: Iterable[AlignedPair]) -> dict[str, dict[str, str]]:
    """For each target language, map an English word to the word most often linked to it."""
    counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for pair in pairs:
        for i, j in sorted(pair.links) if pair.source.language == "en" else ():
            key = pair.target.language, pair.source.get_word(i).lower()
            counts[key][pair.target.get_word(j).lower()] += 1
    lexicons: dict[str, dict[str, str]] = defaultdict(dict)
    for (language, word), translations in counts.items():
        ((translation, count),) = translations.most_common(1)
        if count > 1 and translation != word and not translation[0].isdigit():
            lexicons[language][word] = translation
    return dict(lexicons)


def _replace_preserving_case(
    pair: AlignedPair, index: int, word: str, quality: float
) -> Example | None:
    is_capitalized = pair.target.get_word(index)[0].isupper()
    return replace_word(pair, index, word.capitalize() if is_capitalized else word, quality)


def replace_through_wordnet(
    relation: str, quality: float, pair: AlignedPair, context: CorruptionContext
) -> Example | None:
    """Replace a word of an English target by one that has `relation` to it."""
    table = context.relations.get(relation, {})
    index = context.choose_index(
        [j for j in list_linked_words(pair) if pair.target.get_word(j).lower() in table]
    )
    if index is None:
        return None
    word = context.random.choice(table[pair.target.get_word(index).lower()])
    return _replace_preserving_case(pair, index, word, quality)


def replace_through_lexicon(
    relation: str, quality: float, pair: AlignedPair, context: CorruptionContext
) -> Example | None:
    """Replace a target word by the translation of a word that has `relation` to its source."""
    lexicon = context.lexicons.get(pair.target.language, {})
    options = []
    for i, j in sorted(pair.links) if pair.source.language == "en" else ():
        word, stem = pair.source.get_word(i).lower(), pair.target.get_word(j).lower()[:STEM_LETTERS]
        alternatives = english.list_alternatives(relation, word, pair.target.language)
        alternatives = alternatives or context.relations.get(relation, {}).get(word, [])
        options += [
            (j, new)
            for new in map(lexicon.get, alternatives[:_MAX_ALTERNATIVES])
            if new and new[:STEM_LETTERS] != stem and new != lexicon.get(word)
        ]
    return (
        _replace_preserving_case(pair, *context.random.choice(options), quality)
        if options
        else None
    )


def drop_negation(pair: AlignedPair, context: CorruptionContext) -> Example | None:
    """Delete the target word that is linked to an English source's negation."""
    options = [
        (i, j)
        for i, j in sorted(pair.links)
        if pair.source.get_word(i).lower() in _NEGATORS
        and len(pair.target.get_word(j)) <= _MAX_NEGATOR_LETTERS
        and pair.target.get_word(j)[0].isalpha()
    ]
    if pair.source.language != "en" or not options:
        return None
    i, j = context.random.choice(options)
    return replace_target_range(pair, pair.target.ranges[j], "", "omission", 0.33, [i])


def drop_word(pair: AlignedPair, context: CorruptionContext) -> Example | None:
    options = [
        (i, j)
        for i, j in sorted(pair.links)
        if pair.source.is_content_word(i) and pair.target.is_content_word(j)
    ]
    if not options:
        return None
    i, j = context.random.choice(options)
    return replace_target_range(pair, pair.target.ranges[j], "", "omission", 0.7, [i])
