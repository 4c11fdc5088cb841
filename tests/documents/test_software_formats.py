"""Qt, String Catalogs, and key-based files given as a source and a target."""

import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from segscore.documents import Document, ParallelText, edit, open_documents
from segscore.documents.json_document import index_json_lines
from segscore.errors import InputError
from segscore.results import Range
from segscore_exporters.annotate import annotate

QT = """<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<TS version="2.1" language="pl_PL"><context><name>Window</name>
<message><source>Open %1</source><comment>verb</comment><extracomment>Menu</extracomment>
<translation type="unfinished">Otwórz<byte value="x9"/>%1</translation></message>
<message><source>Old</source><translation type="vanished">Stary</translation></message>
<message numerus="yes" id="cats"><source>%n cat(s)</source><translation>
<numerusform>%n kot</numerusform><numerusform>%n koty</numerusform></translation></message>
</context><context><name>Dialog</name>
<message><source>Help</source><translation variants="yes">
<lengthvariant>Pomoc</lengthvariant><lengthvariant>?</lengthvariant></translation></message>
<message numerus="yes"><source>%n dog(s)</source></message>
</context></TS>"""


def build_text(value, state="translated"):
    return {"stringUnit": {"state": state, "value": value}}


def build_variations(kind, **texts):
    return {"variations": {kind: {name: build_text(text) for name, text in texts.items()}}}


def build_catalog(strings, **languages):
    strings = strings or {"k": {"localizations": languages}}
    return json.dumps({"sourceLanguage": "en", "strings": strings}, indent=1).encode()


def read_catalog(strings=None, target_lang="", **languages):
    return list(Document(build_catalog(strings, **languages), "a", "", target_lang).segments())


def list_texts(segments):
    return [(segment.id, segment.source, segment.target) for segment in segments]


@pytest.fixture
def read_pair(tmp_path):
    def read(source_name, source, target_name, target, *languages):
        paths = tmp_path / source_name, tmp_path / target_name
        for path, content in zip(paths, (source, target), strict=True):
            path.parent.mkdir(exist_ok=True)
            text = json.dumps(content, indent=1) if isinstance(content, dict) else content
            path.write_bytes(text.encode() if isinstance(text, str) else text)
        return list(ParallelText(*paths, *languages).segments())

    return read


def test_qt_messages():
    first, plural, *_ = segments = list(Document(QT.encode()).segments())
    assert list_texts(segments) == [
        ("1", "Open %1", "Otwórz\t%1"),
        ("cats", "%n cat(s)\n%n cat(s)", "%n kot\n%n koty"),
        ("3", "Help", "Pomoc"),
        ("4", "%n dog(s)", ""),
    ]
    assert [segment.state for segment in segments] == ["draft", "translated", "translated", "new"]
    assert (first.source_lang, first.target_lang) == ("en", "pl_PL")
    assert (first.notes, first.line) == (("verb", "Menu"), 5)
    assert plural.format_flags == ("qt-format", "qt-plural-format")
    assert [code.id for code in plural.target_codes] == ["form1"]


def test_catalog_reads_each_language_or_the_requested_one():
    strings = {
        "Cat": {"localizations": {"de": build_text("Katze", "needs_review")}, "comment": "Pet"},
        "Dog": {"localizations": {"pl": build_text("Pies")}, "shouldTranslate": False},
        "Old": {"extractionState": "stale"},
        "Siri": {"localizations": {"de": {"stringSet": {"values": ["Katze füttern"]}}}},
    }
    segments = read_catalog(strings)
    assert list_texts(segments) == [
        ("de/Cat", "Cat", "Katze"),
        ("de/Dog", "Dog", ""),
        ("pl/Cat", "Cat", ""),
        ("pl/Dog", "Dog", "Pies"),
    ]
    assert (segments[0].state, segments[0].notes, segments[0].line) == ("draft", ("Pet",), 9)
    assert [segment.do_not_translate for segment in segments] == [False, True] * 2
    assert [segment.id for segment in read_catalog(strings, "Polish")] == ["Cat", "Dog"]
    with pytest.raises(InputError, match="from en to de, pl, not in the requested"):
        read_catalog(strings, "fr")


def test_catalog_plural_forms_follow_the_target_language():
    segments = read_catalog(
        en=build_variations("plural", one="A cat", other="%lld cats"),
        pl=build_variations("plural", one="Kot", few="%lld koty", other="%lld kota"),
    )
    assert list_texts(segments) == [
        ("k|==|plural.one", "A cat", "Kot"),
        ("k|==|plural.few", "%lld cats", "%lld koty"),
        ("k|==|plural.many", "%lld cats", ""),
        ("k|==|plural.other", "%lld cats", "%lld kota"),
    ]
    assert segments[1].plural_category == "few"
    assert segments[1].plural_sources == ("A cat", "%lld cats")


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        (build_text("Cats"), build_variations("plural", other="猫"), [("Cats", "猫")]),
        (build_variations("plural", one="Cat", other="Cats"), build_text("猫"), [("Cats", "猫")]),
        (build_text("Tap"), build_variations("device", mac="押す"), [("Tap", "押す")]),
        (build_variations("device", mac="Click"), build_text("押す"), [("Click", "押す")]),
    ],
)
def test_catalog_variations_on_one_side(source, target, expected):
    assert [(s.source, s.target) for s in read_catalog(en=source, ja=target)] == expected


def test_catalog_substitutions_are_expanded_into_sentences():
    forms = build_variations("plural", one="eine Katze", other="%arg Katzen")
    substitutions = {"n": {"argNum": 1, "formatSpecifier": "d", **forms}}
    target = {**build_text("Füttere %#@n@"), "substitutions": substitutions}
    assert [(s.source, s.target) for s in read_catalog(en=build_text("Feed %d"), de=target)] == [
        ("Feed %d", "Füttere %1$d Katzen"),
        ("Feed %d", "Füttere eine Katze"),
        ("Feed %d", "Füttere %1$d Katzen"),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'{"sourceLanguage": "en", "strings": {"a": []}}', "not a valid String Catalog"),
        (b'{"sourceLanguage": "en",\n"strings": {,}}', "line 2: not valid JSON"),
        (build_catalog(None, de=build_text("%#@n@" * 21)), "line 4: .* or 20 substitutions"),
        (b"<TS><context>\n<message/></context></TS>", "line 2: a message has no source"),
    ],
)
def test_invalid_bilingual_files(content, message):
    with pytest.raises(InputError, match=message):
        list(Document(content).segments())


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.ts", QT.encode()), ("a.xcstrings", build_catalog({"Cat": {}})), ("a.ftl", b"a = Cat")],
)
def test_read_only_formats_refuse_writing(name, content):
    document = Document(content, name)
    with pytest.raises(InputError, match="can be read but not written"):
        edit(document, {}, io.BytesIO())
    with pytest.raises(InputError, match="can be read but not written"):
        annotate(document, [], io.BytesIO())


def test_directory_search_skips_typescript(tmp_path):
    (tmp_path / "app_pl.ts").write_text(QT, encoding="utf-8")
    (tmp_path / "main.ts").write_text("const cats = <TS>[];")
    (tmp_path / "Pets.xcstrings").write_bytes(build_catalog({"Cat": {}}))
    names = {document.content.name for document in open_documents([tmp_path])}
    assert names == {"app_pl.ts", "Pets.xcstrings"}


def test_json_pairs_by_key(read_pair):
    source = {"menu": {"open": "Open", "quit": "Quit"}, "days": ["Mon"], "size": 3}
    target = {"days": ["pon."], "old": "Stary", "menu.open": "Otwórz"}
    segments = read_pair("en.json", source, "pl.json", target)
    assert list_texts(segments) == [
        ("menu.open", "Open", "Otwórz"),
        ("menu.quit", "Quit", ""),
        ("days.0", "Mon", "pon."),
    ]
    assert [segment.line for segment in segments] == [6, 0, 3]


def test_i18next_plural_keys(read_pair):
    source = {"cat_one": "A cat", "cat_other": "{{count}} cats", "step_two": "Rinse"}
    target = {"cat_one": "Kot", "cat_few": "Koty", "cat_many": "Kotów", "step_two": "Spłucz"}
    segments = read_pair("en.json", source, "pl.json", target)
    assert [(s.id, s.plural_category, s.source) for s in segments] == [
        ("cat_one", "one", "A cat"),
        ("cat_few", "few", "{{count}} cats"),
        ("cat_many", "many", "{{count}} cats"),
        ("step_two", "", "Rinse"),
    ]


@pytest.mark.parametrize("member", ["message", "defaultMessage"])
@pytest.mark.parametrize("is_flat", [False, True])
def test_json_descriptions_are_notes(read_pair, member, is_flat):
    source = {"cat": {member: "Cat", "description": "A pet"}}
    target = {"cat": "Kot" if is_flat else {member: "Kot"}}
    (segment,) = read_pair("en/messages.json", source, "pl/messages.json", target)
    assert (segment.id, segment.target, segment.notes) == ("cat", "Kot", ("A pet",))


def test_arb(read_pair):
    source = {"@@locale": "en_GB", "cat": "{n} cats", "@cat": {"description": "Pets"}}
    (segment,) = read_pair("a.arb", source, "b.arb", {"@@locale": "pl", "cat": "Koty: {n}"})
    assert (segment.source_lang, segment.target_lang, segment.line) == ("en_GB", "pl", 3)
    assert (segment.notes, segment.format_flags) == (("Pets",), ("icu-message-format",))


def test_android(read_pair):
    source = r"""<resources xmlns:xliff="urn:oasis:names:tc:xliff:document:1.2">
    <!-- A greeting --><string name="hi">It\'s <xliff:g id="a">Zeta</xliff:g>, <b>%s</b></string>
    <string name="brand" translatable="false">Zeta</string>
    <string name="alias">@string/hi</string>
    <plurals name="cats"><item quantity="one">A cat</item><item quantity="other">%d cats</item>
    </plurals><string-array name="days"><item>Mon</item></string-array></resources>"""
    target = """<resources><string-array name="days"><item>月</item></string-array>
    <plurals name="cats"><item quantity="other">猫%d匹</item></plurals></resources>"""
    segments = read_pair("values/strings.xml", source, "values-ja/strings.xml", target)
    assert list_texts(segments) == [
        ("hi", "It's Zeta, <b>%s</b>", ""),
        ("brand", "Zeta", ""),
        ("alias", "@string/hi", ""),
        ("cats/other", "%d cats", "猫%d匹"),
        ("days/0", "Mon", "月"),
    ]
    assert (segments[0].source_protected, segments[0].notes) == ((Range(5, 9),), ("A greeting",))
    assert [s.do_not_translate for s in segments] == [False, True, True, False, False]
    assert segments[3].line == 2


def test_android_external_dtd_is_not_loaded(read_pair, tmp_path):
    (tmp_path / "invalid.dtd").write_text("<!not a declaration")
    content = (
        f'<!DOCTYPE resources SYSTEM "{(tmp_path / "invalid.dtd").as_uri()}">'
        '<resources><string name="cat">Cat</string></resources>'
    )
    assert list_texts(read_pair("a.xml", content, "b.xml", content)) == [("cat", "Cat", "Cat")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "latin-1", "utf-16"])
def test_properties(read_pair, encoding):
    source = "# A door\ndoor = The \\\n  door\ncat: Cat\n"
    target = "# Header\r\n\r\ncat=\\ud83d\\ude3a\r\n\r\n# Note\r\ndoor=Die T\\u00fcr ö\r\n"
    segments = read_pair("app.properties", source, "app_de.properties", target.encode(encoding))
    assert list_texts(segments) == [("door", "The door", "Die Tür ö"), ("cat", "Cat", "😺")]
    assert [(s.notes, s.line) for s in segments] == [(("A door",), 6), ((), 3)]


def test_fluent_attributes_are_segments(read_pair):
    source = "-app = Zeta\n# A button\nopen = Open { $name }\n    .title = Opens { -app }\n"
    target = "-app = Zeta\n    .gender = f\nopen = Otwórz { $name }\n    .title = Otwiera\n"
    segments = read_pair("en/main.ftl", source, "pl/main.ftl", target)
    assert list_texts(segments) == [
        ("-app", "Zeta", "Zeta"),
        ("open", "Open { $name }", "Otwórz { $name }"),
        ("open.title", "Opens { -app }", "Otwiera"),
    ]
    assert (segments[2].line, segments[2].notes) == (4, ("A button",))


@pytest.mark.parametrize(
    ("source_name", "target_name", "requested", "expected"),
    [
        ("en.json", "pt-br.json", (), ("en", "pt-br")),
        ("app.json", "app_pt_BR.json", (), ("", "pt-BR")),
        ("values/a.json", "values-b+sr+Latn/a.json", (), ("", "sr-Latn")),
        ("en/go_to.json", "values-pt-rBR/go_to.json", (), ("en", "pt-BR")),
        ("old.json", "new.json", (), ("", "")),
        ("en.json", "pl.json", ("de", "fr"), ("de", "fr")),
    ],
)
def test_languages_from_paths(read_pair, source_name, target_name, requested, expected):
    (segment,) = read_pair(source_name, {"k": "a"}, target_name, {"k": "b"}, *requested)
    assert (segment.source_lang, segment.target_lang) == expected


@pytest.mark.parametrize(
    ("names", "source", "target", "message"),
    [
        ("a.json b.ftl", {"k": "a"}, "k = b", "not in the same format"),
        ("a.json b.json", {"k": "a"}, {"x": "b"}, "no key in common"),
        ("a.json b.json", {"k": "a"}, '{\n"k": secret}', "b.json, line 2: not valid JSON"),
        ("a.json b.json", {"k": "a"}, '{"k":' * 101 + "1" + "}" * 101, "over 100 levels"),
        ("a.arb b.arb", {"k": "a"}, {"k": ["secret"]}, "not a string"),
        ("a.ftl b.ftl", "x = y\nk = secret }\n", "k = a", "line 2: not valid Fluent"),
        ("a.ftl b.ftl", "k = a", "k = b\nsecret words\n", "line 2: not valid Fluent"),
        ("a.xml b.xml", "<resources/>", "<resources>secret &</resources>", "malformed XML"),
    ],
)
def test_invalid_pairs(read_pair, names, source, target, message):
    source_name, target_name = names.split()
    with pytest.raises(InputError, match=message) as error:
        read_pair(source_name, source, target_name, target)
    assert "secret" not in str(error.value)


def test_one_key_based_file_is_only_a_source():
    document = Document(b'{\n"cat": "Cat"\n}', "en.json")
    with pytest.raises(InputError, match="--target-file"):
        list(document.segments())
    assert list_texts(document.allow_missing_target().segments()) == [("cat", "Cat", "")]


TEXTS = st.text('a"\\{[,\n', max_size=3)
TREES = st.recursive(
    TEXTS | st.none(), lambda tree: st.lists(tree) | st.dictionaries(TEXTS, tree), max_leaves=8
)


def iter_strings(value, path=()):
    if isinstance(value, str):
        yield path, value
    elif value:
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield from iter_strings(child, (*path, key))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(TREES)
def test_each_json_string_is_on_its_indexed_line(tree):
    text = json.dumps(tree, indent=1)
    lines = index_json_lines(Document(b"").get_stream(), text)
    for path, value in iter_strings(tree):
        assert text.split("\n")[lines[path] - 1].rstrip(",").endswith(json.dumps(value))
