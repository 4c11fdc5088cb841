"""A translation file that can be read, and written back, any number of times."""

import copy
import io
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import IO, Self

from segscore.documents.document_stream import DocumentStream
from segscore.documents.formats import detect_format, read_segments
from segscore.documents.packages import Rewriter, list_member_streams, open_archive, rewrite_package
from segscore.segments import Segment


class Document:
    """A translation file. `name` labels segments and messages, and is never opened.

    `source_lang` and `target_lang` select among the languages of a multilingual file, or
    supply those that a file omits. `target_names` selects among the columns of a table that
    has several versions of the target.
    """

    def __init__(
        self,
        content: Path | bytes,
        name: str = "",
        source_lang: str = "",
        target_lang: str = "",
        *,
        target_names: tuple[str, ...] = (),
    ) -> None:
        self.content = content
        self.name = name or (str(content) if isinstance(content, Path) else "document")
        self.source_lang = source_lang
        self.target_lang = target_lang
        self.target_names = target_names
        self._target_optional = False

    def allow_missing_target(self) -> Self:
        """Return a copy that also accepts a table without a target column."""
        lenient = copy.copy(self)
        lenient._target_optional = True
        return lenient

    def _open(self) -> IO[bytes]:
        if isinstance(self.content, Path):
            if self.content.is_file():
                return self.content.open("rb")
            # A pipe can be read only once.
            self.content = self.content.read_bytes()
        return io.BytesIO(self.content)

    def get_stream(self) -> DocumentStream:
        languages = self.source_lang, self.target_lang
        return DocumentStream(
            self._open, self.name, *languages, "", self.target_names, self._target_optional
        )

    def segments(self) -> Iterator[Segment]:
        """Yield each segment that a CAT tool would show. Bad input raises `InputError`."""
        return _assign_unique_ids(self._read_segments())

    def _read_segments(self) -> Iterator[Segment]:
        file_stream = self.get_stream()
        if detect_format(file_stream) != "zip":
            yield from read_segments(file_stream)
            return
        with open_archive(file_stream) as archive:
            streams = list_member_streams(file_stream, archive)
            for stream in streams:
                for segment in read_segments(stream):
                    has_multiple_streams = len(streams) > 1
                    yield (
                        replace(segment, id=f"{stream.member}/{segment.id}")
                        if has_multiple_streams
                        else segment
                    )

    def iter_streams(self) -> Iterator[DocumentStream]:
        """Yield the file itself, or each member of a package that contains segments."""
        file_stream = self.get_stream()
        if detect_format(file_stream) != "zip":
            yield file_stream
            return
        with open_archive(file_stream) as archive:
            yield from list_member_streams(file_stream, archive)

    def rewrite(self, out: IO[bytes], rewrite: Rewriter) -> None:
        """Write to `out`, passing each stream with segments through `rewrite`, in order.

        The other members of a package are copied unchanged.
        """
        file_stream = self.get_stream()
        if detect_format(file_stream) == "zip":
            rewrite_package(file_stream, out, rewrite)
        else:
            rewrite(file_stream, out)


def _assign_unique_ids(segments: Iterable[Segment]) -> Iterator[Segment]:
    """Replace a missing id with the segment's number, and append that to a duplicate id."""
    # A temporary database spills to disk, whereas a set would grow with the file.
    with closing(sqlite3.connect("", check_same_thread=False)) as database:
        seen = database.execute("CREATE TABLE seen (id BLOB PRIMARY KEY) WITHOUT ROWID")
        insert = "INSERT OR IGNORE INTO seen VALUES (?)"
        for number, segment in enumerate(segments, 1):
            unique_id = segment.id or str(number)
            while not seen.execute(insert, (unique_id.encode(errors="replace"),)).rowcount:
                unique_id += f"#{number}"
            yield segment if unique_id == segment.id else replace(segment, id=unique_id)
