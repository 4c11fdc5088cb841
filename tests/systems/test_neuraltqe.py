import json
import subprocess
import sys

import numpy as np
import processes
import pytest
import torch
from safetensors.numpy import load
from tiny_model import ERROR_WORD

from segscore import Scorer
from segscore_client import Client
from segscore_models.metrics import compute_pearson
from segscore_models.systems import catalogue
from segscore_models.systems.feature_cache import FeatureCache
from segscore_models.systems.tqe_network import NeuralTQE
from segscore_models.systems.tqe_training import BatchLoader


@pytest.fixture(scope="module")
def trained(tiny, tables, tmp_path_factory):
    """Each variant's directory, trained on one ascending and one descending label."""
    directories = {}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SEGSCORE_CACHE", str(tmp_path_factory.mktemp("cache")))
        with Scorer(tiny / "model") as teacher:
            feature_cache = FeatureCache(None, lambda: teacher, tiny / "model")
            for name in ("neuraltqe", "neuraltqe-no-attention"):
                directories[name] = tmp_path_factory.mktemp(name)
                config = catalogue.get_system_config(name)
                catalogue.train_system(
                    config, tables["train"], feature_cache, 0, lambda *_: None
                ).write(directories[name])
        yield directories


@pytest.mark.parametrize("name", ["neuraltqe", "neuraltqe-no-attention"])
def test_it_learns_every_label_and_onnx_agrees_with_torch(trained, tables, name):
    system, test = catalogue.read_system(trained[name], Scorer), tables["test"]
    predicted = system.predict(test)
    assert min(compute_pearson(predicted[label], gold) for label, gold in test.labels.items()) > 0.8

    weights, data = load(system.trained), BatchLoader(system.vocabulary.tokenize_pairs(test))
    weights["words"] = weights["words"][weights["words.ids"].searchsorted(data.vocabulary)]
    network = NeuralTQE(torch.tensor(weights["words"]), 2, name == "neuraltqe")
    network.load_state_dict({key: torch.tensor(weights[key]) for key in network.state_dict()})
    in_torch = torch.cat([output.labels for output in data.predict_rows(network, np.arange(40))])
    np.testing.assert_allclose(np.column_stack(list(predicted.values())), in_torch, atol=1e-4)


def test_the_daemon_serves_it_with_its_attention_as_highlights(trained, tables):
    test = tables["test"]
    with (
        processes.Daemon("--model", trained["neuraltqe"]) as daemon,
        Client(daemon.address) as client,
    ):
        results = client.score(test.segments, attention=True)
    assert results[0].model.startswith("neuraltqe:")
    assert compute_pearson([r.score for r in results], test.labels["mark"]) > 0.7
    assert compute_pearson([r.hter for r in results], test.labels["hter"]) > 0.7
    marked = [(r, h) for r in results for h in r.highlights if h.category == "mistranslation"]
    assert marked and all((h.side, h.severity) == ("target", "minor") for _, h in marked)
    assert np.mean([ERROR_WORD in r.target for r, _ in marked]) > 0.9
    weights = [word.weight for word in results[0].attention if word.side == "target"]
    assert sum(weights) == pytest.approx(1, abs=0.01) and len(set(weights)) > 1
    with Scorer(trained["neuraltqe"]) as scorer:
        assert [scorer.score([s], attention=True)[0] for s in test.segments] == results


def test_it_scores_long_text_and_embeds_without_torch(trained):
    script = (
        "import json, sys, segscore; scorer = segscore.Scorer(sys.argv[1]);"
        "(result,) = scorer.score([('sun moon. ' * 200, 'sol xyzzy. ' * 200)]);"
        "norms = (scorer.embed(['sol', '']) ** 2).sum(axis=1).tolist();"
        "kinds = [h.category for h in result.highlights];"
        "print(json.dumps([result.score, kinds, norms, 'torch' in sys.modules]))"
    )
    command = [sys.executable, "-c", script, trained["neuraltqe-no-attention"]]
    score, kinds, norms, has_torch = json.loads(subprocess.check_output(command))
    assert 0 < score < 100 and "mistranslation" not in kinds and not has_torch
    assert norms == pytest.approx([1, 0])
