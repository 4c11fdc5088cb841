"""Read the file formats of the public datasets, assign splits, and detokenize text."""

import gzip
import json
import lzma
import re
import tarfile
import zlib
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any

from segscore_models.data.example import Split


def split_lines(content: bytes) -> list[str]:
    # Not splitlines: some segments hold other line separators.
    return [
        line.rstrip("\r") for line in content.decode("utf-8-sig").removesuffix("\n").split("\n")
    ]


def read_gzip_lines(path: Path) -> list[str]:
    return split_lines(gzip.decompress(path.read_bytes()))


def read_json_rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in read_gzip_lines(path)]


def read_xz_rows(path: Path) -> Iterator[dict[str, Any]]:
    with lzma.open(path) as file:
        yield from map(json.loads, file)


def assign_split(document: str) -> Split:
    """Assign `document` to train (80%), dev or test (10% each) by a stable hash."""
    bucket = zlib.crc32(document.encode()) % 10
    return "dev" if bucket == 0 else "test" if bucket == 1 else "train"


class TarArchive:
    """The members of a tar file, looked up by the suffix of their names."""

    def __init__(self, path: Path) -> None:
        with tarfile.open(path) as archive:
            self._members = {
                member.name: file.read()
                for member in archive
                if not PurePosixPath(member.name).name.startswith("._")
                and (file := archive.extractfile(member))
            }

    def read_lines(self, suffix: str) -> list[str]:
        (content,) = (content for name, content in self._members.items() if name.endswith(suffix))
        return split_lines(content)


def parse_tsv_rows(lines: Iterable[str]) -> list[dict[str, str]]:
    """Parse `lines` into dicts keyed by the header. Quotation marks are literal text."""
    header, *rows = (line.split("\t") for line in lines)
    return [dict(zip(header, row, strict=False)) for row in rows]


@cache
def _load_detokenizer(language: str) -> Any:
    from sacremoses import MosesDetokenizer

    return MosesDetokenizer(language)


def detokenize_text(text: str, language: str) -> str:
    if language in ("ja", "zh"):
        return re.sub(r"(?<=[^\x00-\x7f]) +| +(?=[^\x00-\x7f])", "", text)
    return str(_load_detokenizer(language).detokenize(text.split()))
