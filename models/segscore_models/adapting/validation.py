"""Compare an adapted model with its base model on held-out rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from segscore.engine import Engine
from segscore_models.data.example import Example, compute_overlap_mask
from segscore_models.metrics import compute_mae, compute_pearson

# The fraction of bootstrap resamples in which the adapted model must have the higher correlation.
MIN_WIN_FRACTION = 0.9
RESAMPLE_COUNT = 1000
# The largest allowed drop in the fraction of injected errors detected: about the sampling noise.
MAX_DETECTION_DROP = 0.04


@dataclass(frozen=True, slots=True)
class ValidationMetrics:
    hter_pearson: float
    hter_mean_error: float
    word_mcc: float
    # The fractions of injected errors that score below their clean example, have a higher risk
    # than it, and are flagged as needing attention.
    errors_scored_lower: float
    errors_riskier: float
    errors_flagged: float


class ModelValidation:
    def __init__(
        self,
        engine: Engine,
        edited: Sequence[Example],
        contrastive_pairs: Sequence[tuple[Example, Example]],
    ) -> None:
        results = engine.score(example.segment for example in edited)
        self._hter = np.array([result.hter or 0 for result in results])
        self._gold = np.array([example.hter or 0 for example in edited])
        changed, highlighted = [], []
        for example, result in zip(edited, results, strict=True):
            changed += compute_overlap_mask(example.target_words, example.target_spans or ())
            highlights = [
                highlight for highlight in result.highlights if highlight.side == "target"
            ]
            highlighted += compute_overlap_mask(example.target_words, highlights)
        scored = engine.score(example.segment for pair in contrastive_pairs for example in pair)
        pairs = list(zip(scored[::2], scored[1::2], strict=True))
        self.metrics = ValidationMetrics(
            compute_pearson(self._hter, self._gold),
            compute_mae(self._hter, self._gold),
            compute_pearson(highlighted, changed),
            fmean((corrupted.score or 0) < (clean.score or 0) for clean, corrupted in pairs),
            fmean((corrupted.risk or 0) > (clean.risk or 0) for clean, corrupted in pairs),
            fmean(corrupted.needs_attention() for _, corrupted in pairs),
        )

    def find_rejection_reason(self, base: ModelValidation) -> str:
        """Return why this model should not replace `base`, or an empty string."""
        resamples = np.random.default_rng(0).integers(
            len(self._gold), size=(RESAMPLE_COUNT, len(self._gold))
        )
        win_fraction = fmean(
            compute_pearson(self._hter[rows], self._gold[rows])
            > compute_pearson(base._hter[rows], base._gold[rows])
            for rows in resamples
        )
        new, old = self.metrics, base.metrics
        if win_fraction < MIN_WIN_FRACTION or new.hter_mean_error > old.hter_mean_error:
            return "it is not clearly better at predicting the edits in the held-back rows"
        detection_drop = max(
            old.errors_scored_lower - new.errors_scored_lower,
            old.errors_riskier - new.errors_riskier,
            old.errors_flagged - new.errors_flagged,
        )
        return (
            "it notices fewer serious errors than the base model"
            if detection_drop > MAX_DETECTION_DROP
            else ""
        )
