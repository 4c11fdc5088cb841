"""Trados's quality estimates and the ITS version."""

import re
from datetime import datetime
from functools import partial

import pytest
from documents.samples import (
    TRADOS,
    annotate_content,
    build_unit,
    build_xliff1,
    build_xliff2,
    make_result,
    read_segments,
    strip_annotations,
)
from lxml import etree

ITS = "{http://www.w3.org/2005/11/its}"
DEFINITION = '<sdl:seg id="1" conf="Draft" origin="nmt" percent="85"/>'


def build_trados(values):
    return TRADOS.replace(DEFINITION, f"{DEFINITION[:-2]}>{values}</sdl:seg>").encode()


def format_estimate(number):
    fields = {"evaluated-at": "1/2/2026 03:04:05", "system": "other", "score": "66"}
    return "".join(f'<sdl:value key="tqe-{k}-{number}">{v}</sdl:value>' for k, v in fields.items())


def read_values(content):
    return {v.get("key"): v.text for v in etree.fromstring(content).iterfind(".//{*}seg/{*}value")}


def test_a_commented_segment_gets_an_estimate():
    values = read_values(annotate_content(TRADOS, partial(make_result, score=41.9)))
    assert (values["tqe-score-1"], values["tqe-system-1"]) == ("41", "segscore/1")
    assert values["tqe-description-1"].startswith("Score 41/100")
    assert not values["tqe-evaluated-at-1"].startswith("0")
    assert datetime.strptime(values["tqe-evaluated-at-1"], "%m/%d/%Y %H:%M:%S").year >= 2026
    assert len(values) == 5


@pytest.mark.parametrize(
    ("existing", "expected_number"),
    [
        ("", 1),
        ("\n  ", 1),
        ('<sdl:value key="tuid">0</sdl:value>', 1),
        (f"<sdl:prev-origin>{format_estimate(1)}</sdl:prev-origin>", 1),
        (format_estimate(1) + format_estimate(2), 3),
    ],
)
def test_an_estimate_follows_others_and_is_removed_exactly(existing, expected_number):
    original = build_trados(existing)
    annotated = annotate_content(annotate_content(original))
    assert read_values(annotated)[f"tqe-score-{expected_number}"] == "30"
    assert annotated.count(b">segscore/1<") == 1
    assert strip_annotations(annotated) == original


def test_removal_renumbers_a_later_estimate():
    annotated = annotate_content(build_trados(format_estimate(1)))
    extended = annotated.replace(b"</sdl:seg>", format_estimate(3).encode() + b"</sdl:seg>")
    assert strip_annotations(extended) == build_trados(format_estimate(1) + format_estimate(2))


def test_an_estimate_is_removed_from_the_segments_history():
    own_values = b"".join(re.findall(rb"<sdl:value.*?</sdl:value>", annotate_content(TRADOS)))
    edited = build_trados(f"<sdl:prev-origin>{own_values.decode()}</sdl:prev-origin>")
    assert strip_annotations(edited) == build_trados("<sdl:prev-origin></sdl:prev-origin>")


def test_automatic_translation_is_machine_translation():
    content = TRADOS.replace('origin="nmt"', 'origin="automatic-translation"')
    assert [s.origin for s in read_segments(content) if s.id == "1"] == ["mt"]


XLIFF_FILES = [
    build_xliff1(build_unit("Shut it", "Bitte zu")),
    build_xliff2(
        '<unit id="1"><segment><source>Shut it</source><target>Bitte zu</target></segment></unit>'
    ),
]


@pytest.mark.parametrize("content", XLIFF_FILES)
def test_its_markup_states_its_version(content):
    root = etree.fromstring(annotate_content(content))
    assert {marker.get(f"{ITS}version") for marker in root.iter("{*}mrk")} == {"2.0"}
    assert {issues.get("version") for issues in root.iter(f"{ITS}locQualityIssues")} == {"2.0"}


@pytest.mark.parametrize("content", XLIFF_FILES)
def test_earlier_annotations_without_the_its_version_are_removed_exactly(content):
    earlier, count = re.subn(rb' (its:)?version="2\.0"', b"", annotate_content(content))
    assert count and strip_annotations(earlier) == content.encode()
