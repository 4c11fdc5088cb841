"""The class table and the feedback as self-contained HTML files without scripts."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import BinaryIO
from urllib.parse import quote

from segscore.files import write_directory_atomically
from segscore.grading.records import GradedDocument
from segscore.grading.rubric import MAX_PART_POINTS, MAX_POINTS, Marks
from segscore.grading.rubric_scoring import VALIDATION_NOTICE
from segscore_exporters.grades.feedback import Feedback, build_feedback
from segscore_exporters.grades.rows import CAUTION, TITLES, get_common_warnings, get_display_names
from segscore_exporters.templating import write_html

CLASS_PAGE = "index.html"


@dataclass(frozen=True)
class _ClassTable:
    # Each student's name, link to the feedback, and graded document.
    rows: list[tuple[str, str, GradedDocument]]
    common_warnings: list[str]
    mean_marks: Marks | None


def _build_class_table(documents: Sequence[GradedDocument], links: Iterable[str]) -> _ClassTable:
    mean_marks = None
    if all_marks := [document.marks for document in documents if document.marks]:
        mean_marks = Marks.from_parts(
            fmean(getattr(marks, part) for marks in all_marks) for part in MAX_PART_POINTS
        )
    rows = list(zip(get_display_names(documents), links, documents, strict=True))
    return _ClassTable(rows, get_common_warnings(documents), mean_marks)


def _write_page(
    title: str, class_table: _ClassTable | None, sections: Iterable[Feedback], out: BinaryIO
) -> None:
    context = {
        "title": title,
        "class_table": class_table,
        "feedback_sections": sections,
        "titles": TITLES,
        "max_points": MAX_POINTS,
        "rubric_parts": MAX_PART_POINTS,
        "caution": CAUTION,
        "validation_note": VALIDATION_NOTICE,
    }
    write_html("grades.html", context, out)


def write_report(documents: Sequence[GradedDocument], out: BinaryIO) -> None:
    """Write the class table and all feedback as one page. Each student prints on new sheets."""
    anchors = [f"t{index}" for index in range(len(documents))]
    class_table = _build_class_table(documents, [f"#{anchor}" for anchor in anchors])
    sections = map(build_feedback, get_display_names(documents), documents, anchors, strict=True)
    _write_page("Grades", class_table if len(documents) != 1 else None, sections, out)


def _generate_file_names(names: Iterable[str]) -> Iterator[str]:
    """Yield a portable file name for each of `names`, unique even when case is ignored."""
    used_names = {CLASS_PAGE}
    for name in names:
        safe = re.sub(r'[\x00-\x1f<>:"/\\|?*\ud800-\udfff]', "_", name)[-55:].lstrip(". ") or "_"
        file, number = f"{safe}.html", 1
        while file.casefold() in used_names:
            file = f"{safe}-{(number := number + 1)}.html"
        used_names.add(file.casefold())
        yield file


def write_pages(documents: Sequence[GradedDocument], directory: Path) -> None:
    """Write the class table and a page per student into `directory`, which is new or empty."""
    names = get_display_names(documents)
    pages = list(_generate_file_names(names))
    with write_directory_atomically(directory) as staging_directory:
        for name, page, document in zip(names, pages, documents, strict=True):
            with (staging_directory / page).open("wb") as out:
                _write_page(f"Feedback: {name}", None, [build_feedback(name, document, "s")], out)
        with (staging_directory / CLASS_PAGE).open("wb") as out:
            _write_page("Class table", _build_class_table(documents, map(quote, pages)), (), out)
