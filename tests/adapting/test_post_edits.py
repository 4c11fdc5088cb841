import json

import pytest
from documents.samples import (
    PHRASE_NS,
    build_tmx,
    build_tu,
    build_unit,
    build_workbook,
    build_xliff1,
    make_document,
)

from segscore.errors import InputError
from segscore_models.adapting import PostEdit, from_one_file, from_two_versions
from segscore_models.adapting.labels import label_post_edit

ROW = "Shut it.", "Bitte auf.", "Bitte zu."


def list_texts(edits):
    return [(edit.source, edit.machine, edit.edited) for edit in edits]


MT_ALT_TRANS = '<alt-trans origin="machine-trans"><target>{1}Bitte auf.</target></alt-trans>'
UNIT_WITH_MT_CREATOR = build_tu("en", ROW[0], "de", ROW[2], "DE", ROW[1]).replace(
    '"DE"', '"de" creationid="MT!"'
)
FILES = {
    "tsv": "src\tmt\tpe\n" + "\t".join(ROW),
    "title": "Job 7\n\nSOURCE;MT output;Post-Edited (de)\n\n" + ";".join(ROW),
    "mt-and-target": "Target,Source,MT\n{2},{0},{1}".format(*ROW).encode("utf-16"),
    "target-and-final": build_workbook(("Source", "Target", "Final"), ROW),
    "json": json.dumps(dict(zip(("source", "mt", "post_edit"), ROW, strict=True))),
    "tmx-variants": build_tmx(
        build_tu("en", ROW[0], "de", ROW[1], "de", ROW[2]), build_tu("en", "a", "de", "b")
    ),
    "tmx-signed": build_tmx(UNIT_WITH_MT_CREATOR),
    "tmx-prop": build_tmx(
        build_tu("en", ROW[0], "de", ROW[2], attributes=f'><prop type="x-MT">{ROW[1]}</prop')
    ),
    "phrase": build_xliff1(build_unit(ROW[0], ROW[2], rest=MT_ALT_TRANS), PHRASE_NS),
}


@pytest.mark.parametrize("content", FILES.values(), ids=FILES)
def test_one_file_with_both_versions(content):
    assert list_texts(from_one_file(make_document(content))) == [ROW]


@pytest.mark.parametrize(
    "content", ["source,target\na,b", build_tmx(build_tu("en", "a", "de", "b"))]
)
def test_a_file_with_one_version_is_rejected(content):
    with pytest.raises(InputError, match="--post-edited"):
        from_one_file(make_document(content))


def test_two_versions_are_paired_by_id_and_then_by_source():
    machine = build_xliff1(
        build_unit("Go", "a") + build_unit("Go", "b", 'id="2"') + build_unit("Stop", "c", 'id="3"')
    )
    edited = "id,source,target\nx,Stop,C\n2,Go,B\n1,Go,A\n4,New,D"
    edits = from_two_versions([make_document(machine)], [make_document(edited)])
    assert list_texts(edits) == [("Go", "a", "A"), ("Go", "b", "B"), ("Stop", "c", "C")]
    assert edits[0].target_lang == "de"
    with pytest.raises(InputError, match="in common"):
        from_two_versions(
            [make_document(machine)], [make_document(machine.replace('"de"', '"fr"'))]
        )


def test_an_unconfirmed_segment_is_skipped():
    machine = build_xliff1(build_unit("Go", "a") + build_unit("Stop", "b", 'id="2"'))
    edited = machine.replace(">a<", ' state="final">a<').replace(">b<", ' state="new">b<')
    assert list_texts(from_two_versions([make_document(machine)], [make_document(edited)])) == [
        ("Go", "a", "a")
    ]


@pytest.mark.parametrize(
    ("machine", "edited", "hter", "expected_errors"),
    [
        ("Das Ventil öffnen.", "Das Ventil öffnen.", 0, []),
        ("Das Ventil öffnen.", "Das Ventil schließen.", 0.25, ["öffnen"]),
        ("Ventil öffnen.", "Das Ventil öffnen.", 0.25, []),
        ("a b c d e", "c d e a b", 0.2, ["a", "b"]),
        ("a b c", "x", 1, ["a", "b", "c"]),
    ],
)
def test_post_edit_labels(machine, edited, hter, expected_errors):
    example = label_post_edit(PostEdit("source", machine, edited, "en", "de"))
    assert example.hter == pytest.approx(hter)
    assert [machine[span.start : span.end] for span in example.target_spans] == expected_errors


def test_a_heading_may_start_with_its_language():
    table = make_document("English,German MT,German PE\nOpen it.,Auf.,Aufmachen.\n", "edits.csv")
    assert [(edit.machine, edit.edited) for edit in from_one_file(table)] == [
        ("Auf.", "Aufmachen.")
    ]
