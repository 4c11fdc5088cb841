"""The frequencies of each language's common words, from the small lists of wordfreq."""

import gzip
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

import msgspec

# The lists end at a Zipf frequency of 3, which is one occurrence in a million words.
UNLISTED_ZIPF = 2.7
LIST_ALIASES = {
    "no": "nb",
    "nn": "nb",
    "hr": "sh",
    "bs": "sh",
    "sr": "sh",
    "tl": "fil",
    "yue": "zh",
}


@cache
def _find_lists() -> dict[str, Path]:
    # Importing wordfreq takes ten times as long as reading a list.
    directory = Path(str(distribution("wordfreq").locate_file("wordfreq/data")))
    paths = directory.glob("small_*.msgpack.gz")
    return {path.name.removeprefix("small_").partition(".")[0]: path for path in paths}


@cache
def _read_list(path: Path) -> dict[str, float]:
    """After a header, item n of the file holds the words of frequency 10 ** (-n / 100)."""
    _, *bins = msgspec.msgpack.decode(gzip.decompress(path.read_bytes()))
    zipfs: dict[str, float] = {}
    for index, words in enumerate(bins):
        zipfs.update(dict.fromkeys(words, 9 - index / 100))
    return zipfs


def load_common_words(language: str) -> dict[str, float]:
    """Map case-folded words to their Zipf frequency. Empty if `language` has no list."""
    path = _find_lists().get(LIST_ALIASES.get(language, language))
    return _read_list(path) if path else {}
