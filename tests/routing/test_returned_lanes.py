"""Lanes that a tool renumbered, re-indented or wiped, or that were delivered more than once."""

import re

import pytest
from documents.samples import (
    SDL,
    build_tmx,
    build_tu,
    build_unit,
    build_xliff1,
    edit_content,
    read_text_pairs,
)
from routing.jobs import PARAGRAPH, PLAIN, RoutedJob

from segscore.documents import Change
from segscore.errors import InputError

BOTH = ["senior", "edit"]


def merge_single_unit(sent, returned, root=""):
    """Merge a one-unit job whose (source, target) came back as `returned`."""
    job = RoutedJob(build_xliff1(build_unit(*sent), root), ["edit"])
    job.replace_text("edit", build_unit(*sent), build_unit(*returned))
    merged, report = job.merge_lanes()
    assert not report.conflicts
    return merged.decode(), report


def list_conflicts(report):
    return [(c.id, c.reason, c.target) for c in report.conflicts]


@pytest.mark.parametrize(
    ("old_target", "returned_target", "expected"),
    [
        ("Zug hier", 'Zug <g id="0">hier</g><x id="1"/>', 'Zug <g id="1">hier</g><x id="2"/>'),
        ('<g id="1">Zug</g> hier', 'Zug <g id="0">hier</g>', 'Zug <g id="1">hier</g>'),
        ('<g id="1">Zug</g> hier', '<g id="0">Zug</g>\xa0hier', '<g id="1">Zug</g>\xa0hier'),
        ('<g id="1">Zug</g>  hier ', '<g id="0">Zug</g> hier', '<g id="1">Zug</g> hier'),
        ('Zug<x id="2"/><x id="7"/>', 'Zug<x id="1"/><x id="2"/>', 'Zug<x id="2"/><x id="7"/>'),
        # The editor's new tag must not take an id of the original's source.
        ("Zug", '<g id="2">Zug</g><x id="1"/>', '<g id="0">Zug</g><x id="2"/>'),
    ],
)
def test_edits_survive_renumbered_tags(old_target, returned_target, expected):
    source, renumbered = (f'Pull <g id="{n}">here</g><x id="{n + 1}"/>' for n in (1, 0))
    merged, report = merge_single_unit((source, old_target), (renumbered, returned_target))
    assert merged == build_xliff1(build_unit(source, expected))
    assert report.edited == (expected != old_target)


@pytest.mark.parametrize(
    ("old_target", "returned_target", "expected"),
    [
        ("Zug am Seil", "\n  Zug\n  am Seil\n", "Zug am Seil"),
        ("Zug\nam Seil", "\n  Zug\n  am Seil\n", "Zug\nam Seil"),
        ("Zug am Seil", "\n  Zug\n  am\xa0Seil\n", "Zug am\xa0Seil"),
        (" Zug am  Seil ", "\n  Zug am Seil\n", "Zug am Seil"),
        ("Zug am Seil", "\n  Zieh\n  das Tau \n", "Zieh das Tau "),
        ("Zug", '\n  <mrk mtype="x-c">Zieh\n  es</mrk>\n', '<mrk mtype="x-c">Zieh es</mrk>'),
    ],
)
def test_spacing_edits_survive_indentation(old_target, returned_target, expected):
    sent, returned = ("Pull the rope", old_target), ("\n  Pull\n  the rope\n", returned_target)
    assert merge_single_unit(sent, returned)[0] == build_xliff1(
        build_unit("Pull the rope", expected)
    )


def test_an_edit_inside_a_native_code_is_merged():
    link = '<ph id="1">&lt;img src="{}.png"&gt;</ph>'
    source, target = "Map" + link.format("en"), "Karte" + link.format("de")
    merged, report = merge_single_unit((source, "Karte" + link.format("en")), (source, target))
    assert (merged, report.edited) == (build_xliff1(build_unit(source, target)), 1)


@pytest.mark.parametrize(
    ("encoding", "returned_target", "expected"),
    [
        ("UTF-8", "<![CDATA[<b>Neu</b> & gut]]>", "<![CDATA[<b>Neu</b> & gut]]>"),
        ("UTF-8", "&lt;b&gt;]]&gt;&#13;", "<![CDATA[<b>]]]]><![CDATA[>]]>&#13;"),
        ("US-ASCII", "a&#8364;b", "<![CDATA[a]]>&#8364;<![CDATA[b]]>"),
    ],
)
def test_an_edited_cdata_target_stays_cdata(encoding, returned_target, expected):
    content = build_xliff1(build_unit("<![CDATA[<b>New</b>]]>", "<![CDATA[Alt]]>")).replace(
        "UTF-8", encoding
    )
    job = RoutedJob(content, ["edit"])
    job.replace_text("edit", "<![CDATA[Alt]]>", returned_target)
    assert job.merge_lanes()[0].decode() == content.replace("<![CDATA[Alt]]>", expected)


def test_a_joined_unit_keeps_the_original_ids_and_a_fix_that_is_only_a_tag():
    content = PARAGRAPH.replace("Wait.", 'Wait.<x id="5"/>')
    job = RoutedJob(content, ["edit"])
    job.replace_text("edit", '</mrk> <mrk mtype="seg" mid="2">', " ")
    job.replace_text("edit", "Halt.", 'Halt.<x id="5"/>')
    expected = job.files["edit"].decode().partition("<!--")[0]
    job.replace_text("edit", 'id="5"', 'id="1"')
    job.replace_text("edit", 'id="p"', 'id="9"')
    assert SDL in expected
    assert job.merge_lanes()[0].decode() == expected


@pytest.mark.parametrize("second_target", ["Schritt 2.", "Etappe 2."])
def test_deliveries_that_disagree_are_a_conflict_that_names_both_files(second_target):
    job = RoutedJob(PLAIN, BOTH)
    job.replace_text("edit", "Schritt 4", "Stufe 4")
    job.files["v2"] = job.files["edit"].replace(b"Schritt 2.", second_target.encode())
    job.replace_text("edit", "<target>Schritt 2", '<target state="final">Stufe 2')
    merged, report = job.merge_lanes()
    assert merged.decode() == PLAIN.replace("Schritt 4", "Stufe 4")
    assert {c.reason for c in report.conflicts} == {"deliveries_disagree"}
    first = report.conflicts[0]
    assert (first.file, first.target) == ("edit", "Stufe 2.")
    assert (first.other_file, first.other_target) == ("v2", second_target)


@pytest.mark.parametrize(("file_name", "conflict_count"), [("sample.edit", 0), ("v2.xlf", 1)])
def test_an_unchanged_file_is_a_delivery_unless_it_is_the_one_sent(file_name, conflict_count):
    job = RoutedJob(PLAIN, BOTH)
    job.files[file_name] = job.files["edit"]
    job.replace_text("edit", "Schritt 2", "Stufe 2")
    report = job.merge_lanes()[1]
    assert (len(report.conflicts), report.edited) == (conflict_count, 1 - conflict_count)


@pytest.mark.parametrize("replacement", [rb"\1", rb"\1<target/>", rb"\1<target>\2</target>"])
def test_a_wiped_lane_is_refused(replacement):
    job = RoutedJob(PLAIN, BOTH)
    pattern = rb"(<source>(Step [2468].)</source>)<target>.*?</target>"
    job.files["edit"] = re.sub(pattern, replacement, job.files["edit"])
    with pytest.raises(InputError, match="edit came back wiped: 4 of its 4"):
        job.merge_lanes()


@pytest.mark.parametrize(
    ("segment_id", "change", "is_merged"),
    [
        ("1", Change(""), False),
        ("1", Change("Please rinse the filter every week."), False),
        ("1", Change("Please rinse the filter every week.", state="translated"), True),
        ("2", Change("Windows"), True),
        ("3", Change("Open"), False),
        ("3", Change("Open", state="translated"), True),
        ("4", Change("Preheat"), False),
        ("5", Change("iPad 12"), True),
    ],
)
def test_one_wiped_target_is_a_conflict_unless_it_looks_deliberate(segment_id, change, is_merged):
    content = PLAIN.replace("Step 1.", "Please rinse the filter every week.")
    for number, source in enumerate(["Windows", "Open", "Preheat", "iPad 12"], 2):
        content = content.replace(f"Step {number}.", source)
    job = RoutedJob(content, ["edit"])
    job.files["edit"] = edit_content(job.files["edit"], {segment_id: change})
    merged, report = job.merge_lanes()
    assert merged == edit_content(content, {segment_id: change} if is_merged else {})
    assert list_conflicts(report) == ([] if is_merged else [(segment_id, "wiped", change.target)])


def test_an_added_unit_is_reported_and_does_not_hide_missing_ones():
    job = RoutedJob(PLAIN, BOTH)
    job.replace_text(
        "edit", "</body>", '<trans-unit id="x"><source>Footer</source></trans-unit></body>'
    )
    assert list_conflicts(job.merge_lanes()[1]) == [("x", "unknown_source", "")]
    job.files["edit"] = re.sub(rb'<trans-unit id="[68]".*\n', b"", job.files["edit"])
    with pytest.raises(InputError, match="without the segments 6, 8;"):
        job.merge_lanes()


def build_numbered(rows, first_id=1):
    return build_xliff1(
        "\n".join(build_unit(*row, f'id="{n}"') for n, row in enumerate(rows, first_id))
    )


ROWS = [
    ("Lamp", "Lampe"),
    ("Light", "Licht"),
    ("Bag", "Sack"),
    ("Light", "Leicht"),
    ("Cup", "Tasse"),
]
EDITED_ROWS = [*ROWS[:3], ("Light", "Federleicht"), ROWS[4]]
SWAPPED_ROWS = [ROWS[index] for index in (0, 3, 2, 1, 4)]


@pytest.mark.parametrize(
    ("rows", "first_id", "expected", "conflicting_targets"),
    [
        (EDITED_ROWS, 50, EDITED_ROWS, []),
        (SWAPPED_ROWS, 1, ROWS, ["Leicht", "Licht"]),
        (SWAPPED_ROWS, 50, ROWS, ["Leicht", "Licht"]),
        (ROWS[::-1], 1, ROWS, []),
        # With ids from 1, each "Light" has the other's id.
        (EDITED_ROWS[::-1], 1, ROWS, ["Federleicht"]),
        (EDITED_ROWS[::-1], 50, ROWS, ["Federleicht"]),
    ],
)
def test_repeated_sources_are_never_swapped(rows, first_id, expected, conflicting_targets):
    job = RoutedJob(build_numbered(ROWS), ["edit"])
    job.files["edit"] = build_numbered(rows, first_id)
    merged, report = job.merge_lanes()
    assert read_text_pairs(merged) == expected
    assert [(c.reason, c.target) for c in report.conflicts] == [
        ("ambiguous_source", target) for target in conflicting_targets
    ]


@pytest.mark.parametrize(
    "template",
    [
        '<trans-unit id="{id}" resname="{key}">{body}</trans-unit>',
        '<group resname="{key}"><trans-unit id="{id}">{body}</trans-unit></group>',
        '<trans-unit id="{id}">{body}<note>{key}</note></trans-unit>',
        '<trans-unit id="{id}">{body}<context-group><context context-type="x-key">{key}</context>'
        "</context-group></trans-unit>",
    ],
)
@pytest.mark.parametrize(
    ("order", "targets"),
    [
        ((0, 3, 2, 1, 4), {}),
        ((0, 3, 2, 1, 4), {1: "Leuchte", 3: "Federleicht"}),
        ((0, 1, 2, 3, 4), {1: "Leicht", 3: "Licht"}),
    ],
)
def test_repeated_sources_are_paired_by_context(template, order, targets):
    def build_document(indices, rows):
        bodies = [f"<source>{source}</source><target>{target}</target>" for source, target in rows]
        units = (
            template.format(id=unit_id, key=f"key{index}", body=bodies[index])
            for unit_id, index in enumerate(indices, 1)
        )
        return build_xliff1("\n".join(units))

    expected = [(source, targets.get(i, target)) for i, (source, target) in enumerate(ROWS)]
    job = RoutedJob(build_document(range(5), ROWS), ["edit"])
    job.files["edit"] = build_document(order, expected)
    merged, report = job.merge_lanes()
    assert (merged.decode(), report.conflicts) == (build_document(range(5), expected), ())


def test_a_renumbered_tmx_unit_keeps_its_id():
    content = build_tmx(build_tu("en", "Stir.", "de", "Rühr.", attributes=' tuid="7"'))
    job = RoutedJob(content, ["edit"])
    job.replace_text("edit", 'tuid="7"', 'tuid="1"')
    job.replace_text("edit", "Rühr.", "Rühren.")
    assert job.merge_lanes()[0].decode() == content.replace("Rühr.", "Rühren.")
