import random
from dataclasses import replace

import pytest

from segscore.checks import run_checks
from segscore.checks.categories import CHECK_CATEGORIES, TYPOGRAPHIC_CATEGORIES
from segscore.checks.glossary import Glossary, Term
from segscore.segments import Code, Segment

LATIN_LID = "Close the lid."


def make_segment(language, source, target, **fields):
    return Segment(source, target, "en", language, **fields)


def apply_suggestion(segment, highlight):
    text = segment.target
    return replace(
        segment, target=text[: highlight.start] + highlight.suggestion + text[highlight.end :]
    )


@pytest.mark.parametrize(
    ("language", "source", "target", "category", "expected"),
    [
        ("de", "Close the lid", "Deckel  schließen", "whitespace", "Deckel schließen"),
        ("fr", "Size: big", "Taille \xa0: grand", "whitespace", "Taille\xa0: grand"),
        ("de", "Size: ", "Größe:", "whitespace", "Größe: "),
        ("de", " of %d", "von %d", "whitespace", " von %d"),
        ("de", "Done\n", "Fertig", "whitespace", "Fertig\n"),
        ("de", "Wait, then go", "Warten , dann los", "whitespace", "Warten, dann los"),
        ("de", "Wait, then go", "Warten,dann los", "whitespace", "Warten, dann los"),
        ("de", "Lid (top)", "Deckel ( oben)", "whitespace", "Deckel (oben)"),
        ("de", "Really?", "Wirklich ?", "whitespace", "Wirklich?"),
        ("fr", "Really?", "Vraiment?", "whitespace", "Vraiment\u202f?"),
        ("de", LATIN_LID, "Deckel schließen", "punctuation", "Deckel schließen."),
        ("ja", LATIN_LID, "蓋を閉める", "punctuation", "蓋を閉める。"),
        ("hi", LATIN_LID, "ढक्कन बंद करें", "punctuation", "ढक्कन बंद करें।"),
        ("el", "Really?", "Αλήθεια.", "punctuation", "Αλήθεια;"),
        ("ar", "Really?", "حقا?", "punctuation", "حقا؟"),
        ("fr", "Size:", "Taille", "punctuation", "Taille\xa0:"),
        ("de", "Loading…", "Wird geladen", "punctuation", "Wird geladen…"),
        ("de", "Close lid", "Deckel schließen.", "punctuation", "Deckel schließen"),
        ("de", LATIN_LID, "Deckel schließen..", "punctuation", "Deckel schließen."),
        ("de", "Wait, then go", "Warten,, dann los", "punctuation", "Warten, dann los"),
        ("zh-CN", "Wait, then go", "等待,然后出发", "punctuation", "等待，然后出发"),
        ("de", "• Close lid", "Deckel schließen", "punctuation", "• Deckel schließen"),
        ("de", "Close the lid", "Den den Deckel schließen", "doubled_word", "Den Deckel schließen"),
        ("ru", "Go to town", "Идите в в город", "doubled_word", "Идите в город"),
        ("ja", "Close the lid", "蓋をを閉める", "doubled_word", "蓋を閉める"),
        ("fr", "Close the lid", "fermer le couvercle", "capitalization", "Fermer le couvercle"),
        ("tr", "Cancel it", "iptal et", "capitalization", "İptal et"),
        ("de", "KEEP DRY", "Trocken halten", "capitalization", "TROCKEN HALTEN"),
        ("de", "Close lid", "DEckel schließen", "capitalization", "Deckel schließen"),
        ("de", "Size", "GrÃ¶sse", "character", "Grösse"),
        ("ru", "Yes", "Ð”Ð°", "character", "Да"),
        ("de", "Lid", "Dec\u200bkel", "character", "Deckel"),
        ("ru", "Page", "Cтраница", "character", "Страница"),
        ("ar", "Book", "كتـــاب", "character", "كتاب"),
        ("de", "Start PageFlow", "Starte SeitenFlow", "name", "Starte PageFlow"),
        ("de", "Use --dry-run", "Nutze --dry-lauf", "name", "Nutze --dry-run"),
        ("de", "Insert the USB plug", "UBS-Stecker einstecken", "name", "USB-Stecker einstecken"),
        ("de", "&Open file", "&Datei &öffnen", "accelerator", "&Datei öffnen"),
        ("zh-Hans", "Open the door", "請開門", "script", "请开门"),
        ("zh_TW", "Open the door", "请开门", "script", "請開門"),
        ("zh-Hans-HK", "Open the door", "請開門", "script", "请开门"),
    ],
)
def test_the_suggestion_corrects_the_fault(language, source, target, category, expected):
    segment = make_segment(language, source, target)
    (highlight,) = run_checks(segment)
    corrected = apply_suggestion(segment, highlight)
    assert (highlight.category, corrected.target) == (category, expected)
    assert run_checks(corrected) == []


@pytest.mark.parametrize(
    ("language", "source", "target", "expected"),
    [
        ("de", "Lid (top)", "Deckel (oben", "minor bracket target: ("),
        ("de", "Lid (figure 3)", "Deckel Bild 3)", "minor bracket target: )"),
        ("ja", "Lid [top]", "蓋【上", "minor bracket target: 【"),
        ("de", 'Tap "Go" and "End"', "Tippe „Los und „Ende“ an", "minor quotation target: „"),
        ("fr", 'Tap "Go" now', "Touchez Aller » ici", "minor quotation target: »"),
        ("de", "No file '%s' here", "Keine Datei '%s hier", "minor quotation target: '"),
        ("de", "Lid", "Deckel ", "minor whitespace target: l"),
        ("de", "Lid\nBase", "Deckel Sockel", "minor whitespace target: Deckel Sockel"),
        ("de", "Tap <b>go</b>", "Tippe<b>los</b>", "minor whitespace target: e<"),
        ("es", "Really?", "De verdad?", "minor punctuation target: ?"),
        ("de", "Close lid", "DECKEL SCHLIESSEN", "minor capitalization target: DECKEL SCHLIESSEN"),
        ("de", "Size", "Gr\ufffdsse", "major character target: \ufffd"),
        ("de", "Buy Sunwheel® now", "Kaufe es® jetzt", "major name source: Sunwheel"),
        ("de", "Buy Sunwheel® now", "Kaufe Sunwheel jetzt", "minor name source: ®"),
        ("de", "Lid", "#-#-#-#-# Deckel", "major character target: #-#-#-#-#"),
        ("de", "_Open file", "Datei öffnen", "minor accelerator source: _"),
        ("sr-Latn", "Save", "Сачувај", "major script target: Сачувај"),
        ("de", "Getting Started", "Getting Started", "major untranslated target: Getting Started"),
        ("de", "KEEP DRY", "KEEP DRY", "major untranslated target: KEEP DRY"),
        ("de", "Settings", "Settings", "minor untranslated target: Settings"),
        ("de", "Descaling…", "Descaling…", "minor untranslated target: Descaling…"),
        ("ja", "SIZE", "SIZE", "minor untranslated target: SIZE"),
        ("ja", "_Preheat", "_Preheat", "minor untranslated target: _Preheat"),
        ("", "请先洗手", "请先洗手", "major untranslated target: 请先洗手"),
    ],
)
def test_faults_without_a_known_correction(list_findings, language, source, target, expected):
    pair = f"en>{language}" if language else ">"
    assert list_findings(pair, source, target) == [expected]


@pytest.mark.parametrize(
    ("language", "source", "target"),
    [
        ("de", "First, close it", "a) Zuerst schließen"),
        ("de", "Close it (the lid", "Schließen (den Deckel"),
        ("de", "Thanks", "Danke :)"),
        ("zh-CN", "Lid (top)", "盖子（顶部)"),
        ("de", '"It is late, he said', "„Es ist spät, sagte er"),
        ("de", "A 24-inch screen", 'Ein Bildschirm mit 24"'),
        ("sv", 'Tap "Go"', "Tryck på ”Kör”"),
        ("he", "The United States", 'ארה"ב'),
        ("he", "The United States", "ארה“ב"),
        ("fr", "Open the '%s' tool", "Ouvrir l'outil '%s'"),
        ("tr", "Go to '%s'", "'%s'ye git"),
        ("de", "Name:  value", "Name:  Wert"),
        ("de", "Copy %s to %s", "%s nach %s kopieren"),
        ("ja", "Name: ", "名前："),
        ("fr-CA", "Really?", "Vraiment?"),
        ("th", LATIN_LID, "ปิดฝา"),
        ("", LATIN_LID, "ปิดฝาให้สนิท"),
        ("ja", "Close it?", "閉じますか。"),
        ("de", LATIN_LID, "Deckel schließen!"),
        ("de", 'He said "go."', "Er sagte „los“."),
        ("de", "Maximum", "Max."),
        ("de", "Cups, plates etc.", "Tassen, Teller und mehr"),
        ("zh-CN", "Wait...", "请稍候……"),
        ("de", "The key that starts the pump", "Die Taste, die die Pumpe startet"),
        ("fr", "You are wrong", "Vous vous trompez"),
        ("hi", "Go slowly", "धीरे धीरे चलें"),
        ("de", "Very, very hot", "Sehr sehr heiß"),
        ("fr", "March", "mars"),
        ("de", "Start git now", "git jetzt starten"),
        ("ka", "Close", "დახურვა"),
        ("pt", "“TOMORROW”", "“AMANHÃ”"),
        ("pl", "Watch it on YouTube", "Obejrzyj na YouTubie"),
        ("de", "Research&Development", "Forschung&Entwicklung"),
        ("zh-TW", "The queen is on stage", "皇后在台上"),
        ("zh", "Open the door", "請開門"),
        ("de", "Name", "Name"),
        ("ja", "Your names", "Hanako Rei"),
        ("fr", "`", "«"),
        ("ja", "New York", "New York"),
        ("de", "Microsoft Word", "Microsoft Word"),
    ],
)
def test_correct_targets_pass(list_findings, language, source, target):
    assert list_findings(f"en>{language}", source, target) == []


def test_an_inline_code_separates_spaces_and_words(list_findings):
    codes = {"source_codes": (Code(4, "empty", "1"),), "target_codes": (Code(6, "empty", "1"),)}
    assert list_findings("en>de", "Tap now", "Tippe  an", **codes) == []
    assert list_findings("en>de", "Tap now", "Tippe tippe", **codes) == []


@pytest.mark.parametrize(
    ("limit", "expected"),
    [
        ({"max_length": 10}, []),
        ({"max_length": 4}, ["major length target: öffnen"]),
        ({"max_length": 0}, ["major length target: Tür öffnen"]),
        ({"max_bytes": 12}, []),
        ({"max_bytes": 11}, ["major length target: n"]),
    ],
)
def test_length_limits(list_findings, limit, expected):
    assert list_findings("en>de", "Open door", "Tür öffnen", **limit) == expected


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("Start Word now", "Starte Wort jetzt", ["major name target: Wort"]),
        ("Start Word now", "Starte jetzt", ["major name source: Word"]),
        ("Start Word now", "Starte Words Editor", []),
        ("Type a word", "Tippe ein Wort", []),
        ("Start eKettle", "Starte Ekettle", ["major name target: Ekettle"]),
        ("Quick Boil", "Quick Boil", []),
        ("Use Quick Boil", "Nutze die Quick-Boil-Taste", []),
    ],
)
def test_listed_names_must_stay(list_findings, source, target, expected):
    glossary = Glossary(Term(name, name) for name in ("Word", "eKettle", "Quick Boil"))
    assert list_findings("en>de", source, target, glossary) == expected


def test_a_forbidden_term_suggests_the_approved_one_unless_inflected():
    glossary = Glossary([Term("lid", "Deckel"), Term("lid", "Kappe", forbidden=True)])
    targets = ("Die Kappe", "Die Kappen")
    highlights = [run_checks(make_segment("de", "The lid", t), glossary)[0] for t in targets]
    assert [highlight.suggestion for highlight in highlights] == ["Deckel", None]


def test_random_findings_lie_on_visible_text_and_suggest_a_change():
    rng = random.Random(0)
    pieces = [
        *" \n\t\xa0\u200b.,:?!…()[]\"'„“«»。，&_™\ufffd請请ไ•",
        *(
            "  ",
            "das ",
            "Das",
            "DAS TOR",
            "PageFlow",
            "USB",
            "UBS",
            "%s",
            "<b>",
            "Ã¤",
            "--all",
            "cо",
        ),
    ]
    categories = set()
    for _ in range(600):
        source, target = ("".join(rng.choices(pieces, k=rng.randint(1, 7))) for _ in range(2))
        language = rng.choice(["de", "fr", "es", "zh-CN", "zh-TW", "ar", "sr-Cyrl", ""])
        segment = make_segment(language, source, target, max_length=rng.choice([None, 3]))
        for highlight in run_checks(segment):
            categories.add(highlight.category)
            if highlight.category in TYPOGRAPHIC_CATEGORIES | {"length"}:
                text = getattr(segment, highlight.side)[highlight.start : highlight.end]
                assert text == text.strip() != "", segment
                assert highlight.suggestion != text, segment
    assert len(categories) > 10
    assert categories <= CHECK_CATEGORIES


def test_words_joined_at_an_inline_code(list_findings):
    codes = {
        "source_codes": (Code(4, "open", "1"), Code(6, "close", "1")),
        "target_codes": (Code(5, "open", "1"), Code(8, "close", "1")),
    }
    assert list_findings("en>de", "Tap go", "Tippelos", **codes) == ["minor whitespace target: el"]


@pytest.mark.parametrize(
    ("language", "one", "other", "expected"),
    [
        ("de", "Tasse", "Tasse", ["plural"]),
        ("de", "Tasse", "Tassen", []),
        ("tr", "kupa", "kupa", []),
    ],
)
def test_identical_plural_forms(language, one, other, expected):
    template = "{n, plural, one {# %s} other {# %s}}"
    segment = make_segment(language, template % ("cup", "cups"), template % (one, other))
    assert [highlight.category for highlight in run_checks(segment)] == expected
