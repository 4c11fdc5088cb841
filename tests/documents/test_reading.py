import io
import sys
from pathlib import Path

import pytest
from documents.samples import (
    MEMOQ,
    PHRASE,
    PO,
    SDL,
    SEGMENTED,
    TMX,
    TRADOS,
    WORDFAST,
    XLIFF2,
    build_tmx,
    build_tu,
    build_unit,
    build_xliff1,
    build_zip,
    edit_content,
    read_segments,
    read_text_pairs,
)

from segscore.documents import Change, Document, ParallelText, open_documents
from segscore.errors import InputError
from segscore.languages import (
    find_closest_codes,
    get_primary_language,
    is_language,
    normalize_language_code,
)
from segscore.segments import Code


def make_code_pair(start, end, name):
    return Code(start, "open", name), Code(end, "close", name)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            TRADOS,
            ("1", "Das rote Ventil öffnen.", make_code_pair(4, 8, "2"), "draft", 85, "mt", None),
        ),
        (MEMOQ, ("1", "Bitte zu.", make_code_pair(6, 8, "1"), "translated", 99, "", 2)),
        (
            PHRASE,
            (
                "j:0",
                "Bitte zu.",
                (Code(0, "empty", "1"), *make_code_pair(6, 8, "b")),
                "draft",
                None,
                "mt",
                4.25,
            ),
        ),
        (WORDFAST, ("1", "Bitte zu.", (), "", 78, "tm", None)),
        (XLIFF2, ("u/a", "Bitte zu\a.", make_code_pair(6, 8, "1"), "reviewed", None, "", None)),
        (TMX, ("1", "Bitte zu.", make_code_pair(6, 8, "7"), "", None, "", None)),
        (PO, ("1", "Otwórz „%s”.", (), "draft", None, "", None)),
    ],
    ids=["trados", "memoq", "phrase", "wordfast", "xliff2", "tmx", "po"],
)
def test_each_dialect_reads_its_vendor_metadata(content, expected):
    s = read_segments(content, "misleading.txt")[0]
    status = (s.state, s.match_percent, s.origin, s.editing_seconds)
    assert (s.id, s.target, s.target_codes, *status) == expected
    assert [(c.kind, c.id) for c in s.source_codes] == [(c.kind, c.id) for c in s.target_codes]
    assert s.file == "misleading.txt"


def test_trados_shows_untranslated_and_locked_segments_but_no_structure():
    assert [(s.source, s.locked) for s in read_segments(TRADOS)] == [
        ("Shut the red valve.", False),
        ("Wait.", True),
    ]


def test_a_trados_file_that_was_never_saved_has_whole_units():
    assert read_text_pairs(build_xliff1(build_unit("One. Two.", "Eins. Zwei."), SDL)) == [
        ("One. Two.", "Eins. Zwei.")
    ]


def test_a_differently_segmented_target_is_read_as_one_segment():
    content = build_xliff1(SEGMENTED.format("<target>Ventil zu. Warten.</target>"))
    assert read_text_pairs(content) == [("Shut the red valve. Wait.", "Ventil zu. Warten.")]


def test_translate_is_inherited_and_ids_are_unique():
    units = build_unit("a", "b") + build_unit("c", "d", 'id="1" translate="yes"')
    found = read_segments(
        build_xliff1(f'<group translate="no">{units}</group>' + build_unit("e", "f", ""))
    )
    assert [(s.id, s.do_not_translate) for s in found] == [
        ("1", True),
        ("1#2", False),
        ("3", False),
    ]


def test_alternative_translations_are_not_the_target():
    other = "<alt-trans><source>x</source><target>y</target></alt-trans>"
    assert read_text_pairs(
        build_xliff1(f'<trans-unit id="1"><source>a</source>{other}</trans-unit>')
    ) == [("a", "")]


def test_plural_forms_are_one_segment_with_a_line_for_each():
    assert read_text_pairs(PO)[1:] == [("A valve\nValves\nValves", "Zawór\nZawory\nZaworów")]


@pytest.mark.parametrize(
    ("declared", "codec"),
    [("UTF-16", "utf-16"), ("UTF-8", "utf-16-be"), ("Shift_JIS", "shift_jis"), ("utf-16", "utf-8")],
)
def test_encodings(declared, codec):
    content = build_xliff1(build_unit("Valve", "弁")).replace("UTF-8", declared).encode(codec)
    assert read_text_pairs(content) == [("Valve", "弁")]


TRILINGUAL_TMX = build_tmx(
    build_tu("en-US", "one", "de-DE", "eins"),
    build_tu("fr", "deux", "EN-us", "two", "de-DE", "zwei"),
)


@pytest.mark.parametrize(
    ("content", "languages", "expected"),
    [
        (TRILINGUAL_TMX, {"target_lang": "deu"}, [("one", "eins"), ("two", "zwei")]),
        (TRILINGUAL_TMX, {"target_lang": "fr_FR"}, [("one", ""), ("two", "deux")]),
        (TRILINGUAL_TMX, {"source_lang": "French", "target_lang": "de"}, [("deux", "zwei")]),
        (build_tmx(build_tu("de", "eins", "en", "one")), {}, [("one", "eins")]),
        (build_tmx(build_tu("de", "eins", "en", "one")), {"target_lang": "en"}, [("eins", "one")]),
        (build_tmx(build_tu("de", "eins", "en", "one"), srclang="*all*"), {}, [("eins", "one")]),
        (
            build_tmx(build_tu("en-GB", "tyre", "en-US", "tire"), srclang="en-us"),
            {},
            [("tire", "tyre")],
        ),
        (
            build_tmx(build_tu("en", "one", "de", "eins", attributes=' srclang="de"')),
            {},
            [("eins", "one")],
        ),
        (build_tmx(), {}, []),
    ],
)
def test_choosing_a_memorys_languages(content, languages, expected):
    assert read_text_pairs(content, **languages) == expected


@pytest.mark.parametrize(
    ("content", "languages", "message"),
    [
        (TRILINGUAL_TMX, {}, "fr; choose one with --target-lang"),
        (TRILINGUAL_TMX, {"target_lang": "it"}, "but not it"),
        (
            build_tmx(build_tu("en", "a", "pt-BR", "b", "pt-PT", "c")),
            {"target_lang": "pt"},
            "--target-lang",
        ),
        (TRADOS, {"target_lang": "fr"}, "from en-GB to de"),
    ],
)
def test_ambiguous_or_absent_languages_are_rejected(content, languages, message):
    with pytest.raises(InputError, match=message):
        read_segments(content, **languages)


def test_language_spellings():
    spellings = ["DE_at", "deu", "ger", "German (Austria)", " de.UTF-8", "iw", ""]
    assert [get_primary_language(code) for code in spellings] == ["de"] * 5 + ["he", ""]
    assert find_closest_codes("pt_br", ["pt-PT", "PT-BR"]) == ["PT-BR"]


def test_a_trados_package_skips_its_source_copies():
    package = build_zip(
        {"p.sdlproj": "<a/>", "Reference/old.tmx": TMX}
        | dict.fromkeys(("en-GB/a.sdlxliff", "de/a.sdlxliff", "de/b.sdlxliff"), TRADOS)
    )
    assert [s.id for s in read_segments(package)] == [
        f"de/{f}.sdlxliff/{n}" for f in "ab" for n in "12"
    ]


def test_json_lines():
    content = '{"source": "a\u2028b", "Target": null, "id": 7}\r\n\n{"source": "c", "target": "d"}'
    found = read_segments(content.encode("utf-16"), target_lang="de")
    assert [(s.id, s.source, s.target, s.target_lang) for s in found] == [
        ("7", "a\u2028b", "", "de"),
        ("2", "c", "d", "de"),
    ]
    assert read_text_pairs('[\n{"source": "a", "target": "b"}\n]') == [("a", "b")]


def test_directories_standard_input_and_a_missing_file(tmp_path, monkeypatch):
    for name in ("b/z.TMX", "a.po", ".git/c.po", "~$lock.xlsx", "picture.png"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(TMX)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(TMX.encode())))
    missing, *found = open_documents([tmp_path / "no.xlf", tmp_path, Path("-")])
    assert [Path(document.name).name for document in found] == ["a.po", "z.TMX", "-"]
    assert [len(list(document.segments())) for document in found * 2] == [2] * 6
    with pytest.raises(InputError, match=r"no\.xlf: No such file"):
        list(missing.segments())


def test_parallel_text(tmp_path):
    source, target = tmp_path / "en.txt", tmp_path / "de.txt"
    source.write_bytes("\ufeffone\r\ntwo\r\n\r\n".encode())
    target.write_bytes(b"\nzwei")
    found = ParallelText(source, target).segments()
    assert [(s.id, s.source, s.target) for s in found] == [("1", "one", ""), ("2", "two", "zwei")]
    target.write_bytes(b"eins\n")
    with pytest.raises(InputError, match=r"3 lines but .* has 1"):
        next(ParallelText(source, target).segments())


def test_a_directory_is_not_a_document(tmp_path):
    (tmp_path / "a.tmx").write_text(TMX)
    with pytest.raises(InputError, match="where a file is needed"):
        list(Document(tmp_path).segments())


def test_language_names():
    names = {
        "Brazilian Portuguese": "pt-br",
        "Portuguese - Brazil": "pt-br",
        "English (UK)": "en-gb",
        "German (de-AT)": "de-at",
        "Chinese Simplified": "zh-hans",
        "Français": "fr",
        "हिन्दी": "hi",
    }
    assert {name: normalize_language_code(name) for name in names if is_language(name)} == names
    assert not any(map(is_language, ["English notes", "German.", "(a)", ""]))


@pytest.mark.parametrize(
    ("between", "expected"),
    [
        (" – ", [("Shut the red valve.", "Zu."), ("Wait.", "Warten.")]),
        (' <g id="9">Sofort</g> ', [("Shut the red valve. Wait.", "Zu. Sofort Warten.")]),
    ],
)
def test_words_outside_a_targets_segments_are_read(between, expected):
    segments = ['<mrk mtype="seg" mid="1">Zu.</mrk>', '<mrk mtype="seg" mid="2">Warten.</mrk>']
    assert (
        read_text_pairs(
            build_xliff1(SEGMENTED.format(f"<target>{between.join(segments)}</target>"))
        )
        == expected
    )


def test_each_translation_in_a_memorys_unit_is_a_segment():
    content = build_tmx(build_tu("en", "Go", "de", "Los", "de", "Geh", attributes=' tuid="t"'))
    assert [(s.id, s.target) for s in read_segments(content)] == [("t/1", "Los"), ("t/2", "Geh")]
    changed = edit_content(
        content, {"t/1": Change(locked=True), "t/2": Change("Lauf", locked=True)}
    )
    assert [(s.target, s.locked) for s in read_segments(changed)] == [("Los", True), ("Lauf", True)]
    assert changed.count(b"<prop") == 1


def test_po_escapes():
    content = r'msgid "Bell\a \\101"' + "\n" + r'msgstr "Gl\303\266ck\x63hen"'
    assert read_text_pairs(content) == [("Bell\a \\101", "Glöckchen")]
