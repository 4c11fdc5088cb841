"""A random forest trained on a user's own terms, and its serialization."""

import json
from dataclasses import dataclass
from typing import Self

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from segscore.errors import InputError
from segscore.terms.candidates import Floats
from segscore.trees import TreeEnsemble
from segscore.versioned import decode_versioned_json

VERSION = 1
_KIND = "segscore term forest"


@dataclass(frozen=True)
class _ForestMetadata:
    kind: str
    features: tuple[str, ...]
    threshold: float


@dataclass(frozen=True)
class Forest:
    trees: TreeEnsemble
    features: tuple[str, ...]
    # The minimum fraction of votes for a term.
    threshold: float

    def predict_termhood(self, values: dict[str, Floats]) -> Floats:
        """Return scores from 0 to 1 for the statistics `values`, with 0.5 at `threshold`."""
        if not values.keys() >= set(self.features):
            raise InputError("the forest needs statistics that this release lacks: train it again")
        votes = self.trees.predict(np.stack([values[name] for name in self.features], axis=1))
        return np.interp(votes, [0, self.threshold, 1], [0, 0.5, 1])

    def to_bytes(self) -> bytes:
        metadata = {"kind": _KIND, "version": VERSION}
        metadata |= {"features": self.features, "threshold": self.threshold}
        # In a tensor, because safetensors gives its own metadata back only from a path.
        encoded = np.frombuffer(json.dumps(metadata).encode(), np.uint8)
        return safetensors.numpy.save({"about": encoded, **self.trees.to_arrays()})

    @classmethod
    def from_bytes(cls, content: bytes, name: str = "the forest") -> Self:
        try:
            arrays = safetensors.numpy.load(content)
            metadata = decode_versioned_json(
                arrays["about"].tobytes(),
                _ForestMetadata,
                name=name,
                max_version=VERSION,
                version_key="version",
                error_type=InputError,
                remedy="train it again with `segscore terms --learn`",
            )
            if metadata.kind == _KIND and 0 < metadata.threshold < 1:
                trees = TreeEnsemble.from_arrays(arrays, len(metadata.features))
                return cls(trees, metadata.features, metadata.threshold)
        except SafetensorError, KeyError, TypeError, ValueError:
            pass
        raise InputError(f"{name} is damaged, or was not made by `segscore terms --learn`")
