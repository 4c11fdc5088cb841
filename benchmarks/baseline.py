"""CometKiwi's architecture as its users run it: XLM-R large's shape in torch float32.

The weights are random, which does not change the speed, and only the encoder's layers are timed.
"""

import time
from collections.abc import Sequence
from statistics import median

import torch

BATCH_SIZE = 16


class Baseline:
    def __init__(self) -> None:
        layer = torch.nn.TransformerEncoderLayer(
            1024, 16, 4096, activation="gelu", batch_first=True
        )
        self._encoder = torch.nn.TransformerEncoder(layer, 24, enable_nested_tensor=False).eval()
        self._time_batch([32] * BATCH_SIZE)

    @torch.inference_mode()
    def _time_batch(self, lengths: Sequence[int]) -> float:
        states = torch.randn(len(lengths), max(lengths), 1024)
        padding = torch.arange(max(lengths)) >= torch.tensor(lengths)[:, None]
        start = time.perf_counter()
        self._encoder(states, src_key_padding_mask=padding)
        return time.perf_counter() - start

    def measure_throughput(self, lengths: Sequence[int], batch_count: int) -> float:
        """Return segments per second on `batch_count` evenly spaced length-sorted batches."""
        ordered = sorted(lengths)
        sorted_batches = [ordered[i : i + BATCH_SIZE] for i in range(0, len(ordered), BATCH_SIZE)]
        sample = [
            sorted_batches[(2 * i + 1) * len(sorted_batches) // (2 * batch_count)]
            for i in range(batch_count)
        ]
        return sum(map(len, sample)) / sum(map(self._time_batch, sample))

    def measure_latency(self, lengths: Sequence[int]) -> float:
        return median(self._time_batch([length]) for length in lengths)
