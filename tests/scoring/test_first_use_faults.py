import json
import shutil
import subprocess

import pytest
from mock_hub import COMMIT, serve_hub
from processes import COMMAND, Daemon, run_segscore

from segscore import ModelError, Scorer
from segscore.scoring.loading import bundles
from segscore_client import Client

PAIR = ("sun moon tree.", "sol xyzzy arbor.")


@pytest.fixture
def hub_model(tiny, tmp_path, cache, monkeypatch):
    """The tiny model with its encoder on a mock hub, for child processes: (hub, directory)."""
    files = {path.name: path.read_bytes() for path in (tiny / "encoder").iterdir()}
    model = shutil.copytree(tiny / "model", tmp_path / "model")
    manifest = json.loads((model / "model.json").read_text())
    manifest["encoder"] |= {"name": "test/tiny", "revision": COMMIT}
    (model / "model.json").write_text(json.dumps(manifest))
    with serve_hub(files) as hub:
        monkeypatch.setenv("HF_ENDPOINT", hub.url)
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.delenv("HF_TOKEN", raising=False)
        yield hub, model


def test_a_first_run_killed_while_downloading_ends_with_only_the_bundle(hub_model, tiny, cache):
    hub, model = hub_model
    build = ("model", "build", "--model", model)
    with subprocess.Popen([*COMMAND, *build], stderr=subprocess.DEVNULL) as first:
        hub.on_halfway = first.kill
    assert first.returncode == -9 and not bundles.get_bundle_path(model).exists()
    hub.on_halfway = None
    second = run_segscore(*build)
    assert second.returncode == 0 and "Downloading test/tiny" in second.stderr
    directories = {path.parent for path in cache.rglob("*") if path.is_file()}
    assert directories - {cache} == {bundles.get_bundle_path(model)}
    assert not list(cache.with_name("hub").rglob("*"))
    assert Scorer(model).score([PAIR])[0].score == Scorer(tiny / "model").score([PAIR])[0].score


def test_a_full_disk_is_named_and_the_build_leaves_nothing(tiny, cache):
    cache.mkdir()
    private_mounts = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    mount = 'mount -t tmpfs -o size=128k none "$SEGSCORE_CACHE"'
    if not shutil.which("unshare") or subprocess.run([*private_mounts, mount]).returncode:
        pytest.skip("this system cannot give a test a small disk of its own")
    script = f'{mount}; "$@"; echo $?; find "$SEGSCORE_CACHE" -mindepth 1 ! -name "*.lock"'
    build = [*COMMAND, "model", "build", "--model", tiny / "model"]
    completed = subprocess.run(
        [*private_mounts, script, "sh", *build], capture_output=True, text=True
    )
    assert completed.stdout == "2\n" and "Traceback" not in completed.stderr
    assert "No space left" in completed.stderr and str(cache) in completed.stderr


def zero_second_half(path):
    size = path.stat().st_size
    path.write_bytes(path.read_bytes()[: size // 2].ljust(size, b"\0"))


def test_the_daemon_rebuilds_a_corrupt_file_of_unchanged_size(tiny, cache):
    expected = Scorer(tiny / "model").score([PAIR])
    zero_second_half(bundles.get_bundle_path(tiny / "model") / bundles.EMBEDDINGS_FILE)
    with Daemon("--model", tiny / "model") as daemon, Client(daemon.address) as client:
        assert client.score([PAIR]) == expected


def test_a_graph_that_does_not_load_names_the_rebuild_command(tiny, cache):
    zero_second_half(bundles.ensure_bundle(tiny / "model") / bundles.GRAPH_FILES["cpu"])
    with pytest.raises(ModelError, match="segscore model build"):
        Scorer(tiny / "model", device="cpu")
    assert run_segscore("model", "build", "--model", tiny / "model").returncode == 0
    assert Scorer(tiny / "model").score([PAIR])[0].score > 0
