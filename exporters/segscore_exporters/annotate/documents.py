"""Annotating a document of any supported format."""

import os
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from tempfile import TemporaryFile
from typing import IO

from segscore.documents import Document
from segscore.documents.document_stream import DocumentStream
from segscore.documents.formats import detect_format, make_read_only_error
from segscore.documents.xml.dialects import detect_dialect
from segscore.documents.xml.rows import Dialect
from segscore.documents.xml.vendor_dialects import MemoQ, Phrase, Trados, Wordfast
from segscore.documents.xml.xliff import Xliff1, Xliff2
from segscore.results import Result
from segscore.segments import Segment
from segscore_exporters.annotate.annotator import Annotator, ResultSelector
from segscore_exporters.annotate.comments import may_have_annotations
from segscore_exporters.annotate.memoq import MemoQAnnotator
from segscore_exporters.annotate.segment_level import (
    PhraseAnnotator,
    TmxAnnotator,
    WordfastAnnotator,
    annotate_po,
)
from segscore_exporters.annotate.trados import TradosAnnotator
from segscore_exporters.annotate.xliff import Xliff1Annotator, Xliff2Annotator
from segscore_exporters.paired import PairedResults

_ANNOTATOR_BY_NAMESPACE: dict[str, type[Annotator]] = {
    Trados.namespace: TradosAnnotator,
    MemoQ.namespace: MemoQAnnotator,
    Phrase.namespace: PhraseAnnotator,
    Wordfast.namespace: WordfastAnnotator,
}


def annotate(
    document: Document,
    results: Iterable[Result],
    out: IO[bytes],
    *,
    all_segments: bool = False,
    threshold: float | None = None,
) -> None:
    """Write `document` to `out` with comments, replacing earlier segscore annotations.

    `results` has one result per segment. Segments that are weak at `threshold`, by default their
    project's, get a comment; with `all_segments`, so does every scored segment.
    """
    paired = PairedResults(document.name, results)

    def select_result(segment: Segment) -> Result | None:
        result = paired.take_result(segment)
        is_selected = result.is_weak(threshold) or (all_segments and result.score is not None)
        return result if is_selected else None

    document.rewrite(out, partial(_rewrite_stream, select_result))
    paired.check_exhausted()


def remove_annotations(document: Document, out: IO[bytes]) -> None:
    document.rewrite(out, partial(_rewrite_stream, None))


def _create_annotator(stream: DocumentStream, dialect: Dialect) -> Annotator:
    if isinstance(dialect, Xliff1):
        return _ANNOTATOR_BY_NAMESPACE.get(dialect.vendor.namespace, Xliff1Annotator)(
            stream, dialect
        )
    return (Xliff2Annotator if isinstance(dialect, Xliff2) else TmxAnnotator)(stream, dialect)


def _rewrite_stream(
    select_result: ResultSelector | None, stream: DocumentStream, out: IO[bytes]
) -> None:
    kind = detect_format(stream)
    if kind == "po":
        annotate_po(stream, select_result, out)
        return
    if kind != "xml":
        raise make_read_only_error(stream, "annotated")
    dialect = detect_dialect(stream)
    if select_result is None:
        stream.write(_create_annotator(stream, dialect).iter_unannotated_xml(), out)
    elif not may_have_annotations(stream):
        stream.write(_create_annotator(stream, dialect).iter_annotated_xml(select_result), out)
    else:
        # In two passes, so that the result is the same as on a file that was never annotated.
        with TemporaryFile() as file:
            stream.write(_create_annotator(stream, dialect).iter_cleared_xml(), file)
            clean = replace(stream, opener=partial(_reopen_from_start, file))
            stream.write(_create_annotator(clean, dialect).iter_annotated_xml(select_result), out)


def _reopen_from_start(file: IO[bytes]) -> IO[bytes]:
    """Reopen `file` by descriptor. It has no path, so a killed process leaves no copy of it."""
    file.flush()
    os.lseek(file.fileno(), 0, os.SEEK_SET)
    return open(file.fileno(), "rb", buffering=0, closefd=False)
