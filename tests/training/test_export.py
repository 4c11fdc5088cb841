"""The ONNX graph against torch, tensor by tensor, for each encoder family."""

import numpy as np
import pytest

from segscore.scoring.inference import runtime
from segscore.scoring.loading import bundles
from segscore.scoring.tokenization.tokenizer import load_tokenizer
from segscore_models.data import datasets
from segscore_models.training.torch_runtime import TorchRuntime, load_network

# The largest mean error of each graph, as a fraction of the output's standard deviation.
TOLERANCES = {"cpu": 0.05, "cuda": 0.02}


@pytest.mark.parametrize("device", TOLERANCES)
@pytest.mark.parametrize("fixture", ["tiny", "tiny_cross_encoder", "tiny_ensemble"])
def test_each_output_tensor_agrees_with_torch(request, tiny, fixture, device, cache, monkeypatch):
    monkeypatch.setitem(runtime._PROVIDERS, "cuda", "CPUExecutionProvider")
    monkeypatch.setattr("torch.cpu._is_avx512_bf16_supported", lambda: False)
    directory = request.getfixturevalue(fixture) / "model"
    manifest, network = load_network(directory, "cpu")
    tokenizer = load_tokenizer(manifest.encoder)
    examples = datasets.load_dataset(tiny / "data", "mlqe-pe", "test")[:40]
    pairs = [tokenizer.build_pair(*tokenizer.tokenize_texts(example.texts)) for example in examples]

    def compute_outputs(backend):
        outputs = [wait() for wait in backend.submit_pairs(pairs)]
        tensors = {"segment": np.stack([output.segment for output in outputs])}
        tensors["target_sum"] = backend.compute_target_sums(pairs)
        for name in ("token", "attention", "similarity", "links"):
            rows = zip(outputs, pairs, strict=True)
            tensors[name] = np.concatenate([getattr(o, name)[pair.is_text] for o, pair in rows])
        if manifest.encoder.family_config.first_position is None:
            # Without absolute positions, the repeats of a token are almost tied.
            rows = zip(outputs, pairs, strict=True)
            tensors["links"] = np.concatenate([p.ids[o.links][p.is_text] for o, p in rows])
        backend.close()
        return tensors

    expected = compute_outputs(TorchRuntime(network))
    actual = compute_outputs(runtime.OnnxRuntime(bundles.ensure_bundle(directory), [device], 1))
    assert (actual.pop("links") == expected.pop("links")).mean() > 0.9
    for name, tensor in expected.items():
        assert np.abs(actual[name] - tensor).mean() < TOLERANCES[device] * tensor.std(), name
