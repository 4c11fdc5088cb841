"""Clean human translations, line-aligned across languages."""

import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import Path

from lxml import etree

from segscore.languages import get_primary_language
from segscore_models.data.example import Example, Split
from segscore_models.data.files import read_gzip_lines, split_lines
from segscore_models.metrics import compute_pearson

# Each NTREX document goes to the split in which its first line falls.
NTREX_SPLITS: dict[Split, range] = {
    "train": range(1000),
    "dev": range(1000, 1300),
    "test": range(1300, 2000),
}

# A block of this many units counts as parallel if its sides' lengths correlate above this value.
BLOCK_UNITS, MIN_LENGTH_CORRELATION = 50, 0.8

# The languages that are evaluated. The first ten get no synthetic training examples.
REPORTED_LANGUAGES = (
    *("bul", "cat", "dan", "ell", "heb", "kan", "kaz", "lit", "slk", "swa"),
    *("arb", "deu", "fra", "hin", "ita", "jpn", "kor", "rus", "spa", "zho-CN"),
)
ZERO_SHOT_LANGUAGES = REPORTED_LANGUAGES[:10]


@dataclass(frozen=True)
class ParallelText:
    """One language's version of a corpus, beside the English original."""

    language: str
    lines: list[str]
    english: list[str]


def _select_ntrex_lines(data_directory: Path, split: Split) -> list[bool]:
    documents = split_lines((data_directory / "ntrex" / "DOCUMENT_IDS.tsv").read_bytes())
    return [documents.index(name) in NTREX_SPLITS[split] for name in documents]


def read_ntrex_english(data_directory: Path, split: Split) -> list[str]:
    lines = read_gzip_lines(data_directory / "ntrex" / "newstest2019-src.eng.txt.gz")
    return [line.strip() for line in compress(lines, _select_ntrex_lines(data_directory, split))]


def read_ntrex(data_directory: Path, split: Split) -> dict[str, ParallelText]:
    """Return the news in `split`, keyed by translation name, such as "deu" or "por-BR"."""
    selected, english = (
        _select_ntrex_lines(data_directory, split),
        read_ntrex_english(data_directory, split),
    )
    texts = {}
    for path in sorted((data_directory / "ntrex").glob("newstest2019-ref.*.txt.gz")):
        name, lines = path.name.split(".")[1], read_gzip_lines(path)
        if len(lines) == len(selected) and not name.startswith("eng"):
            stripped = [line.strip() for line in compress(lines, selected)]
            texts[name] = ParallelText(get_primary_language(name), stripped, english)
    return texts


def _filter_misaligned_units(units: Sequence[list[str]]) -> Iterator[list[str]]:
    """Yield the `units` in blocks whose source and target lengths correlate.

    Parts of the French and Somali files are shifted by a line.
    """
    for start in range(0, len(units), BLOCK_UNITS):
        block = units[start : start + BLOCK_UNITS]
        if (
            compute_pearson(*([len(unit[side]) for unit in block] for side in (0, 1)))
            > MIN_LENGTH_CORRELATION
        ):
            yield from block


def read_tico(data_directory: Path) -> dict[str, ParallelText]:
    """Return TICO-19's medical text, all of which is for training."""
    texts = {}
    for path in sorted((data_directory / "tico19").glob("all.en-*.tmx.zip")):
        name = path.name.split(".")[1].removeprefix("en-")
        tree = etree.fromstring(zipfile.Path(path, path.stem).read_bytes())
        units = [[(seg.text or "").strip() for seg in tu.iter("seg")] for tu in tree.iter("tu")]
        english, lines = zip(
            *_filter_misaligned_units([unit for unit in units if len(unit) == 2]), strict=True
        )
        texts[name] = ParallelText(get_primary_language(name), list(lines), list(english))
    return texts


def sample_references(
    data_directory: Path, split: Split, names: Sequence[str], step: int
) -> list[Example]:
    """Return every `step`th NTREX line of each of `names`, from a different offset."""
    texts = read_ntrex(data_directory, split)
    return [
        Example(f"ntrex/{name}", source, target, "en", texts[name].language)
        for offset, name in enumerate(names)
        for source, target in list(zip(texts[name].english, texts[name].lines, strict=True))[
            offset % step :: step
        ]
    ]
