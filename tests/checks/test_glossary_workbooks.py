"""Glossaries as XLSX workbooks, and in the opposite direction."""

import pytest
from openpyxl import Workbook

from segscore.checks import run_checks
from segscore.checks.glossary import Glossary, Term, read_glossary
from segscore.errors import InputError
from segscore.segments import Segment


def read_workbook_terms(tmp_path, *sheets):
    workbook = Workbook()
    for rows in sheets:
        sheet = workbook.create_sheet()
        for row in rows:
            sheet.append(row)
    workbook.save(tmp_path / "terms.xlsx")
    return list(read_glossary(tmp_path / "terms.xlsx").terms)


def test_every_sheet_with_a_header_is_read(tmp_path):
    cover = [["Client", "Zeta"]]
    tools = [["Tools"], [], ["English", "German", "Status"], ["key", "Taste", "forbidden"]]
    numbers = [["source", "target"], [4711, " Zeta  1 "], ["bolt"]]
    assert read_workbook_terms(tmp_path, cover, tools, numbers) == [
        Term("key", "Taste", "en", "de", forbidden=True),
        Term("4711", "Zeta 1"),
    ]


def test_two_columns_need_no_header(tmp_path):
    assert read_workbook_terms(tmp_path, [["bolt", "Riegel"], ["latch"]]) == [
        Term("bolt", "Riegel")
    ]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([["English", "Notes"], ["bolt", "on doors"]], "no target column"),
        ([["bolt", "Riegel", "verrou"]], "needs a header"),
        ([["en", "de"], ["bolt", "=A2"]], "no saved result"),
    ],
)
def test_invalid_workbooks(tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        read_workbook_terms(tmp_path, rows)


APPROVED = Term("Riegel", "bolt", "de", "en")


@pytest.mark.parametrize(
    ("terms", "target", "languages", "expected"),
    [
        ([APPROVED], "Der Riegel klemmt.", ("en", "de"), False),
        ([APPROVED], "Der Bolzen klemmt.", ("en", "de"), True),
        ([APPROVED], "Der Bolzen klemmt.", ("", ""), False),
        ([Term("Riegel", "bolt")], "Der Bolzen klemmt.", ("en", "de"), False),
        ([APPROVED, Term("door", "Tür", "en", "de")], "Der Bolzen klemmt.", ("en", "de"), False),
        ([Term("Bolzen", "bolt", "de", "en", True)], "Der Bolzen klemmt.", ("en", "de"), True),
        # Here "bolt" is the forbidden term, and "Bolzen" is not.
        (
            [Term("Bolzen", "pin", "de", "en"), Term("Bolzen", "bolt", "de", "en", True)],
            "Der Bolzen klemmt.",
            ("en", "de"),
            False,
        ),
        ([Term("pin", "bolt", "en-us", "en-gb")], "The bolt is jammed.", ("en-US", "en-GB"), False),
    ],
)
def test_opposite_direction(terms, target, languages, expected):
    highlights = run_checks(Segment("The bolt is stuck.", target, *languages), Glossary(terms))
    assert any(highlight.category == "terminology" for highlight in highlights) == expected
