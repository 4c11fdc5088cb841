import gzip
import json
import lzma
from dataclasses import asdict
from itertools import count
from types import SimpleNamespace

import numpy as np
import pytest

from segscore.planning.difficulty import DifficultyClassifier, load_head
from segscore.planning.quoting import QuoteOptions, quote
from segscore_exporters.quotes.content import build_segment_table, build_tables, list_notes
from segscore_models.data.files import assign_split
from segscore_models.difficulty.source_fit import fit_source_weights, rank_within_groups
from segscore_models.difficulty.sources import MIN_TRANSLATIONS, RatedSource, read_rated_sources

TRANSLATED = ("Close the lid.", "Schließen Sie den Deckel.", "en", "de")
UNTRANSLATED = ("Keep it dry.", "", "en", "de")


def test_sources_get_their_mean_score_and_only_one_split(tmp_path):
    train, test = (
        next(name for name in map(str, count()) if assign_split(name) == split)
        for split in ("train", "test")
    )
    rows = [
        {"source_lang": "en", "target_lang": "de", "doc": document, "source": text, "score": -score}
        for document, text in ((train, "Shared."), (train, "Own."), (test, "shared"))
        for score in range(MIN_TRANSLATIONS)
    ]
    rated_once = {"lp": "en-ja", "doc_id": train, "src": "Once.", "score": 90}
    for name, content in (
        (
            "more-ratings/google-mqm-1.jsonl.xz",
            lzma.compress("\n".join(map(json.dumps, rows)).encode()),
        ),
        ("wmt24-esa/esa.jsonl.gz", gzip.compress(json.dumps(rated_once).encode())),
    ):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_bytes(content)
    assert read_rated_sources(tmp_path) == {
        "train": [RatedSource("google-mqm-1/en-de", train, "Own.", "en", -2)],
        "dev": [],
        "test": [RatedSource("google-mqm-1/en-de", test, "shared", "en", -2)],
    }


def test_ranks_ignore_the_scale_of_each_group():
    ranks = rank_within_groups(["mqm", "mqm", "esa", "esa"], [-1, -9, 70, 95])
    assert ranks.tolist() == [-0.25, 0.25, 0.25, -0.25]


@pytest.mark.parametrize("signal", [0, 3])
def test_the_fit_is_confident_only_if_it_generalizes(signal):
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(400, 100))
    scores = rng.normal(size=400) - signal * vectors[:, 0]
    sources = [RatedSource("a", str(i // 4), "Text.", "en", s) for i, s in enumerate(scores)]
    weights = fit_source_weights(SimpleNamespace(embed=lambda texts: vectors), sources)
    logit_weights = weights.sentence[1] * np.array(weights.direction)
    assert logit_weights[0] > 1 if signal else np.linalg.norm(logit_weights) < 0.4


def test_a_head_of_format_version_1_still_predicts(scorer, monkeypatch):
    stored = asdict(load_head(scorer))
    stored["direction"] = stored.pop("source_direction")
    results = scorer.score([UNTRANSLATED])
    expected = DifficultyClassifier(scorer).predict_sentences(results)
    content = json.dumps({"format_version": 1, "head": stored}).encode()
    monkeypatch.setattr(scorer, "get_small_model", lambda _: content)
    assert DifficultyClassifier(scorer).predict_sentences(results) == expected


def test_a_quote_prints_difficulty_only_from_the_source_alone(scorer):
    translated, mixed, untranslated = (
        quote(scorer, pairs, QuoteOptions(list_segments=True))
        for pairs in ([TRANSLATED], [TRANSLATED, UNTRANSLATED], [UNTRANSLATED])
    )
    assert 0 < translated.difficulty < 1 and 0 < translated.segments[0].difficulty < 1
    assert "Difficulty" not in (
        *build_segment_table(translated).header,
        *" ".join(list_notes(translated)).split(),
    )
    table = build_segment_table(mixed)
    scored, unscored = (row[table.header.index("Difficulty")] for row in table.rows)
    assert scored is None and unscored.endswith("%)")
    assert "Difficulty" not in build_tables(mixed)[1].header
    assert "Difficulty" in build_tables(untranslated)[1].header
