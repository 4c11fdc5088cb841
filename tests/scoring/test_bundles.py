import json
import shutil
import signal
import subprocess
import sys

import pytest
from processes import COMMAND, parse_output_rows, run_segscore

from segscore import ModelError, Scorer
from segscore.scoring.loading import bundles

PAIR = ("sun moon tree.", "sol xyzzy arbor.")
LINE = json.dumps({"source": PAIR[0], "target": PAIR[1]})


def copy_model_and_encoder(tiny, tmp_path):
    """A copy of the tiny model with an encoder of its own, which a test may break."""
    model = shutil.copytree(tiny / "model", tmp_path / "model")
    encoder = shutil.copytree(tiny / "encoder", tmp_path / "encoder")
    manifest = json.loads((model / "model.json").read_text())
    manifest["encoder"]["name"] = str(encoder)
    (model / "model.json").write_text(json.dumps(manifest))
    return model, encoder


def test_two_first_runs_at_once_build_one_bundle(tiny, cache):
    command = [*COMMAND, "model", "build", "--model", tiny / "model"]
    runs = [subprocess.Popen(command, stderr=subprocess.PIPE, text=True) for _ in range(2)]
    logs = [run.communicate()[1] for run in runs]
    assert [run.returncode for run in runs] == [0, 0]
    assert sum("Building" in log for log in logs) == 1


def test_a_killed_build_is_done_again_and_leaves_nothing_behind(tiny, cache):
    crash_script = (
        "import os, sys, numpy, segscore\n"
        "numpy.save = lambda *_: os.kill(os.getpid(), 9)\n"
        "segscore.Scorer(sys.argv[1])"
    )
    assert (
        subprocess.run([sys.executable, "-c", crash_script, tiny / "model"]).returncode
        == -signal.SIGKILL
    )
    assert Scorer(tiny / "model").score([PAIR])[0].score > 0
    assert len([path for path in cache.iterdir() if path.is_dir()]) == 1


def test_building_and_scoring_need_no_torch(tiny, cache):
    script = "import sys; sys.modules['torch'] = None; from segscore_cli.main import main; main()"
    command = [sys.executable, "-c", script, "score", "-", "-f", "jsonl", "--model", tiny / "model"]
    (row,) = parse_output_rows(subprocess.run(command, input=LINE, capture_output=True, text=True))
    assert row["model"].startswith("tiny:")


def test_a_built_or_exported_bundle_needs_no_encoder(tiny, tmp_path, cache):
    model, encoder = copy_model_and_encoder(tiny, tmp_path)
    assert "not built yet" in run_segscore("model", "show", "--model", model).stdout
    assert run_segscore("model", "export", tmp_path / "out", "--model", model).returncode == 0
    shutil.rmtree(encoder)
    expected = Scorer(model).score([PAIR])
    shutil.rmtree(cache)
    assert Scorer(tmp_path / "out").score([PAIR]) == expected
    assert not cache.exists()


def test_export_never_replaces_a_directory(tiny, tmp_path, cache):
    (tmp_path / "mine.txt").write_text("keep")
    completed = run_segscore("model", "export", tmp_path, "--model", tiny / "model")
    assert (completed.returncode, (tmp_path / "mine.txt").read_text()) == (2, "keep")


def test_an_encoder_with_another_hash_is_refused(tiny, tmp_path, cache):
    model, encoder = copy_model_and_encoder(tiny, tmp_path)
    with (encoder / "model.safetensors").open("ab") as file:
        file.write(b" ")
    with pytest.raises(ModelError, match="SHA-256"):
        Scorer(model)


def test_a_damaged_bundle_is_rebuilt_in_the_cache_and_refused_elsewhere(tiny, tmp_path, cache):
    expected = Scorer(tiny / "model").score([PAIR])
    bundles.export_bundle(tiny / "model", tmp_path / "out")
    for directory in (bundles.get_bundle_path(tiny / "model"), tmp_path / "out"):
        (directory / "int8.onnx").write_bytes(b"half")
    assert Scorer(tiny / "model").score([PAIR]) == expected
    with pytest.raises(ModelError, match=r"int8\.onnx is damaged"):
        Scorer(tmp_path / "out")
    (tmp_path / "out" / "bundle.json").write_text("{")
    with pytest.raises(ModelError, match=r"bundle\.json is missing or damaged"):
        Scorer(tmp_path / "out")


def test_a_bundle_from_another_release_is_rebuilt_from_its_weights(tiny, tmp_path, cache):
    bundles.export_bundle(tiny / "model", tmp_path / "out")
    (tmp_path / "out" / "bundle.json").write_text('{"bundle_version": 0}')
    shutil.rmtree(cache)
    assert Scorer(tmp_path / "out").score([PAIR]) == Scorer(tiny / "model").score([PAIR])


@pytest.mark.parametrize(
    ("manifest", "message"),
    [
        (None, "not a model directory"),
        ("{", "damaged"),
        ('{"format_version": 99}', "newer segscore"),
    ],
)
def test_a_directory_without_a_valid_manifest_is_rejected(tmp_path, manifest, message):
    if manifest:
        (tmp_path / "model.json").write_text(manifest)
    with pytest.raises(ModelError, match=message):
        Scorer(tmp_path)


def test_first_use_without_a_network_says_what_to_do(tmp_path, cache):
    offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "hub")}
    completed = run_segscore("score", "-", input=LINE, env=offline)
    assert completed.returncode == 2
    assert "segscore model export" in completed.stderr and "Traceback" not in completed.stderr
