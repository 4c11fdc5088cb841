"""Translation memory: recall against an exhaustive search, and cost at a million units.

python benchmarks/memory.py DATA [--units 1000000] [--model MODEL]

Units join the first half of one WMT sentence to the second half of another, so each half recurs
and the index's postings are longer than in real text. Half of the queries are units with up to a
third of their words edited; the others are new combinations.
"""

import argparse
import json
import lzma
import os
import random
import resource
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.sax.saxutils import escape

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein
from workload import ResultTable

from segscore import Scorer, Segment
from segscore.memory import TranslationMemory
from segscore.memory.internal_matches import InternalMatcher
from segscore.memory.rates import build_key, compute_key_percent
from segscore.scoring.loading.registry import TYPING_MODEL

JOB_SEGMENTS, RECALL_UNITS, RECALL_QUERIES, SCORED_SEGMENTS = 5000, 20_000, 1000, 500
MIN_PERCENT = 75
SEPARATORS = {"en": " ", "zh": "", "ja": ""}
type Sentences = list[tuple[list[str], str]]


def load_sentences(data: Path) -> dict[str, Sentences]:
    """Return each language's distinct sentences, split into words, with their translations."""
    found: dict[str, dict[str, str]] = {language: {} for language in SEPARATORS}
    for year in (22, 23):
        with lzma.open(data / "system-outputs" / f"wmt{year}-systems.jsonl.xz", "rt") as file:
            for row in map(json.loads, file):
                for side, other in (("source", "target"), ("target", "source")):
                    texts = row[side], row[other]
                    if all(text.isprintable() and 0 < len(text) < 300 for text in texts):
                        found.get(row[f"{side}_lang"], {}).setdefault(*texts)
    return {
        language: [(text.split() if SEPARATORS[language] else list(text), t) for text, t in pairs]
        for language in found
        if (pairs := found[language].items())
    }


def generate_units(sentences: Sentences, seed: int) -> Iterator[tuple[list[str], str]]:
    generator = random.Random(seed)
    while True:
        (first, target), (second, _) = generator.choices(sentences, k=2)
        yield first[: len(first) // 2] + second[len(second) // 2 :], target


def generate_job(sentences: Sentences, language: str, count: int) -> list[Segment]:
    generator, job = random.Random(2), []
    stored, new = generate_units(sentences, 0), generate_units(sentences, 1)
    for number in range(count):
        words, target = next(stored if number % 2 else new)
        for _ in range(generator.randint(0, len(words) // 3) if number % 2 else 0):
            index, word = generator.randrange(len(words)), generator.choice(next(new)[0])
            words[index : index + 1] = generator.choice(([], [word], [word, words[index]]))
        job.append(Segment(SEPARATORS[language].join(words), target, language, "de"))
    return job


def write_memory(path: Path, sentences: Sentences, language: str, count: int) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.write(f'<tmx version="1.4"><header srclang="{language}"/><body>\n')
        for words, target in islice(generate_units(sentences, 0), count):
            file.write(
                f'<tu><tuv xml:lang="{language}">'
                f"<seg>{escape(SEPARATORS[language].join(words))}</seg></tuv>"
                f'<tuv xml:lang="de"><seg>{escape(target)}</seg></tuv></tu>\n'
            )
        file.write("</body></tmx>\n")


def measure_recall(path: Path, sentences: Sentences, language: str) -> tuple[int, int]:
    """Return how many queries have a match, and for how many the index finds a worse one."""
    write_memory(path, sentences, language, RECALL_UNITS)
    units = islice(generate_units(sentences, 0), RECALL_UNITS)
    keys = [build_key(SEPARATORS[language].join(words)) for words, _ in units]
    match_count = miss_count = 0
    with TranslationMemory(path) as memory:
        for segment in memory.attach_best_matches(
            generate_job(sentences, language, RECALL_QUERIES)
        ):
            key, match = build_key(segment.source), segment.memory_match
            best = process.extractOne(
                key, keys, scorer=Levenshtein.normalized_similarity, score_cutoff=0.74
            )
            if best and (expected := compute_key_percent(key, best[0])) >= MIN_PERCENT:
                match_count += 1
                found = compute_key_percent(key, build_key(match.source)) if match else 0
                miss_count += found < expected
    return match_count, miss_count


def measure_indexing(path: Path) -> tuple[float, float]:
    """Return CPU seconds, and the peak resident megabytes of this fresh process."""
    started = time.process_time()
    with TranslationMemory(path) as memory:
        memory.find_matches(("Start", "", "en", "de"))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return time.process_time() - started, peak / (1e6 if sys.platform == "darwin" else 1e3)


def measure_analysis(path: Path, job: list[Segment]) -> float:
    """Return the CPU seconds to open the index, and find memory and internal matches."""
    started, matcher = time.process_time(), InternalMatcher(MIN_PERCENT)
    with TranslationMemory(path) as memory:
        for segment in memory.attach_best_matches(job):
            matcher.add_segment(segment)
    return time.process_time() - started


def measure_scoring(model: str, job: list[Segment]) -> float:
    """Return the CPU seconds to score `job`, extrapolated from a sample, without loading."""
    with Scorer(model) as scorer:
        scorer.score(job[-20:])
        started = time.process_time()
        scorer.score(job[:SCORED_SEGMENTS])
        return (time.process_time() - started) * len(job) / SCORED_SEGMENTS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--units", type=int, default=1_000_000)
    parser.add_argument("--model", default=TYPING_MODEL)
    arguments = parser.parse_args()
    sentences, table = load_sentences(arguments.data), ResultTable()
    job = generate_job(sentences["en"], "en", JOB_SEGMENTS)
    scoring_seconds = measure_scoring(arguments.model, job)
    with TemporaryDirectory() as directory:
        os.environ["SEGSCORE_CACHE"], path = directory, Path(directory, "memory.tmx")
        for language in SEPARATORS:
            match_count, miss_count = measure_recall(path, sentences[language], language)
            name = f"Best matches missed in {language}, of {match_count}"
            table.print_row(name, miss_count / match_count, "{:.1%}", 0.01)
        for count in (arguments.units // 10, arguments.units):
            write_memory(path, sentences["en"], "en", count)
            with ProcessPoolExecutor(1) as fresh_process:
                seconds, peak_mb = fresh_process.submit(measure_indexing, path).result()
            table.print_row(f"Indexing {count:,} units, CPU seconds", seconds, "{:.1f}")
            table.print_row(f"Indexing {count:,} units, peak MB", peak_mb, "{:.0f}", 1000)
        index_files = Path(directory, "memories").rglob("*")
        table.print_row(
            "Index on disk, MB", sum(f.stat().st_size for f in index_files) / 1e6, "{:.0f}"
        )
        name = f"Analysing {JOB_SEGMENTS:,} segments, CPU seconds (target: scoring them)"
        table.print_row(name, measure_analysis(path, job), "{:.1f}", scoring_seconds)
    sys.exit(table.has_missed_target)


if __name__ == "__main__":
    main()
