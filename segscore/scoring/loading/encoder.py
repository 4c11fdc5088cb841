"""Downloads a pretrained encoder, verifies its hashes and reads its weights."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from segscore.errors import ModelError
from segscore.scoring.loading import downloads
from segscore.scoring.loading.relative_positions import QUERY_DIVISOR, compute_position_tables

WEIGHTS_FILE = "model.safetensors"
TOKENIZER_FILE = "tokenizer.json"

Weights = dict[str, NDArray[np.float32]]

_EMBEDDING_TENSOR = "embeddings.word_embeddings.weight"
_CHECKPOINT_NAMES = {
    "qkv": ("attention.self.query", "attention.self.key", "attention.self.value"),
    "out": ("attention.output.dense",),
    "attention_norm": ("attention.output.LayerNorm",),
    "expand": ("intermediate.dense",),
    "contract": ("output.dense",),
    "output_norm": ("output.LayerNorm",),
}
_DEBERTA_NAMES = _CHECKPOINT_NAMES | {"qkv": tuple(f"{n}_proj" for n in _CHECKPOINT_NAMES["qkv"])}


@dataclass(frozen=True)
class EncoderFamily:
    """What differs between encoders that share BERT's layers and weight names."""

    # Before and after the target, then before and after the source.
    special_tokens: tuple[str, str, str, str]
    unknown_token: str
    # The row of the position table that the first token uses. None: positions are relative.
    first_position: int | None
    norm_epsilon: float
    # True: a SentencePiece tokenizer, and every layer reads both sides as one sequence.
    # False: a WordPiece tokenizer, and the lower layers read each side alone.
    is_cross_encoder: bool


ENCODER_FAMILIES = {
    "bert": EncoderFamily(("[CLS]", "[SEP]", "[CLS]", "[SEP]"), "[UNK]", 0, 1e-12, False),
    "xlm-roberta": EncoderFamily(("<s>", "</s>", "</s>", "</s>"), "<unk>", 2, 1e-5, True),
    "deberta": EncoderFamily(("[CLS]", "[SEP]", "[SEP]", "[SEP]"), "[UNK]", None, 1e-7, True),
}


@dataclass(frozen=True)
class Encoder:
    """A pretrained encoder: its name on Hugging Face, or a directory that holds its files."""

    name: str
    revision: str
    sha256: Mapping[str, str] = field(hash=False)
    # The languages that it was pretrained on, separated by spaces.
    languages: str
    # A key of ENCODER_FAMILIES.
    family: str = "bert"

    def __post_init__(self) -> None:
        if self.family not in ENCODER_FAMILIES:
            raise ValueError(
                f"family is {self.family!r}, but must be one of {', '.join(ENCODER_FAMILIES)}"
            )

    @property
    def family_config(self) -> EncoderFamily:
        return ENCODER_FAMILIES[self.family]

    def list_hub_files(self) -> list[downloads.HubFile]:
        """Return the files that come from Hugging Face: none for an encoder in a directory."""
        filenames = () if Path(self.name).is_absolute() else (TOKENIZER_FILE, WEIGHTS_FILE)
        return [downloads.HubFile(self.name, self.revision, n, self.sha256[n]) for n in filenames]

    def fetch_file(self, filename: str) -> Path:
        """Return the verified path of `filename`. A missing or corrupt copy is downloaded."""
        for file in self.list_hub_files():
            if file.filename == filename:
                return downloads.fetch_file(file)
        path = Path(self.name, filename)
        if not downloads.has_sha256(path, self.sha256[filename]):
            raise ModelError(
                f"{path} is missing, or lacks the SHA-256 that the model requires: "
                f"{self.sha256[filename]}"
            )
        return path

    def read_weights(self, layers: int) -> Weights:
        """Return the embeddings and the first `layers` layers, under this package's names."""
        from safetensors import safe_open

        with safe_open(self.fetch_file(WEIGHTS_FILE), "np") as file:
            # A checkpoint with a task head nests the encoder, as in "roberta.embeddings".
            names = file.keys()
            prefix = next(
                n.removesuffix(_EMBEDDING_TENSOR) for n in names if n.endswith(_EMBEDDING_TENSOR)
            )

            def read_tensor(name: str) -> NDArray[np.float32]:
                return np.asarray(file.get_tensor(prefix + name), np.float32)

            first_position = self.family_config.first_position
            names_by_part = _DEBERTA_NAMES if first_position is None else _CHECKPOINT_NAMES
            weights = {"words": read_tensor(_EMBEDDING_TENSOR)}
            for kind in ("weight", "bias"):
                weights[f"embedding_norm.{kind}"] = read_tensor(f"embeddings.LayerNorm.{kind}")
                for i in range(layers):
                    for own_name, checkpoint_names in names_by_part.items():
                        parts = [
                            read_tensor(f"encoder.layer.{i}.{name}.{kind}")
                            for name in checkpoint_names
                        ]
                        weights[f"layers.{i}.{own_name}.{kind}"] = np.concatenate(parts)
            if first_position is None:
                self._add_relative_positions(weights, layers, read_tensor)
            else:
                # Both sides use token type 0.
                weights["positions"] = (
                    read_tensor("embeddings.position_embeddings.weight")[first_position:]
                    + read_tensor("embeddings.token_type_embeddings.weight")[0]
                )
        return weights

    def _add_relative_positions(
        self, weights: Weights, layers: int, read_tensor: Callable[[str], NDArray[np.float32]]
    ) -> None:
        """Add each layer's position tables, and scale its queries for standard attention."""
        rows = read_tensor("encoder.rel_embeddings.weight")
        deviations = np.sqrt(rows.var(axis=1, keepdims=True) + self.family_config.norm_epsilon)
        rows = (rows - rows.mean(axis=1, keepdims=True)) / deviations
        rows = rows * read_tensor("encoder.LayerNorm.weight") + read_tensor(
            "encoder.LayerNorm.bias"
        )
        for layer in (f"layers.{i}" for i in range(layers)):
            qkv = weights[f"{layer}.qkv.weight"], weights[f"{layer}.qkv.bias"]
            for tensor in qkv:
                tensor[: len(tensor) // 3] /= QUERY_DIVISOR
            tables = compute_position_tables(rows, *qkv)
            weights[f"{layer}.position_keys"], weights[f"{layer}.position_queries"] = tables


LABSE = Encoder(
    "sentence-transformers/LaBSE",
    "836121a0533e5664b21c7aacc5d22951f2b8b25b",
    {
        WEIGHTS_FILE: "77d8e1f2dbab6eb5d3c261ce9d3dbf1e3c69e02938c95f934f94f42c22dfa31f",
        TOKENIZER_FILE: "d09046654dc5151fc313613f16768b6ecc1e5e3bddbc9c8aca209a5f23fe3cd3",
    },
    "af am ar as az be bg bn bo bs ca ceb co cs cy da de el en eo es et eu fa fi fil fr fy ga gd "
    "gl gu ha haw he hi hmn hr ht hu hy id ig is it ja jv ka kk km kn ko ku ky la lb lo lt lv mg "
    "mi mk ml mn mr ms mt my nb ne nl no ny or pa pl pt ro ru rw si sk sl sm sn so sq sr st su sv "
    "sw ta te tg th tk tr tt ug uk ur uz vi wo xh yi yo zh zu",
)
