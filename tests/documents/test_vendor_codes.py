"""Tags that Trados and memoQ number independently in the source and the target."""

import io
from collections import Counter
from dataclasses import replace

import pytest
from documents.samples import (
    MQ,
    SDL,
    annotate_content,
    build_unit,
    build_xliff1,
    edit_content,
    make_document,
    read_segments,
    strip_annotations,
)
from lxml import etree

from segscore.checks.segment_text import SegmentText
from segscore.checks.tags import check_tags
from segscore.documents import Change
from segscore.documents.change import TargetReference, UnitPatch
from segscore.documents.patching import apply_unit_patches
from segscore.documents.units import read_units
from segscore.segments import Code
from segscore_web.draft import DocumentDraft, SegmentEdit, serialize_target


def make_reference(number):
    return f'<x id="locked{number}" xid="lockTU_{number}"/>'


def make_trados_file(target, locked_texts, *, prefix="", locks_first=True):
    """The source refers to lock units 1 and 2. `locked_texts` maps each number to its content."""
    source = f"Turn {make_reference(1)} before {make_reference(2)}."
    locks = "".join(
        f'<trans-unit id="lockTU_{number}" translate="no" sdl:locktype="Manual">'
        f"<source>{text}</source></trans-unit>"
        for number, text in locked_texts.items()
    )
    target = "" if target is None else f'<target><mrk mtype="seg" mid="1">{target}</mrk></target>'
    body = (
        f'<trans-unit id="u"><source>{source}</source><seg-source>{prefix}'
        f'<mrk mtype="seg" mid="1">{source}</mrk></seg-source>{target}</trans-unit>'
    )
    last = build_unit("Done.", "Fertig.", 'id="last"')
    return build_xliff1((locks + body if locks_first else body + locks) + last, SDL)


def get_target_locks(content):
    """The locked text of each target reference, which must have a lock unit of its own."""
    root = etree.fromstring(content)
    units = [(u.get("id"), "".join(u.itertext())) for u in root.iter("{*}trans-unit")]
    assert len(dict(units)) == len(units)
    references = root.findall(".//{*}target//{*}x")
    for name in ("id", "xid"):
        counts = Counter(x.get(name) for x in root.iter("{*}x"))
        assert all(counts[x.get(name)] == 1 for x in references)
    return [dict(units)[x.get("xid")] for x in references]


def find_tag_errors(segment):
    source, target = (
        SegmentText("source", segment.source, "en"),
        SegmentText("target", segment.target, "de"),
    )
    return check_tags(source, segment.source_codes, target, segment.target_codes)


LOCKED_TEXTS = {1: "A &amp; B", 2: "Off"}
SWAPPED = f"Vor {make_reference(3)} erst {make_reference(4)}."
TRANSLATED = make_trados_file(SWAPPED, LOCKED_TEXTS | {3: "Off", 4: "A &amp; B"})


@pytest.mark.parametrize("locks_first", [True, False])
def test_locked_content_is_one_tag_matched_by_its_text(locks_first):
    texts = LOCKED_TEXTS | {3: "Off", 4: "A &amp; B"}
    segment, last = read_segments(make_trados_file(SWAPPED, texts, locks_first=locks_first))
    assert [code.id for code in segment.target_codes] == ["locked2", "locked1"]
    assert (find_tag_errors(segment), last.id) == ([], "last")


@pytest.mark.parametrize("target_texts", [{3: "Off", 4: "Off"}, {3: "On", 4: "C"}])
def test_different_locked_content_is_a_tag_error(target_texts):
    segment, _ = read_segments(make_trados_file(SWAPPED, LOCKED_TEXTS | target_texts))
    assert find_tag_errors(segment)


def test_references_without_lock_units_match_in_order():
    segment, _ = read_segments(make_trados_file(SWAPPED, {}))
    assert [code.id for code in segment.target_codes] == ["locked1", "locked2"]


@pytest.mark.parametrize("locks_first", [True, False])
def test_a_new_target_gets_clones_of_the_lock_units(locks_first):
    texts = LOCKED_TEXTS | {9: "1."}
    content = make_trados_file(None, texts, prefix=make_reference(9), locks_first=locks_first)
    codes = Code(0, "empty", "locked2"), Code(1, "empty", "locked1"), Code(1, "empty", "locked1")
    changes = {"1": Change("x", codes), "last": Change("Ende.")}
    written = edit_content(content, changes)
    assert get_target_locks(written) == ["1.", "Off", "A & B", "A & B"]
    assert [(s.target, s.target_codes) for s in read_segments(written)] == [
        ("x", codes),
        ("Ende.", ()),
    ]
    assert written.count(b"xmlns") == content.count("xmlns")
    assert written == edit_content(content, changes)


def test_editing_and_annotating_keep_existing_lock_units():
    segment, _ = read_segments(TRANSLATED)
    written = edit_content(TRANSLATED, {"1": Change(f"{segment.target}!", segment.target_codes)})
    assert written.decode() == TRANSLATED.replace(SWAPPED, f"{SWAPPED}!")
    assert strip_annotations(annotate_content(TRANSLATED)).decode() == TRANSLATED


@pytest.mark.parametrize("replaces_unit", [False, True])
@pytest.mark.parametrize(
    "original", [TRANSLATED, make_trados_file(None, LOCKED_TEXTS)], ids=["translated", "empty"]
)
def test_a_patched_target_includes_its_lock_units(original, replaces_unit):
    target = f"Erst {make_reference(7)}, dann {make_reference(8)}."
    returned = make_trados_file(target, LOCKED_TEXTS | {7: "A &amp; B", 8: "Off"})
    index, serialized, segment = next(
        (index, found.serialize(), found.segments[0])
        for index, found in enumerate(read_units(make_document(returned)))
        if found.segments
    )
    patch = UnitPatch([(serialized, True)], {0: [TargetReference(0, 0, segment)]})
    output = io.BytesIO()
    patches = {index: UnitPatch(replacement=serialized) if replaces_unit else patch}
    apply_unit_patches(make_document(original), patches, output)
    written = output.getvalue()
    assert get_target_locks(written) == ["A & B", "Off"]
    assert read_segments(written) == read_segments(returned)
    assert written.count(b"sdl:locktype") == 4 and b"segscore" not in written


def make_tag(name, id, rid, native):
    return f'<{name} id="{id}" rid="{rid}">&lt;{native}&gt;</{name}>'


def make_pair(native, text, id, open_rid, close_rid):
    closing = make_tag("ept", id + 1, close_rid, f"/{native.split()[0]}")
    return make_tag("bpt", id, open_rid, native) + text + closing


def make_tracked(kind, content):
    return f'<mrk mtype="x-mq-tc" mq:tctype="{kind}">{content}</mrk>'


def make_memoq_file(target):
    source = f"{make_pair('b', 'Drain', 1, 1, 1)} the {make_pair('a title=1', 'tank', 3, 2, 2)}"
    return build_xliff1(build_unit(source, target), MQ)


DELETED = make_tracked("del", make_pair("b", "Leere", 1, 3, 3))
LINK = make_pair("a title=1", "Tank", 3, 6, 6)
MOVED = make_memoq_file(
    f"{DELETED}{LINK} {make_tracked('ins', make_pair('b', 'leeren', 5, 9, 12))}"
)


@pytest.mark.parametrize(
    ("content", "expected_ids"),
    [
        (MOVED, "2211"),
        (
            make_memoq_file(make_pair("a title=1", "Tank", 1, 1, 1) + make_pair("b", "l", 3, 2, 2)),
            "2211",
        ),
        (
            make_memoq_file(
                make_pair("b", "Leere", 1, 4, 7) + make_pair("a title=2", "T", 3, 8, 8)
            ),
            "1122",
        ),
    ],
    ids=["moved", "renumbered", "edited-attribute"],
)
def test_memoq_tags_match_by_content(content, expected_ids):
    (segment,) = read_segments(content)
    assert "".join(code.id for code in segment.target_codes) == expected_ids
    assert find_tag_errors(segment) == []


def test_memoq_tags_that_are_deleted_or_replaced_are_missing():
    for target in (DELETED + LINK, make_pair("u", "Leere", 1, 1, 1) + LINK):
        (segment,) = read_segments(make_memoq_file(target))
        assert [error.start for error in find_tag_errors(segment) if error.side == "source"] == [0]


def test_editing_memoq_tracked_changes_keeps_each_tag_once():
    (segment,) = read_segments(MOVED)
    text = segment.target.replace("Tank", "Fass")
    written = edit_content(MOVED, {"1": Change(text, segment.target_codes)})
    assert written.decode() == MOVED.replace("Tank", "Fass")


def test_an_edit_stored_with_the_files_own_code_ids_is_restored():
    (loaded,) = read_segments(MOVED)
    old_ids = zip(loaded.target_codes, ["6", "6", "9", "12"], strict=True)
    stored = replace(loaded, target_codes=tuple(replace(code, id=id) for code, id in old_ids))
    draft = DocumentDraft([loaded])
    draft.restore_records(
        [
            SegmentEdit(
                replace(stored, target="Fass leeren"), (serialize_target(stored),)
            ).to_record()
        ]
    )
    assert (draft.get_segment("1"), draft.conflicts) == (replace(loaded, target="Fass leeren"), {})
