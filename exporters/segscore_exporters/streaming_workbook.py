"""A write-only openpyxl workbook that leaves no temporary file, and fails with one `OSError`.

openpyxl buffers each sheet in a named file, which outlives a killed process. It writes through
lxml inside generators, which print a traceback if they are collected after a failed write.
"""

import shutil
import tempfile
from contextlib import suppress
from typing import Any, BinaryIO, Self
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from openpyxl import Workbook
from openpyxl.worksheet._write_only import WriteOnlyWorksheet
from openpyxl.worksheet._writer import WorksheetWriter
from openpyxl.writer.excel import ExcelWriter

from segscore_exporters.formats import XLSX_CREATOR


class _SheetBuffer:
    """A nameless file whose first write error is deferred to `check_error`, outside lxml."""

    def __init__(self) -> None:
        self.file = tempfile.TemporaryFile()  # noqa: SIM115 (closed with the workbook)
        self._error: OSError | None = None

    def write(self, content: bytes) -> None:
        if self._error is None:
            try:
                self.file.write(content)
                self.file.flush()
            except OSError as error:
                self._error = error

    def check_error(self) -> None:
        if self._error:
            raise OSError(self._error.errno, self._error.strerror, tempfile.gettempdir())


class _SheetWriter(WorksheetWriter):
    def cleanup(self) -> None:
        """There is no named file to remove."""


class _Worksheet(WriteOnlyWorksheet):
    def __init__(self, workbook: Workbook, title: str) -> None:
        super().__init__(workbook, title)
        self.buffer = _SheetBuffer()
        self._writer: _SheetWriter | None = None

    def _get_writer(self) -> None:
        if self._writer is None:
            self._writer = _SheetWriter(self, self.buffer)  # type: ignore[arg-type]
            self._writer.write_top()

    def append(self, row: Any) -> None:
        super().append(row)
        self.buffer.check_error()


class _Archive(ZipFile):
    def write(self, buffer: _SheetBuffer, member_name: str) -> None:  # type: ignore[override]
        """Take the `buffer` that `ExcelWriter` passes in place of a sheet's file name."""
        buffer.check_error()
        member = ZipInfo(member_name)
        member.compress_type, member.file_size = ZIP_DEFLATED, buffer.file.tell()
        buffer.file.seek(0)
        with self.open(member, "w") as destination:
            shutil.copyfileobj(buffer.file, destination)


class StreamingWorkbook:
    """Use as a context manager, and call `save` inside the block."""

    def __init__(self) -> None:
        self._workbook = Workbook(write_only=True)
        self._workbook.properties.creator = XLSX_CREATOR
        self.add_named_style = self._workbook.add_named_style
        self.sheets: list[_Worksheet] = []

    def create_sheet(self, title: str) -> Any:
        self.sheets.append(sheet := _Worksheet(self._workbook, title))
        self._workbook._add_sheet(sheet)  # type: ignore[attr-defined]
        return sheet

    def save(self, out: BinaryIO) -> None:
        with _Archive(out, "w", ZIP_DEFLATED) as archive:
            ExcelWriter(self._workbook, archive).write_data()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        # After a failure, a further error here would hide its cause.
        for sheet in self.sheets:
            with suppress(Exception):
                if not sheet.closed:
                    sheet.close()
            with suppress(OSError):
                sheet.buffer.file.close()
