"""Applying the changes made in other copies of a document to the original."""

from collections.abc import Iterator, Mapping
from itertools import count
from typing import IO

from segscore.documents.change import Change, ChangeError, UnitPatch
from segscore.documents.document import Document
from segscore.documents.document_stream import DocumentStream
from segscore.documents.formats import detect_format
from segscore.documents.xml.patching import iter_patched_xml


def _patch_po(stream: DocumentStream, pending: Iterator[UnitPatch | None], out: IO[bytes]) -> None:
    from segscore.documents.po import PoCatalogue

    catalogue = PoCatalogue(stream)
    for number, (entry, patch) in enumerate(zip(catalogue.entries, pending, strict=False), 1):
        if patch is None:
            continue
        for selected, *_ in patch.targets.values():
            try:
                catalogue.apply_change(
                    entry, Change(selected.segment.target, selected.segment.target_codes)
                )
            except ChangeError as error:
                raise stream.make_error(f"segment {number}: {error}") from None
        existing_lines = {"", *(line.strip() for line in entry.lines)}
        comments = (line for content, _ in patch.copies for line in content.decode().split("\n"))
        catalogue.add_comments(
            entry, [c for c in dict.fromkeys(comments) if c not in existing_lines]
        )
    catalogue.write(out)


def apply_unit_patches(
    document: Document, patches: Mapping[int, UnitPatch], out: IO[bytes]
) -> None:
    """Write `document` to `out` with `patches` applied.

    `patches` maps a unit index, in `read_units` order, to its patch. Other bytes are copied
    unchanged.
    """
    pending = map(patches.get, count())

    def patch_stream(stream: DocumentStream, stream_out: IO[bytes]) -> None:
        if detect_format(stream) == "po":
            _patch_po(stream, pending, stream_out)
        else:
            stream.write(iter_patched_xml(stream, pending), stream_out)

    document.rewrite(out, patch_stream)
