"""The processor time of every command and daemon call, on 1, 1,000 and 100,000 segments.

python benchmarks/interfaces.py DATA_DIRECTORY [SIZE...]

The text repeats after 1,000 segments. The network scores a repeated segment once, so the largest
size shows the cost of everything else. Linux only.
"""

import json
import resource
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import grpc
import psutil
from google.protobuf.message_factory import GetMessageClass
from workload import COMMAND, Daemon, write_xliff

from segscore import Segment
from segscore.v1 import quality_pb2 as wire
from segscore.v1.messages import CHANNEL_OPTIONS
from segscore.v1.quality_pb2_grpc import QualityStub
from segscore_models.data import datasets

DISTINCT_SEGMENT_COUNT = 1000
Workloads = Iterator[tuple[str, Callable[[], object]]]


def write_inputs(directory: Path, segments: Sequence[Segment]) -> None:
    write_xliff(directory / "a.xlf", segments)
    write_xliff(directory / "b.xlf", segments)
    with (directory / "times.jsonl").open("w") as file:
        for i, s in enumerate(segments):
            row = {"source": s.source, "target": s.target, "seconds": len(s.source) / 3 + i / 1e4}
            print(json.dumps(row), file=file)


def iter_commands(directory: Path) -> Workloads:
    def run_command(line: str) -> None:
        subprocess.run([*COMMAND, *line.split()], cwd=directory, capture_output=True, check=True)

    for line in (
        "score a.xlf -o scores.jsonl",
        "annotate a.xlf -o annotated.xlf",
        "quote a.xlf",
        "calibrate times.jsonl -o profile.json",
        "route a.xlf --out lanes --senior-share 20%",
        "merge lanes -o merged.xlf",
        "rank a.xlf b.xlf -o ranks.jsonl",
        "terms a.xlf -o terms.csv",
        "grade a.xlf -o grades.jsonl",
    ):
        yield f"`segscore {line.split()[0]}`", lambda line=line: run_command(line)


def iter_calls(stub: Any, directory: Path, segments: Sequence[Segment]) -> Workloads:
    a, b, times = (
        wire.Document(content=(directory / name).read_bytes(), name=name)
        for name in ("a.xlf", "b.xlf", "times.jsonl")
    )
    pairs = [{"source": s.source, "target": s.target} for s in segments]
    methods = wire.DESCRIPTOR.services_by_name["Quality"].methods_by_name
    responses = {}

    def prepare_call(name: str, /, **fields: Any) -> Callable[[], None]:
        def run() -> None:
            response = getattr(stub, name)(GetMessageClass(methods[name].input_type)(**fields))
            responses[name] = list(response) if methods[name].server_streaming else response

        return run

    yield "`Score`", prepare_call("Score", segments=pairs)
    yield "`ScoreDocument`", prepare_call("ScoreDocument", document=a)
    yield "`AnnotateDocument`", prepare_call("AnnotateDocument", document=a)
    yield "`Embed`", prepare_call("Embed", texts=[s.source for s in segments])
    yield "`Quote`", prepare_call("Quote", documents=[a])
    yield "`Calibrate`", prepare_call("Calibrate", documents=[times], name="editor")
    yield "`Route`", prepare_call("Route", document=a, senior_share=0.2)
    if routed := responses.get("Route"):
        lanes = [{"name": file.name, "content": file.content} for file in routed.files]
        yield "`Merge`", prepare_call("Merge", document=a, job=routed.job, lanes=lanes)
    yield "`Rank`", prepare_call("Rank", documents=[a, b])
    yield "`FindTerms`", prepare_call("FindTerms", documents=[a])
    yield "`Grade`", prepare_call("Grade", documents=[a])


def main(data: Path, sizes: Sequence[int]) -> None:
    distinct = [
        e.segment for e in datasets.load_dataset(data, "mlqe-pe", "test")[:DISTINCT_SEGMENT_COUNT]
    ]
    table: dict[str, dict[int, str]] = defaultdict(dict)
    with Daemon() as daemon, grpc.insecure_channel(daemon.address, CHANNEL_OPTIONS) as channel:

        def get_cpu_seconds() -> float:
            children = resource.getrusage(resource.RUSAGE_CHILDREN)
            return sum(children[:2]) + sum(psutil.Process(daemon.process.pid).cpu_times()[:2])

        for size in sizes:
            segments = list(islice(cycle(distinct), size))
            with TemporaryDirectory() as name:
                write_inputs(directory := Path(name), segments)
                workloads = chain(
                    iter_commands(directory), iter_calls(QualityStub(channel), directory, segments)
                )
                for label, run in workloads:
                    start, rejection = get_cpu_seconds(), ""
                    try:
                        run()
                    except subprocess.CalledProcessError as error:
                        rejection = error.stderr.decode().strip().splitlines()[-1]
                    except grpc.RpcError as error:
                        rejection = error.details()
                    table[label][size] = f"{get_cpu_seconds() - start:.2f}" + " (refused)" * bool(
                        rejection
                    )
                    print(label, size, table[label][size], rejection, file=sys.stderr, flush=True)
    print("| Seconds |", *(f"{size:,} |" for size in sizes), "\n|---|" + "--:|" * len(sizes))
    for label, row in table.items():
        print(f"| {label} |", *(f"{row.get(size, '')} |" for size in sizes))


if __name__ == "__main__":
    main(Path(sys.argv[1]), [int(size) for size in sys.argv[2:]] or [1, 1000, 100_000])
