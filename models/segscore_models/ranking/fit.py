"""Fit a model's ranker."""

from pathlib import Path

from segscore.engine import Engine
from segscore.ranking.ranker import Ranker
from segscore_models.ranking.judgements import WMT12_TRAINING, read_wmt12
from segscore_models.ranking.pairwise import (
    compute_differences,
    extract_batch_features,
    fit_boosted_trees,
)


def fit_ranker(engine: Engine, data: Path) -> Ranker:
    batches = [batch for batch in read_wmt12(data, WMT12_TRAINING) if len(batch.distinct) > 1]
    training = extract_batch_features(engine, batches)
    names = tuple(training[0].rows[0])
    return Ranker(names, fit_boosted_trees(compute_differences(training, names), names))
