import hashlib
import random
import shutil
from dataclasses import replace
from types import SimpleNamespace

import pytest
from huggingface_hub import constants, file_download
from mock_hub import COMMIT, serve_hub
from typer.testing import CliRunner

from segscore import ModelError
from segscore.scoring.loading import bundles
from segscore.scoring.loading.downloads import HubFile, download_temporarily, fetch_file
from segscore.scoring.loading.manifest import Manifest
from segscore.scoring.loading.registry import resolve_model_directory
from segscore_cli.model import app

CONTENT = random.Random(0).randbytes(50_000)
FILE = HubFile("test/tiny", COMMIT, "model.safetensors", hashlib.sha256(CONTENT).hexdigest())


@pytest.fixture
def hub(cache, tmp_path, monkeypatch):
    with serve_hub({FILE.filename: CONTENT}) as hub:
        for name, value in {
            "ENDPOINT": hub.url,
            "HUGGINGFACE_CO_URL_TEMPLATE": hub.url + "/{repo_id}/resolve/{revision}/{filename}",
            "HF_HUB_CACHE": str(tmp_path / "hub"),
            "HF_HUB_OFFLINE": False,
            "HF_HUB_DISABLE_IMPLICIT_TOKEN": True,
            "HF_HUB_DISABLE_TELEMETRY": False,
            "DOWNLOAD_CHUNK_SIZE": 10,
        }.items():
            monkeypatch.setattr(constants, name, value)
        monkeypatch.setattr(file_download, "time", SimpleNamespace(sleep=lambda _: None))
        yield hub


def write_partial_file(content):
    FILE.partial_path.parent.mkdir(parents=True)
    FILE.partial_path.write_bytes(content)


def list_ranges(hub):
    return [headers["Range"] for method, _, headers in hub.requests if method == "GET"]


def test_a_broken_download_resumes_in_the_next_run(hub):
    hub.on_halfway = lambda: None
    with pytest.raises(ModelError, match="again to resume"):
        fetch_file(FILE)
    offset, hub.on_halfway, hub.requests = FILE.partial_size, None, []
    assert 0 < offset < len(CONTENT)
    assert fetch_file(FILE).read_bytes() == CONTENT
    assert list_ranges(hub) == [f"bytes={offset}-"] and not FILE.partial_path.exists()


@pytest.mark.parametrize("seed", range(8))
def test_any_partial_file_ends_as_the_right_file(hub, seed):
    rng = random.Random(seed)
    size = (0, len(CONTENT), len(CONTENT) + 1, rng.randrange(len(CONTENT)))[seed % 4]
    write_partial_file(rng.randbytes(size) if seed < 4 else (CONTENT + b"x")[:size])
    hub.accepts_ranges = seed != 7
    assert fetch_file(FILE).read_bytes() == CONTENT and not FILE.partial_path.exists()


def test_a_download_with_another_hash_is_refused_and_deleted(hub):
    hub.files[FILE.filename] = b"something else"
    with pytest.raises(ModelError, match="SHA-256"):
        fetch_file(FILE)
    assert not list(FILE.path.parent.iterdir())


def test_a_download_sends_no_telemetry(hub):
    fetch_file(FILE)
    assert {path for _, path, _ in hub.requests} == {f"/test/tiny/resolve/{COMMIT}/{FILE.filename}"}
    agents = " ".join(headers["User-Agent"] for _, _, headers in hub.requests)
    assert "torch" not in agents and "agent/" not in agents


def test_a_download_that_cannot_fit_does_not_start(hub, cache, monkeypatch, capsys):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
    with pytest.raises(ModelError, match="SEGSCORE_CACHE"), download_temporarily([FILE]):
        pass
    assert list_ranges(hub) == [] and f"MB in {cache}" in capsys.readouterr().err


def test_a_build_deletes_its_own_download_but_not_that_of_training(hub):
    with pytest.raises(MemoryError), download_temporarily([FILE]):
        raise MemoryError
    with download_temporarily([FILE]):
        assert fetch_file(FILE).read_bytes() == CONTENT
    assert len(list_ranges(hub)) == 1 and not FILE.path.parent.exists()
    fetch_file(FILE)
    with download_temporarily([FILE]):
        pass
    assert len(list_ranges(hub)) == 2 and FILE.path.read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("content", "download_count"), [(CONTENT, 0), (b"damaged", 1)], ids=["intact", "damaged"]
)
def test_the_hub_s_own_cache_is_read_and_never_changed(hub, tmp_path, content, download_count):
    copy = tmp_path / "hub" / "models--test--tiny" / "snapshots" / COMMIT / FILE.filename
    copy.parent.mkdir(parents=True)
    copy.write_bytes(content)
    with download_temporarily([FILE]):
        assert fetch_file(FILE).read_bytes() == CONTENT
    assert (len(list_ranges(hub)), copy.read_bytes()) == (download_count, content)


def test_clean_removes_only_what_is_obsolete_unless_told_to_remove_all(hub, cache):
    shipped, version = resolve_model_directory(), bundles.BUNDLE_VERSION
    manifest = Manifest.read(shipped)
    current, adapted = bundles.get_bundle_path(shipped).name, f"{'a' * 12}-v{version}"
    newer, superseded = f"{'b' * 12}-v{version + 1}", f"{'c' * 12}-v{version}"
    obsolete = [superseded, f"{'d' * 12}-v{version - 1}", f".{adapted}{bundles.PARTIAL_SUFFIX}"]
    for name in (current, adapted, newer, *obsolete, "notes", "downloads/mine"):
        (cache / name).mkdir(parents=True)
        replace(manifest, name="mine" if name == adapted else manifest.name).write(cache / name)
    write_partial_file(b"half")

    def run_clean(*options):
        assert CliRunner().invoke(app, ["clean", *options]).exit_code == 0
        return {path.name for path in cache.rglob("*") if path.is_dir()}

    foreign = {"notes", "downloads", "mine"}
    assert run_clean("--dry-run") == {current, adapted, newer, *obsolete, FILE.sha256} | foreign
    assert run_clean() == {current, adapted, newer} | foreign
    assert run_clean("--all") == foreign
