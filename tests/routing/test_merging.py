import io
import re
from dataclasses import replace

import pytest
from documents.samples import (
    MEMOQ,
    SDL,
    XLIFF2,
    annotate_content,
    build_tmx,
    build_tu,
    build_unit,
    build_xliff1,
    build_zip,
    edit_content,
    make_document,
    read_segments,
    read_text_pairs,
    strip_annotations,
)
from routing.jobs import FORMATS, PARAGRAPH, PLAIN, RoutedJob, save_without_marker, triple_units

from segscore.documents import Change
from segscore.errors import InputError
from segscore.planning.routing import merge

BOTH = ["senior", "edit"]


def add_trados_comment(job, lane, name, words):
    comment = f'<cmt-def id="{name}"><Comments><Comment>{name}?</Comment></Comments></cmt-def>'
    info = f"<doc-info {SDL.replace(':sdl', '')}><cmt-defs>{comment}</cmt-defs></doc-info>"
    job.replace_text(lane, "\n<file", f"{info}\n<file")
    job.replace_text(
        lane, f">{words}<", f'><mrk mtype="x-sdl-comment" sdl:cid="{name}">{words}</mrk><'
    )


def test_only_the_edits_differ_from_the_original():
    job = RoutedJob(PARAGRAPH, BOTH)
    job.replace_text("senior", ">Zu.<", ">Schließen.<")
    job.replace_text("senior", 'conf="Draft" percent="80"', 'conf="RejectedTranslation"')
    job.replace_text("edit", ">Halt.<", ">Warten.<")
    job.files["edit"] = save_without_marker(job.files["edit"])
    expected = PARAGRAPH.replace("Zu.", "Schließen.").replace("Halt.", "Warten.")
    assert job.merge_lanes()[0].decode() == expected.replace(
        'Draft" percent="80', "RejectedTranslation"
    )


def test_trados_comments_from_two_lanes_keep_their_definitions():
    job = RoutedJob(PARAGRAPH, BOTH)
    job.replace_text("senior", ">Zu.<", ">Schließen.<")
    add_trados_comment(job, "senior", "mine", "Schließen.")
    add_trados_comment(job, "edit", "theirs", "Zu.")
    merged, report = job.merge_lanes()
    assert not report.conflicts
    assert read_text_pairs(merged)[0] == ("Shut it.", "Schließen.")
    assert merged.count(b"<cmt-defs>") == 1
    assert re.findall(rb'cmt-def id="(\w+)"', merged) == [b"mine", b"theirs"]
    assert re.findall(rb'sdl:cid="(\w+)"', merged) == [b"theirs", b"mine"]


def test_tracked_changes_and_new_tags_move_as_they_are():
    job = RoutedJob(PARAGRAPH, BOTH)
    new = '<mrk mtype="x-sdl-deleted">Halt.</mrk><g id="qi1">Warten.</g>'
    job.replace_text("edit", ">Halt.<", f">{new}<")
    assert job.merge_lanes()[0].decode() == PARAGRAPH.replace("Halt.", new)


def test_notes_from_two_lanes_join_the_unit_once_each():
    job = RoutedJob(XLIFF2.replace("<notes><note>Keep it short.</note></notes>", ""), BOTH)
    for lane in BOTH:
        notes = f'<notes><note id="n">{lane}</note><note>Both</note></notes>'
        job.replace_text(lane, '<segment id="a"', f'{notes}<segment id="a"')
    notes = '<notes><note id="n">senior</note><note>Both</note><note id="n-2">edit</note></notes>'
    assert notes in job.merge_lanes()[0].decode()


def test_a_note_follows_a_target_that_is_new():
    job = RoutedJob(build_xliff1('<trans-unit id="1"><source>Go</source></trans-unit>'), ["edit"])
    job.replace_text("edit", "</source>", "</source><target>Los</target><note>Sure?</note>")
    assert b"</source><target>Los</target><note>Sure?</note></trans" in job.merge_lanes()[0]


def test_po_comments_and_editing_times_come_back():
    job = RoutedJob(FORMATS["po"], BOTH)
    job.replace_text("edit", "#: valve.c", "# Which valve?\n#: valve.c")
    assert job.merge_lanes()[0] == FORMATS["po"].replace(
        b"#: valve.c", b"# Which valve?\n#: valve.c"
    )
    job = RoutedJob(MEMOQ, ["edit"])
    job.replace_text(
        "edit", "</mq:commitinfos>", '<commitinfo editingtime="3000"/></mq:commitinfos>'
    )
    assert read_segments(job.merge_lanes()[0])[0].editing_seconds == 5


def test_an_edit_in_a_language_that_was_not_routed_is_kept():
    content = build_tmx(build_tu("en", "Go", "de", "Los", "fr", "Va")).encode()
    job = RoutedJob(content.replace(b'"fr"', b'"en"'), ["edit"])
    job.replace_text("edit", ">Va<", ">Allez<")
    assert b">Allez<" in job.merge_lanes()[0]


@pytest.mark.parametrize("name", ["trados-paragraph", "memoq", "wordfast", "xliff2", "tmx", "po"])
def test_annotations_made_before_routing_can_be_removed_after_merging(name):
    job = RoutedJob(annotate_content(FORMATS[name]), BOTH)
    confirmed = {
        segment.id: Change(state="translated") for segment in job.segments if not segment.locked
    }
    job.files = {lane: edit_content(file, confirmed) for lane, file in job.files.items()}
    assert strip_annotations(job.merge_lanes()[0]) == edit_content(FORMATS[name], confirmed)


def split_first_segment(job, lane):
    halves = '<mrk mtype="seg" mid="1_x0020_a">{}</mrk> <mrk mtype="seg" mid="1_x0020_b">{}</mrk>'
    job.replace_text(lane, '<mrk mtype="seg" mid="1">Shut it.</mrk>', halves.format("Shut", "it."))
    job.replace_text(lane, '<mrk mtype="seg" mid="1">Zu.</mrk>', halves.format("Schließe", "es."))
    job.replace_text(
        lane, '<sdl:seg id="1"', '<sdl:seg id="1 a" conf="Translated"/><sdl:seg id="1 b"'
    )


def test_a_split_segment_merges_with_its_neighbour_from_another_lane():
    job = RoutedJob(PARAGRAPH, BOTH)
    split_first_segment(job, "senior")
    job.files["edit"] = edit_content(
        job.files["edit"], {"2": Change("Warten.", state="translated")}
    )
    merged, report = job.merge_lanes()
    assert [(s.id, s.target, s.state, s.locked) for s in read_segments(merged)] == [
        ("1 a", "Schließe", "translated", False),
        ("1 b", "es.", "draft", False),
        ("2", "Warten.", "translated", False),
    ]
    assert (report.outside_lane, report.conflicts) == ((), ())


def test_an_edit_without_a_matching_segment_is_reported_with_its_text():
    job = RoutedJob(PARAGRAPH, BOTH)
    split_first_segment(job, "senior")
    job.replace_text("edit", ">Zu.<", ">Dicht.<")
    assert [(c.id, c.reason, c.target) for c in job.merge_lanes()[1].conflicts] == [
        ("1", "cut_differently", "Dicht.")
    ]
    job = RoutedJob(PLAIN, BOTH)
    job.replace_text("edit", "Step 2.</source><target>Schritt", "Stop 2.</source><target>Halt")
    merged, report = job.merge_lanes()
    assert merged.decode() == PLAIN
    assert [(c.id, c.reason, c.target) for c in report.conflicts] == [
        ("2", "unknown_source", "Halt 2.")
    ]


def test_a_tool_may_drop_locked_units_renumber_and_set_every_state():
    job = RoutedJob(PLAIN, BOTH)
    job.replace_text("senior", "<target>", '<target state="final">')
    job.files["edit"] = re.sub(rb'<trans-unit[^>]*"no".*\n', b"", job.files["edit"])
    job.replace_text("edit", ' id="', ' id="x')
    job.replace_text("edit", "Schritt 4", "Stufe 4")
    job.files = {f"file {n}": save_without_marker(f) for n, f in enumerate(job.files.values())}
    found = read_segments(job.merge_lanes()[0])
    assert [(s.id, s.target, s.state) for s in found[2:4]] == [
        ("3", "Schritt 3.", "final"),
        ("4", "Stufe 4.", ""),
    ]


def test_white_space_that_a_tool_lays_out_is_no_edit():
    content = build_xliff1(build_unit("a  b", "c  d") + build_unit("e", "f", 'id="2"'))
    job = RoutedJob(content, BOTH)
    job.replace_text("edit", "  ", "\n ")
    assert job.merge_lanes()[0].decode() == content


def test_two_editors_may_split_a_lane_if_each_has_the_others_segments_locked():
    job = RoutedJob(PLAIN, BOTH)
    lane_file, lock = job.files["edit"], Change(locked=True)
    job.files["edit"] = edit_content(lane_file, {"2": Change("Stufe 2."), "4": lock})
    job.files["second"] = edit_content(lane_file, {"2": lock, "4": Change("Stufe 4.")})
    merged, report = job.merge_lanes()
    assert merged.decode() == re.sub("Schritt ([24])", r"Stufe \1", PLAIN)
    assert (report.outside_lane, report.conflicts) == ((), ())


def test_a_missing_lane_stops_the_merge_unless_it_is_allowed():
    job = RoutedJob(PLAIN, [*BOTH, "publish"])
    del job.files["senior"], job.files["publish"]
    with pytest.raises(InputError, match=r"missing lane: .* senior; --allow-missing"):
        job.merge_lanes()
    assert job.merge_lanes(allow_missing=True)[1].missing_lanes == ("senior",)


def test_a_lane_that_comes_back_in_part_is_missing_until_the_rest_does():
    job = RoutedJob(PLAIN, BOTH)
    whole = job.files["senior"]
    job.files["senior"] = re.sub(rb'<trans-unit id="[23]".*?</trans-unit>', b"", whole)
    with pytest.raises(InputError, match="senior has come back without the segments 3;"):
        job.merge_lanes()
    assert job.merge_lanes(allow_missing=True)[1].missing_lanes == ("senior",)
    job.files["rest"] = re.sub(rb'<trans-unit id="[15]".*?</trans-unit>', b"", whole)
    assert not job.merge_lanes()[1].missing_lanes


@pytest.mark.parametrize("left", ["", "<target/>", "<target>Step 2.</target>"])
def test_a_tool_that_wipes_locked_targets_destroys_no_translation(left):
    job = RoutedJob(PLAIN, BOTH)
    job.replace_text("senior", "<target>Schritt 2.</target>", left)
    job.replace_text("senior", "Schritt 1", "Stufe 1")
    merged, report = job.merge_lanes()
    assert merged.decode() == PLAIN.replace("Schritt 1", "Stufe 1")
    assert [(c.id, c.reason) for c in report.conflicts] == [("2", "wiped_while_locked")]


def test_lanes_in_one_archive_are_to_be_unpacked():
    job = RoutedJob(PLAIN, BOTH)
    job.files = {"back.zip": build_zip({f"{n}.xlf": f.decode() for n, f in job.files.items()})}
    with pytest.raises(InputError, match="holds several lanes"):
        job.merge_lanes(allow_missing=True)


@pytest.mark.parametrize(
    ("content", "save", "cause", "edit_count", "conflict_count"),
    [
        (PLAIN.replace("Schritt 1", "Stufe 1"), bytes, "another job's id", 1, 0),
        (PLAIN.replace("Step", "Stage"), save_without_marker, "source text", 0, 8),
        (PLAIN.replace('"de"', '"fr"'), save_without_marker, "target language", 0, 0),
        (PLAIN.replace("Schritt", "Stufe"), save_without_marker, "another translation", 8, 0),
    ],
)
def test_a_file_from_another_job_is_refused(content, save, cause, edit_count, conflict_count):
    job = RoutedJob(PLAIN, BOTH)
    job.files["edit"] = save(RoutedJob(content, BOTH).files["edit"])
    with pytest.raises(InputError, match=f"edit is from another job: .*{cause}"):
        job.merge_lanes()
    merged, report = job.merge_lanes(trust=True)
    assert (report.edited, len(report.conflicts)) == (edit_count, conflict_count)
    assert merged.decode() == (content if edit_count else PLAIN)


def test_a_file_without_marker_or_locks_is_identified_by_its_name():
    job = RoutedJob(PLAIN, BOTH)
    job.files = {"job.senior.xlf": PLAIN.replace("Schritt 1", "Stufe 1"), "back.xlf": PLAIN}
    with pytest.raises(InputError, match=r"back\.xlf: cannot tell which lane"):
        job.merge_lanes()
    job.files["EDIT_back.xlf"] = job.files.pop("back.xlf")
    assert (job.merge_lanes()[1].edited, job.merge_lanes()[1].outside_lane) == (1, ())


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"sha256": "0"}, "not the file that was routed"),
        ({"format_version": 3}, "newer segscore"),
        ({"segments": ()}, "does not fit"),
    ],
)
def test_the_record_must_fit_the_original(changes, message):
    job = RoutedJob(triple_units(MEMOQ), BOTH)
    lanes = map(make_document, job.files.values())
    with pytest.raises(InputError, match=message):
        merge(job.original, replace(job.job, **changes), list(lanes), io.BytesIO())
