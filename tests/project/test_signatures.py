"""Public signatures resolve at run time, as IDEs and documentation tools require."""

import inspect
import subprocess
import sys
from importlib import import_module
from typing import get_type_hints

import numpy as np
import pytest
from numpy.typing import NDArray

from segscore.engine import Embeddings

# The modules that the manual imports from.
PUBLIC_MODULES = [
    "segscore",
    "segscore.checks",
    "segscore.checks.glossary",
    "segscore.cluster",
    "segscore.documents",
    "segscore.engine",
    "segscore.files",
    "segscore.grading",
    "segscore.overwriting",
    "segscore.planning.calibrating",
    "segscore.planning.profiles",
    "segscore.planning.quoting",
    "segscore.planning.routing",
    "segscore.ranking",
    "segscore.segments",
    "segscore.terms",
    "segscore_client",
    "segscore_exporters.annotate",
    "segscore_exporters.quotes",
    "segscore_models.adapting",
    "segscore_models.features",
]


def is_project_callable(value):
    is_callable = inspect.isfunction(value) or inspect.ismethod(value) or inspect.isclass(value)
    return is_callable and (getattr(value, "__module__", None) or "").startswith("segscore")


def iter_public_callables(module):
    names = getattr(module, "__all__", [name for name in vars(module) if name[0] != "_"])
    for value in filter(is_project_callable, (getattr(module, name) for name in names)):
        yield value
        for name, member in inspect.getmembers(value) if inspect.isclass(value) else ():
            if (name[0] != "_" or name.endswith("__")) and is_project_callable(member):
                yield member


@pytest.mark.parametrize("module_name", PUBLIC_MODULES)
def test_public_signatures_resolve(module_name):
    callables = list(iter_public_callables(import_module(module_name)))
    assert callables
    failures = []
    for value in callables:
        try:
            get_type_hints(value)
            # An exception class inherits a built-in constructor, which has no signature.
            if not (inspect.isclass(value) and issubclass(value, Exception)):
                inspect.signature(value)
        except NameError as error:
            failures.append(f"{value.__module__}.{value.__qualname__}: {error}")
    assert not failures


def test_the_lazy_embeddings_alias_evaluates():
    assert Embeddings.__value__ == NDArray[np.float32]


def test_importing_the_package_and_the_engine_loads_no_heavy_library():
    script = "import sys, segscore, segscore.engine; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert not loaded & {"babel", "grpc", "lxml", "msgspec", "numpy", "onnxruntime", "regex"}
