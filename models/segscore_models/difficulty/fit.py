"""Fit a model's difficulty head."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logit
from sklearn.linear_model import Ridge

from segscore.engine import Engine
from segscore.planning.difficulty import (
    FINGERPRINT_TEXT,
    DifficultyClassifier,
    DifficultyHead,
    TextDifficulty,
    compute_difficulty_features,
)
from segscore.results import Result
from segscore.word_count import count_words
from segscore_models.difficulty import data as mqm
from segscore_models.difficulty.data import RatedText
from segscore_models.difficulty.source_fit import fit_logistic_regression, fit_source_weights
from segscore_models.difficulty.sources import read_rated_sources

_IDENTITY_WEIGHTS = (0, 1)
_MAX_TRANSLATIONS_PER_SOURCE = 2


def _fit_embedding_direction(engine: Engine, rated: Sequence[RatedText]) -> list[float]:
    """Regress each source's difficulty rate, minus its group's mean, on its embedding.

    Without the subtraction, it would learn which languages had the strictest raters.
    """
    labels = defaultdict(list)
    for item in rated:
        labels[item.group, item.segments[0].source].append(item.is_difficult)
    rates = np.array(list(map(fmean, labels.values())))
    _, groups = np.unique([group for group, _ in labels], return_inverse=True)
    group_means = np.bincount(groups, rates) / np.bincount(groups)
    vectors = engine.embed([source for _, source in labels])
    weights = Ridge(0.5).fit(vectors, rates - group_means[groups]).coef_
    return [round(float(weight), 4) for weight in weights]


def _fit_balanced_regression(rows: ArrayLike, rated: Sequence[RatedText]) -> list[float]:
    """Return the intercept and then the weights. Classes weigh equally in each group."""
    counts = Counter((item.group, item.is_difficult) for item in rated)
    weights = [
        min(counts[r.group, not r.is_difficult] / counts[r.group, r.is_difficult], 1) for r in rated
    ]
    return fit_logistic_regression(rows, [item.is_difficult for item in rated], 0.1, weights)


def score_rated_texts(engine: Engine, rated: Sequence[RatedText]) -> list[list[Result]]:
    results = engine.stream(segment for item in rated for segment in item.segments)
    return [[next(results) for _ in item.segments] for item in rated]


def remove_scores(texts: Sequence[Sequence[Result]]) -> list[list[Result]]:
    return [[replace(result, score=None) for result in text] for text in texts]


def predict_text_difficulty(
    engine: Engine, head: DifficultyHead, texts: Sequence[Sequence[Result]]
) -> list[float]:
    by_sentence = iter(
        DifficultyClassifier(engine, head).predict_sentences([r for text in texts for r in text])
    )
    probabilities = []
    for results in texts:
        text = TextDifficulty()
        for result in results:
            words = count_words(result.source, result.source_lang)
            text.add_sentence(
                next(by_sentence) or 0, words, scored=result.score is not None, head=head
            )
        probabilities.append(text.compute_probability() or 0)
    return probabilities


def fit_difficulty_head(engine: Engine, data_directory: Path) -> DifficultyHead:
    sources = read_rated_sources(data_directory)
    source_weights = fit_source_weights(engine, sources["train"] + sources["dev"])
    sentences = mqm.read_sentences(data_directory)
    direction = _fit_embedding_direction(engine, sentences["train"])
    # Fit on the dev split: the network was trained on the training split and overfits it.
    rated = mqm.limit_per_source(sentences["dev"], _MAX_TRANSLATIONS_PER_SOURCE)
    results = [result for (result,) in score_rated_texts(engine, rated)]
    projections = engine.embed([result.source for result in results]) @ np.array(direction)
    # The last feature is the highlights' penalty. Beside `risk` it would get a negative weight, so
    # that more errors meant an easier sentence. Stored heads have a weight for it, which here is 0.
    rows = [
        compute_difficulty_features(result, projection)[1:-1]
        for result, projection in zip(results, projections, strict=True)
    ]
    head = DifficultyHead(
        witness=engine.embed([FINGERPRINT_TEXT])[0].astype(float).round(4).tolist(),
        direction=direction,
        source_only=source_weights.sentence,
        translated=[*_fit_balanced_regression(rows, rated), 0.0],
        source_only_text=source_weights.text,
        translated_text=_IDENTITY_WEIGHTS,
        source_direction=source_weights.direction,
    )
    texts = mqm.balance_classes(
        mqm.assemble_abstracts(data_directory, sentences["dev"]), within_groups=True
    )
    probabilities = predict_text_difficulty(engine, head, score_rated_texts(engine, texts))
    logits = logit(probabilities)[:, None]
    return replace(head, translated_text=_fit_balanced_regression(logits, texts))
