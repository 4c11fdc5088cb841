import json

import numpy as np
import pytest
from openpyxl import Workbook

from segscore.errors import InputError
from segscore_models.data.labelled_table import LabelledTable

CLEAN = "source,target,mark,pseudo_reference\nsun,sol,4.5,sol\nmoon,,,luna\n"


def read_table(tmp_path, text, name="t.csv", encoding="utf-8"):
    (tmp_path / name).write_text(text, encoding)
    return LabelledTable(tmp_path / name)


def check_table(file):
    table = file.read_labels(file.infer_label_columns())
    assert [(s.source, s.target) for s in table.segments] == [("sun", "sol"), ("moon", "")]
    np.testing.assert_equal(table.labels, {"mark": [4.5, np.nan]})
    assert table.references == [["sol", "luna"]]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8"),
        (CLEAN.replace(",", "\t"), "utf-16"),
        (
            "Marks\n\nSource;Target;MARK;Pseudo reference\n;;;\nsun;sol; 4,5;sol\nmoon;;;luna\n",
            "utf-8-sig",
        ),
    ],
)
def test_a_table_as_people_save_it(tmp_path, text, encoding):
    check_table(read_table(tmp_path, text, encoding=encoding))


def test_json_lines(tmp_path):
    rows = [
        {"id": 1, "source": "sun", "target": "sol", "Mark": 4.5, "pseudo_reference": "sol"},
        {"id": 2, "source": "moon", "target": "", "Mark": None, "pseudo_reference": "luna"},
    ]
    check_table(read_table(tmp_path, "\n".join(map(json.dumps, rows)), "t.jsonl"))


def test_a_workbook(tmp_path):
    book = Workbook()
    for row in (["Marks"], CLEAN.split()[0].split(","), ["sun", "sol", 4.5, "sol"], []):
        book.active.append(row)
    book.active.append(["moon", None, None, "luna"])
    book.save(tmp_path / "t.xlsx")
    check_table(LabelledTable(tmp_path / "t.xlsx"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("source,target,a,b\nsun,sol,1,2\n", "--label: choose from a, b"),
        ("source,target\nsun,sol\n", "no column of numbers"),
        (
            "source,target,a\nsun,sol,1\nsun,sol,2\nmoon,luna,good\n",
            "segment 3: a must be a number",
        ),
        ("source,target,a\nsun,sol,1e999\n", "must be a number"),
        ('source,target,a\nsun,sol,"1,250"\n', "without the comma"),
        ("source,target,a,A\nsun,sol,1,2\n", "same name"),
        ("source,target,a\nsun,sol,1\nmoon,luna,2\nTotal,,3\n", "total or mean of a"),
        (f"source,target,a\n{'sun ' * 6000},sol,1\n", "over 10,000 characters"),
    ],
    ids=range(8),
)
def test_an_invalid_table_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        file = read_table(tmp_path, text)
        file.read_labels(file.infer_label_columns())
