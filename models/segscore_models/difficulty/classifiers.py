"""Almeida's system: her features, with a support vector machine or nearest neighbours."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors
from sklearn.preprocessing import scale
from sklearn.svm import SVC

from segscore.segments import Segment
from segscore_models.data.parallel import read_ntrex
from segscore_models.difficulty.data import RatedText
from segscore_models.features import Corpus, Feature, Pairs, extract

# The languages that need a spaCy pipeline besides English, and their texts in NTREX.
LANGUAGES = {"de": "deu", "es": "spa", "fr": "fra", "zh": "zho-CN"}
CLASSIFIERS = {
    "SVM": [SVC(kernel=kernel, C=c) for kernel in ("linear", "rbf") for c in (0.03, 0.3, 1)],
    "k-NN": [KNeighborsClassifier(k) for k in (1, 5, 15, 45)],
}

FloatArray = NDArray[np.float64]


def _get_language_pair(item: RatedText) -> tuple[str, str]:
    return item.segments[0].source_lang, item.segments[0].target_lang


def filter_parsable(items: Sequence[RatedText]) -> list[RatedText]:
    return [item for item in items if set(_get_language_pair(item)) <= {"en", *LANGUAGES}]


def build_corpora(data_directory: Path) -> dict[tuple[str, str], Corpus]:
    texts, corpora = read_ntrex(data_directory, "train"), {}
    for code, name in LANGUAGES.items():
        pairs = list(zip(texts[name].english, texts[name].lines, strict=True))
        corpora["en", code] = Corpus([Segment(a, b, "en", code) for a, b in pairs])
        corpora[code, "en"] = Corpus([Segment(b, a, code, "en") for a, b in pairs])
    return corpora


def _join_segments(item: RatedText) -> Segment:
    sources, targets = zip(*((s.source, s.target) for s in item.segments), strict=True)
    return replace(item.segments[0], source=" ".join(sources), target=" ".join(targets))


def build_feature_matrix(
    features: Sequence[Feature],
    items: Sequence[RatedText],
    corpus: Mapping[tuple[str, str], Corpus],
) -> tuple[list[str], FloatArray]:
    """Return the column names and values of `features` for `items`.

    Values are standardized per language pair, so that one classifier serves all pairs.
    """
    indices_by_pair = defaultdict(list)
    for i, item in enumerate(items):
        indices_by_pair[_get_language_pair(item)].append(i)
    rows: dict[int, FloatArray] = {}
    for pair, indices in indices_by_pair.items():
        columns = extract(
            features, Pairs([_join_segments(items[i]) for i in indices], corpus[pair])
        )
        rows.update(zip(indices, scale(np.column_stack(list(columns.values()))), strict=True))
    return list(columns), np.array([rows[i] for i in range(len(items))])


def evaluate_best_classifier(
    candidates: Sequence[Any],
    values: FloatArray,
    labels: NDArray[np.bool_],
    splits: NDArray[np.str_],
) -> tuple[float, float]:
    """Return the dev and test accuracy of the one of `candidates` that is best on dev."""
    train, dev, test = (
        (values[splits == s], labels[splits == s]) for s in ("train", "dev", "test")
    )
    best = max((model.fit(*train) for model in candidates), key=lambda model: model.score(*dev))
    return best.score(*dev), best.score(*test)


def cross_validate_after_smote(values: FloatArray, labels: NDArray[np.bool_]) -> float:
    """Return the accuracy by Almeida's protocol: SMOTE, and then ten folds.

    In that order, a test row's synthetic near-duplicates leak into the training folds.
    """
    rng, minority_label = np.random.default_rng(0), labels.mean() < 0.5
    minority = values[labels == minority_label]
    neighbours = NearestNeighbors(n_neighbors=5).fit(minority).kneighbors(return_distance=False)
    seeds = rng.integers(len(minority), size=len(labels) - 2 * len(minority))
    others = minority[neighbours[seeds, rng.integers(5, size=len(seeds))]]
    synthetic = minority[seeds] + rng.random((len(seeds), 1)) * (others - minority[seeds])
    rows = np.r_[values, synthetic], np.r_[labels, [minority_label] * len(synthetic)]
    folds = StratifiedKFold(10, shuffle=True, random_state=0)
    return float(cross_val_score(KNeighborsClassifier(1), *rows, cv=folds).mean())
