"""Loads py3langid's classifier from a memory-mapped copy of its tables.

py3langid decompresses 68 MB at every load, which takes longer than scoring a small file. The
decompressed tables are cached in `__pycache__` on the terms of Python's bytecode: written once if
the directory is writable, and removed with the package.
"""

from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import py3langid
from numpy.typing import NDArray
from py3langid.langid import MODEL_DIR, MODEL_FILE, LanguageIdentifier
from py3langid.modelio import load_model

from segscore.files import atomic_write

CACHE_FILE = Path(__file__).parent / "__pycache__" / f"py3langid-{py3langid.__version__}.npy"
# In the order that `load_model` returns them.
_TABLE_NAMES = ("likelihoods", "priors", "labels", "transitions", "state_rows", "state_features")


def _decompress_tables() -> NDArray[Any]:
    """Return the tables as the fields of one record, so that one file holds them all."""
    arrays = map(np.asarray, load_model(MODEL_DIR / MODEL_FILE))
    tables = dict(zip(_TABLE_NAMES, arrays, strict=True))
    fields = [(name, table.dtype, table.shape) for name, table in tables.items()]
    record = np.zeros((), np.dtype(fields, align=True))
    for name, table in tables.items():
        record[name] = table
    return record


def _load_tables() -> NDArray[Any]:
    with suppress(OSError, ValueError, EOFError):
        return np.asarray(np.load(CACHE_FILE, mmap_mode="r"))
    record = _decompress_tables()
    with suppress(OSError):
        CACHE_FILE.parent.mkdir(exist_ok=True)
        with atomic_write(CACHE_FILE) as file:
            np.save(file, record)
    return record


@cache
def load_classifier() -> Any:
    """Return a `LanguageIdentifier` whose scores are probabilities."""
    tables = _load_tables()
    return LanguageIdentifier(
        tables["likelihoods"],
        tables["priors"],
        tables["labels"].tolist(),
        # A memoryview is indexed several times faster than an array.
        tables["transitions"].data,
        tables["state_features"].data,
        norm_probs=True,
        tk_row=tables["state_rows"].data,
    )
