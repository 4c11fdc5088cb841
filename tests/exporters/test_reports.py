import io
import zipfile
from dataclasses import replace

import lxml.html
import openpyxl
import pytest
from browser import launch_chromium
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree
from processes import run_segscore

from segscore.results import SEVERITIES, Highlight, Result, get_grade
from segscore_exporters.direction import get_text_direction
from segscore_exporters.reports import html, xlsx

MARKUP = '</script><img src=x onerror="document.title=1"><!-- &amp;'
SPECIAL_STRINGS = [
    "a",
    " ",
    "\n",
    "\t",
    "<b>",
    "&lt;",
    "😀",
    "é",
    "水",
    "م",
    "=1+1",
    "_x0041_",
    "'\"",
    "|",
]


def make_result(id="1", score=90.0, source="Shut it.", target="Bitte zu.", marks=(), **overrides):
    highlights = tuple(Highlight(*mark, 0.9, "Look again.") for mark in marks)
    grade = None if score is None else get_grade(score)
    plain = Result("a.xlf", id, source, target, "en", "de", score, grade, 0.1, 0.2, 90, 40)
    return replace(plain, highlights=highlights, **overrides)


def write_to_bytes(module, results):
    out = io.BytesIO()
    module.write(iter(results), out)
    return out.getvalue()


def render_html(results):
    return lxml.html.fromstring(write_to_bytes(html, results).decode())


def render_workbook(results):
    return openpyxl.load_workbook(io.BytesIO(write_to_bytes(xlsx, results)), rich_text=True)


def read_cell_characters(results, name):
    """Return `(character, severity)` pairs of cell `name` from the XML: openpyxl alters escapes."""
    with zipfile.ZipFile(io.BytesIO(write_to_bytes(xlsx, results))) as archive:
        sheet = etree.fromstring(archive.read("xl/worksheets/sheet2.xml"))
    cell = sheet.find(f".//{{*}}c[@r='{name}']")
    assert cell.get("t") == "inlineStr"
    found = []
    for run in cell.iterfind("{*}is/{*}r"):
        severity = None
        if (line := run.find(".//{*}u")) is not None:
            bold = run.find(".//{*}b") is not None
            severity = "critical" if line.get("val") == "double" else "major" if bold else "minor"
        found += [(c, severity) for c in openpyxl.utils.escape.unescape(run.findtext("{*}t"))]
    return found


@st.composite
def draw_highlighted_result(draw):
    """Return a result, and the expected severity of each character of its target."""
    target = "".join(draw(st.lists(st.sampled_from(SPECIAL_STRINGS), min_size=1, max_size=8)))
    marks, severities = [], [None] * len(target)
    for severity in SEVERITIES:
        start, end = sorted(draw(st.integers(0, len(target))) for _ in range(2))
        if start < end:
            marks.insert(0, ("target", start, end, severity, "number"))
            severities[start:end] = [severity] * (end - start)
    return make_result(target=target, marks=marks), list(zip(target, severities, strict=True))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(draw_highlighted_result())
def test_html_marks_exactly_the_highlighted_characters(case):
    (cell,) = render_html([case[0]]).find_class("target")
    found = [(c, None) for c in cell.text or ""]
    for mark in cell:
        found += [(c, mark.get("class")) for c in mark.text] + [(c, None) for c in mark.tail or ""]
    assert found == case[1]


@settings(max_examples=25, derandomize=True, deadline=None)
@given(draw_highlighted_result())
def test_xlsx_marks_exactly_the_highlighted_characters(case):
    assert read_cell_characters([case[0]], "F2") == case[1]


@pytest.mark.parametrize(
    ("code", "expected"),
    {
        **dict.fromkeys(["ar", "he_IL", "iw", "Persian", "az-Arab", "pa-PK", "ckb"], "rtl"),
        **dict.fromkeys(["de", "az", "ar-Latn", "zh-Hant-TW", "de-CH-1996"], "ltr"),
        **dict.fromkeys(["", "qqq"], "auto"),
    }.items(),
)
def test_direction(code, expected):
    assert get_text_direction(code) == expected


def test_html_gives_totals_warnings_and_the_worst_first():
    results = [
        make_result("1", 100.0),
        make_result("2", None, skipped="no_target", seconds=None),
        make_result(
            "3", 20.0, marks=[("source", 0, 4, "major", "omission")], warnings=("Unsure.",)
        ),
        make_result("4", 60.0, file="b.xlf", target_lang="ar", locked=True),
    ]
    page = render_html(results)
    assert page.xpath("//td[@class='place']/text()") == ["2", "3", "4", "1"]
    assert page.xpath("//dd/text()") == ["60.0", "3", "3", "3 min"]
    assert page.xpath("//p[@class='source']/mark/text()") == ["Shut"]
    assert page.xpath("//p[@class='target']/@dir") == ["ltr", "ltr", "rtl", "ltr"]
    assert page.xpath("//p[@class='warning']/text()") == ["Unsure. Segments: 1."]
    bars = [bar for bar in page.xpath("//i/@title") if not bar.endswith(": 0")]
    assert bars == ["20 to 24: 1", "60 to 64: 1", "96 to 100: 1"]
    assert page.xpath("//h2[.='Files']/..//td[1]/text()") == ["a.xlf", "b.xlf"]


def test_untranslated_segments_need_attention_and_time():
    empty = make_result("1", None, "Check the oil level every week.", "", skipped="no_target")
    empty = replace(empty, seconds=None)
    exempt = [replace(empty, locked=True), replace(empty, source="* * *")]
    results = [*[empty] * 20, *exempt, replace(empty, skipped="do_not_translate")]
    _, scored_count, attention_count, time = render_html(results).xpath("//dd/text()")
    assert (scored_count, attention_count) == ("0", "20")
    rows = list(render_workbook(results)["Segments"].iter_rows(min_row=2, values_only=True))
    assert [bool(row[7]) for row in rows] == [True] * 20 + [False] * 3
    assert time == f"{round(sum(row[10] or 0 for row in rows) / 60)} min" != "0 min"


def test_reports_without_results():
    assert render_html([]).xpath("//dd/text()") == ["–", "0", "0", "–"]
    assert render_workbook([])["Segments"].max_row == 1


def test_html_filters_in_a_browser_and_text_stays_text(tmp_path):
    hostile = make_result(MARKUP, 5.0, MARKUP, MARKUP + "\0", [("target", 2, 9, "critical", "tag")])
    results = [make_result(str(n), 99 - n / 100) for n in range(600)]
    results += [replace(hostile, file=MARKUP + "\udcff", warnings=(MARKUP,), target_lang=MARKUP)]
    path = tmp_path / "report.html"
    path.write_bytes(write_to_bytes(html, results))
    with launch_chromium() as browser:
        page, requests = browser.new_page(), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path.as_uri())
        rows = page.locator("#segments tbody tr")
        assert rows.count() == html.PAGE_ROWS
        assert rows.first.locator(".target").text_content() == MARKUP + "␀"
        page.click("#more")
        assert rows.count() == 601
        for name, value in [("show", "attention"), ("kind", "kind:tag"), ("file", "file:1")]:
            page.select_option(f"[name={name}]", value)
            assert rows.locator(".source").all_text_contents() == [MARKUP]
            page.select_option(f"[name={name}]", "")
        page.fill("[name=search]", "&AMP;␀")
        assert rows.count() == 1
        page.fill("[name=search]", 'onerror="document')
        assert rows.count() == 1
        page.fill("[name=search]", "bitte")
        page.select_option("[name=order]", "document")
        assert rows.first.locator(".place").inner_text().split() == ["0", "a.xlf"]
        page.evaluate("dispatchEvent(new Event('beforeprint'))")
        assert "Showing 600 of 600 that match, out of 601" in page.inner_text("#count")
        assert page.locator("img").count() == 0
        assert requests == [path.as_uri()]


@pytest.mark.parametrize("text", ["=1+1", "+A1", "#N/A", "007", "a\0\x0b\r\n\uffff", " _x000D_ "])
def test_xlsx_text_stays_text(text):
    results = [make_result(text, source=text, target=text, file=text)]
    for name in ("A2", "B2", "E2", "F2"):
        assert read_cell_characters(results, name) == [(character, None) for character in text]


def test_xlsx_continues_long_text_and_full_sheets(monkeypatch):
    monkeypatch.setattr(xlsx, "MAX_SHEET_ROWS", 4)
    long = "😀" * 40_000
    book = render_workbook(
        [make_result("1"), make_result("2", target=long, target_lang="he"), make_result("3")]
    )
    assert book.sheetnames == ["Summary", "Segments", "Segments 2", "Segments 3"]
    cells = book["Segments 2"]["F"][1:]
    assert "".join(str(cell.value) for cell in cells) == long
    assert all(len(str(cell.value).encode("utf-16-le")) <= 2 * 32_767 for cell in cells)
    assert cells[0].alignment.readingOrder == 2
    assert book["Segments 2"].row_dimensions[2].height == 409
    assert "Continues" in book["Segments 2"]["M3"].value
    assert str(book["Segments 3"]["B2"].value) == "3"
    assert any("fill 3 sheets" in str(cell.value) for cell in book["Summary"]["A"])


def test_the_command_writes_html_and_xlsx(example, daemon, tmp_path):
    for name in ("report.html", "report.xlsx"):
        completed = run_segscore(
            "score", example, "-o", tmp_path / name, "--server", daemon.address
        )
        assert completed.returncode == 0, completed.stderr
    assert "17" in " ".join(lxml.html.parse(tmp_path / "report.html").xpath("//mark/text()"))
    sheet = openpyxl.load_workbook(tmp_path / "report.xlsx")["Segments"]
    assert sheet.max_row == 9
    assert "Critical number" in sheet["G4"].value
