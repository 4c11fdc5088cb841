"""Adapting the tiny model to post-edits that always replace one word."""

import json
from dataclasses import replace
from random import Random

import pytest
from processes import run_segscore
from safetensors.numpy import load_file
from tiny_model import SOURCE_WORDS, TARGET_WORDS

from segscore import InputError, Scorer
from segscore.documents import Document
from segscore.project import DECISIONS_FILE, DecisionStore
from segscore_models.adapting import AdaptOptions, PostEdit, adapt


def generate_post_edits(count, should_replace):
    random = Random(0)
    for _ in range(count):
        chosen = random.choices(range(8), k=random.randint(5, 9))
        source, machine = ([side[i] for i in chosen] for side in (SOURCE_WORDS, TARGET_WORDS))
        edited = ["sol" if should_replace(word) else word for word in machine]
        yield PostEdit(*(" ".join(words) + "." for words in (source, machine, edited)), "en", "de")


def test_a_consistent_replacement_is_learned(tiny, tmp_path, cache):
    rows = (f"{e.source},{e.machine},{e.edited}" for e in generate_post_edits(900, "luna".__eq__))
    (table := tmp_path / "edits.csv").write_text("\n".join(["source,mt,post-edit", *rows]))
    base, new = tiny / "model", tmp_path / "new"
    (tmp_path / "job.csv").write_text("source,target\nsun tree.,sol arbor.\nsun bird.,sol avis.")
    (tmp_path / "unrelated.xlf").write_text("not XML")
    accepted = next(Document(tmp_path / "job.csv").segments())
    DecisionStore(tmp_path / DECISIONS_FILE).accept_segment(accepted)
    process = run_segscore("adapt", table, "--model", base, "-o", new, "--epochs", 12, "-f", "json")
    assert process.returncode == 0, process.stdout + process.stderr
    report = json.loads(process.stdout)
    assert report["decided_rows"] == 1
    assert report["after"]["hter_pearson"] > report["before"]["hter_pearson"] + 0.05
    assert (
        load_file(new / "trained.safetensors").keys()
        == load_file(base / "trained.safetensors").keys()
    )
    with Scorer(new, threads=1) as scorer:
        kept, changed = scorer.score(
            [
                ("sun tree sun bird sun.", "sol arbor sol avis sol."),
                ("moon tree moon bird moon.", "luna arbor luna avis luna."),
            ]
        )
    assert changed.hter > kept.hter + 0.03
    assert changed.model.startswith("tiny+adapted:")


def test_an_ensemble_adapts_its_first_network_and_keeps_the_second(tiny_ensemble, tmp_path, cache):
    base, new = tiny_ensemble / "model", tmp_path / "new"
    result = adapt(generate_post_edits(600, "luna".__eq__), new, AdaptOptions(base, epochs=12))
    assert not result.declined
    assert result.after.hter_pearson > result.before.hter_pearson
    for name, is_kept in (("trained.safetensors", True), ("base/trained.safetensors", False)):
        assert ((new / name).read_bytes() == (base / name).read_bytes()) == is_kept
    with Scorer(new, threads=1) as scorer:
        assert scorer.info().name == "tiny+adapted"


def test_edits_that_follow_no_pattern_are_declined(tiny, tmp_path):
    random = Random(1)
    edits = generate_post_edits(300, lambda _: random.random() < 0.01)
    result = adapt(edits, tmp_path / "new", AdaptOptions(tiny / "model", epochs=1))
    assert result.declined
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("edits", "message"),
    [
        (list(generate_post_edits(150, "luna".__eq__)) * 2, "at least 200 different sources"),
        (list(generate_post_edits(250, "none".__eq__)), "all the same"),
        ([replace(e, edited="yes") for e in generate_post_edits(250, bool)], "almost no words"),
    ],
)
def test_insufficient_post_edits_are_rejected(tiny, tmp_path, edits, message):
    with pytest.raises(InputError, match=message):
        adapt(edits, tmp_path / "new", AdaptOptions(tiny / "model"))


def test_an_existing_model_is_not_overwritten(tiny):
    with pytest.raises(InputError, match="already exists"):
        adapt([], tiny / "model")
