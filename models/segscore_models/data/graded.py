"""Datasets of human translations that examiners graded, by sentence or by document."""

import re
import zipfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from statistics import fmean
from typing import Any, Literal

from sacremoses import MosesDetokenizer

from segscore.errors import InputError
from segscore.grading.rubric import MAX_PART_POINTS
from segscore.segments import Segment
from segscore_models.data.files import read_gzip_lines, read_json_rows

# The published training file ends with a copy of the test file.
YUAN_TRAINING_LINES = 3000


@dataclass(frozen=True, slots=True)
class GradedSentence:
    """The marks are in the order of `MAX_PART_POINTS`."""

    segment: Segment
    marks: tuple[float, ...]

    @property
    def total(self) -> float:
        return sum(self.marks)


@dataclass(frozen=True, slots=True)
class ContestEntry:
    """A whole translation, not aligned. `text` names its source."""

    text: str
    source: str
    target: str
    best: bool


@dataclass(frozen=True, slots=True)
class RatedDocument:
    """Each rating runs from 0 to 6, by criterion, and is the mean over the raters."""

    text: str
    segments: tuple[Segment, ...]
    ratings: dict[str, float]
    segment_ratings: tuple[dict[str, float], ...]


def _require_file(data_directory: Path, name: str) -> Path:
    if not (data_directory / name).is_file():
        raise InputError(f"the data directory {data_directory} has no file {name}")
    return data_directory / name


def _detokenize_english(text: str) -> str:
    """Detokenize and capitalize `text`. Names are not marked, so they stay in lower case."""
    text = re.sub(r"(?<=\w)- (?=\w)", "-", text.replace(" ’ ", " '"))
    text = MosesDetokenizer("en").detokenize(text.split())
    text = re.sub(r"\bi\b", "I", text)
    return re.sub(r"(^\W*|[.?!] \W*)(\w)", lambda match: match[1] + match[2].upper(), text)


def _detokenize_chinese(text: str) -> str:
    return re.sub(r"(?<![A-Za-z]) +| +(?![A-Za-z])", "", text)


def read_yuan(
    data_directory: Path, split: Literal["train", "test"], *, tokenised: bool = False
) -> list[GradedSentence]:
    """Read trainees' English-Chinese sentences, and detokenize them unless `tokenised`.

    The last 106 training rows have the test set's 13 sources, translated by other
    trainees.
    """
    name = "training" if split == "train" else "testing"
    lines = read_gzip_lines(_require_file(data_directory, f"htqe-yuan/sent_{name}_data.txt.gz"))[
        :YUAN_TRAINING_LINES
    ]
    sentences = []
    for number, line in enumerate(lines, 1):
        source, target, *fields = line.split("\t")
        marks = tuple(map(float, fields))
        if all(
            0 <= mark <= max_mark
            for mark, max_mark in zip(marks, MAX_PART_POINTS.values(), strict=True)
        ):
            if not tokenised:
                source, target = _detokenize_english(source), _detokenize_chinese(target)
            sentences.append(
                GradedSentence(Segment(source, target, "en", "zh", str(number)), marks)
            )
    return sentences


def read_rusltc(data_directory: Path) -> list[ContestEntry]:
    """Read the best and worst English-Russian entries of exams and contests."""
    with zipfile.ZipFile(
        _require_file(data_directory, "rusltc-docs/ku_HTQdata_raw.zip")
    ) as archive:
        files = {
            PurePosixPath(name): archive.read(name).decode("utf-8-sig")
            for name in sorted(archive.namelist())
            if name.endswith(".txt")
        }
    # EN_1_101 is the source of RU_1_101 and of RU_1_101_9.
    names = {path: "_".join(path.stem.split("_")[1:3]) for path in files}
    sources = {names[path]: text for path, text in files.items() if path.stem.startswith("EN")}
    return [
        ContestEntry(names[path], sources[names[path]], text, path.parent.name == "best")
        for path, text in files.items()
        if path.parent.name in ("best", "worst") and names[path] in sources
    ]


def _average_ratings(ratings: list[dict[str, float | None]]) -> dict[str, float]:
    return {
        criterion: fmean(value for rating in ratings if (value := rating[criterion]) is not None)
        for criterion in ratings[0]
    }


def read_ort(data_directory: Path) -> list[RatedDocument]:
    """Read four professional Czech translations of each of 20 English texts."""
    raters: dict[tuple[tuple[str, str], ...], list[dict[str, Any]]] = defaultdict(list)
    for row in read_json_rows(_require_file(data_directory, "ort-encs/ratings.jsonl.gz")):
        raters[tuple((segment["src"], segment["tgt"]) for segment in row["segments"])].append(row)
    return [
        RatedDocument(
            pairs[0][0],
            tuple(Segment(*pair, "en", "cs", str(n)) for n, pair in enumerate(pairs, 1)),
            _average_ratings([row["doc_rating"] for row in rows]),
            tuple(
                _average_ratings([row["segments"][n]["rating"] for row in rows])
                for n in range(len(pairs))
            ),
        )
        for pairs, rows in raters.items()
    ]
