"""NeuralTQE (Yuan, "Human Translation Quality Estimation", chapter 7), in torch.

Each side passes through embeddings, convolutions of widths 1 to 4 and a BiLSTM. Attention pools a
side given the other side's mean, and one linear layer predicts all the labels. Without attention
the means are used. The thesis gives the dropout rate but no layer sizes. The embeddings start as
the encoder's subword table, reduced to 200 principal components.

`segscore_exporters.onnx.neuraltqe` builds the same network in ONNX.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from segscore.scoring.inference.predictions import MASK_BIAS
from segscore_exporters.onnx.neuraltqe import CONVOLUTION_WIDTHS, SIDES, get_padding

FILTERS, HIDDEN, ATTENTION_WIDTH = 32, 64, 64
DROPOUT = 0.5


class NeuralTQEOutput(NamedTuple):
    labels: Tensor
    summary: Tensor
    target_attention: Tensor


class SideEncoder(nn.Module):
    def __init__(self, width: int, attention: bool) -> None:
        super().__init__()
        self.convolutions = nn.ModuleList(nn.Conv1d(width, FILTERS, k) for k in CONVOLUTION_WIDTHS)
        # One LSTM for each direction: packed sequences take several times as long on a CPU.
        inputs = FILTERS * len(CONVOLUTION_WIDTHS)
        self.ahead, self.back = (nn.LSTM(inputs, HIDDEN, batch_first=True) for _ in range(2))
        self.dropout = nn.Dropout(DROPOUT)
        if attention:
            self.own, self.other = (nn.Linear(2 * HIDDEN, ATTENTION_WIDTH) for _ in range(2))
            self.relevance = nn.Linear(ATTENTION_WIDTH, 1)

    def forward(self, words: Tensor, lengths: Tensor) -> Tensor:
        positions = torch.arange(words.shape[1])
        present = positions < lengths[:, None]
        x = (self.dropout(words) * present[..., None]).transpose(1, 2)
        windows = zip(CONVOLUTION_WIDTHS, self.convolutions, strict=True)
        x = torch.cat([convolve(functional.pad(x, get_padding(k))) for k, convolve in windows], 1)
        x = self.dropout(x.relu().transpose(1, 2))
        rows = torch.arange(len(x))[:, None]
        reversed_positions = torch.where(present, lengths[:, None] - 1 - positions, positions)
        return torch.cat(
            [self.ahead(x)[0], self.back(x[rows, reversed_positions])[0][rows, reversed_positions]],
            -1,
        )

    def attend(self, states: Tensor, other_mean: Tensor, is_text: Tensor) -> Tensor:
        hidden = torch.tanh(self.own(states) + self.other(other_mean)[:, None])
        relevance: Tensor = self.relevance(hidden)[..., 0]
        return (relevance + ~is_text * MASK_BIAS).softmax(-1)


class NeuralTQE(nn.Module):
    """Each side comes as padded rows of `[CLS] text [SEP]`, and their lengths."""

    def __init__(self, words: Tensor, labels: int, attention: bool) -> None:
        super().__init__()
        self.attention, self.words = attention, nn.Parameter(words)
        self.target, self.source = (SideEncoder(words.shape[1], attention) for _ in SIDES)
        self.dropout, self.out = nn.Dropout(DROPOUT), nn.Linear(4 * HIDDEN, labels)

    def forward(
        self, target: tuple[Tensor, Tensor], source: tuple[Tensor, Tensor]
    ) -> NeuralTQEOutput:
        encoders, states, texts = (self.target, self.source), [], []
        for encoder, (ids, lengths) in zip(encoders, (target, source), strict=True):
            states.append(encoder(functional.embedding(ids, self.words), lengths))
            positions = torch.arange(ids.shape[1])
            texts.append((positions > 0) & (positions < lengths[:, None] - 1))

        def pool_states(weights: list[Tensor]) -> list[Tensor]:
            return [(w[:, None] @ s)[:, 0] for w, s in zip(weights, states, strict=True)]

        weights = [(~is_text * MASK_BIAS).softmax(-1) for is_text in texts]
        if self.attention:
            sides = zip(encoders, states, pool_states(weights)[::-1], texts, strict=True)
            weights = [encoder.attend(*side) for encoder, *side in sides]
        summary = torch.cat(pool_states(weights), -1)
        return NeuralTQEOutput(self.out(self.dropout(summary)), summary, weights[0])
