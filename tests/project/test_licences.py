import json
import tomllib
from pathlib import Path

from segscore.scoring.loading.manifest import MANIFEST_FILE, TRAINED_FILE, Manifest
from segscore.scoring.loading.registry import MODELS
from segscore.scoring.loading.small_models import SMALL_MODEL_FILES
from segscore.scoring.postprocessing.effort import EFFORT_FILE
from segscore_models.refitting import FITTERS

ROOT = Path(__file__).parents[2]
WEIGHTS = ROOT / "models" / "segscore_weights"
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
DECLARED_LICENCES = set(PROJECT["license"].split(" AND "))
CODE_LICENCE = "Apache-2.0"


def read_shipped_licences():
    """Return the licence of each small model's file, by path."""
    shared_path = WEIGHTS / EFFORT_FILE
    return {shared_path: json.loads(shared_path.read_bytes())["licence"]} | {
        WEIGHTS / model / SMALL_MODEL_FILES[name]: entry.licence
        for model in MODELS
        for name, entry in Manifest.read(WEIGHTS / model).small_models.items()
    }


def test_the_licence_expression_equals_the_manifests():
    assert {CODE_LICENCE, *read_shipped_licences().values()} == DECLARED_LICENCES
    assert {fitter.licence for fitter in FITTERS.values()} <= DECLARED_LICENCES


def test_every_shipped_small_model_states_a_licence():
    files = {path for path in WEIGHTS.rglob("*.*") if path.suffix not in (".py", ".pyc")}
    small_models = {path for path in files if path.name not in (MANIFEST_FILE, TRAINED_FILE)}
    assert small_models == read_shipped_licences().keys()


def test_each_licence_has_its_text():
    names = {path.stem for pattern in PROJECT["license-files"] for path in ROOT.glob(pattern)}
    assert names == {"LICENSE"} | DECLARED_LICENCES - {CODE_LICENCE}
