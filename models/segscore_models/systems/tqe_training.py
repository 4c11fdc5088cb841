"""Training NeuralTQE, and fitting the output layers that `Scorer` needs to serve it."""

from collections.abc import Iterator, Sequence
from copy import deepcopy

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import mse_loss
from torch.nn.utils.rnn import pad_sequence

from segscore.engine import Engine
from segscore.scoring.postprocessing.calibration import OutputCalibration
from segscore.scoring.tokenization.tokenizer import PairInput
from segscore_models.data.labelled_table import LabelledSegments
from segscore_models.features.ngrams import Arrays
from segscore_models.metrics import compute_pearson
from segscore_models.systems.folds import Indices, assign_source_ids
from segscore_models.systems.system import ProgressCallback
from segscore_models.systems.tqe_network import NeuralTQE, NeuralTQEOutput

WIDTH = 200
LEARNING_RATE, REGULARISATION = 1e-3, 1e-3
BATCH_ROWS, MAX_EPOCHS, EARLY_STOPPING_EPOCHS = 32, 20, 3
# One source in this many is held out for early stopping.
HELD_OUT_DIVISOR = 7
TEACHER_ROWS = 300
HIGHLIGHTED_FRACTION = 0.1
_SORTED_BATCHES = 20


def _fit_projection(rows: NDArray[np.float32]) -> Arrays:
    """The principal components of the encoder's rows, scaled to a variance of about 1."""
    centre = rows.mean(axis=0)
    axes = np.linalg.eigh(np.cov(rows.T))[1][:, ::-1][:, :WIDTH].astype(np.float32)
    return {"words.centre": centre, "words.axes": axes / ((rows - centre) @ axes).std()}


class BatchLoader:
    """Batches of `pairs`, with token ids remapped to the vocabulary that they use."""

    def __init__(self, pairs: Sequence[PairInput]) -> None:
        self.vocabulary = np.unique(np.concatenate([pair.ids for pair in pairs]))
        self.lengths = np.array([len(pair) for pair in pairs])
        self._sides = [
            [torch.from_numpy(self.vocabulary.searchsorted(p.ids[p.sides == side])) for p in pairs]
            for side in (0, 1)
        ]

    def run_batch(self, network: NeuralTQE, rows: Indices) -> NeuralTQEOutput:
        chosen = ([side[i] for i in rows] for side in self._sides)
        output: NeuralTQEOutput = network(
            *((pad_sequence(c, True), torch.tensor([len(ids) for ids in c])) for c in chosen)
        )
        return output

    def sample_batches(self, rows: Indices, rng: np.random.Generator) -> list[Indices]:
        """Shuffle `rows` into batches of similar length, to minimise padding."""
        pools = _split_rows(rng.permutation(rows), BATCH_ROWS * _SORTED_BATCHES)
        found = [
            b for pool in pools for b in _split_rows(pool[self.lengths[pool].argsort()], BATCH_ROWS)
        ]
        return [found[i] for i in rng.permutation(len(found))]

    def predict_rows(self, network: NeuralTQE, rows: Indices) -> Iterator[NeuralTQEOutput]:
        network.eval()
        with torch.no_grad():
            yield from (self.run_batch(network, batch) for batch in _split_rows(rows, BATCH_ROWS))


def _split_rows(rows: Indices, size: int) -> list[Indices]:
    return [rows[first : first + size] for first in range(0, len(rows), size)]


def _compute_loss(predicted: Tensor, labels: Tensor) -> Tensor:
    known = ~labels.isnan()
    return mse_loss(predicted[known], labels[known])


def _optimise_network(
    network: NeuralTQE,
    data: BatchLoader,
    labels: Tensor,
    sources: Indices,
    seed: int,
    report: ProgressCallback,
) -> None:
    rng = np.random.default_rng(seed)
    distinct = np.unique(sources)
    is_held = np.isin(sources, rng.permutation(distinct)[: -(-len(distinct) // HELD_OUT_DIVISOR)])
    train, held = np.flatnonzero(~is_held), np.flatnonzero(is_held)
    # Under Adam, decay would erase the pretrained rows that a batch does not use.
    layers = [parameter for name, parameter in network.named_parameters() if name != "words"]
    optimiser = torch.optim.Adam(layers, LEARNING_RATE, weight_decay=REGULARISATION, fused=True)
    optimiser.add_param_group({"params": [network.words], "weight_decay": 0})
    losses, best = [], network.state_dict()
    for epoch in range(MAX_EPOCHS):
        report("Training", epoch, MAX_EPOCHS)
        network.train()
        for batch in data.sample_batches(train, rng):
            optimiser.zero_grad()
            _compute_loss(data.run_batch(network, batch).labels, labels[batch]).backward()
            optimiser.step()
        predicted = torch.cat([output.labels for output in data.predict_rows(network, held)])
        losses.append(float(_compute_loss(predicted, labels[held.tolist()])))
        if losses[-1] == min(losses):
            best = deepcopy(network.state_dict())
        elif epoch - np.argmin(losses) >= EARLY_STOPPING_EPOCHS:
            break
    network.load_state_dict(best)


def _fit_quality_head(
    labels: NDArray[np.float64], scores: NDArray[np.float64], sample: Indices
) -> Arrays:
    """Fit a linear map from `labels` to their sum, scaled to the range 0 to 1.

    A label that correlates negatively with the teacher's `scores`, such as HTER, is negated.
    """
    filled = np.where(np.isnan(labels), np.nanmean(labels, axis=0), labels)
    agreement = np.array([compute_pearson(column[sample], scores) for column in filled.T])
    signs = np.where(agreement * np.sqrt(len(sample)) < -2, -1, 1)
    sums = filled @ signs
    span = np.ptp(sums) or 1
    return {"quality.weight": signs[None] / span, "quality.bias": np.array([-sums.min() / span])}


def _fit_effort_head(summaries: NDArray[np.float32], fractions: NDArray[np.float64]) -> Arrays:
    from sklearn.linear_model import RidgeCV

    fractions = fractions.clip(0.01, 0.99)
    model = RidgeCV(np.logspace(-2, 3, 6)).fit(summaries, np.log(fractions / (1 - fractions)))
    return {"effort.weight": model.coef_, "effort.bias": model.intercept_}


def _calibrate_highlights(
    outputs: Sequence[NeuralTQEOutput], quality: NDArray[np.float64]
) -> OutputCalibration:
    """Weight a word's attention and its segment's negated `quality` equally in its error logit."""
    rows = (row[row > 0].numpy() for output in outputs for row in output.target_attention)
    relative_attention = [np.log(row * len(row) + 0.01) for row in rows]
    gains = (
        1 / max(float(quality.std()), 1e-6),
        1 / max(float(np.concatenate(relative_attention).std()), 1e-6),
    )
    error_logits = [
        gains[1] * row - gains[0] * q for row, q in zip(relative_attention, quality, strict=True)
    ]
    bias = -float(np.quantile(np.concatenate(error_logits), 1 - HIGHLIGHTED_FRACTION))
    return OutputCalibration(error_weights=(bias, *gains))


def train_network(
    table: LabelledSegments,
    pairs: Sequence[PairInput],
    encoder_rows: NDArray[np.float32],
    teacher: Engine,
    attention: bool,
    seed: int,
    report: ProgressCallback,
) -> tuple[Arrays, OutputCalibration]:
    """Return the weights and calibration for `table`, every row of which must have a label."""
    data, labels = BatchLoader(pairs), np.column_stack(list(table.labels.values()))
    weights = _fit_projection(encoder_rows[data.vocabulary])
    words = (encoder_rows[data.vocabulary] - weights["words.centre"]) @ weights["words.axes"]
    torch.manual_seed(seed)
    network = NeuralTQE(torch.from_numpy(words), labels.shape[1], attention)
    mean, deviation = np.nanmean(labels, axis=0), np.nanstd(labels, axis=0)
    scaled = torch.from_numpy((labels - mean) / deviation).float()
    _optimise_network(network, data, scaled, assign_source_ids(table.segments), seed, report)
    weights |= {name: value.numpy() for name, value in network.state_dict().items()}
    weights["out.weight"] = weights["out.weight"] * deviation[:, None]
    weights["out.bias"] = weights["out.bias"] * deviation + mean

    sample = np.random.default_rng(seed).permutation(len(pairs))[:TEACHER_ROWS]
    teacher_outputs = np.array(
        [
            (0, 1, 1) if r.score is None else (r.score, r.hter, r.risk)
            for r in teacher.stream(table.segments[i] for i in sample.tolist())
        ],
        np.float64,
    )
    outputs = list(data.predict_rows(network, sample))
    summaries = torch.cat([output.summary for output in outputs]).numpy()
    weights |= _fit_quality_head(labels, teacher_outputs[:, 0], sample) | _fit_effort_head(
        summaries, teacher_outputs[:, 1:]
    )
    predicted = summaries @ weights["out.weight"].T + weights["out.bias"]
    quality = predicted @ weights["quality.weight"][0] + weights["quality.bias"]
    calibration = (
        _calibrate_highlights(outputs, quality) if attention else OutputCalibration(1.0, 1.0)
    )
    stored = {name: np.ascontiguousarray(value, np.float32) for name, value in weights.items()}
    return stored | {"words.ids": data.vocabulary}, calibration
