import pytest

from segscore.checks.glossary import Glossary, Term
from segscore.checks.terminology import is_term_used

GLOSSARY = Glossary(
    [
        Term("disk", "Datenträger", "en", "de"),
        Term("disk", "Scheibe", "en", "de", forbidden=True),
        Term("hard disk", "Festplatte", "en", "de"),
        Term("library", "Bibliothek", "en-US", "de-DE"),
        Term("library", "Bücherei", "en", "de"),
        Term("book", "Buch", "en", "de"),
        Term("IT", "EDV", "en", "de"),
        Term("window", "окно", "en", "ru"),
        Term("hard disk", "жёсткий диск", "en", "ru"),
        Term("street", "katu", "en", "fi"),
        Term("book", "كتاب", "en", "ar"),
        Term("save", "保存する", "en", "ja"),
        Term("硬盘", "hard disk", "zh", "en"),
        Term("папка", "folder", "ru", "en"),
        Term("Sunwheel", "Sunwheel"),
        Term("", ""),
    ]
)


@pytest.mark.parametrize(
    ("pair", "source", "target", "expected"),
    [
        ("en>de", "", "", None),
        ("en>de", "Eject the disk.", "Wirf den Datenträger aus.", None),
        ("en>de", "Eject the disk.", "Wirf das Medium aus.", "major source: disk"),
        ("en>de", "Eject the disk.", "Wirf die Scheibe aus.", "major target: Scheibe"),
        ("en>de", "Eject the disks.", "Wirf die Scheiben aus.", "minor target: Scheiben"),
        ("en>de", "A slice of bread", "Eine Scheibe Brot", None),
        ("en>de", "The hard disk size", "Die Festplattengröße", None),
        ("en>de", "Two Hard Disks", "Zwei Laufwerke", "major source: Hard Disks"),
        ("en>de", "Both libraries", "Beide Büchereien", None),
        ("en>de", "Both libraries", "Beide Archive", "major source: libraries"),
        ("en>de", "Old books", "Alte Bücher", None),
        ("en>de", "Fully booked", "Voll belegt", None),
        ("en>de", "Ask it", "Frag es", None),
        ("en>de", "Ask IT", "Frag die Technik", "major source: IT"),
        ("en>fr", "Eject the disk.", "Éjectez le disque.", None),
        ("en>ru", "No windows", "Нет окон", None),
        ("en>ru", "On the hard disk", "На жестком диске", None),
        ("en>fi", "The end of the street", "Kadun pää", None),
        ("en>ar", "Old books", "كتب قديمة", None),
        ("en>ja", "Save it", "保存してください", None),
        ("zh>en", "请更换硬盘。", "Replace the drive.", "major source: 硬盘"),
        ("ru>en", "В папках", "In directories", "minor source: папках"),
        (">", "Start Sunwheel", "Starte Sonnenrad", "major name source: Sunwheel"),
    ],
)
def test_terms(list_findings, pair, source, target, expected):
    findings = [
        line.replace(" terminology", "") for line in list_findings(pair, source, target, GLOSSARY)
    ]
    assert findings == ([expected] if expected else [])


def test_the_signature_depends_on_the_terms():
    term = Term("disk", "Datenträger")
    assert Glossary([]).signature == "4f53cda1"
    assert Glossary([term, term]).signature == Glossary(iter([term])).signature
    assert (
        Glossary([term]).signature
        != Glossary([Term("disk", "Datenträger", forbidden=True)]).signature
    )


@pytest.mark.parametrize(
    ("text", "used"),
    [
        ("schalte es aus", True),
        ("es ist ausgeschaltet", True),
        ("schalte es ein", False),
    ],
)
def test_separable_verb(text, used):
    assert is_term_used("ausschalten", text) == used
