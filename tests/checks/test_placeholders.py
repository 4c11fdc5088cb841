import pytest

from segscore.checks import run_checks
from segscore.results import Range
from segscore.segments import Code, Segment


def list_tag_findings(source, target, pair="en>de", **fields):
    segment = Segment(source, target, *pair.split(">"), **fields)
    return [
        f"{h.severity} {getattr(segment, h.side)[h.start : h.end]}"
        + (f" -> {h.suggestion}" if h.suggestion else "")
        for h in run_checks(segment)
        if h.category == "tag"
    ]


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("Hi %user%", "Hallo %Nutzer%", ["critical %Nutzer% -> %user%"]),
        ("Sent to %city%.", "Nach %city% gesendet", []),
        ("The car of %name%", "%name%s Auto", []),
        ("Size %dx%d in %s-%s", "Größe %d×%d in %s–%s", []),
        ("Saved %title", "%Titel gespeichert", ["major %Titel -> %title"]),
        ("Hi { $user }", "Hallo {$user}", []),
        ("Hi { $user }", "Hallo { $Nutzer }", ["critical { $Nutzer } -> { $user }"]),
        ("{ NUMBER($n, minimumFractionDigits: 2) } left", "Noch { $n }", []),
        ("Quit { -app }", 'Beenden von { -app(case: "gen") }', []),
        ("Quit { -app }", "Beenden", ["major { -app }"]),
        ("%n row(s)", "%Ln Zeile(n)", []),
        ("%n row(s)", "Zeile(n)", ["critical %n"]),
        ("Edited by $1 on $2", "Am $2 bearbeitet", ["critical $1"]),
        ("It costs $1 now", "Es kostet jetzt einen Dollar", []),
        ("A $1 million plan", "Ein Plan für eine Million Dollar", []),
        ("Open $path", "$path öffnen", []),
        ("Open $path", "$paths öffnen", ["major $paths -> $path"]),
        ("The :field is empty", "Das :Feld ist leer", ["major :Feld -> :field"]),
        ("Name :field", "Name:field", []),
        ("@name or @name", "@name oder @Name", ["major @Name"]),
        ("Be&low", "A&ltında", []),
        ("Hello @name", "Hallo", ["major @name"]),
        ("{rate}% done", "%{rate} fertig", []),
        ("Pay ${sum}", "{sum} $ zahlen", []),
        ("Hi %{name}", "Hallo {name}", ["critical {name} -> %{name}"]),
        ("%@ sent %#@notes@", "%2$#@notes@ von %1$@", []),
        ("%@ sent %#@notes@", "%@ sandte %#@Notizen@", ["critical %#@Notizen@ -> %#@notes@"]),
        ("%lld rows", "%d Zeilen", ["critical %d -> %lld"]),
        ("%'d rows", "%I'd Zeilen", []),
        ("{{n, number}} rows", "{{ n }} Zeilen", []),
        ("{} of {}", "{1}: {0}", []),
        ("Use {name-of-the-file}", "{Name-der-Datei} angeben", []),
        ("On {d, date, short}", "Am {d, date, kurz}", ["critical {d, date, kurz}"]),
        ("On {d, date, short}", "Am {d, date, long}", []),
        ("Open &appName; now", "Jetzt &Programm; öffnen", ["major &Programm; -> &appName;"]),
        ("See http://a.example/x%20d", "Siehe http://a.example/x%20d", []),
    ],
)
def test_placeholders_without_flags(source, target, expected):
    assert list_tag_findings(source, target) == expected


@pytest.mark.parametrize(
    ("flag", "source", "target", "expected"),
    [
        ("c", "%d%% free", "%d% frei", ["critical % f -> %% f"]),
        ("c", "%d%% free", "Frei: %d%", ["critical % -> %%"]),
        ("c", "%.*s in %p", "%3$p: %2$.*1$s", []),
        ("c", "%s in %s", "%2$s: %s", ["critical %s"]),
        ("c", "%<PRId64> rows", "%<PRId32> Zeilen", ["critical %<PRId32> -> %<PRId64>"]),
        ("c", "%zu rows: %m", "%u Zeilen: %m", ["critical %u -> %zu"]),
        ("objc", "%@ sent %#@notes@", "%2$#@notes@ von %1$@", []),
        ("no-c", "10%s of rows", "Zehntel der %d Zeilen", []),
        ("python", "%(n)d rows", "%(n)s Zeilen", ["critical %(n)s -> %(n)d"]),
        ("python-brace", "{n} rows", "{n} Zeilen}", ["critical }"]),
        ("python-brace", "{{{n}}} rows", "{{{n}}} Zeilen", []),
        ("sh", "Open $dir", "${dir} öffnen", []),
        ("java", "The {0} file", "Le fichier d'{0}", ["critical ' -> ''"]),
        ("java", "The {0} file", "Le fichier d''{0}", []),
        ("csharp", "{0:N2} of {1}", "{0:N1} von", ["critical {1}", "major {0:N1} -> {0:N2}"]),
        ("qt", "%1 of %2", "%2: %3", ["critical %3 -> %1"]),
        ("kde", "Open %1", "%1 öffnen|/|$[akk %1] öffnen", []),
    ],
)
def test_format_flags_decide_the_syntax(flag, source, target, expected):
    assert list_tag_findings(source, target, format_flags=(f"{flag}-format",)) == expected


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("<b><i>Go</i></b>", "<b><i>Los</b></i>", ["major </b>"]),
        ("Go on", "<i>Weiter</i>", ["minor <i>", "minor </i>"]),
        ("Go<br>on", "Mach weiter", ["minor <br>"]),
        ('<a href="/a">Go</a>', '<a href="/b">Los</a>', ['major <a href="/b">']),
        ('<a href="/a">Go</a>', "<a href=«/a»>Los</a>", ['major <a href=«/a»> -> <a href="/a">']),
        ('<a href="/a">Go</a>', '<a href="/a>Los</a>', ['major <a href="/a>']),
        ('<a href="%s" title="Go">%s</a>', "<a title='Los' href='%1$s'>%2$s</a>", []),
        ("a &lt;b&gt; c", "a &lt;fett&gt; c", []),
        ("Salt &amp; oil", "Salz & amp; Öl", ["major & amp; -> &amp;"]),
        ("[tip]Go[/tip]", "[tip]Los[/Tipp]", ["major [/Tipp] -> [/tip]"]),
        ("Use [file]", "[Datei] angeben", []),
        ("See [help](a.md#use)", "Siehe [Hilfe](a.md#nutzung)", []),
        ("See [help](a.md)", "Siehe [Hilfe] (a.md)", ["major ] (a.md) -> ](a.md)"]),
        ("See [help](a.md)", "Siehe [Hilfe](b.md)", ["major ](b.md) -> ](a.md)"]),
        ("Do **not** go", "Geh **nicht", ["major **"]),
        ("Do **not** go", "Geh **nicht **", ["major **"]),
        ("See [the help][faq]", "Siehe [die Hilfe][hgf]", ["major ][hgf] -> ][faq]"]),
        ("Do *not* go", "Geh *nicht*", []),
        ("Run `make all`", "Starte `make alles`", ["major `make alles` -> `make all`"]),
        ("Use `%s' or `%s'", "Nutze „%s“ oder „%s“", []),
        (r"Stop\nnow", "Jetzt halt", [r"minor \n"]),
        (r"Open C:\new", r"C:\neu öffnen", []),
    ],
)
def test_markup(source, target, expected):
    assert list_tag_findings(source, target) == expected


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("%B %d, %Y", "%-d. %B %Y", []),
        ("%I:%M %p", "%H:%M", []),
        ("%m/%d/%y", "%x", []),
        ("%d %b %Y", "%d.%M.%Y", ["major %b"]),
        ("%d %b, %R", "%d.%M., %R", ["major %b"]),
        ("%a %H:%M", "%H:%M", ["minor %a"]),
        ("MMM d, yyyy", "d. MMM y", []),
        ("MMM d, yyyy", "T. MMM JJJJ", ["major d", "major yyyy"]),
        ("DD/MM/YYYY", "TT.MM.JJJJ", []),
        ("F j, Y", "j. F Y", []),
    ],
)
def test_date_patterns_keep_their_fields(source, target, expected):
    assert list_tag_findings(source, target) == expected


@pytest.mark.parametrize(
    ("target", "protected", "expected"),
    [
        ("Starte make all", (), []),
        ("Starte mach alles", (), ["major make all"]),
        ("Starte mach alles", (Range(7, 17),), ["major mach alles -> make all"]),
    ],
)
def test_protected_text_stays(target, protected, expected):
    fields = {"source_protected": (Range(4, 12),), "target_protected": protected}
    assert list_tag_findings("Run make all", target, **fields) == expected


def test_named_codes_are_not_renumbered():
    codes = {
        "source_codes": (Code(3, "empty", "INTERPOLATION"),),
        "target_codes": (Code(6, "empty", "EINSCHUB"),),
    }
    assert list_tag_findings("Hi !", "Hallo !", **codes) == ["major !", "major !"]


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("Done\n", "Fertig\n", []),
        ("Done\n", "Fertig", ["major g -> g\n"]),
        ("Done", "\nFertig", ["major F"]),
    ],
)
def test_gettext_entries_keep_their_outer_newlines(source, target, expected):
    assert list_tag_findings(source, target, datatype="po") == expected
    assert list_tag_findings(source, target) == []


@pytest.mark.parametrize(
    ("target", "expected"),
    [("Il reste 1&#8239;200 places", []), ("Il reste 1&nbsp;300 places", ["1&nbsp;300"])],
)
def test_entities_are_characters_to_the_other_checks(target, expected):
    highlights = run_checks(Segment("1,200 seats are left", target, "en", "fr"))
    assert [target[h.start : h.end] for h in highlights] == expected
