import json
import os
from pathlib import Path

import processes
import pytest
from filelock import FileLock
from tiny_model import write_data, write_encoder, write_recipe

import segscore

ROOT = Path(__file__).parent.parent
# These start first, so that no worker is left alone with one at the end.
SLOWEST_MODULES = (
    *("test_round_trip", "test_training", "test_editor_page", "test_editor_tools", "test_load"),
    *("test_distillation", "test_cluster", "test_omegat", "test_bundles", "test_adapting"),
)
# OpenMP's idle threads otherwise spin on the cores that the other workers need.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
os.environ["SEGSCORE_NO_CACHE"] = "1"
# The default model is four times slower. test_accurate.py runs it through each interface.
os.environ["SEGSCORE_MODEL"] = "fast"


def pytest_configure(config):
    # pytest-xdist would otherwise sort the modules by their number of tests.
    config.option.loadscopereorder = False


def pytest_collection_modifyitems(items):
    ranks = {name: rank for rank, name in enumerate(SLOWEST_MODULES)}
    items.sort(key=lambda item: ranks.get(item.path.stem, len(ranks)))


@pytest.fixture(scope="session", autouse=True)
def state_directory(tmp_path_factory):
    """Keeps the digests of the tests' outputs out of the user's state directory."""
    os.environ["XDG_STATE_HOME"] = str(tmp_path_factory.mktemp("state"))


@pytest.fixture(scope="session")
def shared():
    """The directory of public data and real CAT files, which is not part of the project."""
    directory = Path(os.environ.get("SEGSCORE_SHARED") or ROOT.parent / "shared").resolve()
    if not directory.is_dir():
        pytest.skip(f"no public data in {directory}: set SEGSCORE_SHARED")
    return directory


@pytest.fixture(scope="session")
def scorer():
    """The model `fast`. The first run on a machine downloads its encoder."""
    with segscore.Scorer() as scorer:
        yield scorer


@pytest.fixture(scope="session")
def daemon(scorer):
    with processes.Daemon() as daemon:
        yield daemon


@pytest.fixture(scope="session")
def example():
    return ROOT / "examples" / "kettle.de.xliff"


@pytest.fixture(scope="session")
def train_tiny_model(tmp_path_factory):
    """Trains a model of an encoder family once for all of pytest-xdist's workers."""
    root = tmp_path_factory.getbasetemp()
    root = root.parent if "PYTEST_XDIST_WORKER" in os.environ else root

    def train_model(family, extra_tables=""):
        directory = root / f"tiny-{family}"
        with FileLock(root / f"tiny-{family}.lock"):
            if not (directory / "model" / "model.json").exists():
                directory.mkdir()
                write_data(directory / "data")
                write_encoder(directory / "encoder", family)
                write_recipe(directory / "recipe.toml", directory / "encoder", family, extra_tables)
                arguments = "--data", directory / "data", "--recipe", directory / "recipe.toml"
                trained = processes.run_segscore(
                    "train", *arguments, "-o", directory / "model", "--device", "cpu"
                )
                assert trained.returncode == 0, trained.stderr
        return directory

    return train_model


@pytest.fixture(scope="session")
def tiny(train_tiny_model):
    """A tiny encoder, its data and recipe, and the model that `train` made of them."""
    return train_tiny_model("bert")


@pytest.fixture(scope="session")
def tiny_cross_encoder(train_tiny_model):
    """Like `tiny`, for the XLM-R family, whose tokenizer splits each word in two."""
    return train_tiny_model("xlm-roberta")


@pytest.fixture(scope="session")
def tiny_ensemble(tiny, train_tiny_model):
    """Like `tiny_cross_encoder`, for the DeBERTa family, with `tiny` as its base model."""
    base = f"[base]\nmodel = {json.dumps(str(tiny / 'model'))}\nhter = 0.25"
    return train_tiny_model("deberta", base)


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """An empty cache of bundles, for this process and its children."""
    monkeypatch.setenv("SEGSCORE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"
