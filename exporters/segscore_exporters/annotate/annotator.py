"""The base class of the annotators for XML dialects."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator

from segscore.documents.document_stream import DocumentStream
from segscore.documents.xml.markup import Element, Markup
from segscore.documents.xml.rows import Dialect, SegmentRow
from segscore.documents.xml.streaming import rewrite_units
from segscore.results import Result
from segscore.segments import Segment
from segscore_exporters.annotate.comments import check_version, is_segscore_signature

# Called for each segment in order. Returns its result, or None to leave it unannotated.
ResultSelector = Callable[[Segment], Result | None]
SelectedRows = list[tuple[SegmentRow, Result]]


class Annotator(ABC):
    def __init__(self, stream: DocumentStream, dialect: Dialect) -> None:
        self.stream = stream
        self.dialect = dialect

    @abstractmethod
    def annotate_unit(self, markup: Markup, selected_rows: SelectedRows) -> None: ...

    @abstractmethod
    def remove_annotations(self, markup: Markup) -> None: ...

    def visit_unit(self, markup: Markup, select_result: ResultSelector) -> None:
        rows = self.dialect.read_rows(markup.element)
        if selected_rows := [
            (row, result) for row in rows if (result := select_result(row.segment))
        ]:
            self.annotate_unit(markup, selected_rows)

    def iter_annotated_xml(self, select_result: ResultSelector) -> Iterator[str]:
        return rewrite_units(
            self.stream,
            [self.dialect.unit_name],
            lambda markup: self.visit_unit(markup, select_result),
        )

    def iter_unannotated_xml(self) -> Iterator[str]:
        return rewrite_units(self.stream, [self.dialect.unit_name], self.remove_annotations)

    def remove_selected_language_annotations(self, markup: Markup) -> None:
        if self.dialect.read_rows(markup.element):
            self.remove_annotations(markup)

    def iter_cleared_xml(self) -> Iterator[str]:
        """Yield the XML without the selected languages' annotations. Those of others stay."""
        return rewrite_units(
            self.stream, [self.dialect.unit_name], self.remove_selected_language_annotations
        )

    def filter_signed(
        self, elements: Iterable[Element], attribute: str, prefix: str = ""
    ) -> list[Element]:
        """Return the `elements` whose `attribute` is `prefix` followed by segscore's signature."""
        return [
            element
            for element in elements
            if (value := element.get(attribute, "")).startswith(prefix)
            and self.is_own_signature(value.removeprefix(prefix))
        ]

    def is_own_signature(self, signature: str) -> bool:
        """Whether `signature` is segscore's. One of a newer version raises `InputError`."""
        check_version(self.stream, signature)
        return is_segscore_signature(signature)


def format_note(row: SegmentRow, lines: list[str]) -> str:
    """Join `lines`. A note belongs to a whole unit, so it names `row` if there are several."""
    return (f"Segment {row.elements.key}: " if row.elements.key else "") + "\n".join(lines)
