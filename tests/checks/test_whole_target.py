import pytest

from segscore.checks.language_id import get_detectable_languages

ENGLISH = "The ferry does not leave the harbour when the wind is too strong."
REWORDED = "When the wind is too strong, the ferry will stay in the harbour."
FRENCH = "Le bateau ne quitte pas le port lorsque le vent est trop fort."
SPANISH = "El barco no sale del puerto cuando el viento es demasiado fuerte."
CITATION = "Author et al., J Ferry Res 2031;12:101-9."
GERMAN = "Die Fähre verlässt den Hafen nicht, wenn der Wind zu stark ist."


@pytest.mark.parametrize(
    ("pair", "source", "target", "expected"),
    [
        ("en>de", "", "", None),
        ("en>de", ENGLISH, GERMAN, None),
        ("en>de", ENGLISH, "…", "critical omission"),
        ("en>de", "%d of %d", "%d/%d", None),
        ("en>de", "and", "&", None),
        ("en>de", "***", "***", None),
        ("en>de", ENGLISH, ENGLISH, "critical untranslated"),
        (">", ENGLISH, ENGLISH.upper(), "critical untranslated"),
        ("en>de", ENGLISH, REWORDED, "critical untranslated"),
        (">", ENGLISH, REWORDED, "major untranslated"),
        ("en>de", "Delete this file", "Delete this file", "major untranslated"),
        ("en>ru", "Delete file", "Delete file", "major untranslated"),
        ("en>de", "Live stream", "Live stream", "minor untranslated"),
        ("ru>en", "Отмена", "Отмена", "major untranslated"),
        ("zh>en", "删除文件", "删除文件", "major untranslated"),
        ("zh>ja", "北京大学", "北京大学", None),
        ("en-US>en-GB", ENGLISH, ENGLISH, None),
        ("en>de", FRENCH, FRENCH, None),
        ("en>ja", "OK", "OK", None),
        ("en>ja", "NEVER OPEN THE BACK COVER", "NEVER OPEN THE BACK COVER", "major untranslated"),
        ("en>ru", "Rio de Janeiro", "Rio de Janeiro", None),
        ("en>de", "make_all --dry-run src/main.c", "make_all --dry-run src/main.c", None),
        ("en>de", ENGLISH, FRENCH, "critical language"),
        ("en>pt", ENGLISH, SPANISH, "critical language"),
        ("en>es", ENGLISH, SPANISH, None),
        ("en>de", CITATION, CITATION, None),
        ("en>", ENGLISH, FRENCH, None),
        ("en>de", "Save file", "Сохранить файл", "critical language"),
        ("en>ja", "Save", "保存する", None),
        ("en>zh", "Open the door.", "ドアを開けてください", "critical language"),
        ("en>de", "Say “Спасибо большое”", "Sag „Спасибо большое“", None),
        ("en>ru", "Save", "保存", "critical language"),
        ("en>sr", "Save", "Сачувај", None),
        ("en>de", "Russian", "Русский", None),
        ("en>de", "Delta", "Δ", None),
        ("en>de", "Open a new window", "Ouvrir une nouvelle fenêtre", "major language"),
        ("en>ru", "Open in a new window", "Відкрити у новій", "major language"),
        ("en>fr", "Delete the file?", "Would you like to remove it?", "major untranslated"),
        ("en>sv", "No, no, no!", "Nej, nej, nej!", None),
        ("ru>en", "Автономный университет Мадрида", "Universidad Autónoma de Madrid", None),
        ("en>de", f"“{ENGLISH}” is shown.", f"“{ENGLISH}” wird angezeigt.", None),
        ("en>nb", ENGLISH, GERMAN, "critical language"),
        ("en>mi", ENGLISH, REWORDED, "critical untranslated"),
        ("de>gsw", GERMAN, "Die Fähre verlässt den Hafen nöd, wenn der Wind zu stark isch.", None),
        ("en>kk-Latn", ENGLISH, "Jel tym qatty bolğanda parom ailaqtan şyqpaidy.", None),
        ("en>gsw", ENGLISH, GERMAN, None),
        ("en>de", ENGLISH, "\x00" + FRENCH, "critical language"),
        ("en>ru", "User", "User", "minor untranslated"),
        ("en>pl", "Show Sidebar", "Show Sidebar", "minor untranslated"),
        ("en>de", "Name", "Name", None),
        ("en>ru", "Google Drive", "Google Drive", None),
        ("en>ja", "Bill Gates", "Bill Gates", None),
        ("en>de", "Firefox", "Firefox", None),
        ("en>pl", "Create", "Erstellen", "minor language"),
        ("en>ru", "Help", "Ayuda", "minor language"),
        ("en>ja", "Settings", "设置", "minor language"),
        ("en>zh", "Next", "次へ進む", "minor language"),
        ("en>pl", "Cancel", "Anuluj", None),
        ("en>ja", "Settings", "設定", None),
        ("en>ru", "Portable document", "PDF", None),
        ("en>zh-TW", ENGLISH, "風勢太強的時候，渡輪就不會離開港口。", None),
    ],
)
def test_empty_copied_or_wrong_language_target(list_findings, pair, source, target, expected):
    assert list_findings(pair, source, target) == (
        [f"{expected} target: {target}"] if expected else []
    )


@pytest.mark.parametrize(
    ("pair", "source", "target", "expected"),
    [
        (
            "en>de",
            "It is late.",
            "Es ist spät spät spät spät spät.",
            "critical: spät spät spät spät",
        ),
        ("en>zh", "It is late.", "太晚了晚了晚了晚了晚了。", "critical: 晚了晚了晚了晚了"),
        ("en>de", ENGLISH, f"{GERMAN} {GERMAN}", f"major: {GERMAN}"),
        ("en>de", f"{ENGLISH} {ENGLISH}", f"{GERMAN} {GERMAN}", None),
        ("en>de", "No, no, no, no!", "Nein, nein, nein, nein, nein!", None),
        ("en>de", "It is so late.", "Es ist sehr, sehr, sehr spät.", None),
        ("en>de", "Sign here:", "Unterschrift: " + "_" * 40, None),
    ],
)
def test_repetition(list_findings, pair, source, target, expected):
    findings = [
        line.replace(" repetition target", "") for line in list_findings(pair, source, target)
    ]
    assert findings == ([expected] if expected else [])


def test_every_language_has_scripts_that_the_check_knows(list_findings):
    findings = {
        language: list_findings(f"en>{language}", "Save", "ᚠᚢᚦ")
        for language in get_detectable_languages()
    }
    assert sum(map(bool, findings.values())) > 0.9 * len(findings)


@pytest.mark.parametrize(
    ("pair", "source", "target", "expected"),
    [
        ("en>ja", "-a, --all", "-a , --all 全部", "whitespace"),
        ("en>th", "Is it ready?", "พร้อมแล้ว.", "punctuation"),
        ("en>th", "Is it ready?", "พร้อมหรือยัง", None),
        ("en>ja", "Yes. Is it ready?", "そうですね。準備ができました。", "punctuation"),
        ("en>ja", "Is it ready?", "準備はできましたか。", None),
    ],
)
def test_marks_in_unspaced_languages(list_findings, pair, source, target, expected):
    categories = [line.split()[1] for line in list_findings(pair, source, target)]
    assert categories == ([expected] if expected else [])
