"""A model of two networks: its own, and that of its base model."""

import shutil
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from processes import run_segscore
from tiny_model import ERROR_WORD

from segscore import ModelError, Scorer
from segscore.scoring.inference import ensemble
from segscore.scoring.inference.predictions import TokenOutput
from segscore.scoring.inference.runtime import BatcherPool
from segscore.scoring.loading.base_model import BASE_DIRECTORY, copy_network, locate_base_model
from segscore.scoring.loading.bundles import export_bundle, get_bundle_path
from segscore.scoring.loading.cleaning import list_removable_directories
from segscore.scoring.loading.manifest import CONTENTS_FILE, Manifest
from segscore.scoring.loading.registry import resolve_model_directory

SOURCE, TARGET = "sun moon tree river stone.", f"sol luna {ERROR_WORD} rivus saxum."


def predict_pair(directory, source=SOURCE, target=TARGET):
    with Scorer(directory, threads=1) as scorer:
        return scorer.create_runner().predict([(source, target)])[0]


def test_logits_are_averaged_by_their_shares_on_the_base_tokens(tiny, tiny_ensemble, tmp_path):
    copy_network(tiny_ensemble / "model", tmp_path)
    replace(Manifest.read(tmp_path), base=None).write(tmp_path)
    base, own, both = map(predict_pair, (tiny / "model", tmp_path, tiny_ensemble / "model"))
    logits = [np.array(prediction.windows[0][0]) for prediction in (base, own, both)]
    shares = np.array([0.5, 0.25, 0.5])
    assert logits[2] == pytest.approx((1 - shares) * logits[0] + shares * logits[1], abs=1e-5)
    # The second tokenizer splits "sol luna xyzzy rivus saxum." as "so l lu na xy zzy ri vus ...".
    expected = (base.target.logits + own.target.logits[[0, 2, 5, 7, 9, 10]]) / 2
    assert both.target.logits == pytest.approx(expected, abs=1e-5)
    assert (both.target.links == base.target.links).all()


def test_an_error_is_found_in_any_window_of_a_long_segment(tiny_ensemble):
    correct = TARGET.replace(ERROR_WORD, "arbor")
    target = " ".join([correct] * 9 + [TARGET] + [correct] * 2)
    prediction = predict_pair(tiny_ensemble / "model", " ".join([SOURCE] * 12), target)
    assert len(prediction.windows) > 2
    is_error = prediction.target.logits[:, TokenOutput.ERROR] > 0
    assert prediction.target.tokens.starts[is_error].tolist() == [target.index(ERROR_WORD)]


def test_a_window_too_long_for_the_second_network_keeps_the_base_output(
    tiny, tiny_ensemble, monkeypatch
):
    monkeypatch.setattr(ensemble, "MAX_TOKENS", 20)
    assert predict_pair(tiny_ensemble / "model").windows == predict_pair(tiny / "model").windows


def test_an_export_and_its_own_export_need_no_other_bundle(tiny_ensemble, tmp_path, cache):
    expected = predict_pair(tiny_ensemble / "model").windows
    export_bundle(tiny_ensemble / "model", tmp_path / "first")
    shutil.rmtree(cache)
    export_bundle(tmp_path / "first", tmp_path / "second")
    assert predict_pair(tmp_path / "second").windows == expected
    assert not cache.exists()


def test_show_names_a_missing_file_of_the_base_bundle(tiny_ensemble, tmp_path):
    export_bundle(tiny_ensemble / "model", tmp_path)
    (tmp_path / BASE_DIRECTORY / "int8.onnx").unlink()
    assert (
        "base (int8.onnx is missing)" in run_segscore("model", "show", "--model", tmp_path).stdout
    )


def test_only_a_model_that_is_not_exported_may_leave_out_a_shipped_base_model(tmp_path):
    copy_network(resolve_model_directory("accurate"), tmp_path)
    assert locate_base_model(tmp_path) == resolve_model_directory("fast")
    (tmp_path / CONTENTS_FILE).touch()
    with pytest.raises(ModelError, match="copy the whole directory again"):
        locate_base_model(tmp_path)


def test_cleaning_keeps_both_bundles_of_a_kept_model(tiny, tiny_ensemble, cache):
    predict_pair(directory := tiny_ensemble / "model")
    assert list_removable_directories([directory], all_bundles=True) == []
    assert list_removable_directories([tiny / "model"], all_bundles=True) == [
        get_bundle_path(directory)
    ]


@pytest.mark.parametrize("is_replaced", [False, True])
def test_a_missing_or_replaced_base_model_is_named(tiny_ensemble, tmp_path, is_replaced):
    copy_network(tiny_ensemble / "model", tmp_path)
    if is_replaced:
        copy_network(tiny_ensemble / "model", tmp_path / BASE_DIRECTORY)
    with pytest.raises(ModelError, match=r"needs the model tiny:\w+ in its subdirectory 'base'"):
        Scorer(tmp_path)


def test_scorers_with_one_pool_share_a_queue_that_outlives_each(tiny, tiny_ensemble):
    with closing(BatcherPool()) as pool:
        with Scorer(tiny_ensemble / "model", batchers=pool) as first:
            second = Scorer(tiny / "model", batchers=pool)
            runtimes = first._network, first._second_network.backend, second._network
            assert len({runtime._batcher for runtime in runtimes}) == 1
        assert all(
            result.score is not None for result in second.score([(SOURCE, TARGET), ("sun", "sol")])
        )
