"""The features of Almeida's "Difficulty Estimation of Machine Translation", chapter 6."""

import unicodedata
from collections.abc import Callable

import regex

from segscore_models.features import (
    QUEST,
    Columns,
    Feature,
    Pairs,
    TextSide,
    apply_to_source,
    apply_to_target,
    of_both,
    surface,
)
from segscore_models.features.compose import compute_mean
from segscore_models.features.parsing import Parse

_SYLLABLE = regex.compile(r"[aeiouy]+|[аеиоуыэюя]|\p{Han}")


def _count_syllables(word: str) -> int:
    """Count the vowel groups in `word`, which is accurate enough to compare sentences."""
    return max(len(_SYLLABLE.findall(unicodedata.normalize("NFD", word.lower()))), 1)


def _list_words(side: TextSide) -> list[list[str]]:
    return [[word for word in words if not surface.is_punctuation(word)] for words in side.words]


def _compute_rate_per_word(side: TextSide, count: Callable[[Parse], int]) -> list[float]:
    return [count(parse) / max(len(parse.words), 1) for parse in side.parses]


def compute_mean_syllables(side: TextSide) -> Columns:
    return {
        "syllables": [
            compute_mean(list(map(_count_syllables, words)))
            for words in side.get_or_compute(_list_words)
        ]
    }


def compute_word_class_rates(side: TextSide) -> Columns:
    return {
        "adjectives": _compute_rate_per_word(side, lambda parse: parse.tags.count("ADJ")),
        "prepositions": _compute_rate_per_word(side, lambda parse: parse.tags.count("ADP")),
        "verbs": _compute_rate_per_word(
            side, lambda parse: parse.tags.count("VERB") + parse.tags.count("AUX")
        ),
    }


def compute_structure_features(side: TextSide) -> Columns:
    """Return the rates of names and multi-word expressions, and the dependency count.

    Proper nouns and numerals approximate Almeida's named entities, and compounds
    approximate her list of expressions.
    """
    return {
        "names": _compute_rate_per_word(
            side, lambda parse: parse.tags.count("PROPN") + parse.tags.count("NUM")
        ),
        "expressions": _compute_rate_per_word(
            side, lambda parse: parse.relations.count("compound")
        ),
        "dependencies": [sum(r != "punct" for r in parse.relations) for parse in side.parses],
    }


def compute_word_ratio(pairs: Pairs) -> Columns:
    sides = zip(
        pairs.source.get_or_compute(_list_words),
        pairs.target.get_or_compute(_list_words),
        strict=True,
    )
    return {"word_ratio": [len(source) / max(len(target), 1) for source, target in sides]}


def count_sentences(side: TextSide) -> Columns:
    return {"sentences": [len(parse.sentences) for parse in side.parses]}


def compute_readability(side: TextSide) -> Columns:
    """Return the Automated Readability Index and Flesch's Reading Ease."""
    index, ease = [], []
    for words, parse in zip(side.get_or_compute(_list_words), side.parses, strict=True):
        length = len(words) / max(len(parse.sentences), 1)
        index.append(4.71 * compute_mean(list(map(len, words))) + 0.5 * length - 21.43)
        ease.append(
            206.835 - 1.015 * length - 84.6 * compute_mean(list(map(_count_syllables, words)))
        )
    return {"readability_index": index, "reading_ease": ease}


SENTENCE_FEATURES: tuple[Feature, ...] = (
    *QUEST,
    *map(
        of_both,
        (compute_mean_syllables, compute_word_class_rates, surface.compute_type_token_ratio),
    ),
    apply_to_target(surface.compute_token_length),
    apply_to_source(compute_structure_features),
    compute_word_ratio,
)
TEXT_FEATURES: tuple[Feature, ...] = (
    *SENTENCE_FEATURES,
    of_both(count_sentences),
    apply_to_source(compute_readability),
)
