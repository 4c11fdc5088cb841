"""Datasets with segment-level labels: assessments, critical errors and hallucinations."""

import csv
import json
import zipfile
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

from segscore_models.data.example import Example, Split
from segscore_models.data.files import (
    TarArchive,
    assign_split,
    detokenize_text,
    parse_tsv_rows,
    read_gzip_lines,
    split_lines,
)
from segscore_models.data.mlqe import rescale_z_scores


def read_assessments(data_directory: Path, split: Split) -> Iterator[Example]:
    """Yield direct assessments from English into Indian languages. Marathi is dev only."""
    if split == "test":
        return
    tables = {
        language: parse_tsv_rows(
            read_gzip_lines(
                data_directory
                / f"wmt23-qe/task_1/en-{language}/{split}.en{language}.df.short.tsv.gz"
            )
        )
        for language in ("gu", "hi", "ta", "te")
    }
    if split == "dev":
        path = data_directory / "wmt22-qe/train-dev_data/task1_da/dev/en-mr/en-mr-dev-2022.zip"
        table = zipfile.Path(path, "en-mr-dev-2022/sentence_level_da.csv").read_bytes()
        tables["mr"] = list(csv.DictReader(split_lines(table)))
    for language, rows in tables.items():
        rows = [row for row in rows if row.get("z_mean")]
        for row, quality in zip(rows, rescale_z_scores(rows), strict=True):
            group = f"wmt-da/en-{language}"
            yield Example(group, row["original"], row["translation"], "en", language, quality)


def _read_critical_votes(
    data_directory: Path, language: str, split: Split
) -> Iterator[tuple[str, str, float]]:
    """Yield a source, its target, and the fraction of raters who found a critical error."""
    root, name = (
        data_directory / "mlqe-pe" / "data" / "catastrophic_errors",
        f"en{language}_majority",
    )
    if split == "test":
        # Only the majority's vote is published.
        archive = TarArchive(
            root.with_name(f"{root.name}_goldlabels") / f"{name}_test_goldlabels.tar.gz"
        )
        labels = dict(line.split("\t")[2:] for line in archive.read_lines("goldlabels.txt"))
        for line in read_gzip_lines(root / f"{name}_test_blind.tsv.gz"):
            row_id, source, target = line.split("\t")
            yield source, target, float(labels[row_id] == "ERR")
        return
    # Each language's published dev sources are other languages' training sources.
    for published_split in ("train", "dev"):
        for line in read_gzip_lines(root / f"{name}_{published_split}.tsv.gz"):
            _, source, target, votes, _ = line.split("\t")
            if (assign_split(source) == "dev") == (split == "dev"):
                yield source, target, fmean(vote != 0 for vote in json.loads(votes))


def read_critical_errors(data_directory: Path, split: Split) -> Iterator[Example]:
    for language in ("cs", "de", "ja", "zh"):
        for source, target, fraction in _read_critical_votes(data_directory, language, split):
            yield Example(
                f"critical/en-{language}",
                source,
                detokenize_text(target, language),
                "en",
                language,
                quality=0.8 - 0.5 * fraction,
                has_major=fraction,
            )


def read_hallucinations(data_directory: Path, split: Split) -> Iterator[Example]:
    qualities = {
        "full-unsupport": 0.05,
        "repetitions": 0.2,
        "strong-unsupport": 0.3,
        "omission": 0.45,
        "named-entities": 0.5,
    }
    for row in csv.DictReader(
        read_gzip_lines(data_directory / "halluc-deen" / "annotated_corpus.csv.gz")
    ):
        if all(row[flag] in ("0", "1") for flag in qualities) and assign_split(row["src"]) == split:
            error_qualities = [quality for flag, quality in qualities.items() if row[flag] == "1"]
            yield Example(
                "halluc/de-en",
                row["src"],
                row["mt"],
                "de",
                "en",
                quality=min(error_qualities, default=0.75),
                has_major=bool(error_qualities),
            )
