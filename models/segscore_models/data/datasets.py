"""The registry of labelled datasets, and sampling from them.

MLQE-PE and the DA datasets keep their published splits. The critical errors keep their test set,
and a tenth of their other sources is dev. The rest are split 8:1:1 by a hash of the source
document, or of the sentence where there are no documents. Marathi has no labels in training.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from segscore.errors import InputError
from segscore_models.data import contrast, judgements, mlqe, ratings, spans
from segscore_models.data.example import Example, Split

# Each dataset's reader, and the subdirectories that it requires.
DATASETS: dict[str, tuple[Callable[[Path, Split], Iterator[Example]], tuple[str, ...]]] = {
    "mlqe-pe": (
        mlqe.read_examples,
        ("mlqe-pe/data/direct-assessments", "mlqe-pe/data/post-editing"),
    ),
    "mlqe-pe-unseen": (mlqe.read_unseen_pairs, ("mlqe-pe/data/test21_goldlabels",)),
    "critical": (judgements.read_critical_errors, ("mlqe-pe/data/catastrophic_errors",)),
    "wmt-da": (judgements.read_assessments, ("wmt22-qe", "wmt23-qe")),
    "halluc": (judgements.read_hallucinations, ("halluc-deen",)),
    "bio-mqm": (spans.read_bio_mqm, ("bio-mqm",)),
    "google-mqm": (spans.read_google_mqm, ("google-mqm",)),
    "wmt21-mqm": (spans.read_wmt21, ("wmt23-qe",)),
    "wmt24-esa": (spans.read_esa, ("wmt24-esa",)),
    "indicmt": (spans.read_indic, ("indicmt",)),
    "marathi-pe": (mlqe.read_marathi, ("wmt22-qe",)),
    "wmt20-mqm": (spans.read_wmt20, ("wmt22-qe",)),
    "more-mqm": (partial(ratings.read_rated_examples, "*-mqm*"), ("more-ratings",)),
    "more-esa": (partial(ratings.read_rated_examples, "*-esa-*"), ("more-ratings",)),
    "wmt23-sqm": (partial(ratings.read_rated_examples, "wmt23-da-sqm"), ("more-ratings",)),
    "afrimte": (partial(ratings.read_rated_examples, "afrimte-*"), ("more-ratings",)),
    "system-outputs": (ratings.read_unlabelled_examples, ("system-outputs",)),
    "contrast": (contrast.read_examples, ()),
    "contrast-derived": (contrast.read_derived_examples, ()),
}
SPAN_DATASETS = ("bio-mqm", "google-mqm", "wmt21-mqm", "wmt24-esa")


def list_available_datasets(data_directory: Path) -> list[str]:
    return [
        name
        for name, (_, paths) in DATASETS.items()
        if all((data_directory / n).is_dir() for n in paths)
    ]


def load_dataset(data_directory: Path, name: str, split: Split) -> list[Example]:
    if name not in DATASETS:
        raise InputError(f"unknown dataset {name!r}: choose from {', '.join(DATASETS)}")
    read, subdirectories = DATASETS[name]
    if name not in list_available_datasets(data_directory):
        raise InputError(
            f"dataset {name!r} requires {' and '.join(subdirectories)} in {data_directory}"
        )
    return list(read(data_directory, split))


def normalize_source(source: str) -> str:
    """Return a key for `source` that ignores case, whitespace and punctuation.

    The datasets overlap, but differ in these.
    """
    return "".join(filter(str.isalnum, source.lower()))


def group_examples(examples: Iterable[Example]) -> dict[str, list[Example]]:
    groups = defaultdict(list)
    for example in examples:
        groups[example.group].append(example)
    return dict(groups)


def sample_examples(
    examples: Iterable[Example], count: int, rng: np.random.Generator
) -> list[Example]:
    """Sample `count` of `examples`, round-robin by group. None repeats until all are used.

    The contrast items count as one group. Theirs are labels, of which most are kinds of error.
    """
    merged: dict[str, list[Example]] = defaultdict(list)
    for name, group in group_examples(examples).items():
        merged["" if name.startswith("contrast/") else name] += group
    groups = list(merged.values())
    sampled: list[Example] = []
    while groups and len(sampled) < count:
        ranked = [
            (rank, group[i])
            for group in groups
            for rank, i in enumerate(rng.permutation(len(group)))
        ]
        epoch = [example for _, example in sorted(ranked, key=lambda t: t[0])][
            : count - len(sampled)
        ]
        sampled += [epoch[i] for i in rng.permutation(len(epoch))]
    return sampled
