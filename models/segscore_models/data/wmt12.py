"""WMT 2012, English to Spanish: post-editing effort, and news text to build tables from."""

from pathlib import Path
from typing import Literal

import numpy as np

from segscore.segments import Segment
from segscore_models.data.files import read_json_rows, split_lines
from segscore_models.data.labelled_table import LabelledSegments


def read_effort(data_directory: Path, split: Literal["train", "test"]) -> LabelledSegments:
    """Read effort labels, from 1 (translate from scratch) to 5 (almost no editing)."""
    directory = data_directory / "wmt12-qe" / ("training_set" if split == "train" else "test_set")
    texts = (split_lines((directory / n).read_bytes()) for n in ("source.eng", "target_system.spa"))
    segments = [
        Segment(source.strip(), target.strip(), "en", "es", str(number))
        for number, (source, target) in enumerate(zip(*texts, strict=True), 1)
    ]
    return LabelledSegments(
        segments, {"effort": np.loadtxt(f"{directory}_annotations/target_system.effort")}
    )


def read_news(data_directory: Path) -> tuple[list[Segment], list[Segment]]:
    """Return the ranking task's human and machine translations, without its test split.

    Its sources are translations of each other, so the Spanish sources are the references.
    """
    rows = [
        r
        for r in read_json_rows(data_directory / "wmt12-rank/rankings.jsonl.gz")
        if r["src_index"] % 5
    ]
    english, spanish = (
        {row["src_index"]: row["src"] for row in rows if row["lp"].startswith(language)}
        for language in ("en", "es")
    )
    human = [(source, spanish[i]) for i, source in english.items() if i in spanish]
    machine = dict.fromkeys(
        (row["src"], candidate["text"])
        for row in rows
        if row["lp"] == "en-es"
        for candidate in row["candidates"]
    )
    return [Segment(*p, "en", "es") for p in human], [Segment(*p, "en", "es") for p in machine]
