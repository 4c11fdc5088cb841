import csv
import json
import shutil

import processes
import pytest
from safetensors.numpy import load_file

from segscore.errors import InputError, ModelError


@pytest.fixture
def quest(command, files, tmp_path):
    table = ("--data", files / "train.csv", "--label", "mark", "--corpus", files / "corpus.csv")
    command("train", "--system", "quest", *table, "-o", tmp_path / "quest")
    return tmp_path / "quest"


def test_features_are_exported_by_name(files, tmp_path):
    (tmp_path / "t.csv").write_text("en,de,mark\n=sun moon.,sol luna.,3\n")
    done = processes.run_segscore(
        "features", tmp_path / "t.csv", "--corpus", files / "corpus.csv", "--label", "mark"
    )
    (row,) = csv.DictReader(done.stdout.splitlines())
    assert len(row) == 3 + 1 + 17
    assert (row["source"], row["label_mark"], row["target_tokens"]) == ("'=sun moon.", "3.0", "3.0")


def test_features_through_the_daemon_are_the_same(command, example, daemon):
    arguments = ("features", example, "--set", "network", "-f", "jsonl")
    local = command(*arguments)
    assert json.loads(local.splitlines()[0])["network_score"] > 0
    assert command(*arguments, "--server", daemon.address) == local


def test_a_trained_system_is_measured_and_applied(command, files, quest, tmp_path):
    shown = command("evaluate", "--system", quest, "--data", files / "test.csv", "-f", "json")
    figures = json.loads(shown)["label"]["mark"]
    assert figures["pearson"] > 0.8 and figures["mae"] < 0.4 and figures["delta_avg"] > 0.4

    (tmp_path / "new.csv").write_text(
        "source,target\nsun moon tree fire bird.,sol luna arbor ignis avis.\n"
        "sun moon tree fire bird.,xyzzy xyzzy arbor xyzzy avis.\n"
    )
    command(
        "evaluate", "--system", quest, "--data", tmp_path / "new.csv", "-o", tmp_path / "p.jsonl"
    )
    good, bad = map(json.loads, (tmp_path / "p.jsonl").read_text().splitlines())
    assert 5 >= good["predicted_mark"] > bad["predicted_mark"] + 1


def test_a_system_is_cross_validated_by_name(command, files):
    table = ("--data", files / "train.csv", "--label", "hter", "--corpus", files / "corpus.csv")
    shown = command(
        "evaluate", "--system", "quest", "--learner", "linear-svr", *table, "-f", "json"
    )
    assert json.loads(shown)["label"]["hter"]["pearson"] > 0.8


def test_a_stacked_system_keeps_to_its_model(command, files, tiny, tmp_path, cache):
    model, stacked = ("--model", tiny / "model"), tmp_path / "stacked"
    table = ("--data", files / "train.csv", "--label", "mark", "--corpus", files / "corpus.csv")
    command("train", "--system", "stacked", *table, *model, "-o", stacked)
    test = ("evaluate", "--data", files / "test.csv", "-f", "json")
    assert json.loads(command(*test, "--system", stacked, *model))["label"]["mark"]["mae"] < 0.3
    alone = json.loads(command(*test, "--label", "hter", *model))["label"]["hter"]
    assert alone["pearson"] < -0.7 and "mae" not in alone

    other = shutil.copytree(tiny / "model", tmp_path / "other")
    (other / "model.json").write_text((other / "model.json").read_text().replace('"tiny"', '"b"'))
    with pytest.raises(InputError, match="trained with the model tiny"):
        command(*test, "--system", stacked, "--model", other)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("system.json", '{"format_version": 2}', "newer"),
        ("system.json", "{", "damaged"),
        ("learned.safetensors", "x", "damaged"),
        ("corpus.safetensors", "x", "damaged"),
    ],
)
def test_a_damaged_system_is_refused(command, files, quest, name, content, message):
    (quest / name).write_text(content)
    with pytest.raises(ModelError, match=message):
        command("evaluate", "--system", quest, "--data", files / "test.csv")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--label mark", "need --system"),
        ("--system best --label mark", "choose from quest"),
        ("--system quest", "--label: choose from mark, hter"),
        ("--system quest --label mark", "--corpus"),
        ("--system quest --label mark --source-corpus train.csv", "also need --corpus"),
        ("--system quest --label mark --corpus train.csv", "only the labelled table's sources"),
        ("--system upc --label mark --corpus corpus.csv", "--mt-corpus|spaCy pipeline"),
        ("--system neuraltqe --label mark --learner svr", "no features, learner"),
        ("--system quest --label mark -o .", "already exists"),
    ],
)
def test_bad_training_input_writes_nothing(
    command, files, tmp_path, monkeypatch, arguments, message
):
    monkeypatch.chdir(files)
    with pytest.raises(InputError, match=message):
        command("train", "--data", "train.csv", "-o", tmp_path / "out", *arguments.split())
    assert not (tmp_path / "out").exists()


def test_an_input_is_never_overwritten(command, files):
    with pytest.raises(InputError, match="is an input"):
        command("features", files / "test.csv", "-o", files / "test.csv")


def test_a_table_that_names_no_languages_takes_those_of_its_corpus(command, tmp_path):
    english, german = (
        "Close the lid before you switch on the kettle, and wait until the water has boiled.",
        "Schließen Sie den Deckel und warten Sie dann so lange, bis das Wasser gekocht hat.",
    )
    (corpus := tmp_path / "corpus.csv").write_text("en,de\nOpen the lid.,Öffne den Deckel.\n")

    def export_features(header, *row):
        (tmp_path / "t.tsv").write_text(f"{header}\n" + "\t".join(row))
        return command("features", tmp_path / "t.tsv", "--corpus", corpus)

    assert export_features("source\ttarget", english, german) == export_features(
        "en\tde", english, german
    )
    with pytest.raises(InputError, match="seems to be in de"):
        export_features("source\ttarget", german, english)


def test_a_misspelt_directory_is_reported_before_labels_are_read(command, example):
    with pytest.raises(InputError, match="no system is called minee"):
        command("evaluate", "--system", "minee", "--data", example)


def test_monolingual_text_extends_only_its_own_language_model(command, files, tmp_path):
    (table := tmp_path / "t.csv").write_text("en,de\nquartz zebra.,quartz zebra.\n")
    (text := tmp_path / "more.txt").write_text("Quartz zebra.\r\n\r\n", "utf-16")

    def export_row(*arguments):
        corpus = ("--corpus", files / "corpus.csv")
        return json.loads(command("features", table, *corpus, *arguments, "-f", "jsonl"))

    plain = export_row()
    for side, other in (("source", "target"), ("target", "source")):
        extended = export_row(f"--{side}-corpus", text)
        assert extended[f"{side}_log_probability"] > plain[f"{side}_log_probability"] + 1
        assert extended[f"{other}_log_probability"] == plain[f"{other}_log_probability"]


def test_training_leaves_the_labelled_text_out_of_a_monolingual_corpus(
    command, files, tables, quest, tmp_path
):
    lines = [segment.source.upper() for segment in tables["train"].segments]
    table = ("--data", files / "train.csv", "--label", "mark", "--corpus", files / "corpus.csv")

    def count_source_words(directory):
        return load_file(directory / "corpus.safetensors")["source_words/count1"].sum()

    (text := tmp_path / "more.txt").write_text("\n".join(["Quartz zebra", *lines]))
    command("train", "--system", "quest", *table, "--source-corpus", text, "-o", tmp_path / "out")
    assert count_source_words(tmp_path / "out") == count_source_words(quest) + 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ('<?xml version="1.0"?><tmx/>', "must be plain text"),
        ("word\n" * 100_001, "from 1 to 100,000 lines"),
        ("word " * 2001 + "\n", "at most 10,000 characters"),
        ("Warten Sie bitte so lange, bis das Wasser in dem Kessel gekocht hat.", "to be in de"),
    ],
    ids=["empty", "xml", "line_count", "line_length", "language"],
)
def test_a_bad_monolingual_corpus_is_refused(command, files, tmp_path, content, message):
    (text := tmp_path / "more.txt").write_text(content)
    with pytest.raises(InputError, match=message):
        command(
            *("features", files / "test.csv", "--corpus", files / "corpus.csv"),
            *("--source-corpus", text),
        )
