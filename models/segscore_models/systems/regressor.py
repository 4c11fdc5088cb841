"""A regressor for one label: feature scaling, feature selection and a learner."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from segscore.errors import InputError
from segscore_models.features.ngrams import Arrays
from segscore_models.systems.folds import Indices
from segscore_models.systems.learners import LEARNERS, Matrix
from segscore_models.systems.model_selection import SELECTIONS, ModelSearch

# In standard deviations. Perplexities have heavy tails that would dominate a kernel.
_MAX_Z_SCORE = 4


def _standardise_features(x: Matrix, scaling: Matrix) -> Matrix:
    scaled: Matrix = ((x - scaling[0]) / scaling[1]).clip(-_MAX_Z_SCORE, _MAX_Z_SCORE)
    return scaled


@dataclass(frozen=True)
class Regressor:
    learner: str
    columns: list[str]
    arrays: Arrays

    @classmethod
    def fit(
        cls,
        columns: Mapping[str, Matrix],
        labels: Matrix,
        sources: Indices,
        learner: str,
        selection: str,
        seed: int,
    ) -> Regressor:
        known = ~np.isnan(labels)
        names = [name for name, values in columns.items() if values[known].std() > 1e-9]
        if not names:
            raise InputError("no feature differs between the labelled rows")
        x, y = np.column_stack([columns[name] for name in names]), labels[known]
        scaling = np.array([x[known].mean(axis=0), x[known].std(axis=0)])
        x, label = (
            _standardise_features(x, scaling),
            np.array([y.mean(), y.std(), y.min(), y.max()]),
        )
        search = ModelSearch(
            LEARNERS[learner], x[known], (y - y.mean()) / y.std(), sources[known], seed
        )
        chosen = SELECTIONS[selection](search)
        fitted = search.select_hyperparameters(chosen)(
            search.x[:, chosen], search.y, x[~known][:, chosen], seed
        )
        arrays = fitted | {"scaling": scaling[:, chosen], "label": label}
        return cls(learner, [names[i] for i in chosen], arrays)

    def predict(self, columns: Mapping[str, Matrix]) -> Matrix:
        if missing := [name for name in self.columns if name not in columns]:
            raise InputError(
                f"the system needs the feature {missing[0]}: give it a table with the same "
                "pseudo_reference and back_translation columns, and the same spaCy pipelines"
            )
        x = _standardise_features(
            np.column_stack([columns[n] for n in self.columns]), self.arrays["scaling"]
        )
        mean, deviation, minimum, maximum = self.arrays["label"]
        predicted: Matrix = LEARNERS[self.learner].predict(self.arrays, x) * deviation + mean
        return predicted.clip(minimum, maximum)
