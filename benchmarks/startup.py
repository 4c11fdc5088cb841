"""The command's start-up time, against a minimal script's. Exits with 1 if a target is missed.

python benchmarks/startup.py DATA_DIRECTORY [--runs 9]
"""

import argparse
import os
import re
import subprocess
import sys
import time
from itertools import islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from workload import COMMAND, ResultTable, encode_json_lines, iter_unique_segments

from segscore.scoring.loading.bundles import GRAPH_FILES, ensure_bundle
from segscore.scoring.loading.encoder import TOKENIZER_FILE
from segscore.scoring.loading.registry import resolve_model_directory

MAX_TIME_RATIO = 2
HEAVY_MODULES = {
    *("numpy", "onnx", "onnxruntime", "tokenizers", "torch", "sklearn", "scipy", "spacy", "ray"),
    *("grpc", "aiohttp", "lxml", "babel", "openpyxl", "docx", "jieba", "sacremoses", "pandas"),
}
LOAD_GRAPH_SCRIPT = "import sys, onnxruntime; onnxruntime.InferenceSession(sys.argv[1])"
LOAD_BUNDLE_SCRIPT = (
    f"{LOAD_GRAPH_SCRIPT}; import tokenizers; tokenizers.Tokenizer.from_file(sys.argv[2])"
)


def time_command(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, capture_output=True, check=True)
    return time.perf_counter() - start


def list_help_imports() -> set[str]:
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], "--help"]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    modules = set(re.findall(r"\| +(\w+)\S*$", report, re.MULTILINE))
    assert "typer" in modules
    return modules


def main(data: Path, runs: int) -> int:
    # Disable onnxruntime's telemetry in the minimal scripts too.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    bundle = ensure_bundle(resolve_model_directory())
    files = [str(bundle / GRAPH_FILES["cpu"]), str(bundle / TOKENIZER_FILE)]
    with TemporaryDirectory() as directory:
        input_path = Path(directory, "ten.jsonl")
        input_path.write_bytes(encode_json_lines(islice(iter_unique_segments(data), 10)))
        commands = {
            "A bare script that loads the graph and the tokenizer": [
                "-c",
                LOAD_BUNDLE_SCRIPT,
                *files,
            ],
            "The same, with the graph alone": ["-c", LOAD_GRAPH_SCRIPT, *files],
            "`segscore score` on 10 segments": [*COMMAND[1:], "score", str(input_path)],
            "`segscore --help`": [*COMMAND[1:], "--help"],
        }
        # Interleaved, so that a change in the machine's load affects every command equally.
        rounds = [
            [time_command([sys.executable, *c]) for c in commands.values()] for _ in range(runs)
        ]
    times, table = list(map(median, zip(*rounds, strict=True))), ResultTable()
    for name, elapsed in zip(commands, times, strict=True):
        table.print_row(name, elapsed, "{:.2f} s")
    table.print_row("Scoring, over the bare script", times[2] / times[0], "{:.2f}x", MAX_TIME_RATIO)
    heavy = sorted(list_help_imports() & HEAVY_MODULES)
    table.print_row(f"Heavy libraries that `--help` imports {' '.join(heavy)}", len(heavy), "{}", 0)
    return table.has_missed_target


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--runs", type=int, default=9)
    sys.exit(main(**vars(parser.parse_args())))
