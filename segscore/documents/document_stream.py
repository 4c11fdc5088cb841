"""`DocumentStream`: the bytes and text of a file, or of a member of a package."""

import codecs
import io
import json
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import IO
from zipfile import BadZipFile

from segscore.errors import InputError

CHUNK_BYTES = 1 << 16
# Both XML and PO declare their encoding in ASCII near the start.
_ENCODING_DECLARATION = re.compile(
    rb"""\A<\?xml[^>]*?encoding\s*=\s*["']([\w.:-]+)|^(?:msgstr )?"Content-Type:.*?charset=\s*"""
    rb"(?!CHARSET)([\w.:-]+)",
    re.MULTILINE,
)


class UnwritableError(Exception):
    """A cause and its line number, to which `DocumentStream.write` adds the file name."""


@dataclass(frozen=True)
class DocumentStream:
    opener: Callable[[], IO[bytes]]
    name: str
    source_lang: str = ""
    target_lang: str = ""
    member: str = ""
    # The headings or keys to read the target from if a table has any, in order of preference.
    target_names: tuple[str, ...] = ()
    # Whether a table without a target column is accepted.
    target_optional: bool = False

    def make_error(
        self, cause: str, line: int | None = None, *, error_type: type[InputError] = InputError
    ) -> InputError:
        location = f"{self.name}, {self.member}" if self.member else self.name
        return error_type(f"{location}, line {line}: {cause}" if line else f"{location}: {cause}")

    @contextmanager
    def wrap_read_errors(self) -> Iterator[None]:
        try:
            yield
        except IsADirectoryError:
            raise self.make_error(
                "a directory with no translation files, or where a file is needed"
            ) from None
        except OSError as error:
            raise self.make_error(error.strerror or "cannot be read") from None
        except BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError:
            raise self.make_error(
                "the archive is damaged, or packed by an unknown method"
            ) from None

    def iter_bytes(self) -> Iterator[bytes]:
        with self.wrap_read_errors(), self.opener() as file:
            while chunk := file.read(CHUNK_BYTES):
                yield chunk

    @cached_property
    def head(self) -> bytes:
        return next(self.iter_bytes(), b"")

    @cached_property
    def encoding(self) -> str:
        """A codec that keeps any byte-order mark as text, so that writing restores it."""
        encoding = json.detect_encoding(self.head)
        if encoding in ("utf-16", "utf-32"):
            return encoding + ("-le" if self.head[0] == 0xFF else "-be")
        if encoding == "utf-8" and (declared := _ENCODING_DECLARATION.search(self.head)):
            name = declared[declared.lastindex or 0].decode()
            try:
                # A declaration of UTF-16 that can be read as ASCII is wrong.
                if "<".encode(name) == b"<":
                    return name
            except LookupError, UnicodeError:
                raise self.make_error(f"unknown encoding {name}") from None
        return encoding.removesuffix("-sig")

    def iter_text(self) -> Iterator[str]:
        """Yield the text in chunks, with its line terminators and byte-order mark."""
        decoder = codecs.getincrementaldecoder(self.encoding)()
        line = 1
        try:
            for chunk in self.iter_bytes():
                text = decoder.decode(chunk)
                line += text.count("\n")
                yield text
            decoder.decode(b"", final=True)
        except UnicodeDecodeError as error:
            line += error.object[: error.start].decode(self.encoding, "replace").count("\n")
            cause = f"not valid {self.encoding.upper()} text; save the file with the encoding UTF-8"
            raise self.make_error(cause, line) from None

    def iter_lines(self) -> Iterator[str]:
        """Yield each line with its terminator, without the byte-order mark."""
        pending: list[str] = []
        for index, text in enumerate(self.iter_text()):
            pending.append(text if index else text.removeprefix("\ufeff"))
            if "\n" in text or "\r" in text:
                *complete_lines, last = io.StringIO("".join(pending), newline="")
                yield from complete_lines
                pending = [last]
        yield from io.StringIO("".join(pending), newline="")

    def iter_stripped_lines(self) -> Iterator[str]:
        """Yield lines as `wc -l` counts them, without terminators.

        A lone CR is part of its line. It is a terminator only in a file that has no LF.
        """
        has_line_feed = any("\n" in text for text in self.iter_text())
        pending: list[str] = []
        for fragment in self.iter_lines():
            pending.append(fragment)
            if fragment.endswith("\n") or not has_line_feed:
                yield "".join(pending).rstrip("\r\n")
                pending.clear()
        if pending:
            yield "".join(pending).rstrip("\r")

    def write(self, fragments: Iterable[str], out: IO[bytes]) -> None:
        """Write `fragments` to `out` in this stream's encoding.

        A character that the encoding lacks becomes an XML character reference.
        """
        encoder = codecs.getincrementalencoder(self.encoding)("xmlcharrefreplace")
        batch: list[str] = []
        try:
            for fragment in fragments:
                batch.append(fragment)
                if len(batch) > 256 or len(fragment) > CHUNK_BYTES // 4:
                    out.write(encoder.encode("".join(batch)))
                    batch.clear()
        except UnwritableError as error:
            raise self.make_error(*error.args) from None
        out.write(encoder.encode("".join(batch), final=True))
