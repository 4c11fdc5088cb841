"""Features from the corpus frequencies of a side's words."""

import numpy as np
from numpy.typing import NDArray

from segscore_models.features.compose import Columns, compute_mean
from segscore_models.features.pairs import TextSide
from segscore_models.features.surface import is_punctuation

STOP_WORD_COUNT = 100
_NGRAM_ORDERS = {"unigrams": 1, "bigrams": 2, "trigrams": 3}


def compute_log_probability(side: TextSide) -> Columns:
    return {
        "log_probability": [
            p.sum() for p in side.language_model.compute_log_probabilities(side.tokens)
        ]
    }


def compute_perplexity(side: TextSide) -> Columns:
    return {"perplexity": side.language_model.compute_perplexities(side.tokens)}


def compute_seen_word_fraction(side: TextSide) -> Columns:
    return {
        "seen_words": [
            compute_mean(counts > 0) for counts in side.language_model.get_counts(side.tokens)
        ]
    }


def count_unknown_words(side: TextSide) -> Columns:
    return {"unknown_words": [(c == 0).sum() for c in side.language_model.get_counts(side.tokens)]}


def compute_quartile_fractions(side: TextSide) -> Columns:
    """Return the fractions of n-grams in the corpus's lowest and highest frequency quartiles."""
    model, columns = side.language_model, {}
    for name, n in _NGRAM_ORDERS.items():
        counts, (low, _, high) = model.get_counts(side.tokens, n), model.get_quartiles(n)
        columns[f"rare_{name}"] = [compute_mean((c > 0) & (c <= low)) for c in counts]
        columns[f"common_{name}"] = [compute_mean(c > high) for c in counts]
    return columns


def count_translations(side: TextSide) -> Columns:
    """Return the mean number of translations per word, also weighted by inverse frequency."""
    likely, possible = (
        side.lexicon.count_translations(side.tokens, threshold) for threshold in (0.2, 0.01)
    )
    counts = side.language_model.get_counts(side.tokens)
    return {
        "translations": [compute_mean(translation_counts) for translation_counts in likely],
        "weighted_translations": [
            compute_mean(translation_counts / count.clip(min=1))
            for translation_counts, count in zip(possible, counts, strict=True)
        ],
    }


def score_tag_sequences(side: TextSide) -> Columns:
    """Score the parts of speech of `side` with a trigram model."""
    model = side.pairs.corpus.get_language_model(
        f"{side.name}_tags", lambda: [parse.tags for parse in side.corpus_side.parses]
    )
    tags = [parse.tags for parse in side.parses]
    return {
        "tag_log_probability": [p.sum() for p in model.compute_log_probabilities(tags)],
        "tag_perplexity": model.compute_perplexities(tags),
    }


def flag_stop_words(side: TextSide) -> list[NDArray[np.bool_]]:
    """Return, for each token of `side`, whether it is punctuation or a most frequent word."""
    model = side.language_model
    min_count = max(model.get_count_at_rank(STOP_WORD_COUNT), 1)
    return [
        (counts >= min_count) | np.array([is_punctuation(token) for token in tokens], bool)
        for counts, tokens in zip(model.get_counts(side.tokens), side.tokens, strict=True)
    ]
