"""Small numbers that a target drops or adds, and numbers exchanged between two nouns."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from segscore.checks import run_checks
from segscore.segments import Segment


@pytest.mark.parametrize(
    ("pair", "source", "target", "expected"),
    [
        ("en>de", "Go to level 4", "Zu Ebene gehen", "minor number source: 4"),
        ("en>ru", "Track 1", "Дорожка", "minor number source: 1"),
        (
            "en>fr",
            "The crew has 12 divers.",
            "L’équipe a des plongeurs.",
            "minor number source: 12",
        ),
        ("en>de", "7 cats, 7 dogs", "7 Katzen, Hunde", "minor number source: 7"),
        ("en>de", "The crew dives.", "Die 9 Leute tauchen.", "minor number target: 9"),
        ("en>es", "Run chmod(1) once", "Use chmod(4) una vez", "critical number target: 4"),
        ("en>es", "Run chmod(1) once", "Use chmod una vez", "minor number source: 1"),
        ("en>de", "Go to level 4", "Zur vierten Ebene gehen", None),
        ("en>de", "Press the 2 buttons.", "Beide Tasten drücken.", None),
        ("en>de", "0 matches", "Keine Treffer", None),
        ("en>fr", "Buy 12 eggs.", "Achetez une douzaine d’œufs.", None),
        ("en>ar", "2 files", "ملفان", None),
        ("en>ja", "Pick a card.", "カードを1枚選びます。", None),
        ("en>yo", "It has 4 rooms.", "Ó ní yàrá.", None),
    ],
)
def test_a_small_number_on_one_side(list_findings, pair, source, target, expected):
    assert list_findings(pair, source, target) == ([expected] if expected else [])


@pytest.mark.parametrize(
    ("pair", "source", "template"),
    [
        ("en>de", "Give {} mg morphine and {} mg diazepam.", "{} mg Morphin und {} mg Diazepam."),
        ("en>fr", "Add {} g of glucose, {} g of calcium.", "{} g de glucose et {} g de calcium."),
        ("en>ru", "Codeine {} mg, paracetamol {} mg", "Кодеин {} мг, парацетамол {} мг"),
        ("en>de", "It is {} cm wide and {} cm high.", "Breite: {} cm, Höhe: {} cm."),
        ("en>zh", "Length {} mm, width {} mm", "长{}毫米，宽{}毫米"),
    ],
)
@settings(derandomize=True, deadline=None, max_examples=10, database=None)
@given(numbers=st.lists(st.integers(2, 999), min_size=2, max_size=2, unique=True))
def test_numbers_exchanged_between_nouns_are_corrected(pair, source, template, numbers):
    def list_suggestions(values):
        segment = Segment(source.format(*numbers), template.format(*values), *pair.split(">"))
        return [h.suggestion for h in run_checks(segment) if h.category == "number"]

    assert list_suggestions(numbers) == []
    assert list_suggestions(numbers[::-1]) == list(map(str, numbers))


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("5 mg morphine and 20 mg diazepam", "20 mg Diazepam und 5 mg Morphin"),
        ("5 mg morphine, 20 mg diazepam", "Morphin 5 mg Diazepam 20 mg"),
        ("Morphine 5 mg diazepam 20 mg", "5 mg Morphin 20 mg Diazepam"),
        ("20 cm wide and 35 cm high", "35 cm hoch und 20 cm breit"),
        ("40 g of flour and 90 g of butter", "90 g Butter und 40 g Mehl"),
    ],
)
def test_reordered_quantities_pass(list_findings, source, target):
    assert [line for line in list_findings("en>de", source, target) if " number " in line] == []
