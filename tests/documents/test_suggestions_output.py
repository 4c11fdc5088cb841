import io
from dataclasses import replace

import pytest
from documents.samples import (
    WRITABLE,
    annotate_content,
    make_result,
    read_segments,
    strip_annotations,
)
from openpyxl import load_workbook

from segscore.results import Highlight, Result
from segscore_exporters.descriptions import describe_highlight
from segscore_exporters.formats import write_results

HIGHLIGHT = Highlight("target", 0, 3, "minor", "spelling", 0.7, "Wrong.", suggestion='<Tor> & "x"')
RESULT = Result("a", "1", "Gate", "Tro", "en", "de", 50.0, "acceptable", highlights=(HIGHLIGHT,))


@pytest.mark.parametrize(
    ("suggestion", "expected"),
    [
        (None, ""),
        ("", " Suggestion: delete it."),
        ("Tor\xa0: ", " Suggestion: “Tor\xa0: ”"),
        ("Tor\r\n\x00", " Suggestion: “Tor↵ ”"),
    ],
)
def test_descriptions(suggestion, expected):
    description = describe_highlight(RESULT, replace(HIGHLIGHT, suggestion=suggestion))
    assert description == f'Minor spelling "Tro": Wrong.{expected}'


@pytest.mark.parametrize(
    ("format", "expected"),
    [
        ("table", "<Tor>"),
        ("csv", "<Tor>"),
        ("jsonl", "<Tor>"),
        ("xlsx", "<Tor>"),
        ("html", "&lt;Tor&gt;"),
    ],
)
def test_every_output_has_the_suggestion(format, expected):
    out = io.BytesIO()
    write_results(format, [RESULT], out)
    if format == "xlsx":
        text = str([list(sheet.values) for sheet in load_workbook(out)])
    else:
        text = out.getvalue().decode()
    assert expected in text


@pytest.mark.parametrize("name", WRITABLE)
def test_annotations_have_the_suggestion_and_are_removed_exactly(name):
    highlight = replace(HIGHLIGHT, suggestion='<Tor> & "x"\n-->')
    content = WRITABLE[name]
    annotated = annotate_content(content, lambda s: make_result(s, highlights=[highlight]))
    has_target = any(segment.target for segment in read_segments(content))
    assert (b"Suggestion: " in annotated) == has_target
    assert strip_annotations(annotated) == (
        content.encode() if isinstance(content, str) else content
    )
