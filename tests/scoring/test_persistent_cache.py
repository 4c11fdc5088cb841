import os
import random
import shutil
import sqlite3
import stat
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from contextvars import copy_context
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from typer.testing import CliRunner

from segscore import Code, Scorer, Segment
from segscore.checks.glossary import Glossary, Term
from segscore.files import atomic_write
from segscore.result_cache import CachingEngine
from segscore.scoring.caching import fingerprint, store
from segscore.scoring.inference.runtime import OnnxRuntime
from segscore.scoring.loading.manifest import Manifest
from segscore.scoring.loading.registry import resolve_model_directory
from segscore.scoring.request_context import REQUEST_CONTEXT, RequestContext
from segscore.segments import MemoryMatch
from segscore_cli.main import app

DOSE = Segment("Take 25 mg of Zyrantol.", "Nehmen Sie 52 mg Zyrantol.", "en", "de")
DOOR = Segment("Close the door.", "Schließen Sie die Tür.", "en", "de")
CONTENTS = [b"%d" % i for i in range(40)]


@pytest.fixture(autouse=True)
def database(scorer, tmp_path, monkeypatch):
    """An empty store. The bundles stay in the user's cache directory."""
    monkeypatch.setattr(store, "get_cache_directory", lambda: tmp_path / "cache")
    monkeypatch.setattr(store, "user_state_path", lambda name: tmp_path / "state")
    return store.get_database_path()


@pytest.fixture(scope="module")
def caching_scorer(scorer):
    with Scorer(cache=True) as caching_scorer:
        yield caching_scorer


@pytest.fixture
def network_inputs(monkeypatch):
    """Every pair that any scorer sends to its network."""
    inputs, read_embeddings = [], OnnxRuntime._read_embeddings

    def record_pairs(self, pairs):
        inputs.extend(pairs)
        return read_embeddings(self, pairs)

    monkeypatch.setattr(OnnxRuntime, "_read_embeddings", record_pairs)
    return inputs


def fill_store(namespace=b"", contents=CONTENTS, repeat_count=50):
    keys = store.derive_keys(namespace, contents)
    values = [content * repeat_count for content in contents]
    store.write_values(list(zip(keys, values, strict=True)))
    return keys, values


def test_only_edited_segments_reach_the_network(scorer, caching_scorer, network_inputs):
    job = [replace(DOSE, id="1", line=3), replace(DOOR, id="2"), Segment("Empty", "")]
    edited = [
        replace(DOOR, target="Tür zu."),
        replace(DOSE, id="7", file="moved.xlf", line=9, notes=("Seen",)),
        Segment("Empty", ""),
    ]
    expected = repr(scorer.score(edited, attention=True))
    caching_scorer.score(job, attention=True)
    network_inputs.clear()
    assert repr(caching_scorer.score(edited, attention=True)) == expected
    assert len(network_inputs) == 1


def test_a_changed_field_or_option_gives_the_fresh_result(scorer, caching_scorer):
    tag, key = Code(0, "empty", "1", "5 mg"), Segment("saveButton", "Sichern", "en", "de")
    tagged = replace(DOOR, source_codes=(tag,), target_codes=(tag,))
    segments = [
        *(DOOR, tagged, key, replace(key, id=key.source), replace(DOOR, locked=True)),
        replace(tagged, target_codes=(replace(tag, sub_text="50 mg"),)),
        replace(DOOR, max_length=5),
        replace(DOOR, target_lang="x\ud800"),
        replace(DOOR, target="\ud800"),
        replace(DOOR, memory_match=MemoryMatch(DOOR.source, DOOR.target, 100)),
    ]
    glossaries = [None, *(Glossary([Term("door", target)]) for target in ("Tür", "Pforte"))]
    calls = [{"glossary": glossary} for glossary in glossaries] + [{"attention": True}]
    expected = [list(map(repr, scorer.score(segments, **options))) for options in calls]
    # Only `tagged` has the same result as `DOOR`.
    assert len(set(expected[0])) == len(segments) - 1
    rng = random.Random(0)
    for _ in range(16):
        call, indices = rng.randrange(len(calls)), rng.choices(range(len(segments)), k=4)
        results = caching_scorer.score([segments[i] for i in indices], **calls[call])
        assert list(map(repr, results)) == [expected[call][i] for i in indices]


def test_an_id_that_marks_a_message_key_is_part_of_the_content(scorer, caching_scorer):
    text = Segment("saveButton", "Sichern", "en", "de")
    for engine in (caching_scorer, CachingEngine(scorer)):
        results = [engine.score([replace(text, id=name)])[0] for name in ("1", text.source)]
        assert [result.skipped for result in results] == [None, "source_is_key"]


def test_a_new_dictionary_is_used(caching_scorer, tmp_path, monkeypatch):
    segment = Segment("Close the door.", "Bitte die Tür schleißen.", "en", "de")
    (before,) = caching_scorer.score([segment])
    (tmp_path / "de.aff").write_text("SET UTF-8\n")
    (tmp_path / "de.dic").write_text("4\nbitte\ndie\nTür\nschließen\n", encoding="utf-8")
    monkeypatch.setenv("SEGSCORE_DICTIONARIES", str(tmp_path))
    (after,) = caching_scorer.score([segment])
    assert "spelling" not in {highlight.category for highlight in before.highlights}
    assert "spelling" in {highlight.category for highlight in after.highlights}


def test_the_fingerprint_covers_the_model_and_the_installation(tmp_path, monkeypatch):
    manifest = Manifest.read(resolve_model_directory())
    graph, code, packages = (tmp_path / name for name in ("bundle/graph", "check.py", "packages"))
    graph.parent.mkdir(), graph.touch(), code.touch(), packages.mkdir()
    monkeypatch.setattr(fingerprint, "_iter_package_files", lambda: [code])
    monkeypatch.setattr(
        fingerprint, "_hash_package_files", fingerprint._hash_package_files.__wrapped__
    )
    monkeypatch.syspath_prepend(packages)
    arguments = {
        "signature": "",
        "manifest": manifest,
        "bundles": [graph.parent],
        "small_models": {},
    }
    calibration = replace(manifest.calibration, major_threshold=0.123)
    changes = [
        lambda: None,
        lambda: arguments.update(signature="cuda"),
        lambda: arguments.update(manifest=replace(manifest, calibration=calibration)),
        lambda: arguments.update(small_models={"effort": b"{}"}),
        lambda: os.utime(graph, (0, 0)),
        lambda: code.write_text("pass"),
        lambda: (packages / "babel-99.dist-info").mkdir(),
    ]
    digests = []
    for apply_change in changes:
        apply_change()
        digests.append(fingerprint.compute_fingerprint(**arguments))
    assert len(set(digests)) == len(changes)
    assert fingerprint.compute_fingerprint(**arguments) == digests[-1]


def test_embeddings_are_cached(scorer, caching_scorer, network_inputs):
    texts = [DOSE.source, "", DOOR.source, DOSE.source]
    expected = scorer.embed(texts)
    caching_scorer.embed(texts[:2])
    network_inputs.clear()
    assert np.array_equal(caching_scorer.embed(texts), expected)
    assert len(network_inputs) == 1


@pytest.mark.parametrize("consumed_count", [1, 2])
def test_a_stream_keeps_what_was_read_from_it(caching_scorer, network_inputs, consumed_count):
    stream = caching_scorer.stream([DOSE, DOOR])
    list(islice(stream, consumed_count))
    if consumed_count == 1:
        stream.close()
    network_inputs.clear()
    caching_scorer.score([DOSE, DOOR])
    assert len(network_inputs) == 2 - consumed_count


def test_a_keystroke_is_not_stored(caching_scorer, database):
    context = copy_context()
    context.run(REQUEST_CONTEXT.set, RequestContext(urgent=True))
    assert context.run(caching_scorer.score, [DOOR])[0].score
    assert not database.exists()


def test_the_files_are_private_and_hold_no_text(caching_scorer, database):
    (result,) = caching_scorer.score([replace(DOSE, file="patient.xlf")])
    (vector,) = caching_scorer.embed([DOSE.source])
    assert any("“52" in highlight.message for highlight in result.highlights)
    content = database.read_bytes()
    for fragment in (b"Zyrantol", "“52".encode(), b"patient", b"critical", vector[:4].tobytes()):
        assert fragment not in content
    if sys.platform != "win32":
        for path in (database, database.parent, store.get_secret_path()):
            assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0


def test_a_copy_of_the_database_is_useless_without_the_secret():
    keys, _ = fill_store()
    store.get_secret_path().write_bytes(b"truncated")
    new_keys = store.derive_keys(b"", CONTENTS)
    assert not {key.row_key for key in keys} & {key.row_key for key in new_keys}
    assert not any(store.read_values(new_keys))


def test_the_least_recently_used_entries_are_evicted(database, monkeypatch):
    monkeypatch.setattr(store, "MAX_CACHE_BYTES", 300_000)
    used_keys, used_values = fill_store(b"used")
    unused_keys, _ = fill_store(b"unused")
    for index in range(30):
        fill_store(b"%d" % index, repeat_count=400)
        assert store.read_values(used_keys) == used_values
    assert not any(store.read_values(unused_keys))
    assert database.stat().st_size < 400_000


def test_a_damaged_database_gives_misses_and_never_another_value(database):
    keys, values = fill_store()
    intact, rng = database.read_bytes(), random.Random(0)
    for _ in range(150):
        content = bytearray(intact)
        for _ in range(rng.choice([1, 5, 200])):
            page = rng.randrange(0, len(content), 4096)
            offset = rng.choice(
                [rng.randrange(120), 4095 - rng.randrange(120), rng.randrange(4096)]
            )
            content[page + offset] = rng.randrange(256)
        database.write_bytes(content[: rng.choice([None, None, rng.randrange(len(content))])])
        found = store.read_values(keys)
        assert all(value in (None, exact) for value, exact in zip(found, values, strict=True))
        fill_store()


def test_a_file_that_is_no_database_is_replaced(database):
    keys, values = fill_store()
    database.write_bytes(b"not a database" * 100)
    assert not any(store.read_values(keys))
    fill_store()
    assert store.read_values(keys) == values


def test_a_locked_database_is_read_and_kept(database, monkeypatch):
    monkeypatch.setattr(store, "LOCK_TIMEOUT_SECONDS", 0)
    keys, values = fill_store()
    with closing(sqlite3.connect(database)) as other:
        other.execute("BEGIN IMMEDIATE")
        new_keys, _ = fill_store(b"new")
        assert store.read_values(keys) == values
    assert not any(store.read_values(new_keys))


@pytest.mark.parametrize("pragma", ["query_only = ON", "max_page_count = 1"])
def test_a_read_only_or_full_database_is_read_and_kept(monkeypatch, pragma):
    keys, values = fill_store()
    connect = sqlite3.connect

    def connect_with_limit(path, **options):
        connection = connect(path, **options)
        connection.execute(f"PRAGMA {pragma}")
        return connection

    monkeypatch.setattr(sqlite3, "connect", connect_with_limit)
    new_keys, _ = fill_store(b"new", repeat_count=400)
    assert store.read_values(keys) == values
    assert not any(store.read_values(new_keys))


def test_nothing_is_stored_on_a_nearly_full_disk(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "MIN_FREE_BYTES", shutil.disk_usage(tmp_path).total + 1)
    assert not any(store.read_values(fill_store()[0]))


@pytest.mark.parametrize("name", ["cache", "state"])
def test_an_unusable_directory_gives_fresh_results(scorer, caching_scorer, tmp_path, name):
    (tmp_path / name).touch()
    assert caching_scorer.score([DOSE]) == scorer.score([DOSE])
    assert np.array_equal(caching_scorer.embed(["Door"]), scorer.embed(["Door"]))


def test_a_secret_that_is_cleared_as_it_is_created_still_gives_keys(monkeypatch):
    @contextmanager
    def write_then_clear(*arguments):
        with atomic_write(*arguments) as file:
            yield file
        store.clear_cache()

    monkeypatch.setattr(store, "atomic_write", write_then_clear)
    keys, values = fill_store()
    assert store.read_values(keys) == values


def test_concurrent_connections_and_clearing_never_mix_values():
    def use_store(seed):
        rng = random.Random(seed)
        for _ in range(10):
            keys, values = fill_store(contents=rng.sample(CONTENTS, 10))
            found = store.read_values(keys)
            assert all(value in (None, exact) for value, exact in zip(found, values, strict=True))
            if seed == 0 and sys.platform != "win32":
                store.clear_cache()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(use_store, range(4)))
    keys, values = fill_store()
    assert store.read_values(keys) == values


def test_the_commands_share_the_cache_until_it_is_cleared(
    tmp_path, database, network_inputs, monkeypatch
):
    def run_command(*arguments):
        network_inputs.clear()
        completed = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert completed.exit_code == 0, completed.stderr
        return completed.stdout, len(network_inputs)

    job = tmp_path / "job.po"
    job.write_text(f'msgid "{DOSE.source}"\nmsgstr "{DOSE.target}"\n')
    score = ("score", job, "--format", "jsonl")
    monkeypatch.setenv("SEGSCORE_NO_CACHE", "1")
    fresh, _ = run_command(*score)
    assert not database.exists()
    monkeypatch.delenv("SEGSCORE_NO_CACHE")
    assert run_command(*score) == (fresh, 1)
    assert run_command(*score) == (fresh, 0)
    assert run_command("annotate", job, "-o", tmp_path / "annotated.po")[1] == 0
    assert run_command(*score, "--no-cache") == (fresh, 1)
    assert str(database) in run_command("cache")[0]
    run_command("cache", "clear")
    assert not (store.list_cache_files() or store.get_secret_path().exists())
