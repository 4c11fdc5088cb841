import io
import re

import pytest
from documents.samples import build_zip, read_members, read_segments, read_text_pairs
from openpyxl import Workbook

from segscore.errors import InputError


@pytest.mark.parametrize(
    "content",
    [
        'source,target\n"Yes, sir",Jäh\n',
        "sep=;\r\nJob 12;;\r\n\r\n Target ;Note;SOURCE TEXT\r\nJäh;;Yes, sir\r\n;;\r\n",
        "ID\tsrc\tmt\n4\tYes, sir\tJäh".encode("utf-16"),
        '\ufeffid,en-US,de_DE\r4,"Yes, sir",Jäh\r',
        "Source (English)|Target (German)\nYes, sir|Jäh",
        "Yes, sir\tJäh\n",
    ],
)
def test_separators_encodings_and_header_variants(content):
    assert read_text_pairs(content) == [("Yes, sir", "Jäh")]


def test_quotation_marks_in_unquoted_tsv_are_text():
    content = 'source\ttarget\n"Go," he said.\t"Geh\nb\tc\n'
    assert read_text_pairs(content) == [('"Go," he said.', '"Geh'), ("b", "c")]
    content = 'source\ttarget\n"Go\tGeh\nnow"\tjetzt\n'
    assert read_text_pairs(content) == [('"Go', "Geh"), ('now"', "jetzt")]


def test_language_columns_are_chosen():
    (segment,) = read_segments("key,en,de,fr\nk,one,eins,un\n", target_lang="FR")
    assert (segment.id, segment.target, segment.source_lang) == ("k", "un", "en")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("key,en,de,fr\nk,one,eins,un\n", "de, fr; choose one with --target-lang"),
        ("source,target\na,b\nYes, sir,Ja\n", "line 3: more cells than columns"),
        ('source,target\n"a,b\nc,d\n', "line 2: a stray or unclosed quotation mark"),
        ("id,source\n1,a\n", "without a header"),
        ("source,target,target\na,b,c\n", "exactly one target column"),
        ("source,target\na,b\nc,ä\n".encode("cp1252"), "line 3: not valid UTF-8"),
    ],
)
def test_ambiguous_or_malformed_tables_are_rejected(content, message):
    with pytest.raises(InputError, match=message):
        read_segments(content, "table.csv")


def build_multisheet_workbook(*sheets):
    workbook = Workbook()
    for rows in sheets:
        sheet = workbook.create_sheet()
        for row in rows:
            sheet.append(row)
    workbook.save(saved := io.BytesIO())
    return saved.getvalue()


def test_a_workbook_gives_every_sheet_that_has_a_header():
    cover = [["Read me", "first"], ["Client:", "Mill"], ["Due:", "Friday"]]
    first, second = [["Job"], [], ["Source", "Target"], ["five", 5]], [["en", "de"], ["a", None]]
    assert read_text_pairs(build_multisheet_workbook(cover, first, second)) == [
        ("five", "5"),
        ("a", ""),
    ]


def test_a_sheet_with_the_same_layout_but_no_header_is_rejected():
    with pytest.raises(InputError, match="sheet Sheet2 has no header"):
        read_segments(
            build_multisheet_workbook(
                [["en", "de"], ["a", "b"]], [["Vorlage", "Fassung"], ["c", "d"]]
            )
        )


def test_a_formula_needs_its_saved_result():
    content = build_multisheet_workbook(
        [["source", "target", "length"], ["a", "b", "=LEN(B2)"], ["c", "=A3"]]
    )
    with pytest.raises(InputError, match="row 3: a formula has no saved result"):
        read_segments(content)
    for result in ("d", ""):
        cell = f'<c r="B3" t="str"><f>A3</f><v>{result}</v></c>'.encode()
        saved = {
            name: re.sub(rb'<c r="B3".*?</c>', cell, xml) for name, xml in read_members(content)
        }
        assert read_text_pairs(build_zip(saved)) == [("a", "b"), ("c", result)]


WORDS = [("May", "Mai"), ("Sat", "Sa"), ("Hindi", "Hindi"), ("in", "en"), ("No", "No")]


@pytest.mark.parametrize(
    "rows",
    [
        *([("Stop", "Halt"), words, ("Go", "Los")] for words in [*WORDS, ("It", "Es")]),
        *([words, ("Go", "Los")] for words in WORDS),
    ],
)
def test_words_that_are_also_languages_are_no_header(rows):
    assert read_text_pairs("\n".join(map("\t".join, rows))) == rows


@pytest.mark.parametrize("header", [["Source", "Target"], ["en", "de"]])
@pytest.mark.parametrize(
    "details",
    [
        [["Source:", "English"], ["Target:", "German"]],
        [["Source", "English"], ["Target", "German"], []],
        [["Source", "English", "Target", "German"]],
        [["Client", "Mill"], []],
    ],
)
def test_job_metadata_rows_are_not_the_header(details, header):
    assert read_text_pairs(build_multisheet_workbook([*details, header, ["Go", "Los"]])) == [
        ("Go", "Los")
    ]


@pytest.mark.parametrize(
    "labels", [["Source language", "Target language"], ["Source", "Target"], []]
)
def test_named_columns_take_precedence_over_languages_above_them(labels):
    rows = [labels, ["English", "German"], ["ID", "Source", "Target"], [1, "Go", "Los"]]
    assert read_text_pairs(build_multisheet_workbook(rows)) == [("Go", "Los")]


def test_a_later_row_does_not_displace_the_header():
    rows = [("Go", "Los"), ("Original", "Translation")]
    assert read_text_pairs("en,de\nGo,Los\nOriginal,Translation") == rows
    assert read_text_pairs("source,target\n\nGo,Los\nOriginal,Translation") == rows


@pytest.mark.parametrize(
    ("header", "languages", "expected"),
    [
        ("Key,English (US),Simplified Chinese", {}, "bc"),
        ("Key,English,Brazilian Portuguese,Deutsch", {"target_lang": "pt-BR"}, "bc"),
        ("Key,English,Brazilian Portuguese,Deutsch", {"target_lang": "de"}, "bd"),
        ("English,Chinese (Simplified),繁體中文", {"target_lang": "zh_Hant"}, "ac"),
        ("Tab,new,English,German", {}, "cd"),
        ("Key,Id,English(en),German(de)", {"target_lang": "de"}, "cd"),
        ("eng,fil", {}, "ab"),
        ("en,id", {}, "ab"),
        ("Source,English,German", {"source_lang": "en", "target_lang": "de"}, "bc"),
        ("Source,English,German", {"source_lang": "ja", "target_lang": "de"}, "ac"),
        ("Source,French,German", {"target_lang": "de"}, "ac"),
    ],
)
def test_language_headings(header, languages, expected):
    row = ",".join("abcd"[: header.count(",") + 1])
    assert read_text_pairs(f"{header}\n{row}", **languages) == [tuple(expected)]


@pytest.mark.parametrize(
    ("content", "languages", "message"),
    [
        ("English,Brazilian Portuguese,German", {}, "Brazilian Portuguese, German; choose"),
        ("key,en,de,fil", {}, "de, fil; choose"),
        ("Source,English,German", {"target_lang": "de"}, "choose with --source-lang"),
        ("One line.\nAnother.", {}, "--target-file"),
    ],
)
def test_the_message_names_the_option_that_helps(content, languages, message):
    with pytest.raises(InputError, match=message):
        read_segments(content, **languages)
