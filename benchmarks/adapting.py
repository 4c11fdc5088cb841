"""Adapting to 2,000 WMT18 en-de NMT post-edits. Exits with 1 if a target is missed.

python benchmarks/adapting.py DATA_DIRECTORY

The rows are detokenised, and come from the training set. `adapt` runs with its default settings,
and both models are scored in int8.
"""

import html
import resource
import subprocess
import sys
import time
from itertools import compress
from pathlib import Path
from random import Random
from statistics import fmean
from tempfile import TemporaryDirectory

from segscore import Scorer, Segment
from segscore.planning.routing import RouteOptions, assign_lanes
from segscore_models.data.datasets import normalize_source
from segscore_models.data.files import parse_tsv_rows, read_gzip_lines
from segscore_models.data.judgements import read_critical_errors
from segscore_models.effort.data import TimedEdit, detokenize_row
from segscore_models.metrics import compute_pearson

TRAINING_ROW_COUNT = 2000


def read_rows(data: Path, split: str) -> list[dict[str, str]]:
    return parse_tsv_rows(read_gzip_lines(data / "wmt18-qe-time" / f"en_de.nmt.{split}.tsv.gz"))


def build_segment(row: dict[str, str], column: str) -> Segment:
    tokenised = Segment(html.unescape(row["src"]), html.unescape(row[column]), "en", "de")
    return detokenize_row(TimedEdit("", "", tokenised, 0)).segment


def sample_training_rows(data: Path) -> list[dict[str, str]]:
    dev_keys = {normalize_source(row["src"]) for row in read_rows(data, "dev")}
    unseen = [
        row for row in read_rows(data, "train") if normalize_source(row["src"]) not in dev_keys
    ]
    return Random(0).sample(unseen, len(unseen))


def write_table(selected_rows: list[dict[str, str]], path: Path) -> None:
    pairs = [(build_segment(row, "mt"), build_segment(row, "pe")) for row in selected_rows]
    lines = [f"{machine.source}\t{machine.target}\t{edited.target}\n" for machine, edited in pairs]
    path.write_text("".join(["source (en)\tmt\tpost-edit\n", *lines]), "utf-8")


def measure_critical_recall(scorer: Scorer, data: Path) -> float:
    """Return the fraction of en-de critical errors that a senior share of 20% catches."""
    examples = [e for e in read_critical_errors(data, "test") if e.segment.target_lang == "de"]
    results = scorer.score(example.segment for example in examples)
    is_senior = [r.lane == "senior" for r in assign_lanes(results, RouteOptions(senior_share=0.2))]
    return fmean(compress(is_senior, ((e.has_major or 0) > 0.5 for e in examples)))


def measure_model(model: Path | None, data: Path) -> dict[str, float]:
    dev = read_rows(data, "dev")
    with Scorer(model) as scorer:
        results = scorer.score(build_segment(row, "mt") for row in dev)
        return {
            "WMT18 dev, HTER Pearson": compute_pearson(
                [result.hter or 0 for result in results], [float(row["hter"]) for row in dev]
            ),
            "MLQE-PE en-de test, critical errors in the riskiest 20%": measure_critical_recall(
                scorer, data
            ),
        }


def main(data: Path) -> int:
    with TemporaryDirectory() as directory:
        table, model = Path(directory, "edits.tsv"), Path(directory, "model")
        write_table(sample_training_rows(data)[:TRAINING_ROW_COUNT], table)
        started = time.monotonic()
        arguments = ["adapt", table, "--target-lang", "de", "-o", model]
        subprocess.run([sys.executable, "-m", "segscore_cli", *arguments], check=True)
        minutes = (time.monotonic() - started) / 60
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        before, after = measure_model(None, data), measure_model(model, data)
    print("\n| Measure | Shipped | Adapted |\n|---|--:|--:|")
    for name in before:
        print(f"| {name} | {before[name]:.3f} | {after[name]:.3f} |")
    gain = next(after[name] - before[name] for name in before)
    print(f"\nGain in HTER Pearson: {gain:.3f} (target ≥ 0.05)")
    print(f"Minutes: {minutes:.1f} (target < 10)")
    print(f"Processor minutes: {(usage.ru_utime + usage.ru_stime) / 60:.1f}")
    print(f"Peak memory, GB: {usage.ru_maxrss / (1e9 if sys.platform == 'darwin' else 1e6):.1f}")
    return 0 if gain >= 0.05 and minutes < 10 else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
