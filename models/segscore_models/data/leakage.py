"""The filter that keeps the text of every dev and test split out of training."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Self

from segscore.documents import Document
from segscore_models.data import datasets, parallel
from segscore_models.data.example import Example, Split

_HELD_OUT_SPLITS: tuple[Split, ...] = ("dev", "test")


def find_interface_files(data_directory: Path) -> list[Path]:
    """Return any XLIFF files beside `data_directory` that measure false positives."""
    return sorted(data_directory.parent.glob("catfiles/xcode-focusios/*.xliff"))


def _read_held_out_sources(data_directory: Path) -> Iterator[str]:
    for split in _HELD_OUT_SPLITS:
        for name in datasets.list_available_datasets(data_directory):
            yield from (
                example.source for example in datasets.load_dataset(data_directory, name, split)
            )
        if (data_directory / "ntrex").is_dir():
            yield from parallel.read_ntrex_english(data_directory, split)
    for path in find_interface_files(data_directory):
        yield from (segment.source for segment in Document(path).segments())


class LeakFilter:
    """Rejects any text that is a held-out source.

    The datasets overlap, also across target languages and with the two sides swapped.
    """

    def __init__(self, held_out_sources: Iterable[str]) -> None:
        self._keys = set(map(datasets.normalize_source, held_out_sources)) - {""}

    @classmethod
    def read(cls, data_directory: Path) -> Self:
        return cls(_read_held_out_sources(data_directory))

    def is_allowed(self, text: str) -> bool:
        return datasets.normalize_source(text) not in self._keys

    def filter_examples(self, examples: Iterable[Example]) -> list[Example]:
        return [example for example in examples if all(map(self.is_allowed, example.texts))]
