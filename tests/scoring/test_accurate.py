"""The default model through each interface, on sentences that it was not trained on."""

import pytest
from processes import Daemon, parse_output_rows, run_segscore

from segscore import Scorer
from segscore.grading import grade
from segscore.ranking import rank
from segscore_client import Client

# A source, the target language, a right translation, and the edit that makes it wrong.
MINIMAL_PAIRS = [
    (
        "Open the valve before you start the pump.",
        "de",
        "Öffnen Sie das Ventil, bevor Sie die Pumpe starten.",
        ("bevor", "nachdem"),
    ),
    (
        "The tenant must repair the roof.",
        "fr",
        "Le locataire doit réparer le toit.",
        ("doit", "peut"),
    ),
    (
        "The seller shall pay the buyer within a week.",
        "es",
        "El vendedor pagará al comprador en el plazo de una semana.",
        ("vendedor pagará al comprador", "comprador pagará al vendedor"),
    ),
    (
        "This medicine raises the blood pressure.",
        "ru",
        "Это лекарство повышает артериальное давление.",
        ("повышает", "снижает"),
    ),
    ("The ferry does not run in winter.", "zh", "渡轮冬季不运营。", ("不", "")),
]
RIGHT = [(source, target, "en", language) for source, language, target, _ in MINIMAL_PAIRS]
WRONG = [(s, target.replace(*edit), "en", language) for s, language, target, edit in MINIMAL_PAIRS]


@pytest.fixture(autouse=True)
def unset_model_variable(monkeypatch):
    monkeypatch.delenv("SEGSCORE_MODEL")


@pytest.fixture(scope="module")
def accurate():
    with Scorer("accurate") as scorer:
        yield scorer


def test_errors_of_meaning_need_attention_and_right_translations_do_not(accurate):
    assert [result.needs_attention() for result in accurate.score(WRONG)] == [True] * len(WRONG)
    assert [result.needs_attention() for result in accurate.score(RIGHT)] == [False] * len(RIGHT)


def test_an_error_is_highlighted_in_a_long_segment(accurate):
    source, right, *languages = RIGHT[0]
    target = " ".join([right] * 7 + [WRONG[0][1]] + [right] * 7)
    (result,) = accurate.score([(" ".join([source] * 15), target, *languages)])
    assert result.needs_attention()
    highlights = [h for h in result.highlights if h.side == "target"]
    assert "nachdem" in [target[h.start : h.end] for h in highlights]
    start = target.index(WRONG[0][1])
    assert all(start <= h.start < h.end <= start + len(WRONG[0][1]) for h in highlights)


def test_a_result_does_not_depend_on_its_batch(accurate):
    assert [accurate.score([pair])[0] for pair in RIGHT + WRONG] == accurate.score(RIGHT + WRONG)


def test_its_small_models_prefer_the_right_translation(accurate):
    (ranking,) = rank(accurate, [(RIGHT[0][0], [WRONG[0][1], RIGHT[0][1]])])
    assert list(ranking.ranks) == [2, 1]
    assert sum(r.seconds for r in accurate.score(WRONG)) > sum(
        r.seconds for r in accurate.score(RIGHT)
    )
    assert grade(accurate, WRONG[:1])[0].marks.total < grade(accurate, RIGHT[:1])[0].marks.total


def test_the_command_runs_it_by_default(accurate, example):
    rows = parse_output_rows(run_segscore("score", example, "-f", "jsonl"))
    assert {row["model"].partition(":")[0] for row in rows} == {"accurate"}
    assert [row["score"] for row in rows] == [r.score for r in accurate.score_document(example)]


def test_a_daemon_runs_it_except_for_typing(accurate, scorer):
    with Daemon() as daemon, Client(daemon.address) as client:
        assert client.score(WRONG) == accurate.score(WRONG)
        assert [result.model for result, _ in client.live([(WRONG[0], 1)])] == [
            scorer.info().signature
        ]
