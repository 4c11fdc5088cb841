"""The CPU time of a segment outside the network.

python benchmarks/overhead.py DATA_DIRECTORY [--segments 1500]

The network's outputs for MLQE-PE's test segments are recorded first. A new process then scores the
same segments with those outputs in place of the network, so that highlights are as frequent as in
a real run and no cache has seen the words. Its first third loads each language's rules and is not
timed. This work holds the GIL, so it limits one process whatever the number of cores.
"""

import argparse
import multiprocessing
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from pathlib import Path
from unittest.mock import patch

from workload import ResultTable, iter_unique_segments

from segscore import Scorer, Segment
from segscore.scoring.inference.runtime import OnnxRuntime
from segscore.scoring.tokenization.tokenizer import PairInput, PairOutput

# The network's output for the token ids of each window.
type Recording = dict[bytes, PairOutput]


def record_outputs(segments: Sequence[Segment]) -> Recording:
    waits: dict[bytes, Callable[[], PairOutput]] = {}
    submit_pairs = OnnxRuntime.submit_pairs

    def submit_and_record(runtime: OnnxRuntime, pairs: Sequence[PairInput]) -> object:
        submitted = submit_pairs(runtime, pairs)
        waits.update(zip((pair.ids.tobytes() for pair in pairs), submitted, strict=True))
        return submitted

    with Scorer() as scorer, patch.object(OnnxRuntime, "submit_pairs", submit_and_record):
        scorer.score(segments)
    return {ids: wait() for ids, wait in waits.items()}


def time_replay(segments: Sequence[Segment], recording: Recording) -> float:
    """Return the CPU-seconds for each segment, with `recording` as the network."""

    def replay_pairs(runtime: OnnxRuntime, pairs: Sequence[PairInput]) -> object:
        return [lambda pair=pair: recording[pair.ids.tobytes()] for pair in pairs]

    warm_up_count = len(segments) // 3
    with Scorer() as scorer, patch.object(OnnxRuntime, "submit_pairs", replay_pairs):
        scorer.score(segments[:warm_up_count])
        start = time.process_time()
        results = scorer.score(segments[warm_up_count:])
        return (time.process_time() - start) / len(results)


def main(data: Path, segments: int) -> None:
    sample = list(islice(iter_unique_segments(data), segments))
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        seconds = pool.submit(time_replay, sample, record_outputs(sample)).result()
    table = ResultTable()
    table.print_row("CPU time of a segment outside the network", 1000 * seconds, "{:.2f} ms")
    table.print_row("The limit of one process, in segments a second", 1 / seconds, "{:,.0f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--segments", type=int, default=1500)
    main(**vars(parser.parse_args()))
