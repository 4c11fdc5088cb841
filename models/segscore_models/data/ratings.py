"""The JSON Lines datasets of WMT and other output: `more-ratings` and `system-outputs`."""

import math
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import Any

from segscore_models.data.example import ErrorSpan, Example, Split
from segscore_models.data.files import assign_split, read_xz_rows
from segscore_models.data.spans import PENALTIES, PENALTY_SCALE

# z-scores are mapped to a scale with this mean and standard deviation.
_MEAN_QUALITY, _QUALITY_DEVIATION, _MIN_Z_SCORE = 0.78, 0.16, -3.5
_MAX_OUTPUT_CHARACTERS = 750


def _convert_score(row: dict[str, Any]) -> float:
    if row["score_kind"] == "mqm":
        return math.exp(row["score"] / PENALTY_SCALE)
    return _MEAN_QUALITY + _QUALITY_DEVIATION * max(float(row["score_z"]), _MIN_Z_SCORE)


def _build_example(group: str, row: dict[str, Any]) -> Example:
    has_major, spans = None, None
    # A row without `spans_by_rating` may still have errors: its spans are unknown.
    if ratings := row.get("spans_by_rating"):
        ratings = sorted(ratings, key=lambda marks: sum(PENALTIES.get(m[2], 0) for m in marks))
        median = ratings[len(ratings) // 2]
        spans = tuple(
            ErrorSpan(start, end, severity != "minor") for start, end, severity, *_ in median
        )
        has_major = fmean(any(mark[2] != "minor" for mark in marks) for marks in ratings)
    elif row["score_kind"] == "mqm":
        has_major = float(-row["score"] >= PENALTIES["major"])
    return Example(
        f"{group}/{row['source_lang']}-{row['target_lang']}",
        row["source"],
        row["target"],
        row["source_lang"],
        row["target_lang"],
        quality=_convert_score(row),
        has_major=has_major,
        target_spans=spans,
    )


def read_rated_examples(pattern: str, data_directory: Path, split: Split) -> Iterator[Example]:
    """Yield the rows of the files in `more-ratings` whose names match `pattern`."""
    for path in sorted((data_directory / "more-ratings").glob(f"{pattern}.jsonl.xz")):
        for row in read_xz_rows(path):
            if assign_split(str(row.get("doc") or row["source"])) == split:
                yield _build_example(path.name.partition(".")[0], row)


def _read_outputs(data_directory: Path, *, human: bool) -> Iterator[Example]:
    for path in sorted((data_directory / "system-outputs").glob("*.jsonl.xz")):
        for row in read_xz_rows(path):
            is_human = str(row["system"]).lower().startswith(("ref", "human"))
            if is_human == human and len(row["source"] + row["target"]) < _MAX_OUTPUT_CHARACTERS:
                fields = (row[key] for key in ("source", "target", "source_lang", "target_lang"))
                yield Example(f"system-outputs/{path.name.partition('-')[0]}", *fields)


def read_unlabelled_examples(data_directory: Path, split: Split) -> Iterator[Example]:
    """Yield machine translations without labels, for a teacher model to label."""
    return _read_outputs(data_directory, human=False) if split == "train" else iter(())


def read_references(data_directory: Path) -> Iterator[Example]:
    return _read_outputs(data_directory, human=True)
