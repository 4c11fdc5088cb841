"""The configuration of a training run, read from a TOML file."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from segscore.errors import InputError
from segscore.scoring.loading.encoder import LABSE, TOKENIZER_FILE, WEIGHTS_FILE, Encoder
from segscore.scoring.loading.manifest import NetworkConfig, OutputShares

RECIPE_DIRECTORY = Path(__file__).parent.parent / "recipes"


XLM_R_LARGE = Encoder(
    "FacebookAI/xlm-roberta-large",
    "c23d21b0620b635a76227c604d44e43a9f0ee389",
    {
        WEIGHTS_FILE: "2dfa19f172412917cab174da04b46e2134811b723666965fd0aabd97caa6e23b",
        TOKENIZER_FILE: "a898ea75433890f6610f4e470b8ebeb0c21dce5c8dd61f892eb09eb5919d2e2c",
    },
    languages="",
    family="xlm-roberta",
)
# A teacher's tokenizer may split the student's rows into more tokens.
_TEACHER_WINDOW_TOKENS = 504


@dataclass(frozen=True)
class TeacherConfig:
    """A recipe's `tutor` table. Without a `model`, the other fields describe one to train."""

    # The datasets whose rows it labels; by default all of the recipe's.
    sets: Sequence[str] = ()
    model: str | None = None
    encoder: Encoder = XLM_R_LARGE
    layers: int = 20
    frozen_layers: int = 14
    heads: int = 16
    learning_rate: float = 5e-4
    batch_tokens: int = 1400

    def derive_recipe(self, student: Recipe) -> Recipe:
        shape = replace(
            student.shape,
            layers=self.layers,
            apart_layers=self.frozen_layers,
            heads=self.heads,
            window_tokens=_TEACHER_WINDOW_TOKENS,
        )
        settings = student.seed, self.learning_rate, self.batch_tokens
        return Recipe("teacher", shape, student.rows, self.encoder, *settings)


@dataclass(frozen=True)
class BaseConfig:
    """A recipe's `base` table: a model whose logits are averaged with the trained network's.

    The table's other keys are the fields of `shares`.
    """

    model: str
    shares: OutputShares


@dataclass(frozen=True)
class Recipe:
    """The keys of a recipe file. The optimiser is AdamW, with a short warm-up and linear decay."""

    # The start of the model's signature.
    name: str
    shape: NetworkConfig
    # The number of rows to sample from each dataset, divided evenly among its language pairs.
    rows: Mapping[str, int]
    encoder: Encoder = LABSE
    seed: int = 0
    learning_rate: float = 6e-4
    batch_tokens: int = 1200
    # The fraction of layer compute to prune. Without `tutor`, the starting model is the teacher.
    prune_share: float = 0.0
    # The starting model's weight in a final average of its parameters with the trained ones.
    start_share: float = 0.0
    tutor: TeacherConfig | None = None
    # Decay the learning rate and stop at this step. It may be set when a run is resumed.
    most_steps: int | None = None
    # Dev rows from each dataset for calibration; 7 times as many from MLQE-PE, the contrast items
    # and the critical errors.
    calibration_rows: int = 1000
    base: BaseConfig | None = None

    def __post_init__(self) -> None:
        if self.prune_share and self.encoder.family_config.first_position is None:
            raise ValueError(f"prune_share must be 0 for the family {self.encoder.family}")

    @classmethod
    def read(cls, name: str) -> Recipe:
        """Read the built-in recipe called `name`, or else the file at that path."""
        known = {path.stem: path for path in RECIPE_DIRECTORY.glob("*.toml")}
        path = known.get(name, Path(name))
        if not path.is_file():
            raise InputError(
                f"unknown recipe {name!r}: give a file or one of {', '.join(sorted(known))}"
            )
        try:
            stored = tomllib.loads(path.read_text("utf-8-sig"))
            stored["shape"] = NetworkConfig(**stored["shape"])
            stored["encoder"] = Encoder(**stored["encoder"]) if "encoder" in stored else LABSE
            if teacher := stored.get("tutor"):
                if "encoder" in teacher:
                    teacher["encoder"] = Encoder(**{"family": "xlm-roberta"} | teacher["encoder"])
                stored["tutor"] = TeacherConfig(**teacher)
            if base := stored.get("base"):
                stored["base"] = BaseConfig(base.pop("model"), OutputShares(**base))
            return cls(**stored)
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{path} is not a recipe: {error}") from error
