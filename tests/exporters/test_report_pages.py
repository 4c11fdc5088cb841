"""The score report and the grade pages in Chromium, from constructed results."""

import io
import re
from dataclasses import replace

import pytest
from browser import launch_chromium

from segscore.grading.records import GradedDocument, GradedSegment
from segscore.grading.rubric import Marks
from segscore.low_score import explain_low_score
from segscore.results import Highlight, Result, get_grade
from segscore_exporters.grades.pages import write_report
from segscore_exporters.reports import html

DESKTOP, PHONE = {"width": 1200, "height": 800}, {"width": 390, "height": 800}
LONG_NAME = "Wartungshandbuch_Kreiselpumpe_Baureihe_4000_Endfassung.docx.sdlxliff"
NUMBER = Highlight("target", 5, 9, "critical", "number", 1.0, "Zebra.", suggestion="Giraffe")


def make_result(segment_id, score, **overrides):
    result = Result("a.xlf", segment_id, "Open the valve.", "Dreh zwei Mal.", "en", "de", score)
    grade = None if score is None else get_grade(score)
    return explain_low_score(replace(result, grade=grade, seconds=9e4, **overrides))


RESULTS = [
    *(make_result(f"good-{index}", 90.0) for index in range(60)),
    *(make_result(f"weak-{index}", 40.0 + index / 2) for index in range(40)),
    make_result("wrong", 20.0, highlights=(NUMBER,), file=LONG_NAME, source=LONG_NAME),
    make_result("empty", None, target="", skipped="no_target"),
]


def render_report(results=RESULTS):
    html.write(results, out := io.BytesIO())
    return out.getvalue().decode()


def render_grades():
    marks = Marks.from_parts([20, 14, 12, 8])
    segments = tuple(GradedSegment(result, marks) for result in RESULTS[-4:-1])
    document = GradedDocument("a.txt", marks, 0.1, 0.05, (), segments)
    write_report([document, replace(document, file=LONG_NAME)], out := io.BytesIO())
    return out.getvalue().decode()


@pytest.fixture(scope="module")
def shared_page():
    with launch_chromium() as browser:
        yield browser.new_page()


@pytest.fixture
def open_page(shared_page, tmp_path):
    def open_page(content, viewport=DESKTOP):
        (path := tmp_path / "page.html").write_text(content, "utf-8")
        shared_page.set_viewport_size(viewport)
        shared_page.goto(path.as_uri())
        return shared_page

    return open_page


def list_row_ids(page):
    return page.locator("#segments .place").evaluate_all("x => x.map(c => c.firstChild.data)")


def test_the_report_leads_with_actions_and_explains_grades(open_page):
    page = open_page(render_report())
    assert page.locator("h2").first.inner_text() == "42 of 102 segments need attention"
    assert page.locator(".actions li").all_inner_texts() == [
        "Translate 1 without a translation",
        "Fix 1 with a major or critical highlight",
        "Review 40 with a score below 64",
    ]
    key_rows = page.locator(".key tbody tr").all_inner_texts()
    assert " ".join(key_rows[2].split()) == "44–63 Needs editing before use acceptable 32"
    assert page.locator("tr:has(.action):has(li)").count() == page.locator(".action").count() == 42
    page.fill("[name=search]", "good")
    page.get_by_role("link", name="Fix 1").click()
    assert list_row_ids(page) == ["wrong"]


@pytest.mark.parametrize("viewport", [DESKTOP, PHONE])
def test_changing_a_filter_while_scrolled_shows_the_worst_row(open_page, viewport):
    page = open_page(render_report(), viewport)
    page.select_option("[name=show]", "grade:standard")
    page.evaluate("scrollTo(0, 0); document.forms[0].dispatchEvent(new Event('input'))")
    assert page.evaluate("scrollY") == 0
    page.locator("#segments tr").last.scroll_into_view_if_needed()
    page.select_option("[name=show]", "attention")
    form, row = (page.locator(x).first.bounding_box() for x in ("form", "#segments tbody tr"))
    assert form["y"] + form["height"] <= row["y"] < viewport["height"] - row["height"]


def test_a_long_model_signature_and_the_filters_fit_a_phone(open_page):
    page = open_page(render_report([make_result("1", 20.0, model="0123456789ab|" * 8)]), PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    for select in page.locator("select:visible").all():
        width = select.bounding_box()["width"]
        select.evaluate("element => element.style.flex = 'none'")
        assert width >= select.bounding_box()["width"]


def test_search_matches_only_source_target_and_id(open_page):
    page = open_page(render_report())
    expected_counts = {"zebra": 0, "giraffe": 0, "critical": 0, "review": 0, "not scored": 0}
    expected_counts |= {"kreiselpumpe": 1, "weak-": 40, "dreh zwei mal": 101}
    for query, expected_count in expected_counts.items():
        page.fill("[name=search]", query)
        assert len(list_row_ids(page)) == expected_count, query


def test_placeholders_in_arabic_read_left_to_right(open_page):
    target = "افتح %@ ثم <b>{name}</b> الآن"
    highlight = replace(NUMBER, start=0, end=7)
    result = make_result(
        "1", 30.0, source="Open %@ and <b>{name}</b> now", target=target, target_lang="ar"
    )
    page = open_page(render_report([replace(result, highlights=(highlight,))]))
    page.fill("[name=search]", target)
    assert page.locator(".target").text_content() == target
    assert page.locator(".target bdi").all_inner_texts() == ["%@", "<b>", "{name}", "</b>"]
    assert "".join(page.locator("mark").all_text_contents()) == target[:7]
    percent_x, at_sign_x = page.locator("bdi mark").evaluate(
        """mark => [0, 1].map((offset) => {
            const range = new Range();
            range.setStart(mark.firstChild, offset);
            range.setEnd(mark.firstChild, offset + 1);
            return range.getBoundingClientRect().x;
        })"""
    )
    assert percent_x < at_sign_x


def test_feedback_leads_with_what_to_do(open_page):
    page = open_page(render_grades())
    feedback = page.locator("section").first
    assert feedback.locator("b").first.inner_text() == "Needs editing before use: 54.0 of 100."
    assert feedback.locator("h2, dl").first.inner_text() == "Where to start"
    assert "Needs editing before use" in page.locator(".class tbody tr").first.inner_text()
    assert page.locator(".key tbody tr").count() == 5


@pytest.mark.parametrize("render_page", [render_report, render_grades])
def test_nothing_overflows_on_a_phone(open_page, render_page):
    page = open_page(render_page(), PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    overflowing = page.locator("dl div, dd, td, .wide").evaluate_all(
        "x => x.filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.textContent)"
    )
    assert overflowing == []


@pytest.mark.parametrize("render_page", [render_report, render_grades])
def test_pages_follow_the_dark_theme_except_in_print(open_page, render_page):
    page = open_page(render_page())
    for media, expected_dark in [("print", False), ("screen", True)]:
        page.emulate_media(media=media, color_scheme="dark")
        for selector in ("body", "mark"):
            colours = page.locator(selector).first.evaluate(
                "e => [getComputedStyle(e).backgroundColor, getComputedStyle(e).color]"
            )
            background, text = (sum(map(int, re.findall(r"\d+", c))) for c in colours)
            assert (text - background if expected_dark else background - text) > 400
