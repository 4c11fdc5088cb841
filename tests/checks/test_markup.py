import pytest

from segscore.segments import Code

PLURAL = "{n, plural, =0 {No file} one {# file} other {# files of {owner}}}"


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("", "", []),
        ("%s has %d cats", "%2$d Katzen hat %1$s", []),
        ("%s has %d cats", "%s hat Katzen", ["critical tag source: %d"]),
        ("Ask %s for %d", "%d von %s", ["critical tag target: %d", "critical tag target: %s"]),
        ("Open %@ now", "Jetzt % @ öffnen", ["critical tag source: %@"]),
        ("Hi %(name)s", "Hallo %(Name)s", ["critical tag target: %(Name)s"]),
        ("Page %1 of %2", "Seite %1", ["critical tag source: %2"]),
        ("A 40% solution, 100% sure", "Eine 40%ige Lösung, 100%sicher", []),
        ("Hi {name}, {0:N2}", "{0:F2}, hallo { name }", []),
        ("Hi {name}", "Hallo {Name}", ["critical tag target: {Name}"]),
        ("{} of {} cats", "{} Katzen", ["critical tag source: {}"]),
        ("Hi ${user}", "Hallo {user}", ["critical tag target: {user}"]),
        ("Hi {{ user }}", "Hallo", ["critical tag source: {{ user }}"]),
        ("Hi there", "Hallo {0}", ["critical tag target: {0}"]),
        (PLURAL, "{n, plural, =0 {Keine Datei} one {Datei} other {# Dateien von {owner}}}", []),
        (
            PLURAL,
            "{n, plural, =0 {Keine Datei} one {# Datei} other {# Dateien}}",
            ["critical tag source: {owner}"],
        ),
        ("<b>Stop</b> it", "<b>Halt es an", ["major tag source: </b>"]),
        ('<a title="Help">Go</a><br>', '<a title="Hilfe">Los</a><br/>', []),
        ("<none>", "<keine>", []),
        ("See https://example.org/a.", "Siehe (https://example.org/a).", []),
        ("See http://example.org/a", "Siehe http://example.org/de/a", []),
        ("See www.example.org", "Siehe example.org", []),
        ("See https://example.org/en-US/a", "Siehe https://example.org/de/a", []),
        (
            "See http://example.org/a1",
            "Siehe http://example.org/a2",
            ["major url target: http://example.org/a2"],
        ),
        ("Write to help@example.org.", "Schreib uns.", ["major url source: help@example.org"]),
    ],
)
def test_placeholders_and_addresses(list_findings, source, target, expected):
    assert list_findings("en>de", source, target) == expected


@pytest.mark.parametrize(
    ("pair", "source", "target"),
    [
        ("tr>en", "Oran %1 arttı", "The rate rose 1%"),
        ("en>eu", "a 20% rise", "%20ko igoera"),
        ("en>zh", "See https://example.org/a today", "今天请访问https://example.org/a了解"),
    ],
)
def test_locale_specific_symbols_are_not_markup(list_findings, pair, source, target):
    assert list_findings(pair, source, target) == []


BOLD = (Code(6, "open", "1"), Code(10, "close", "1"))
BOLD_SPACE = (Code(5, "open", "1"), Code(6, "close", "1"))


@pytest.mark.parametrize(
    ("in_source", "in_target", "expected"),
    [
        ((), (), []),
        (BOLD, (Code(0, "open", "1"), Code(4, "close", "1")), []),
        (BOLD, (Code(0, "open", "2"), Code(4, "close", "2")), []),
        (BOLD, (), ["major tag source: S"]),
        (BOLD, (Code(0, "open", "1"),), ["major tag source: p"]),
        (BOLD, (Code(4, "close", "1"), Code(5, "open", "1")), ["major tag target: t"]),
        (BOLD, (Code(12, "open", "1"), Code(12, "close", "1")), ["major tag source: Stop"]),
        (BOLD, (Code(4, "open", "2"), Code(5, "close", "2")), ["major tag source: Stop"]),
        (BOLD_SPACE, (Code(4, "open", "1"), Code(4, "close", "1")), []),
        ((), (Code(99, "empty", "2"),), ["major tag target: n"]),
        ((), (Code(0, "open", "2"), Code(4, "close", "2")), ["minor tag target: H"]),
    ],
)
def test_inline_codes(list_findings, in_source, in_target, expected):
    codes = {"source_codes": in_source, "target_codes": in_target}
    assert list_findings("en>de", "Press Stop", "Halt drücken", **codes) == expected
