"""Fit the models of post-editing time.

Times and keystrokes are log-linear in length and quality. The regressions (Tweedie, log link)
model the mean, so their sums are unbiased, and each editor has a fixed effect during fitting.
Above 40 words, time grows in proportion. Most editors of the three studies were slower than the
reference editor, so a quote's interval extends further up than down.
Only datasets without a restriction on use are fitted: WMT18 is kept for benchmarks/effort.py.

`segscore model refit` fits a model's own weights. The part that all models share is refitted by
python -m segscore_models.effort.fit DATA
"""

import json
import sys
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, fields
from importlib import resources
from pathlib import Path
from statistics import fmean

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import TweedieRegressor

from segscore import Scorer
from segscore.engine import Engine
from segscore.files import atomic_write
from segscore.scoring.postprocessing.effort import (
    EFFORT_FILE,
    FORMAT_VERSION,
    EffortFeatureExtractor,
    SourceEffort,
    TargetEffort,
    load_shipped_effort,
)
from segscore.word_count import count_words
from segscore_models.data.parallel import read_ntrex
from segscore_models.effort import data as timed
from segscore_models.effort.data import TimedEdit

LICENCE = "Apache-2.0"
DATA_TERMS = (
    "Fitted on the IWSLT19, ÚFAL and Stanford post-editing studies, which state no terms. The "
    "wordiness of each language is counted on NTREX-128, CC BY-SA 4.0."
)
# The reference editor needs this fraction of the time of IWSLT19's editors. It is the unit of
# every stored profile's `pace`, so changing it invalidates them.
REFERENCE_TIME_FRACTION = 0.86
# Translating from scratch, as a multiple of post-editing. Stored profiles are relative to it too.
FROM_SCRATCH_FACTOR = 1.77

# Columns of `extract_result_features`. `risk`, the last, is left out: beside `score` it would get
# a negative weight, so that a likelier error took less time.
_LENGTH, _HTER, _SCORE = 1, 2, 3
# A joint fit leans on `hter`, which the network underestimates for very bad translations. So it is
# averaged with a fit on `score` alone.
_RESULT_COLUMN_SETS = ([_LENGTH, _HTER, _SCORE], [_LENGTH, _SCORE])

FloatArray = NDArray[np.float64]


def _compute_length_ratios(data_directory: Path) -> dict[str, float]:
    ratios = defaultdict(list)
    for text in read_ntrex(data_directory, "train").values():
        words = sum(count_words(line, text.language) for line in text.lines)
        ratios[text.language].append(words / sum(map(count_words, text.english)))
    return {language: round(fmean(values), 2) for language, values in sorted(ratios.items())}


@dataclass(frozen=True)
class _TimedSample:
    rows: list[TimedEdit]
    # The number of sentences that each row counts as. `features` describe one of them.
    sentences: FloatArray
    features: FloatArray

    def _fit_slopes(self, values: FloatArray, columns: Sequence[int]) -> FloatArray:
        """Return a weight for each feature, which is 0 unless it is one of `columns`."""
        mask = ~np.isnan(values)
        inputs = np.c_[self.features[:, columns], timed.encode_editors(self.rows)]
        model = TweedieRegressor(power=1.5, alpha=1e-4, solver="newton-cholesky")
        model.fit(inputs[mask], (values / self.sentences)[mask])
        weights = np.zeros(self.features.shape[1])
        weights[list(columns)] = model.coef_[: len(columns)]
        return weights

    def fit_weights(
        self, values: FloatArray, column_sets: Sequence[Sequence[int]] = _RESULT_COLUMN_SETS
    ) -> FloatArray:
        """Average one fit to `values` for each of `column_sets`, ignoring rows that are NaN.

        The intercept makes the predictions for IWSLT19 sum to its `values`.
        """
        fits = [self._fit_slopes(values, columns) for columns in column_sets]
        weights: FloatArray = np.mean(fits, axis=0)
        is_reference = np.array([row.group == "iwslt19" for row in self.rows])
        predicted_total = self.predict_totals(weights)[is_reference].sum()
        weights[0] = np.log(values[is_reference].sum() / predicted_total)
        return weights

    def fit_seconds(self, column_sets: Sequence[Sequence[int]] = _RESULT_COLUMN_SETS) -> FloatArray:
        seconds = np.array([row.seconds for row in self.rows])
        return self.fit_weights(REFERENCE_TIME_FRACTION * seconds, column_sets)

    def predict_totals(self, weights: FloatArray) -> FloatArray:
        return np.asarray(self.sentences * np.exp(self.features @ weights))


def _score_sample(
    engine: Engine, inputs: EffortFeatureExtractor, data_directory: Path
) -> _TimedSample:
    rows = [
        row
        for read_rows in (timed.read_iwslt19, timed.read_ufal, timed.read_stanford)
        for row in read_rows(data_directory)
        if row.segment.target and row.has_plausible_time
    ]
    # Several editors edited the same translation.
    segments = list(dict.fromkeys(row.segment for row in rows))
    extracted = map(inputs.extract_result_features, engine.stream(segments))
    by_segment = dict(zip(segments, extracted, strict=True))
    sentences, features = zip(*(by_segment[row.segment] for row in rows), strict=True)
    return _TimedSample(rows, np.array(sentences), np.array(features))


def _fit_editor_distribution(
    rows: Sequence[TimedEdit], time_factors: FloatArray
) -> tuple[float, float]:
    """Return the mean and standard deviation of the editors' log `time_factors`.

    Studies weigh equally, since a study's tool and instructions affect all its editors.
    """
    groups = [rows[first].group for first in timed.encode_editors(rows).argmax(0)]
    studies = np.array([group.partition("/")[0] for group in groups])
    weights = 1 / (studies[:, None] == studies).sum(0)
    mean = np.average(np.log(time_factors), weights=weights)
    return mean, np.sqrt(np.average((np.log(time_factors) - mean) ** 2, weights=weights))


def fit_target_effort(engine: Engine, data_directory: Path) -> TargetEffort:
    sample = _score_sample(engine, load_shipped_effort().inputs, data_directory)
    # None becomes NaN: only IWSLT19 counts keystrokes.
    keystrokes = sample.fit_weights(np.array([row.keystrokes for row in sample.rows], float))
    return TargetEffort(sample.fit_seconds().round(4).tolist(), keystrokes.round(4).tolist())


def fit_shared_effort(engine: Engine, data_directory: Path) -> SourceEffort:
    """Fit the shared model. `engine` only separates editor speed from segment quality."""
    inputs = EffortFeatureExtractor(_compute_length_ratios(data_directory))
    sample = _score_sample(engine, inputs, data_directory)
    times = np.array([row.seconds for row in sample.rows])
    editors = timed.encode_editors(sample.rows)
    source_seconds = sample.fit_seconds([[_LENGTH]])[: _LENGTH + 1]
    expected = sample.predict_totals(sample.fit_seconds())
    time_factors = times @ editors / (expected @ editors)
    normalized_times = times / (editors @ time_factors)
    return SourceEffort(
        inputs,
        source_seconds.tolist(),
        FROM_SCRATCH_FACTOR,
        *_fit_editor_distribution(sample.rows, time_factors),
        float(np.linalg.norm(normalized_times - expected) / np.linalg.norm(expected)),
    )


def write_effort(effort: SourceEffort, output_directory: Path) -> None:
    names = [field.name for field in fields(effort) if field.name != "inputs"]
    stored = {
        "format_version": FORMAT_VERSION,
        "licence": LICENCE,
        "terms": DATA_TERMS,
        "effort": {name: np.round(getattr(effort, name), 4).tolist() for name in names},
        "wordiness": effort.inputs.length_ratio_by_language,
    }
    with atomic_write(output_directory / EFFORT_FILE) as file:
        file.write(f"{json.dumps(stored, indent=2, ensure_ascii=False)}\n".encode())


if __name__ == "__main__":
    with Scorer() as scorer:
        write_effort(
            fit_shared_effort(scorer, Path(sys.argv[1])),
            Path(str(resources.files("segscore_weights"))),
        )
