import csv
import io
import json
from dataclasses import replace

import openpyxl
from browser import launch_chromium

from segscore.grading import grade_documents
from segscore_exporters.grades.pages import write_pages, write_report
from segscore_exporters.grades.rows import get_display_names, write_csv, write_json_lines
from segscore_exporters.grades.workbook import write_workbook


def write_to_bytes(write, *arguments):
    write(arguments[0], out := io.BytesIO(), *arguments[1:])
    return out.getvalue()


def test_names_stay_distinct(graded):
    def get_names(*files):
        return get_display_names([replace(graded["free"], file=file) for file in files])

    assert get_names("c/one.txt", "c/two.docx") == ["one", "two"]
    assert get_names("c/one.txt", "c/one.docx") == ["one.txt", "one.docx"]
    assert get_names("c/one/essay.txt", "c/two/essay.txt") == ["one/essay", "two/essay"]


def test_tables_agree_and_keep_text_as_text(scorer, graded):
    documents = [graded["hasty"], *grade_documents(scorer, [("=1+1.txt", [("=A1", "=A2")])])]
    documents[0] = replace(documents[0], file="hasty.txt")
    total = graded["hasty"].marks.total
    rows = list(csv.DictReader(write_to_bytes(write_csv, documents, False).decode().splitlines()))
    assert (float(rows[0]["total"]), rows[1]["name"]) == (total, "'=1+1")
    *_, last = csv.DictReader(write_to_bytes(write_csv, documents, True).decode().splitlines())
    assert last["target"] == "'=A2"
    assert (
        json.loads(write_to_bytes(write_json_lines, documents, False).splitlines()[0])["total"]
        == total
    )
    book = openpyxl.load_workbook(io.BytesIO(write_to_bytes(write_workbook, documents)))
    assert (book["Class"]["H1"].value, book["Class"]["H2"].value) == ("Total /100", total)
    assert book["Sentences"].max_row == 1 + len(graded["hasty"].segments) + 1
    assert not any(cell.data_type == "f" for sheet in book for row in sheet for cell in row)


def test_pages_in_a_browser(scorer, graded, tmp_path):
    markup = "<img src=x onerror=alert(1)> Text."
    markup_documents = grade_documents(
        scorer, [(f"{name}.txt", [("Text.", markup)]) for name in ("Index", "<b>#")]
    )
    documents = [*(replace(d, file=f"{name}.txt") for name, d in graded.items()), *markup_documents]
    write_pages(documents, tmp_path / "pages")
    assert len(list((tmp_path / "pages").iterdir())) == len(documents) + 1
    (tmp_path / "all.html").write_bytes(write_to_bytes(write_report, documents))
    with launch_chromium() as browser:
        page = browser.new_page()
        page.goto((tmp_path / "pages" / "index.html").as_uri())
        assert page.locator(".class tbody tr").count() == len(documents)
        page.get_by_role("link", name="unfinished").click()
        text = page.inner_text("body")
        assert f"{graded['unfinished'].marks.total} of 100" in text
        assert "54% of the text was left out" in text
        assert "hasty" not in page.content()
        assert page.locator("mark.critical").last.inner_text().startswith("Next spring")
        page.go_back()
        page.get_by_role("link", name="<b>#").click()
        assert page.locator(".target").inner_text() == markup
        page.goto((tmp_path / "all.html").as_uri())
        assert (page.locator("section").count(), page.locator("img").count()) == (len(documents), 0)
