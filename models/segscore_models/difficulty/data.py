"""Sentences and texts labelled easy or difficult by their MQM score, as in Almeida's thesis."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import balanced_accuracy_score

from segscore.segments import Segment
from segscore.word_count import count_words
from segscore_models.data import datasets
from segscore_models.data.example import Split
from segscore_models.data.files import read_json_rows
from segscore_models.data.spans import PENALTY_SCALE, Rating

MQM_DATASETS = ("bio-mqm", "google-mqm", "wmt21-mqm")
# Almeida's equation 3.1 deducts 1, 5 and 10 points per minor, major and critical error
# in 100 words.
DIFFICULT_BELOW = 85


@dataclass(frozen=True, slots=True)
class RatedText:
    """One sentence, or a text's sentences. A `group` is one dataset and language pair."""

    group: str
    segments: tuple[Segment, ...]
    penalty: float

    @property
    def is_difficult(self) -> bool:
        words = sum(count_words(s.source, s.source_lang) for s in self.segments)
        return 100 - 100 * self.penalty / max(words, 1) < DIFFICULT_BELOW


def read_sentences(data_directory: Path) -> dict[Split, list[RatedText]]:
    """Return the rated sentences by split. No document or source is in two splits."""
    by_split: dict[Split, list[RatedText]] = {}
    seen_sources: set[str] = set()
    splits: tuple[Split, ...] = ("test", "dev", "train")
    for split in splits:
        examples = [
            example
            for name in MQM_DATASETS
            for example in datasets.load_dataset(data_directory, name, split)
            if example.target.strip()
            and datasets.normalize_source(example.source) not in seen_sources
        ]
        seen_sources.update(datasets.normalize_source(example.source) for example in examples)
        by_split[split] = [
            RatedText(e.group, (e.segment,), -PENALTY_SCALE * math.log(e.quality or 1e-9))
            for e in examples
        ]
    return by_split


def _read_bio_rows(data_directory: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    for path in sorted((data_directory / "bio-mqm").glob("*.jsonl.gz")):
        group = f"bio-mqm/{path.name[:2]}-{path.name[3:5]}"
        yield from ((group, row) for row in read_json_rows(path))


def assemble_abstracts(data_directory: Path, rated: Iterable[RatedText]) -> list[RatedText]:
    """Return each system's Bio MQM abstracts whose sentences are all in `rated`."""
    known = {(r.group, r.segments[0].source, r.segments[0].target): r for r in rated}
    abstracts: dict[tuple[str, str, str], dict[str, RatedText | None]] = defaultdict(dict)
    for group, row in _read_bio_rows(data_directory):
        sentence = known.get((group, row["source"], row["target"]))
        abstracts[group, row["filename"], row["MT_Engine"]][row["source"]] = sentence
    complete = []
    for (group, *_), members in abstracts.items():
        parts = [part for part in members.values() if part]
        if len(parts) == len(members) > 2:
            segments = tuple(part.segments[0] for part in parts)
            complete.append(RatedText(group, segments, sum(part.penalty for part in parts)))
    return complete


def compute_rater_agreement(data_directory: Path) -> float:
    """Return one Bio MQM rater's balanced accuracy against another on the same rows."""
    labels: dict[tuple[str, str], dict[str, bool]] = defaultdict(dict)
    for group, row in _read_bio_rows(data_directory):
        rating, segment = Rating(), Segment(row["source"], row["target"])
        for error in (*row["source_errors"], *row["target_errors"]):
            category = f"{error['error_category']}/{error['error_subcategory']}"
            rating.add_error(error["severity"], category, None)
        label = RatedText(group, (segment,), rating.penalty).is_difficult
        labels[segment.source, segment.target][row["Annotator_ID"]] = label
    first, second = np.array([p for v in labels.values() for p in permutations(v.values(), 2)]).T
    return float(balanced_accuracy_score(first, second))


def _shuffle_and_group[Key](
    rated: Sequence[RatedText], key: Callable[[RatedText], Key]
) -> dict[Key, list[RatedText]]:
    groups = defaultdict(list)
    for i in np.random.default_rng(0).permutation(len(rated)).tolist():
        groups[key(rated[i])].append(rated[i])
    return groups


def limit_per_source(rated: Sequence[RatedText], max_count: int) -> list[RatedText]:
    """Keep `max_count` of each source's up to 20 translations. More add little."""
    by_source = _shuffle_and_group(rated, lambda r: (r.group, r.segments[0].source))
    return [item for items in by_source.values() for item in items[:max_count]]


def balance_classes(
    rated: Sequence[RatedText], *, within_groups: bool, max_count: int = 10**9
) -> list[RatedText]:
    """Undersample `rated` to equally many easy and difficult items, up to `max_count` each.

    With `within_groups`, each group is balanced, so its base rate predicts nothing.
    """
    classes = _shuffle_and_group(
        rated, lambda r: (r.group if within_groups else "", r.is_difficult)
    )
    return [
        item
        for (group, difficult), items in classes.items()
        for item in items[: min(len(classes.get((group, not difficult), ())), max_count)]
    ]
