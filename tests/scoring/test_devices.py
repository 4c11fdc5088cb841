import os
import subprocess
from contextvars import copy_context
from dataclasses import replace
from types import ModuleType

import numpy as np
import onnx
import pytest
from processes import COMMAND

from segscore import InputError, ModelError, Scorer
from segscore.documents import Document
from segscore.scoring.inference import cuda, runtime
from segscore.scoring.loading import bundles
from segscore.scoring.loading.registry import resolve_model_directory
from segscore.scoring.request_context import REQUEST_CONTEXT, RequestContext

CPU, CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"


def test_the_gpu_graph_agrees_with_the_cpu_graph(scorer, example, monkeypatch):
    monkeypatch.setitem(runtime._PROVIDERS, "cuda", CPU)
    monkeypatch.setattr(runtime, "prepare_cuda", lambda *_: None)
    pairs = [(s.source, s.target) for s in Document(example).segments() if s.target]
    # Two of one length, which share a batch, and one that is split into windows.
    pairs += [
        ("Door 1", "Tür 1"),
        ("Door 2", "Tür 3"),
        ("The door is open. " * 30, "Tür zu. " * 50),
    ]
    with Scorer(device="cuda") as float16_scorer:
        assert (float16_scorer.info().device, "|cuda|" in float16_scorer.info().signature) == (
            "cuda",
            True,
        )
        predictions = [engine.create_runner().predict(pairs) for engine in (scorer, float16_scorer)]
        vectors = [engine.embed([pairs[0][0]])[0] for engine in (scorer, float16_scorer)]
    segments = [np.array([p[0] for r in side for p in r.windows]) for side in predictions]
    np.testing.assert_allclose(*segments, atol=0.4)
    assert np.abs(segments[0] - segments[1]).mean() < 0.1
    tokens = [np.concatenate([r.target.logits for r in side]).ravel() for side in predictions]
    assert np.corrcoef(*tokens)[0, 1] > 0.99
    assert vectors[0] @ vectors[1] > 0.995


@pytest.fixture
def simulate_gpu(monkeypatch, tmp_path):
    """Simulate an installed onnxruntime-gpu, with a driver and libraries that work by default."""

    def configure(providers, driver_error=None, preload_output=""):
        (tmp_path / "capi").mkdir()
        (tmp_path / "capi" / "libonnxruntime_providers_cuda.so").touch()
        module = ModuleType("onnxruntime")
        module.__path__ = [str(tmp_path)]
        module.get_available_providers = lambda: providers
        module.preload_dlls = lambda: print(preload_output)
        monkeypatch.setattr(runtime, "onnxruntime", module)
        monkeypatch.setattr(cuda, "_find_driver_error", lambda: driver_error)

    return configure


@pytest.mark.parametrize(
    ("state", "cause"),
    [
        (([CPU],), "onnxruntime has overwritten onnxruntime-gpu"),
        (([CUDA, CPU], "no NVIDIA driver"), "no NVIDIA driver"),
        (([CUDA, CPU], None, "Failed to load libcublas.so.13"), "libcublas.so.13"),
    ],
)
def test_a_fallback_from_an_installed_gpu_package_names_its_cause(
    simulate_gpu, caplog, capsys, state, cause
):
    simulate_gpu(*state)
    assert runtime.list_candidate_devices("auto") == ["cpu"]
    assert cause in caplog.text
    with pytest.raises(ModelError, match=cause):
        runtime.list_candidate_devices("cuda")
    assert capsys.readouterr().out == ""


def test_auto_is_silent_without_a_gpu_package(caplog):
    if cuda.has_gpu_package(runtime.onnxruntime):
        pytest.skip("onnxruntime-gpu is installed")
    assert (runtime.list_candidate_devices("auto"), caplog.text) == (["cpu"], "")


@pytest.mark.parametrize(
    ("providers", "device", "expected"),
    [
        ([CPU], "auto", ["cpu"]),
        ([CUDA, CPU], "auto", ["cuda", "cpu"]),
        ([CUDA, CPU], "cpu", ["cpu"]),
        ([CUDA, CPU], "cuda", ["cuda"]),
        # Azure's provider would send the input elsewhere.
        (["AzureExecutionProvider", "TensorrtExecutionProvider", CPU], "auto", ["cpu"]),
        ([CPU], "cuda", ModelError),
        ([CPU], "tpu", InputError),
    ],
)
def test_which_devices_are_tried(simulate_gpu, providers, device, expected):
    simulate_gpu(providers)
    if isinstance(expected, list):
        assert runtime.list_candidate_devices(device) == expected
    else:
        with pytest.raises(expected):
            runtime.list_candidate_devices(device)


@pytest.mark.filterwarnings("ignore:Specified provider")
def test_only_auto_falls_back_from_a_gpu_that_does_not_work(tiny, cache):
    if runtime.list_candidate_devices("auto") != ["cpu"]:
        pytest.skip("this machine has CUDA")
    bundle = bundles.ensure_bundle(tiny / "model")
    assert runtime.OnnxRuntime(bundle, ["cuda", "cpu"], 1).device == "cpu"
    with pytest.raises(ModelError, match="CUDA is not available"):
        runtime.OnnxRuntime(bundle, ["cuda"], 1)


def test_scoring_starts_no_telemetry(scorer, example, tmp_path):
    """onnxruntime's telemetry would store an identifier in the home directory."""
    bundle = bundles.get_bundle_path(resolve_model_directory())
    environment = {"HOME": str(tmp_path), "PATH": os.environ["PATH"], "SEGSCORE_MODEL": str(bundle)}
    command = [*COMMAND, "score", example, "--no-cache"]
    subprocess.run(command, env=environment, check=True, capture_output=True)
    assert list(tmp_path.iterdir()) == []


def test_shrinking_the_arena_changes_no_result(scorer, example, monkeypatch):
    expected = list(scorer.score_document(example, attention=True))
    monkeypatch.setattr(runtime, "_SHRINK_SECONDS", 0)
    assert list(scorer.score_document(example, attention=True)) == expected


@pytest.mark.parametrize("threads", [1, 2])
def test_only_a_single_urgent_batch_gets_two_threads_and_its_result_is_the_same(
    threads, monkeypatch
):
    opened, real = [], runtime._open_session
    monkeypatch.setattr(runtime, "_open_session", lambda *a, **k: opened.append(k) or real(*a, **k))
    pairs = [
        (f"The door {'is open and ' * n}shut.", f"Die Tür {'ist auf ' * n}.") for n in range(40)
    ]
    typing = copy_context()
    typing.run(REQUEST_CONTEXT.set, RequestContext(urgent=True))
    with Scorer(device="cpu", threads=threads) as engine:
        expected = engine.score(pairs, attention=True)
        assert len(opened) == 1
        typed = [typing.run(engine.score, [pair], attention=True)[0] for pair in pairs]
    assert opened[1:] == [{"threads": 2}] * (threads - 1)
    assert [replace(r, id="") for r in typed] == [replace(r, id="") for r in expected]


def test_no_pair_of_products_can_saturate_without_vnni(scorer):
    graph = onnx.load(
        bundles.get_bundle_path(resolve_model_directory()) / bundles.GRAPH_FILES["cpu"]
    )
    weights = [onnx.numpy_helper.to_array(constant) for constant in graph.graph.initializer]
    sums = [w[::2].astype(int) + w[1::2] for w in weights if w.dtype == np.int8]
    assert 255 * max(np.abs(pairs).max() for pairs in sums) < 2**15


def test_the_fastest_products_are_exact_on_this_processor(scorer, example, monkeypatch):
    def create_exact_options(options=runtime.onnxruntime.SessionOptions):
        chosen = options()
        chosen.add_session_config_entry("session.x64quantprecision", "1")
        return chosen

    monkeypatch.setattr(runtime.onnxruntime, "SessionOptions", create_exact_options)
    with Scorer() as slower:
        scores = [[r.score for r in engine.score_document(example)] for engine in (slower, scorer)]
    assert scores[0] == pytest.approx(scores[1], abs=0.1)
