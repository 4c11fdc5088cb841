import io
import re
from functools import partial

import pytest
from documents.samples import (
    PHRASE,
    PHRASE_NS,
    PO,
    SDL,
    TRADOS,
    WRITABLE,
    annotate_content,
    build_tmx,
    build_tu,
    build_unit,
    build_xliff1,
    build_xliff2,
    build_zip,
    make_document,
    make_highlight,
    make_result,
    read_members,
    read_segments,
    strip_annotations,
)

from segscore.errors import InputError
from segscore_exporters.annotate import annotate

TRANSLATED = {name: text for name, text in WRITABLE.items() if "untranslated" not in name}
TRANSLATED["phrase-commented"] = PHRASE.replace("<m:edit", "<m:comment>Why?</m:comment><m:edit", 1)
for number, info in enumerate(
    [
        "<sdl:doc-info/>",
        "<sdl:doc-info><sdl:cmt-defs /></sdl:doc-info>",
        "<sdl:doc-info></sdl:doc-info>",
    ]
):
    TRANSLATED[f"trados-{number}"] = build_xliff1(build_unit("a", "b"), SDL, info)
each_format = pytest.mark.parametrize("content", TRANSLATED.values(), ids=TRANSLATED)
make_good_result = partial(make_result, score=90.0, highlights=[])


def strip_times_and_ids(content):
    return re.sub(rb"5e65c04e-[-0-9a-f]+|(20\d\d-\d\d-\d\dT|\d+/\d+/20\d\d )[\d:]+", b"", content)


@each_format
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-16", "\r\n")])
def test_annotations_preserve_segments_and_are_removed_exactly(content, encoding, newline):
    original = content.replace("\n", newline).encode(encoding)
    annotated_content = annotate_content(original)
    assert re.search("segscore/?1", annotated_content.decode(encoding))
    assert read_segments(annotated_content) == read_segments(original)
    assert strip_annotations(annotated_content) == original


@each_format
def test_annotating_again_replaces_the_annotations(content):
    other = partial(make_result, score=10.0, highlights=[make_highlight("target", 0, 1)])
    twice, once = (
        annotate_content(annotate_content(content), other),
        annotate_content(content, other),
    )
    assert strip_times_and_ids(twice) == strip_times_and_ids(once)


@each_format
def test_good_segments_are_annotated_only_on_request(content):
    assert annotate_content(content, make_good_result) == content.encode()
    assert b"90" in annotate_content(content, make_good_result, all_segments=True)
    assert b"90" in annotate_content(content, make_good_result, threshold=95)


def test_trados_defines_each_comment_before_the_file():
    text = annotate_content(TRADOS).decode()
    defined = re.findall(r'<cmt-def [^>]*id="([^"]+)"', text[: text.index("<file")])
    assert defined == re.findall(r'sdl:cid="([^"]+)"', text)
    assert len(set(defined)) == 3
    assert 'Major mistranslation "Ventil": Check &lt;this&gt; &amp; that.</Comment>' in text


def test_a_reply_to_our_comment_survives_removal():
    reply = b'<Comment user="reviewer">Agreed.</Comment>'
    remaining = strip_annotations(
        annotate_content(TRADOS).replace(b"</Comments>", reply + b"</Comments>", 1)
    )
    assert reply in remaining
    assert (remaining.count(b"x-sdl-comment"), remaining.count(b"segscore")) == (1, 0)


def test_po_comments_follow_the_translators_own():
    lines = annotate_content(PO, partial(make_result, highlights=[])).decode().splitlines()
    assert lines[6:9] == [
        "# Keep it short.",
        "# [segscore/1] Score 30/100 (deficient), risk of a major error 60%.",
        "#: valve.c:3",
    ]


def test_a_file_that_declares_the_strict_schema_gets_notes_only():
    schema = (
        'xmlns:s="http://www.w3.org/2001/XMLSchema-instance" s:schemaLocation="x 1.2-strict.xsd"'
    )
    annotated_content = annotate_content(build_xliff1(build_unit("a", "b"), schema))
    assert b'<target>b</target><note from="segscore/1">' in annotated_content
    assert b"its:" not in annotated_content


def test_highlights_skip_phrase_codes_in_xliff_2():
    sides = "<source>{1}a</source><target>{1}Bitte {b&gt;zu&lt;b}.</target>"
    content = build_xliff2(f'<unit id="1"><segment>{sides}</segment></unit>')
    content = content.replace("srcLang", f"{PHRASE_NS} srcLang")
    annotated_content = annotate_content(
        content, partial(make_result, highlights=[make_highlight("target", 6, 8)])
    )
    assert re.search(rb"Bitte \{b&gt;<mrk [^>]*>zu</mrk>&lt;b}", annotated_content)


def test_packages():
    package = build_zip({"de/a.sdlxliff": TRADOS, "p.sdlproj": "<a/>", "de/b.sdlxliff": TRADOS})
    annotated_content = annotate_content(package)
    assert [b"segscore/1" in content for _, content in read_members(annotated_content)] == [
        True,
        False,
        True,
    ]
    assert read_members(strip_annotations(annotated_content)) == read_members(package)


@each_format
def test_annotations_of_a_newer_format_are_not_removed(content):
    with pytest.raises(InputError, match="newer segscore"):
        strip_annotations(re.sub(rb"(segscore/?)1", rb"\g<1>2", annotate_content(content)))


@pytest.mark.parametrize("order", [[0], [1, 0], [0, 1, 1]])
def test_results_for_other_segments_are_rejected(order):
    results = [make_result(segment) for segment in read_segments(PO)]
    with pytest.raises(InputError, match="not for this file"):
        annotate(make_document(PO), [results[i] for i in order], io.BytesIO())


def test_units_that_cross_chunk_boundaries():
    content = build_tmx(*[build_tu("en", "é" * n, "de", "語 b") for n in range(1, 500)]).encode()
    annotated_content = annotate_content(content)
    assert annotated_content.count(b"x-segscore1-score") == 499
    assert strip_annotations(annotated_content) == content


def annotate_language(content, language, get_result=make_result):
    original, out = make_document(content, target_lang=language), io.BytesIO()
    annotate(original, map(get_result, original.segments()), out)
    return out.getvalue()


_FRENCH_FILE = '</body></file><file source-language="en" target-language="fr"><body>'


@pytest.mark.parametrize(
    "content",
    [
        build_tmx(build_tu("en", "Go", "de", "Los", "fr", "Allez", "fr", "Va")),
        build_xliff1(build_unit("Go", "Los") + _FRENCH_FILE + build_unit("Go", "Allez")),
    ],
    ids=["tmx", "xliff"],
)
def test_each_target_language_has_its_own_annotations(content):
    german = annotate_language(content, "de")
    both = annotate_language(german, "fr")
    assert b'"Los"' in both.replace(b"&quot;", b'"')
    assert b'"Allez"' in both.replace(b"&quot;", b'"')
    ids = re.findall(rb'xml:id="[^"]+"|x-segscore1-score[^"]*', both)
    assert len(set(ids)) == len(ids) > 2
    assert annotate_language(both, "fr", make_good_result) == german
    assert strip_annotations(both) == content.encode()


def test_po_comments_use_the_files_encoding():
    content = PO.replace("UTF-8", "ISO-8859-2").replace("„%s”", "%s").encode("iso-8859-2")
    get_result = partial(make_result, highlights=[make_highlight("target", 0, 2, "Not “ó” or 語.")])
    assert 'Not "ó" or ?.' in annotate_content(content, get_result).decode("iso-8859-2")
