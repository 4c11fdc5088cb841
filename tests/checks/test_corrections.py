"""Notations and format specifiers: each error has one finding, and its suggestion corrects it."""

from random import Random

import pytest

from segscore.checks import run_checks
from segscore.checks.consistency import ConsistencyChecker
from segscore.documents import ParallelText
from segscore.errors import InputError
from segscore.results import Highlight, Result
from segscore.segments import Segment


def list_errors(pair, source, target, **fields):
    highlights = run_checks(Segment(source, target, *pair.split(">"), **fields))
    return [(target[h.start : h.end], h.suggestion) for h in highlights if h.severity != "minor"]


@pytest.mark.parametrize(
    ("pair", "source", "target", "text", "suggestion"),
    [
        ("en>es", "Torque: 40 Nm", "Par: 40 N", "40 N", "40 Nm"),
        ("en>de", "Force: 12 N", "Kraft: 12 Nm", "12 Nm", "12 N"),
        ("en>fr", "Buffer, 2 M", "Tampon, 2 mM", "2 mM", "2 M"),
        ("en>fr", "Spin at 800 rpm", "Essorer à 800 Hz", "800 Hz", "800 rpm"),
        ("en>es", "Add 4 ml", "Añada 4 gotas", "4 gotas", "4 ml"),
        ("en>fr", "Up 3 percentage points", "En hausse de 3 %", "3 %", None),
        ("en>de", "Down 6%", "Minus 6 Prozentpunkte", "6 Prozentpunkte", "6%"),
        ("en>de", "We shipped 70 units", "Wir lieferten 70 kg", "70 kg", None),
        ("en>fr", "Mix 1:25", "Mélanger 25 : 1", "25 : 1", "1 : 25"),
        ("en>de", "Above 140/90", "Über 90/140", "90/140", "140/90"),
        ("en>de", "Rinse with H₂O", "Mit H₂O₂ spülen", "H₂O₂", "H₂O"),
        ("en>fr", "Dissolve the NaCl", "Dissoudre le KCl", "KCl", "NaCl"),
        ("en>zh", "Coats are 30% off", "外套打三折", "三折", "7折"),
        ("zh>en", "外套打八五折", "Coats are 85% off", "85", "15"),
        ("en>de", "%s weighs %.3f", "%2$,3f wiegt %1$s", "%2$,3f", "%2$.3f"),
        ("en>de", "Mean: %(mean).1f", "Mittel: %(mean)f", "%(mean)f", "%(mean).1f"),
        ("en>de", "Load: {load:.1%}", "Last: {load:,1%}", "{load:,1%}", "{load:.1%}"),
        ("en>de", "Fee: {1:C2}", "Gebühr: {1}", "{1}", "{1:C2}"),
        ("en>de", "Ends {t, time}", "Endet {t, date}", "{t, date}", "{t, time}"),
        ("en>de", "Bye {user}", "Tschüss {{user}", "{{user}", "{user}"),
        ("en>el", "Texts (*.txt)", "Κείμενα (*.τχτ)", "*.τχτ", "*.txt"),
    ],
)
def test_an_error_has_one_finding(pair, source, target, text, suggestion):
    assert list_errors(pair, source, target) == [(text, suggestion)]
    if suggestion:
        assert list_errors(pair, source, target.replace(text, suggestion)) == []


@pytest.mark.parametrize(
    ("pair", "source", "target"),
    [
        ("en>fr", "Torque: 40 Nm", "Couple : 40 N·m"),
        ("en>de", "Buffer, 2 M", "Puffer, 2 mol/l"),
        ("en>de", "Spin at 800 rpm", "Mit 800 U/min schleudern"),
        ("en>es", "Add 4 drops", "Añada 4 gotas"),
        ("en>de", "Up 3 percentage points", "Plus 3 %-Punkte"),
        ("en>fr", "Due on 11/25", "Pour le 25/11"),
        ("en>tr", "Open 24/7", "7/24 açık"),
        ("en>de", "It emits CO2", "Es stößt CO₂ aus"),
        ("en>de", "It emits CO₂", "Es stößt CO 2 aus"),
        ("en>zh", "Coats are 25% off", "外套七五折"),
        ("en>zh", "Coats are 35% off", "外套6.5折"),
        ("en>zh", "Pay 60% of the price", "按六折付款"),
        ("en>zh", "After setbacks, 20% is left", "一波三折后还剩百分之二十"),
        ("en>de", "Mean: %5.1f", "Mittel: %7.1f"),
        ("en>de", "Sum: {0:,.2f}", "Summe: {0:.2f}"),
        ("en>de", "From {0:MM/dd}", "Ab {0:dd.MM}"),
        ("en>de", "From {d, date, short}", "Ab {d, date, long}"),
        ("en>de", "Rows: {n}", "Zeilen: {n, number}"),
        ("en>ja", "Texts (*.txt)", "テキスト(*.txtのみ)"),
        ("en>fr", "Like user@example.org", "Comme utilisateur@exemple.fr"),
        ("en>es", "Like jane@example.com", "Como juana@example.com"),
        ("en>it", "Like https://example.com/feed", "Come https://esempio.it/feed"),
    ],
)
def test_a_correct_target_passes(pair, source, target):
    assert list_errors(pair, source, target) == []


@pytest.mark.parametrize("address", ["jane@exemple.fr", "jeanne@acme.fr"])
def test_a_real_address_may_not_be_localized(address):
    assert list_errors("en>fr", "Ask jane@acme.com", f"Voir {address}") == [
        (address, "jane@acme.com")
    ]


def test_every_chinese_discount_equals_only_its_percentage():
    random = Random(20)
    for _ in range(30):
        reduction, other = random.sample(range(5, 90), 2)
        source = f"Boots are {reduction}% off"
        assert list_errors("en>zh", source, f"靴子{(100 - reduction) / 10:g}折") == []
        ((_, suggestion),) = list_errors("en>zh", source, f"靴子{(100 - other) / 10:g}折")
        assert suggestion == f"{(100 - reduction) / 10:g}折"


@pytest.mark.parametrize(
    ("source", "target", "flag", "suggestions"),
    [
        ("Save 15%% now", "Ahorre un 15% de inmediato", "c-format", ["%% d"]),
        ("Mean %.1f", "Media %,1f", "c-format", [None, "%.1f"]),
        ("Open %s", "Abrir %ñ", "c-format", [None, None]),
        ("Open {0}", "Obre l'arxiu {0}", "java-format", ["''"]),
        ("See [it](a.md)", "Vea [esto] (a.md)", "", ["](a.md)"]),
    ],
)
def test_a_syntax_error_causes_no_other_finding(source, target, flag, suggestions):
    highlights = run_checks(Segment(source, target, "en", "es", format_flags=(flag,)))
    assert [(h.category, h.suggestion) for h in highlights] == [("tag", s) for s in suggestions]


def test_a_renamed_count_has_one_finding():
    sources = ("{{count}} song", "{{count}} songs")
    fields = {"plural_category": "few", "plural_sources": sources}
    assert list_errors("en>pl", sources[1], "{{ile}} utwory", **fields) == [
        ("{{ile}}", "{{count}}")
    ]


@pytest.mark.parametrize(
    ("severity", "suggestion"), [("minor", "Erster"), ("major", None), ("critical", None)]
)
def test_a_target_with_an_error_is_not_suggested(severity, suggestion):
    highlights = (Highlight("target", 0, 6, severity, "number", 0.8, "Changed."),)
    first = Result("a", "1", "Text", "Erster", "en", "de", highlights=highlights)
    second = Result("a", "2", "Text", "Zweiter", "en", "de")
    _, flagged = ConsistencyChecker().flag_results([first, second])
    assert [(h.category, h.suggestion) for h in flagged.highlights] == [
        ("inconsistency", suggestion)
    ]


@pytest.fixture
def check_resources(tmp_path):
    """Return a function that maps each translatable key to the messages of its errors."""

    def check_resources(suffix, source, target):
        paths = tmp_path / f"en.{suffix}", tmp_path / f"cs.{suffix}"
        for path, text in zip(paths, (source, target), strict=True):
            path.write_text(text, encoding="utf-8")
        return {
            segment.key: [h.message for h in run_checks(segment) if h.severity != "minor"]
            for segment in ParallelText(*paths, "en", "cs").segments()
            if not segment.do_not_translate
        }

    return check_resources


def test_only_a_fluent_term_may_have_its_own_parameters(check_resources):
    cases = "{ $case ->\n *[nom] Účet\n  [gen] Účtu\n}\n"
    assert check_resources("ftl", "-a = Account\nb = Account\n", f"-a = {cases}b = {cases}") == {
        "-a": [],
        "b": ["The source has no variable “$case”."],
    }


def test_a_fluent_style_is_not_text(check_resources):
    source, target = "a = Window\n .style = height: 20em\n", "a = Okno\n .style = height: 24em\n"
    assert check_resources("ftl", source, target) == {"a": []}


def test_an_invalid_fluent_message_is_a_finding_on_its_key(check_resources):
    source = "a = Door\n .title = Open { $n }\nb = Window\n"
    invalid = "a = Dveře\n .title = Otevřít { $n teď\nb = Okno\n"
    assert check_resources("ftl", source, invalid) == {
        "a": [],
        "a.title": ['The Fluent syntax is invalid. Expected token: "}".'],
        "b": [],
    }
    with pytest.raises(InputError, match=r"en\.ftl, line 2: .*Expected token"):
        check_resources("ftl", invalid, source)


@pytest.mark.parametrize(
    ("other_entry", "target", "error_count"),
    [
        ("", "Kniha d'Artagnana {0}", 1),
        ("", "Kniha d''Artagnana {0}", 0),
        ("c=Can't read {0}", "Kniha d'Artagnana {0}", 0),
    ],
)
def test_apostrophes_in_java_properties(check_resources, other_entry, target, error_count):
    source = f"a=Book {{0}}\nb=Book\n{other_entry}"
    errors = check_resources("properties", source, f"a={target}\nb=Kniha d'Artagnana")
    assert (len(errors["a"]), errors["b"]) == (error_count, [])
