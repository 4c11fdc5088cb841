"""Surface features, which need only the tokenized text."""

import regex

from segscore_models.features.compose import Columns, compute_mean
from segscore_models.features.pairs import TextSide

_PUNCTUATION = regex.compile(r"\p{P}+")


def is_punctuation(word: str) -> bool:
    return bool(_PUNCTUATION.fullmatch(word))


def count_tokens(side: TextSide) -> Columns:
    return {"tokens": [len(words) for words in side.words]}


def count_types(side: TextSide) -> Columns:
    return {"types": [len(set(tokens)) for tokens in side.tokens]}


def compute_tokens_per_type(side: TextSide) -> Columns:
    return {"tokens_per_type": [len(t) / max(len(set(t)), 1) for t in side.tokens]}


def compute_token_length(side: TextSide) -> Columns:
    return {"token_length": [compute_mean([len(word) for word in words]) for words in side.words]}


def count_punctuation(side: TextSide) -> Columns:
    return {"punctuation": [sum(map(is_punctuation, words)) for words in side.words]}


def compute_type_token_ratio(side: TextSide) -> Columns:
    return {"type_token_ratio": [len(set(t)) / max(len(t), 1) for t in side.tokens]}


def compute_term_density(side: TextSide) -> Columns:
    from segscore.terms import term_density

    return {"terms": term_density(side.texts, side.language)}
