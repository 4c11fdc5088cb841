"""The fuzzer's seeds, and a regression case for each kind of failure that it found."""

import pytest
from documents.samples import (
    GS4TR,
    PO,
    SDL,
    build_tmx,
    build_tu,
    build_unit,
    build_xliff1,
    read_segments,
    read_text_pairs,
)
from fuzz import oracles

from segscore.errors import InputError


def build_segmented_xliff(markers, root="", target=""):
    sides = f"<source>a b</source><seg-source>{markers}</seg-source>{target}"
    return build_xliff1(f'<trans-unit id="1">{sides}</trans-unit>', root)


def build_segment_marker(attributes, content):
    return f'<mrk mtype="seg" {attributes}>{content}</mrk>'


FIRST_MARKER, SECOND_MARKER = (
    build_segment_marker('mid="1"', "a"),
    build_segment_marker('mid="2"', "b"),
)
DUPLICATE_MARKERS = build_segmented_xliff(
    build_segment_marker('mid="1"', "a") + build_segment_marker('mid="1"', "b")
)
ACCEPTED_FILES = {
    "a Trados file without units": build_xliff1("", SDL),
    "segment marks within each other": build_segmented_xliff(
        build_segment_marker('mid="1"', "a" + build_segment_marker('mid="2"', "b"))
    ),
    "segment marks of one name": DUPLICATE_MARKERS,
    "a Trados segment without a name": build_segmented_xliff(
        build_segment_marker("", "a") + build_segment_marker('mid="2"', "b"), SDL
    ),
    "the tool's prefix bound anew": build_xliff1(
        build_unit("a", "b", 'id="1" xmlns:gs4tr="urn:x"'), GS4TR
    ),
    "words outside the only mark": build_segmented_xliff(
        FIRST_MARKER, SDL, f"<target>{FIRST_MARKER} c</target>"
    ),
    "words outside several marks": build_segmented_xliff(
        f"{FIRST_MARKER} {SECOND_MARKER}", "", f"<target>{FIRST_MARKER} {SECOND_MARKER} c</target>"
    ),
    "a code that calls itself a segment": build_segmented_xliff(
        FIRST_MARKER,
        "",
        "<target>" + build_segment_marker('mid="1"', 'b <g mtype="seg">c</g>') + " </target>",
    ),
    "a tag whose name is not ASCII": build_xliff1(build_unit("a<é/>", "b")),
    "a stray obsolete line": 'msgid "a"\nmsgstr "b"\n\n#~ msgstr "c\n\nmsgid "d"\nmsgstr "e"\n',
    "the usual target as a unit's source": build_tmx(
        build_tu("en", "a", "de", "b"), build_tu("de", "c", attributes=' srclang="de"')
    ),
}
REJECTED_FILES = {
    "not valid PO syntax": PO + '\nmsgid "a"\nmsgstr[x] "b"\n',
    "an entry has no msgstr": PO + '\n#, fuzzy\nmsgid "a"\nmsgid_plural "b"\n',
    "only a part of an entry is marked obsolete": PO.replace("#~ msgstr", "msgstr"),
}


def test_the_seeds():
    for seed in oracles.iter_seeds():
        oracles.check_input(seed)


@pytest.mark.parametrize("content", ACCEPTED_FILES.values(), ids=ACCEPTED_FILES)
def test_unusual_files_are_written_correctly_or_not_at_all(content):
    read_segments(content)
    oracles.check_document(content.encode())


def test_duplicate_marker_ids_lose_no_text():
    assert read_text_pairs(DUPLICATE_MARKERS) == [("a b", "")]


def test_a_variant_without_a_language_is_not_the_source():
    assert read_text_pairs(build_tmx(build_tu("en", "a", "", "b"))) == [("a", "b")]


@pytest.mark.parametrize("message", REJECTED_FILES)
def test_malformed_files_are_rejected(message):
    with pytest.raises(InputError, match=message):
        read_segments(REJECTED_FILES[message])
