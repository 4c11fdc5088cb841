"""Sample the examples of a training run, and interleave its datasets."""

import json
from dataclasses import astuple, dataclass
from pathlib import Path
from random import Random

import numpy as np
from numpy.typing import NDArray

from segscore.files import atomic_write
from segscore.scoring.inference.runtime import Device
from segscore_models.data import datasets, parallel, wordnet
from segscore_models.data.example import ErrorSpan, Example
from segscore_models.data.leakage import LeakFilter
from segscore_models.synthetic import clean_text
from segscore_models.synthetic.fuzzy_matches import generate_fuzzy_matches
from segscore_models.synthetic.injection import EXAMPLES_PER_PAIR
from segscore_models.training.recipe import Recipe
from segscore_models.training.synthesis import synthesize_examples

SYNTHETIC = "synthetic"
# Attempts at a fuzzy match, for each synthetic row. A successful one gives two rows.
FUZZY_MATCH_RATE = 0.04
# Besides MLQE-PE and the span sets, these calibrate a model that was trained on them.
_OPTIONAL_CALIBRATION_DATASETS = ("contrast", "critical")


@dataclass(frozen=True)
class Mixture:
    examples: list[Example]
    # Indices into `examples`, which may repeat: for each set, and in the order of training.
    rows_by_set: dict[str, list[int]]
    rows: NDArray[np.int64]


def interleave_samples(samples: dict[str, list[Example]]) -> Mixture:
    """Distribute each of `samples` evenly over the run, keeping its order."""
    examples = list({id(e): e for sample in samples.values() for e in sample}.values())
    indices = {id(example): index for index, example in enumerate(examples)}
    rows_by_set = {name: [indices[id(e)] for e in sample] for name, sample in samples.items()}
    rows = np.array([row for sample in rows_by_set.values() for row in sample], np.int64)
    positions = [(i + 0.5) / len(sample) for sample in samples.values() for i in range(len(sample))]
    return Mixture(examples, rows_by_set, rows[np.argsort(positions, kind="stable")])


def sample_labelled_examples(
    recipe: Recipe, data_directory: Path, leak_filter: LeakFilter
) -> dict[str, list[Example]]:
    rng = np.random.default_rng(recipe.seed)
    return {
        name: datasets.sample_examples(
            leak_filter.filter_examples(datasets.load_dataset(data_directory, name, "train")),
            count,
            rng,
        )
        for name, count in recipe.rows.items()
        if name != SYNTHETIC
    }


def sample_clean_pairs(
    recipe: Recipe, data_directory: Path, samples: dict[str, list[Example]], leak_filter: LeakFilter
) -> tuple[list[Example], list[Example]]:
    """Return the pairs into which to inject errors, and the finished fuzzy matches."""
    random, row_count = Random(recipe.seed), recipe.rows[SYNTHETIC]
    labelled, languages = interleave_samples(samples).examples, recipe.encoder.languages.split()
    corpora = clean_text.read_corpora(data_directory, labelled, languages, leak_filter)
    strings, attempt_count = corpora.get("chromium", []), round(FUZZY_MATCH_RATE * row_count)
    fuzzy_matches = list(generate_fuzzy_matches(strings, attempt_count, random))
    pair_count = round((row_count - len(fuzzy_matches)) / EXAMPLES_PER_PAIR)
    return clean_text.sample_corpora(corpora, pair_count, random), fuzzy_matches


def _decode_example(line: bytes) -> Example:
    *fields, source_spans, target_spans, _ = json.loads(line)
    fields += (tuple(ErrorSpan(*span) for span in side) for side in (source_spans, target_spans))
    return Example(*fields)


def read_mixture(
    recipe: Recipe, data_directory: Path, work_directory: Path, device: Device
) -> Mixture:
    leak_filter = LeakFilter.read(data_directory)
    samples = sample_labelled_examples(recipe, data_directory, leak_filter)
    if row_count := recipe.rows.get(SYNTHETIC):
        # Cached, because aligning is slow and a resumed run must see the same examples.
        path = work_directory / f"synthetic-examples-{recipe.seed}-{row_count}.jsonl"
        if not path.exists():
            clean, examples = sample_clean_pairs(recipe, data_directory, samples, leak_filter)
            examples += synthesize_examples(
                clean, wordnet.read_relations(data_directory), recipe.seed, device
            )
            with atomic_write(path) as file:
                file.writelines(json.dumps(astuple(e)).encode() + b"\n" for e in examples)
        examples = leak_filter.filter_examples(map(_decode_example, path.read_bytes().splitlines()))
        Random(recipe.seed).shuffle(examples)
        samples[SYNTHETIC] = examples[:row_count]
    return interleave_samples(samples)


def read_calibration_examples(recipe: Recipe, data_directory: Path) -> list[Example]:
    rng, examples = np.random.default_rng(recipe.seed), []
    names = {"mlqe-pe", "marathi-pe", *datasets.SPAN_DATASETS}
    names.update(recipe.rows.keys() & _OPTIONAL_CALIBRATION_DATASETS)
    for name in sorted(names & {*datasets.list_available_datasets(data_directory)}):
        dev_examples = datasets.load_dataset(data_directory, name, "dev")
        # The others have their language pairs or their rare errors spread over more rows.
        count = recipe.calibration_rows * (1 if name in datasets.SPAN_DATASETS else 7)
        examples += datasets.sample_examples(dev_examples, min(count, len(dev_examples)), rng)
    if (data_directory / "ntrex").is_dir():
        step = max(1, 2500 // recipe.calibration_rows)
        examples += parallel.sample_references(
            data_directory, "dev", parallel.REPORTED_LANGUAGES, step=step
        )
    return examples
