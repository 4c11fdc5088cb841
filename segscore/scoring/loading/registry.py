"""The names of the shipped models, and the resolution of `--model` to a directory."""

import os
from importlib import resources
from pathlib import Path

from segscore.errors import ModelError

# Must stay shipped: stored systems need it, and models of format version 1 its small models.
FIRST_RELEASE = "labse-qe"
# Each shipped model, and what it is for.
MODELS = {
    "accurate": "The default: finds the most errors of meaning",
    "fast": "For typing, and for very large files",
    FIRST_RELEASE: "The first release's model",
}
DEFAULT_MODEL, TYPING_MODEL = "accurate", "fast"

# The name of a shipped model, or a model directory.
ModelSpec = str | os.PathLike[str]


def get_shipped_directory(name: str) -> Path:
    return Path(str(resources.files("segscore_weights"))) / name


def is_shipped_name(model: ModelSpec | None) -> bool:
    """A path object, or a string such as "./labse-qe", always means a directory."""
    return isinstance(model, str) and model in MODELS


def get_chosen_model(model: ModelSpec | None) -> ModelSpec | None:
    """Return `model`, else the value of SEGSCORE_MODEL, else None."""
    return model or os.environ.get("SEGSCORE_MODEL") or None


def resolve_model_directory(model: ModelSpec | None = None) -> Path:
    """Return the directory of the chosen model, by default that of DEFAULT_MODEL."""
    model = get_chosen_model(model) or DEFAULT_MODEL
    if is_shipped_name(model):
        return get_shipped_directory(str(model))
    if not Path(model).exists():
        raise ModelError(f"no model {model}: name {', '.join(MODELS)} or a model directory")
    return Path(model)
