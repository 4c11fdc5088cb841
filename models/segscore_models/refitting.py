"""Fit a model's effort, grader, ranker and difficulty models."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, Protocol

from segscore.engine import Engine
from segscore.errors import InputError
from segscore.scoring.loading.manifest import CONTENTS_FILE
from segscore.scoring.loading.small_models import write_small_model
from segscore_models.difficulty import fit as difficulty
from segscore_models.effort import fit as effort
from segscore_models.grading.fit import fit_grader
from segscore_models.ranking import fit as ranking


class _Serializable(Protocol):
    def to_bytes(self) -> bytes: ...


class _Fitter(NamedTuple):
    fit: Callable[[Engine, Path], _Serializable]
    data_directories: tuple[str, ...]
    # An SPDX identifier, which `license` in pyproject.toml must include.
    licence: str


FITTERS = {
    "effort": _Fitter(
        effort.fit_target_effort, ("iwslt19-pe", "ufal-pe", "stanford-pe"), effort.LICENCE
    ),
    "grader": _Fitter(fit_grader, ("htqe-yuan", "ntrex"), "GPL-3.0-only"),
    "ranker": _Fitter(ranking.fit_ranker, ("wmt12-rank",), "Apache-2.0"),
    "difficulty": _Fitter(
        difficulty.fit_difficulty_head,
        ("bio-mqm", "google-mqm", "wmt23-qe", "wmt24-esa", "more-ratings"),
        "Apache-2.0",
    ),
}


def list_fittable_models(model_directory: Path, data_directory: Path) -> list[str]:
    """Return the names of the small models whose datasets are in `data_directory`.

    Raise `InputError` if there are none, or if `model_directory` is an exported bundle.
    """
    if (model_directory / CONTENTS_FILE).exists():
        raise InputError(
            f"{model_directory} is an exported bundle: refit its model, and export again"
        )
    names = [
        name
        for name, fitter in FITTERS.items()
        if all((data_directory / subdirectory).is_dir() for subdirectory in fitter.data_directories)
    ]
    if not names:
        required = "; ".join(f"{n}: {', '.join(f.data_directories)}" for n, f in FITTERS.items())
        raise InputError(
            f"{data_directory} has the datasets for none of the small models ({required})"
        )
    return names


def refit_small_model(
    name: str, engine: Engine, model_directory: Path, data_directory: Path
) -> None:
    """Fit the small model `name`, a key of FITTERS, and store it in `model_directory`.

    `engine` must have loaded the model in `model_directory`.
    """
    fitter = FITTERS[name]
    content = fitter.fit(engine, data_directory).to_bytes()
    write_small_model(model_directory, name, content, fitter.licence)
