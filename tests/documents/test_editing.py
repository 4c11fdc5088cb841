from dataclasses import replace

import pytest
from documents.samples import (
    MEMOQ,
    PO,
    SDL,
    SEGMENTED,
    TRADOS,
    WRITABLE,
    XLIFF2,
    build_unit,
    build_xliff1,
    build_zip,
    edit_content,
    read_members,
    read_segments,
)
from hypothesis import given, settings
from hypothesis import strategies as st

from segscore.documents import Change
from segscore.errors import InputError
from segscore.segments import Code

PAIRED_CODES = (Code(0, "open", "2"), Code(3, "close", "2"))
each_format = pytest.mark.parametrize("content", WRITABLE.values(), ids=WRITABLE)


def test_trados_differs_only_in_targets_and_states():
    changes = {
        "1": Change("Rot & zu.", PAIRED_CODES, "translated"),
        "2": Change("Warten.", (Code(7, "empty", "3"),), "draft"),
    }
    expected = (
        TRADOS.replace('Das <g id="2">rote</g> Ventil öffnen.', '<g id="2">Rot</g> &amp; zu.')
        .replace('mid="2"/>', 'mid="2">Warten.<x id="3"/></mrk>')
        .replace('conf="Draft"', 'conf="Translated"')
        .replace('locked="true"', 'locked="true" conf="Draft"')
    )
    assert edit_content(TRADOS, changes).decode() == expected


def test_a_new_target_keeps_its_segment_marks_and_the_space_between_them():
    written = edit_content(WRITABLE["xliff1-untranslated"], {"u/2": Change("Warten.")}).decode()
    marks = '<mrk mtype="seg" mid="1"></mrk> <mrk mtype="seg" mid="2">Warten.</mrk>'
    assert f'</seg-source>\n  <target><g id="1">{marks}</g></target>' in written


def test_a_missing_segment_mark_and_definition_are_added():
    content = build_xliff1(
        SEGMENTED.format('<target><mrk mtype="seg" mid="1">Zu.</mrk></target>'), SDL
    )
    written = edit_content(content, {"2": Change("Warten.", state="final", locked=True)})
    assert b'Zu.</mrk> <mrk mtype="seg" mid="2">Warten.</mrk></target>' in written
    assert [(s.state, s.locked) for s in read_segments(written)] == [
        ("new", False),
        ("final", True),
    ]


def test_comments_and_tracked_changes_stay_on_their_words():
    comment = '<mrk mtype="x-sdl-comment" sdl:cid="c">Ventil</mrk>'
    content = build_xliff1(build_unit("The valve", f"Der {comment} hier"), SDL)
    assert (
        f"Dieses {comment} dort"
        in edit_content(content, {"1": Change("Dieses Ventil dort")}).decode()
    )
    assert "Öffnen </mrk>Zu</target>" in edit_content(MEMOQ, {"1": Change("Zu")}).decode()


def test_a_comment_that_would_cross_a_pair_of_codes_covers_the_whole_target():
    content = build_xliff1(build_unit('<g id="2">ab</g>', 'a<mrk mtype="comment">bc</mrk>d'))
    written = edit_content(content, {"1": Change("abcd", (PAIRED_CODES[0], Code(2, "close", "2")))})
    assert b'<target><mrk mtype="comment"><g id="2">ab</g>cd</mrk></target>' in written


@each_format
@settings(derandomize=True, deadline=None, max_examples=25, database=None)
@given(data=st.data())
def test_changed_fields_round_trip_and_the_others_are_preserved(content, data):
    changes, expected = {}, []
    for segment in read_segments(content):
        change = Change(
            state=data.draw(st.sampled_from([None, "draft", "translated"])),
            locked=data.draw(st.sampled_from([None, True, False])),
        )
        if not segment.target or data.draw(st.booleans()):
            word = data.draw(st.text('a &<>"\\]\r\né😀語', max_size=4)) + "z\n"
            codes = [
                replace(code, offset=len(word) * n)
                for n, code in enumerate(segment.source_codes, 1)
            ]
            text = word * (len(codes) + 1)
            change = replace(change, target=text, target_codes=tuple(codes))
            segment = replace(segment, target=text, target_codes=tuple(codes))
        changes[segment.id] = change
        locked = segment.locked if change.locked is None else change.locked
        expected.append(replace(segment, locked=locked, state=change.state or segment.state))
    for actual, expected_segment in zip(
        read_segments(edit_content(content, changes)), expected, strict=True
    ):
        assert actual == (
            expected_segment
            if changes[actual.id].state
            else replace(expected_segment, state=actual.state)
        )


@each_format
def test_no_op_and_reverted_changes_preserve_every_byte(content):
    segments = read_segments(content)
    no_op_changes = {s.id: Change(s.target, s.target_codes, s.state, s.locked) for s in segments}
    assert edit_content(content, no_op_changes) == content.encode()
    toggled = edit_content(content, {s.id: Change(locked=not s.locked) for s in segments})
    assert [s.locked for s in read_segments(toggled)] == [not s.locked for s in segments]
    assert edit_content(toggled, no_op_changes) == content.encode()


def test_other_tools_see_a_lock_in_plain_xliff():
    written = edit_content(build_xliff1(build_unit("a", "b")), {"1": Change(locked=True)})
    assert b'translate="no"' in written
    assert not read_segments(written)[0].do_not_translate


def test_a_package_keeps_its_other_members():
    package = build_zip({"document.mqxliff": MEMOQ, "skeleton.xml": "<a/>"})
    assert read_members(edit_content(package, {"1": Change(state="final")})) == [
        ("document.mqxliff", MEMOQ.replace("ManuallyConfirmed", "Proofread").encode()),
        ("skeleton.xml", b"<a/>"),
    ]


def test_control_characters_are_code_points_in_xliff_2():
    assert b'<target>a<cp hex="0001"/></target>' in edit_content(XLIFF2, {"u/2": Change("a\x01")})


@pytest.mark.parametrize(
    ("content", "changes", "message"),
    [
        (TRADOS, {"9": Change("a")}, "no segment 9"),
        (TRADOS, {"1": Change("abc", PAIRED_CODES[:1])}, "segment 1: paired codes"),
        (TRADOS, {"1": Change("a", PAIRED_CODES)}, "beyond the end"),
        (TRADOS, {"1": Change("a", (Code(0, "empty", "9"),))}, "code 9 is in neither"),
        (TRADOS, {"1": Change("a\x01")}, r"U\+0001"),
        (PO, {"2": Change("one form")}, "one for each form"),
        ("source,target\na,b", {"1": Change("c")}, "only XLIFF, TMX and PO"),
    ],
)
def test_invalid_changes_are_rejected(content, changes, message):
    with pytest.raises(InputError, match=message):
        edit_content(content, changes)
