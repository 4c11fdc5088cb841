"""Jobs that have no translation yet."""

import pytest
from documents.samples import build_workbook

from segscore import InputError
from segscore.documents import Document
from segscore.planning.inputs import iter_job_segments

SOURCES = ["Keep it dry, and cool.", "Source"]


def read_pairs(name, content):
    content = content.encode() if isinstance(content, str) else content
    return [(s.source, s.target) for s in iter_job_segments(Document(content, name))]


TABLES = {
    "alone.csv": "source\n{}\n{}\n".format(*SOURCES),
    "language.csv": 'English\n"{}"\n{}\n'.format(*SOURCES),
    "ids.csv": 'id,source\n1,"{}"\n2,{}\n'.format(*SOURCES),
    "titled.csv": "English\n\nID;Source (en);Comment\n1;{};x\n;;\n2;{};y\n".format(*SOURCES),
    "lines.jsonl": '{{"source": "{}"}}\n{{"id": 2, "source": "{}"}}\n'.format(*SOURCES),
    "book.xlsx": build_workbook(["May"], ["Key", "English"], *enumerate(SOURCES)),
}


@pytest.mark.parametrize("name", TABLES)
def test_a_table_needs_no_target_column(name):
    assert read_pairs(name, TABLES[name]) == [(source, "") for source in SOURCES]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("unknown.csv", "source,Fassung 2\nOpen,Auf\n"),
        ("unknown.jsonl", '{"source": "Open", "output": "Auf"}\n'),
        ("words.csv", "Open\nSource\nClose\n"),
        ("broken.txt", "source\ttarget\nOpen\tit\tAuf\n"),
    ],
)
def test_an_ambiguous_table_is_not_read_as_sources(name, content):
    with pytest.raises(InputError, match=name):
        read_pairs(name, content)


def test_only_planning_takes_a_table_with_no_target():
    with pytest.raises(InputError, match="without a header"):
        list(Document(b"source\nOpen\n", "a.csv").segments())


@pytest.mark.parametrize(
    "text",
    [
        "1.\tKeep it dry.\nb)\tNever open the lid.\n",
        "English, French\nThe water boils, then cools.\n",
        "<b>Safety</b>\nKeep it dry.\n",
    ],
)
def test_a_text_that_resembles_a_table_is_read_whole(text):
    assert read_pairs("leaflet.txt", text) == [(line, "") for line in text.splitlines()]


@pytest.mark.parametrize("header", ["", "English\tGerman\n", "source\ttarget\n"])
def test_a_table_may_be_saved_as_text(header):
    assert read_pairs("job.txt", f"{header}Open\tAuf\n".encode("utf-16")) == [("Open", "Auf")]
