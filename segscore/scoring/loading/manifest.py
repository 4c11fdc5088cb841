"""The manifest of a model directory, `model.json`.

A trained directory holds the manifest and the trained weights. A bundle holds the
same two files and everything built from them, and loads without network access.
"""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from segscore.errors import ModelError
from segscore.files import atomic_write
from segscore.scoring.inference.predictions import TOKEN_OUTPUT_COUNT, TokenOutput
from segscore.scoring.loading.encoder import Encoder
from segscore.scoring.postprocessing.calibration import OutputCalibration
from segscore.versioned import decode_versioned_json

FORMAT_VERSION = 2
MANIFEST_FILE = "model.json"
TRAINED_FILE = "trained.safetensors"
# Only a bundle has this file.
CONTENTS_FILE = "bundle.json"
DEFAULT_EXPORTER = "bundle"


@dataclass(frozen=True)
class NetworkConfig:
    layers: int
    apart_layers: int
    rank: int
    head_width: int = 256
    heads: int = 12
    # Source and target together. Longer segments are split into several windows.
    window_tokens: int = 256

    @property
    def compared_layers(self) -> range:
        """The depths at which each token is compared with the tokens of the other side."""
        return range(2 - self.apart_layers % 2, self.apart_layers + 1, 2)

    @property
    def alignment_depths(self) -> list[int]:
        """`compared_layers` for a cross-encoder. The last depth gives the links."""
        return [round(self.layers * sixths / 6) for sixths in (2, 3, 4)]

    @property
    def output_depths(self) -> list[int]:
        """The depths whose states a cross-encoder's head reads."""
        return [round(self.layers * ninths / 9) for ninths in (7, 8, 9)]


@dataclass(frozen=True)
class SmallModelEntry:
    sha256: str
    licence: str
    # The digest of the model that it was fitted on.
    network: str


@dataclass(frozen=True)
class OutputShares:
    """The weight of a model's own network in each average with its base model's logits."""

    quality: float = 0.5
    hter: float = 0.5
    risk: float = 0.5
    error: float = 0.5
    major: float = 0.5
    # Of a token's category and kind.
    classes: float = 0.5

    @cached_property
    def arrays(self) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """The weights of the segment's columns, and those of a token's."""
        token = np.full(TOKEN_OUTPUT_COUNT, self.classes, np.float32)
        token[: len(TokenOutput)] = self.error, self.major
        return np.array([self.quality, self.hter, self.risk], np.float32), token


@dataclass(frozen=True)
class BaseModelEntry:
    """The model whose outputs are averaged with this one's: see `base_model`."""

    name: str
    digest: str
    shares: OutputShares


@dataclass(frozen=True)
class Manifest:
    # The version of the file that was read. `write` always stores FORMAT_VERSION.
    format_version: int = field(default=FORMAT_VERSION, kw_only=True)
    name: str
    encoder: Encoder
    shape: NetworkConfig
    calibration: OutputCalibration
    trained_sha256: str
    # The entry point that builds its bundle: "bundle" for our own network, or "neuraltqe".
    exporter: str = DEFAULT_EXPORTER
    small_models: Mapping[str, SmallModelEntry] = field(default_factory=dict)
    base: BaseModelEntry | None = None

    @cached_property
    def digest(self) -> str:
        """A hash of the network and its calibration, equal in format versions 1 and 2."""
        fields = asdict(self)
        del fields["format_version"], fields["small_models"]
        # `trained_sha256` already distinguishes the architectures.
        del fields["exporter"], fields["encoder"]["family"]
        if not self.base:
            del fields["base"]
        if not self.calibration.quality_correction:
            del fields["calibration"]["quality_correction"]
        return hashlib.sha256(json.dumps(fields, sort_keys=True).encode()).hexdigest()[:12]

    def read_trained_weights(self, directory: Path) -> bytes:
        """Return the content of TRAINED_FILE in `directory`, after verifying its SHA-256."""
        trained = (directory / TRAINED_FILE).read_bytes()
        if hashlib.sha256(trained).hexdigest() != self.trained_sha256:
            raise ModelError(
                f"{directory / TRAINED_FILE} is damaged: its SHA-256 is not the manifest's"
            )
        return trained

    def write(self, directory: Path) -> None:
        with atomic_write(directory / MANIFEST_FILE) as file:
            stored = asdict(replace(self, format_version=FORMAT_VERSION))
            file.write(json.dumps(stored, indent=2).encode() + b"\n")

    @classmethod
    def read(cls, directory: Path) -> Manifest:
        path = directory / MANIFEST_FILE
        if not path.is_file():
            raise ModelError(f"{directory} is not a model directory: it has no {MANIFEST_FILE}")
        return decode_versioned_json(path.read_bytes(), cls, name=path, max_version=FORMAT_VERSION)
