"""Models as named packages: which one is used, and that each keeps to its own small models."""

import asyncio
import json
import shutil
from dataclasses import replace

import pytest
from processes import Daemon, parse_output_rows, run_segscore

from segscore import InputError, ModelError, Scorer
from segscore.grading import grade
from segscore.planning.quoting import quote
from segscore.ranking import rank
from segscore.scoring.loading.bundles import export_bundle
from segscore.scoring.loading.manifest import MANIFEST_FILE, TRAINED_FILE, Manifest
from segscore.scoring.loading.registry import (
    FIRST_RELEASE,
    MODELS,
    TYPING_MODEL,
    resolve_model_directory,
)
from segscore.scoring.loading.small_models import (
    SMALL_MODEL_FILES,
    copy_small_models,
    read_small_models,
    write_small_model,
)
from segscore_client import Client
from segscore_daemon.engines import EnginePool, ModelSelection
from segscore_models.systems.catalogue import find_shipped_model
from segscore_models.systems.system import write_description

PAIR = ("Close the lid.", "Schließen Sie den Deckel.", "en", "de")


def get_model_name(result):
    return result.model.partition(":")[0]


def test_a_daemon_serves_its_own_model_unless_a_request_names_one(scorer, tiny, example):
    with Daemon("--model", tiny / "model") as daemon:
        for options, expected in (
            ({}, "tiny"),
            ({"typing": True}, "tiny"),
            ({"model": FIRST_RELEASE, "typing": True}, FIRST_RELEASE),
        ):
            with Client(daemon.address, **options) as client:
                assert get_model_name(client.score([PAIR])[0]) == client.info().name == expected
                assert [get_model_name(r) for r, _ in client.live([(PAIR, 1)])] == [expected]
        with Client(daemon.address, model=TYPING_MODEL) as client:
            assert get_model_name(next(client.score_bytes(example.read_bytes()))) == TYPING_MODEL
            assert grade(client, [PAIR]) == grade(scorer, [PAIR])
            assert quote(client, [PAIR]) == quote(scorer, [PAIR])
        arguments = "-f", "jsonl", "--server", daemon.address, "--model", FIRST_RELEASE
        assert parse_output_rows(run_segscore("score", example, *arguments))[0]["model"].startswith(
            FIRST_RELEASE
        )
        # A client never names a path on the daemon's machine.
        client = Client(daemon.address, model=str(tiny / "model"))
        with client, pytest.raises(InputError, match="one of"):
            client.score([PAIR])


def test_typing_gets_its_own_model_which_is_loaded_once_and_only_when_needed():
    loaded = []
    choice = ModelSelection(lambda name: loaded.append(name) or name, "mine", FIRST_RELEASE)
    pool = EnginePool("default", choice)

    async def request_engines():
        assert (await pool.get_engine(""), loaded) == ("default", [])
        requests = pool.get_engine("", typing=True), pool.get_engine(FIRST_RELEASE)
        return await asyncio.gather(*requests)

    assert (asyncio.run(request_engines()), loaded) == ([FIRST_RELEASE] * 2, [FIRST_RELEASE])


def test_the_list_names_each_model_and_builds_none(cache):
    lines = run_segscore("model", "list").stdout.splitlines()
    assert [line.split()[:3] for line in lines] == [[name, "not", "built"] for name in MODELS]
    assert not cache.exists()


def test_an_unknown_model_is_refused_with_the_known_names():
    with pytest.raises(ModelError, match="name accurate, fast, labse-qe or a model directory"):
        Scorer("Fastest")


@pytest.mark.parametrize("name", MODELS)
def test_each_shipped_model_has_all_small_models(name):
    assert read_small_models(resolve_model_directory(name)).keys() == SMALL_MODEL_FILES.keys()


def test_a_model_without_small_models_has_no_fallback(tiny, cache):
    pairs = [("sun moon tree.", target, "en", "de") for target in ("sol luna arbor.", "xyzzy.")]
    with Scorer(tiny / "model") as scorer:
        good, bad = scorer.score(pairs)
        assert good.seconds == bad.seconds > 0 and good.keystrokes is None
        assert any("sources alone" in warning for warning in quote(scorer, pairs).warnings)
        with pytest.raises(ModelError, match="no grader fitted on it: run `segscore model refit"):
            grade(scorer, pairs)
        with pytest.raises(ModelError, match="no ranker"):
            list(rank(scorer, [("sun.", ["sol.", "luna."])]))


def test_small_models_are_exported_and_invalidated_when_the_model_changes(tiny, tmp_path, cache):
    directory = shutil.copytree(tiny / "model", tmp_path / "model")
    export_bundle(directory, tmp_path / "before")
    write_small_model(directory, "ranker", b"trees", "Apache-2.0")
    export_bundle(directory, tmp_path / "after")
    with Scorer(tmp_path / "after") as scorer:
        assert scorer.get_small_model("ranker") == b"trees"
    (directory / SMALL_MODEL_FILES["ranker"]).write_bytes(b"other trees")
    with pytest.raises(ModelError, match=r"ranker\.safetensors is missing or damaged"):
        read_small_models(directory)
    manifest = Manifest.read(directory)
    replace(manifest, calibration=replace(manifest.calibration, major_threshold=0.99)).write(
        directory
    )
    assert read_small_models(directory) == {}


def test_a_directory_of_format_version_1_keeps_its_signature_and_results(tmp_path):
    shipped = resolve_model_directory(FIRST_RELEASE)
    stored = json.loads((shipped / MANIFEST_FILE).read_bytes()) | {"format_version": 1}
    del stored["small_models"], stored["encoder"]["family"]
    (tmp_path / MANIFEST_FILE).write_text(json.dumps(stored))
    shutil.copy(shipped / TRAINED_FILE, tmp_path)
    with Scorer(tmp_path) as scorer:
        (result,) = scorer.score([PAIR])
        assert result.model.startswith("labse-qe:83b95985e4ce|")
        # The first release's score, and the time from its shipped effort model.
        assert (result.score, result.seconds) == pytest.approx((95.12, 15.3), abs=0.5)
        assert grade(scorer, [PAIR])[0].marks.total > 50
        assert quote(scorer, [PAIR]).difficulty is not None


@pytest.mark.parametrize(
    ("format_version", "name", "expected"),
    [(1, "mine", SMALL_MODEL_FILES.keys()), (2, FIRST_RELEASE, set())],
)
def test_only_format_version_1_uses_the_shipped_small_models(
    tmp_path, format_version, name, expected
):
    stored = json.loads((resolve_model_directory(FIRST_RELEASE) / MANIFEST_FILE).read_bytes())
    del stored["small_models"]
    stored |= {"format_version": format_version, "name": name}
    (tmp_path / MANIFEST_FILE).write_text(json.dumps(stored))
    assert read_small_models(tmp_path).keys() == expected

    destination = tmp_path / "copy"
    destination.mkdir()
    Manifest.read(tmp_path).write(destination)
    copy_small_models(tmp_path, destination)
    assert Manifest.read(destination).format_version == 2
    assert read_small_models(destination) == read_small_models(tmp_path)


def test_a_stored_system_finds_the_model_that_it_was_trained_with(tmp_path):
    for model, expected in (
        ("labse-qe:83b95985e4ce", FIRST_RELEASE),
        ("mine:0", None),
        (None, None),
    ):
        write_description(tmp_path, {"kind": "features", "model": model})
        assert find_shipped_model(tmp_path) == expected
