import pytest

from segscore.checks import run_checks
from segscore.checks.glossary import Glossary, Term
from segscore.segments import Segment

GERMAN_WORDS = ("der", "den", "Deckel", "bitte", "schließen", "Wasser", "kochen", "mit")


def write_dictionary(directory, name, words, encoding="UTF-8"):
    (directory / f"{name}.aff").write_text(f"SET {encoding}\n", "ascii")
    (directory / f"{name}.dic").write_text("\n".join([str(len(words)), *words, ""]), encoding)


@pytest.fixture(autouse=True)
def dictionaries(tmp_path, monkeypatch):
    directory = tmp_path / "Wörterbücher"
    directory.mkdir()
    write_dictionary(directory, "de_DE", GERMAN_WORDS, "ISO8859-1")
    write_dictionary(directory, "en_US", ("the", "color", "with"))
    write_dictionary(directory, "en_GB", ("the", "colour", "with"))
    (directory / "fr.dic").write_text("1\nfermer\n")
    monkeypatch.setenv("SEGSCORE_DICTIONARIES", str(directory))


def list_misspellings(language, source, target, glossary=None):
    highlights = run_checks(Segment(source, target, "it", language), glossary)
    return [(target[h.start : h.end], h.suggestion) for h in highlights if h.category == "spelling"]


@pytest.mark.parametrize(
    ("language", "target", "expected"),
    [
        ("de", "Bitte den Deckel schließen", []),
        ("de", "Bitte den Deckel schleißen", [("schleißen", "schließen")]),
        ("de-AT", "Bitte den Dekel schließen", [("Dekel", "Deckel")]),
        ("de", "Wasser kochhen", [("kochhen", "kochen")]),
        ("de", "Wasser mit kochhen.txt", []),
        ("de", "Wasser mit Wasserłódź", []),
        ("de-CH", "Wasser kochhen", []),
        ("fr", "Le fremer", []),
        ("", "Wasser kochhen", []),
        ("en", "The colour with the color", []),
        ("en-GB", "The coluor", [("coluor", "colour")]),
        ("en", "With the Coluor", []),
    ],
)
def test_misspellings(language, target, expected):
    assert list_misspellings(language, "Testo", target) == expected


def test_words_of_the_source_and_the_glossary_pass():
    assert list_misspellings("de", "Con Wassser", "Mit Wassser") == []
    glossary = Glossary([Term("acqua", "Wassser")])
    assert list_misspellings("de", "Con", "Mit Wassser") == [("Wassser", "Wasser")]
    assert list_misspellings("de", "Con", "Mit Wassser", glossary) == []


def test_an_empty_search_path_disables_spelling(monkeypatch):
    monkeypatch.setenv("SEGSCORE_DICTIONARIES", "")
    assert list_misspellings("de", "Testo", "Wasser kochhen") == []
