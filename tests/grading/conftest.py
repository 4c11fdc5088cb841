from pathlib import Path

import pytest

from segscore.documents import Document
from segscore.grading import grade_class, read_text


@pytest.fixture(scope="session")
def class_directory():
    return Path(__file__).parents[2] / "examples" / "class"


@pytest.fixture(scope="session")
def source(class_directory):
    return read_text(Document(class_directory / "source.txt"))


@pytest.fixture(scope="session")
def students(class_directory):
    return {
        path.stem: read_text(Document(path)) for path in sorted(class_directory.glob("students/*"))
    }


@pytest.fixture(scope="session")
def graded(scorer, source, students):
    return dict(zip(students, grade_class(scorer, source, list(students.values())), strict=True))
