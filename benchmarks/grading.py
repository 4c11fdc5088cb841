"""The tables of docs/grading.md, then each target beside its figure. Exits with 1 if one is missed.

python benchmarks/grading.py DATA_DIRECTORY [PART ...]

serious    The fraction of pages that fail, of those sampled from the contrast items' test split.
           A language has about 40 items, so its pages overlap.
yuan       Pearson with the annotators on Yuan's 529 test sentences, whose text is not fitted.
rusltc     Best against worst English-Russian entries. A text's pass mark comes from the others.
ort        Pearson with the raters of 80 professional English-Czech translations.
plain      One NTREX page: professional, half missing, unrelated, copied and empty.
alignment  The links found exactly in NTREX lines that were joined, split, dropped and added.
speed      A class of 50 Word files, with alignment and feedback pages.
"""

import json
import os
import subprocess
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import docx
import numpy as np

from segscore import Scorer
from segscore.engine import Engine
from segscore.grading import GradeOptions, grade_documents
from segscore.grading.sentences import join_sentences
from segscore.results import GRADES
from segscore_models.evaluation.table import format_markdown_table
from segscore_models.grading import metrics
from segscore_models.grading.alignment_data import (
    LINK_KIND_WEIGHTS,
    count_recovered_links,
    generate_pages,
)
from segscore_models.grading.contrast_pages import generate_contrast_pages
from segscore_models.grading.fit import infer_trainee_ids, read_training_texts

# A metric's name, its value, its target, and whether it is met.
TargetResults = Iterator[tuple[str, float, str, bool]]

LANGUAGES = ["zho-CN", "jpn", "deu", "rus", "arb", "hin"]
THESIS = {
    "usefulness": 0.54,
    "terminology": 0.55,
    "idiomatic_writing": 0.33,
    "target_mechanics": 0.35,
}


def _print_table(title: str, table: dict[str, dict[str, float]]) -> None:
    print(format_markdown_table(title, table), end="\n\n", flush=True)


def measure_serious_errors(engine: Engine, _: Path) -> TargetResults:
    pages = list(generate_contrast_pages("test", count=20))
    named = [(kind, segments) for _, kind, segments in pages]
    totals: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    graded = grade_documents(engine, named, GradeOptions(compare=False))
    for (language, kind, _), document in zip(pages, graded, strict=True):
        for row_name in (f"en-{language}", "all"):
            totals[row_name][kind].append(document.marks.total)
    failing = {
        name: {kind: np.less(page, GRADES["acceptable"]).mean() for kind, page in row.items()}
        for name, row in totals.items()
    }
    _print_table("pages that fail", failing)
    _print_table("total", {"mean": {kind: np.mean(page) for kind, page in totals["all"].items()}})
    for kind in ("most wrong", "all wrong"):
        lowest = min(row[kind] for row in failing.values())
        yield f"Failing pages, {kind}, in the worst pair", lowest, "≥ 0.95", lowest >= 0.95
    for kind in ("plain", "free"):
        highest = max(row[kind] for row in failing.values())
        yield f"Failing pages, {kind}, in the worst pair", highest, "≤ 0.05", highest <= 0.05


def measure_yuan(engine: Engine, data: Path) -> TargetResults:
    compared = metrics.evaluate_yuan(engine, data, GradeOptions())
    _print_table(
        "yuan",
        {"compared": compared, "alone": metrics.evaluate_yuan(engine, data, GradeOptions(False))},
    )
    yield "Yuan's test sentences, total", compared["total"], "≥ 0.6", compared["total"] >= 0.6
    for part, best in THESIS.items():
        yield f"The same, {part}", compared[part], f"> {best}", compared[part] > best


def measure_rusltc(engine: Engine, data: Path) -> TargetResults:
    _print_table("rusltc-docs", table := metrics.evaluate_rusltc(engine, data))
    value = table["grader"]["macro F1"]
    yield "RusLTC best against worst, F1", value, "≥ 0.7", value >= 0.7


def measure_ort(engine: Engine, data: Path) -> TargetResults:
    _print_table("ort-encs", {"en-cs": metrics.evaluate_ort(engine, data)})
    yield from ()


def measure_plain_cases(engine: Engine, data: Path) -> TargetResults:
    _print_table("totals", table := dict(metrics.grade_sanity_cases(engine, data, LANGUAGES, 16)))
    lowest = min(row["professional"] for row in table.values())
    highest = max(max(row["unrelated"], row["copied"], row["empty"]) for row in table.values())
    yield "A professional's page, lowest total", lowest, "≥ 64", lowest >= 64
    yield "An unrelated, copied or empty one, highest", highest, "< 24", highest < 24


def measure_alignment(engine: Engine, data: Path) -> TargetResults:
    counts: dict[str, Counter[tuple[str, bool]]] = defaultdict(Counter)
    for name, page in generate_pages(data, "test", LANGUAGES, lines=20, count=10):
        counts[name] += count_recovered_links(engine, page)
    table = {
        name: {
            kind: link_counts[kind, True] / (link_counts[kind, True] + link_counts[kind, False])
            for kind in LINK_KIND_WEIGHTS
        }
        | {"all": sum(link_counts[kind, True] for kind in LINK_KIND_WEIGHTS) / link_counts.total()}
        for name, link_counts in counts.items()
    }
    _print_table("links found", table)
    yield from ()


def _time_command(*arguments: object) -> dict[str, float]:
    start, before = time.perf_counter(), os.times()
    command = [sys.executable, "-m", "segscore_cli", *map(str, arguments), "--no-cache"]
    subprocess.run(command, check=True, capture_output=True)
    used = sum(os.times()[2:4]) - sum(before[2:4])
    return {"seconds": time.perf_counter() - start, "CPU seconds": used}


def measure_speed(_: Engine, data: Path) -> TargetResults:
    """Time the grading of fifty real trainees' versions of the longest text, as Word files."""
    text = max(read_training_texts(data), key=len)
    students = defaultdict(list)
    for trainee, sentence in zip(infer_trainee_ids(text), text, strict=True):
        students[trainee].append(sentence.segment.target)
    source = " ".join(dict.fromkeys(sentence.segment.source for sentence in text))
    with TemporaryDirectory() as name:
        directory = Path(name)
        (directory / "source.txt").write_text(source, "utf-8")
        for trainee, targets in students.items():
            document = docx.Document()
            document.add_paragraph(join_sentences(targets))
            document.save(str(directory / f"{trainee}.docx"))
        pairs = ({"source": s.segment.source, "target": s.segment.target} for s in text)
        (directory / "aligned.jsonl").write_text("\n".join(map(json.dumps, pairs)))
        graded = _time_command(
            "grade",
            "--source",
            directory / "source.txt",
            directory,
            "--feedback",
            directory / "out",
        )
        scored = _time_command("score", directory / "aligned.jsonl", "-f", "jsonl")
    title = f"{len(students)} translations of {len(source.split())} words"
    _print_table(title, {"grade, unaligned": graded, "score, aligned": scored})
    yield "A class of 50, seconds", graded["seconds"], "< 60", graded["seconds"] < 60


def main(data: str, *part_names: str) -> int:
    parts = {
        "serious": measure_serious_errors,
        "yuan": measure_yuan,
        "rusltc": measure_rusltc,
        "ort": measure_ort,
        "plain": measure_plain_cases,
        "alignment": measure_alignment,
        "speed": measure_speed,
    }
    with Scorer() as scorer:
        rows = [row for name in part_names or parts for row in parts[name](scorer, Path(data))]
    print("| Measure | Figure | Target | Met |\n|---|--:|--:|---|")
    for name, value, target, is_met in rows:
        print(f"| {name} | {value:.3f} | {target} | {'yes' if is_met else 'no'} |")
    return 0 if all(is_met for *_, is_met in rows) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
