"""Parallel work: threads for batches through torch, and processes for pure Python."""

import multiprocessing
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager

import torch


def count_batch_threads(device: torch.device) -> int:
    """On a CPU, two batches side by side are faster than one batch shared among all the cores."""
    return 2 if device.type == "cpu" else 1


@contextmanager
def open_batch_pool(device: torch.device) -> Iterator[ThreadPoolExecutor]:
    torch_threads, batch_threads = torch.get_num_threads(), count_batch_threads(device)
    torch.set_num_threads(max(1, torch_threads // batch_threads))
    try:
        with ThreadPoolExecutor(batch_threads) as pool:
            yield pool
    finally:
        torch.set_num_threads(torch_threads)


def map_in_processes[Shard, Result](
    function: Callable[[Shard], Result], shards: Sequence[Shard]
) -> list[Result]:
    """Apply `function` to each of `shards`. Up to two are not worth starting a process for."""
    if len(shards) <= 2:
        return list(map(function, shards))
    # A forked child would inherit torch's threads and CUDA context in a broken state.
    with ProcessPoolExecutor(os.cpu_count(), multiprocessing.get_context("spawn")) as pool:
        return list(pool.map(function, shards))
