"""The pairwise model that predicts which of two translations people prefer.

It follows Avramidis, "Comparative Quality Estimation for Machine Translation: Observations on
Machine Learning and Features". A hundred boosted trees score each pair of distinct candidates in
both orders, and candidates are sorted by their mean probability of winning, then by score. The
trees read the differences in 21 features: the network's outputs, counts such as length and copied
words, and agreement with the other candidates in METEOR, BLEU and character n-grams. Agreement is
ignored when there are only two candidates.

The trees are fitted on half of the training rows of WMT12's human rankings, in eight directions,
by `segscore model refit`. They were chosen over logistic regression by cross-validation there, and
on WMT24's dev documents.
"""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from safetensors import SafetensorError

from segscore.errors import ModelError
from segscore.ranking.features import FeatureRow
from segscore.trees import TreeEnsemble
from segscore.versioned import decode_versioned_json

VERSION = 1
_REMEDY = "run `segscore model refit`"

Floats = NDArray[np.float64]


def build_feature_table(rows: Sequence[FeatureRow], names: Sequence[str]) -> Floats:
    return np.array([[row[name] for name in names] for row in rows], float)


def compute_win_probabilities(table: Floats, log_odds: Callable[[Floats], Floats]) -> Floats:
    """Return each row's mean probability of winning against the other rows of `table`.

    `log_odds` scores a difference of rows. Both orders of a pair are scored, so the
    result does not depend on the order of the rows.
    """
    count = len(table)
    odds = log_odds((table[:, None] - table).reshape(count**2, -1)).reshape(count, count)
    probabilities = (1 + np.tanh((odds - odds.T) / 4)) / 2
    means: Floats = ((probabilities.sum(axis=1) - 0.5) / (count - 1)).round(9)
    return means


@dataclass(frozen=True)
class Ranker:
    """Boosted trees over the difference between two candidates' features."""

    features: tuple[str, ...]
    trees: TreeEnsemble

    def predict_win_probabilities(self, rows: Sequence[FeatureRow]) -> Floats:
        return compute_win_probabilities(
            build_feature_table(rows, self.features), self.trees.predict
        )

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.to_bytes()).hexdigest()[:8]

    def to_bytes(self) -> bytes:
        metadata = json.dumps({"version": VERSION, "features": self.features})
        return safetensors.numpy.save(self.trees.to_arrays(), {"ranker": metadata})


@dataclass(frozen=True)
class _RankerMetadata:
    features: tuple[str, ...]


@lru_cache(maxsize=4)
def parse_ranker(content: bytes) -> Ranker:
    try:
        # safetensors reads metadata only from a path. Its header is a length and a JSON object.
        header = json.loads(content[8 : 8 + int.from_bytes(content[:8], "little")])
        metadata = decode_versioned_json(
            header["__metadata__"]["ranker"],
            _RankerMetadata,
            name="the ranker",
            max_version=VERSION,
            version_key="version",
            remedy=_REMEDY,
        )
        trees = TreeEnsemble.from_arrays(safetensors.numpy.load(content), len(metadata.features))
        return Ranker(metadata.features, trees)
    except SafetensorError, KeyError, TypeError, ValueError:
        raise ModelError(f"the ranker is damaged: {_REMEDY}") from None
