"""ZIP packages: Trados .sdlppx and .sdlrpx, and memoQ .mqxlz."""

import copy
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import IO
from zipfile import ZipFile

from segscore.documents.document_stream import DocumentStream
from segscore.documents.xml.streaming import find_first_element
from segscore.languages import normalize_language_code

MAX_MEMBERS = 10_000
MAX_UNPACKED_BYTES = 2 << 30
BILINGUAL_SUFFIXES = (".xlf", ".xliff", ".sdlxliff", ".mqxliff", ".mxliff", ".txlf", ".tmx")

Rewriter = Callable[[DocumentStream, IO[bytes]], None]


@contextmanager
def open_archive(file_stream: DocumentStream) -> Iterator[ZipFile]:
    with file_stream.wrap_read_errors():
        file = file_stream.opener()
    with file:
        with file_stream.wrap_read_errors():
            archive = ZipFile(file)
        entries = archive.infolist()
        # The declared sizes can be trusted: zipfile stops unpacking at them.
        unpacked_bytes = sum(entry.file_size for entry in entries)
        if len(entries) > MAX_MEMBERS or unpacked_bytes > MAX_UNPACKED_BYTES:
            limit = f"{MAX_MEMBERS:,} files or {MAX_UNPACKED_BYTES >> 30} GB unpacked"
            actual = f"{len(entries):,} files and {unpacked_bytes:,} bytes"
            raise file_stream.make_error(
                f"the archive is over the limit of {limit}: it has {actual}"
            )
        if any(entry.flag_bits & 1 for entry in entries):
            raise file_stream.make_error("the archive is protected by a password")
        yield archive


def get_member_stream(file_stream: DocumentStream, archive: ZipFile, name: str) -> DocumentStream:
    return replace(file_stream, opener=partial(archive.open, name), member=name)


def _is_source_copy(stream: DocumentStream) -> bool:
    """Whether `stream` is Trados's untranslated copy, in the source language's directory."""
    directory, separator, _ = stream.member.replace("\\", "/").partition("/")
    file = find_first_element(stream, "file") if separator else None
    return file is not None and normalize_language_code(directory) == normalize_language_code(
        file.get("source-language", "")
    )


def list_member_streams(file_stream: DocumentStream, archive: ZipFile) -> list[DocumentStream]:
    """Return the bilingual files in `archive`, or `file_stream` if it is a workbook."""
    names = archive.namelist()
    if "xl/workbook.xml" in names:
        return [file_stream]
    # A Trados package may also carry other XLIFF and TMX files, for reference.
    is_trados = any(name.lower().endswith(".sdlproj") for name in names)
    suffixes = ".sdlxliff" if is_trados else BILINGUAL_SUFFIXES
    streams = [
        get_member_stream(file_stream, archive, name)
        for name in names
        if name.lower().endswith(suffixes) and not name.startswith("__MACOSX/")
    ]
    if not streams:
        raise file_stream.make_error(
            "the archive holds no XLIFF or TMX file and is not an XLSX workbook"
        )
    return [stream for stream in streams if not _is_source_copy(stream)] or streams


def rewrite_package(file_stream: DocumentStream, out: IO[bytes], rewrite: Rewriter) -> None:
    with open_archive(file_stream) as archive:
        streams = {stream.member: stream for stream in list_member_streams(file_stream, archive)}
        if "" in streams:
            rewrite(file_stream, out)
            return
        with ZipFile(out, "w") as output_archive:
            output_archive.comment = archive.comment
            for entry in archive.infolist():
                # ZIP64 only where the member may exceed ZIP's limit: older tools cannot read it.
                is_large = entry.file_size > MAX_UNPACKED_BYTES // 8
                with output_archive.open(copy.copy(entry), "w", force_zip64=is_large) as member:
                    if entry.filename in streams:
                        rewrite(streams[entry.filename], member)
                    else:
                        member.writelines(
                            get_member_stream(file_stream, archive, entry.filename).iter_bytes()
                        )
