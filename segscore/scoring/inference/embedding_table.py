"""The embedding table, read from disk one row at a time.

It is most of the model. With mmap, nearly all of it would soon count as resident.
"""

import os
import threading
import weakref
from collections.abc import Iterable
from functools import lru_cache, partial
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

# Each read releases the GIL, and consecutive requests while typing have mostly the same tokens.
MAX_CACHED_ROWS = 4096


def _read_at_offset(file: BinaryIO, seek_lock: threading.Lock, size: int, offset: int) -> bytes:
    if hasattr(os, "pread"):
        return os.pread(file.fileno(), size, offset)
    with seek_lock:
        file.seek(offset)
        return file.read(size)


class EmbeddingTable:
    def __init__(self, rows_file: Path, scales_file: Path) -> None:
        header = np.load(rows_file, mmap_mode="r")
        self._data_offset, self._width = int(header.offset), int(header.shape[1])
        self._scales = np.load(scales_file)
        file = rows_file.open("rb", buffering=0)
        weakref.finalize(self, file.close)
        self._read_row = lru_cache(MAX_CACHED_ROWS)(
            partial(_read_at_offset, file, threading.Lock(), self._width)
        )

    def read_rows(self, texts: Iterable[NDArray[np.int64]]) -> list[list[bytes]]:
        """Return the rows for the token ids of each of `texts`. A repeated id is read once."""
        tokens = [ids.tolist() for ids in texts]
        rows = {
            i: self._read_row(self._data_offset + i * self._width) for i in set().union(*tokens)
        }
        return [[rows[i] for i in ids] for ids in tokens]

    def dequantize_rows(self, ids: NDArray[np.int64], data: Iterable[bytes]) -> NDArray[np.float32]:
        """Convert `data`, the int8 row for each of `ids`, to float vectors."""
        rows = np.frombuffer(b"".join(data), np.int8).reshape(*ids.shape, self._width)
        vectors: NDArray[np.float32] = rows * self._scales[ids][..., None]
        return vectors
