"""Typed access to a TOML file, with errors that name the key and its line."""

import codecs
import difflib
import re
import tomllib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

import msgspec

from segscore.errors import InputError

MAX_FILE_BYTES = 2**20
_LINE_DIGITS = 9

type KeyPath = tuple[str | int, ...]


def _find_line(text: str, key_path: KeyPath) -> int | None:
    """tomllib reports no positions, so append its line number to each occurrence of the key."""
    *parents, key = key_path
    index = 0
    if isinstance(key, int):
        index, key = key, parents.pop()
    pattern = re.compile(rf"(?<![\w-]){re.escape(str(key))}(?=[\"']?\s*[=.\]])")
    lines = (
        pattern.sub(rf"\g<0>{number:0{_LINE_DIGITS}}", line)
        for number, line in enumerate(text.split("\n"), 1)
    )
    try:
        table: Any = tomllib.loads("\n".join(lines))
        for parent in parents:
            table = table[parent]
        numbers = [int(name[-_LINE_DIGITS:]) for name in table if name[:-_LINE_DIGITS] == key]
        return numbers[min(index, len(numbers) - 1)]
    except ValueError, LookupError:
        return _find_line(text, tuple(parents)) if parents else None


class TomlTable:
    """The table at `key_path` in `text`, which was read from `path`."""

    def __init__(self, path: Path, text: str, values: dict[str, Any], key_path: KeyPath) -> None:
        self.path, self._text, self.values, self._key_path = path, text, values, key_path

    def raise_error(self, key: str | None, problem: str) -> NoReturn:
        """Raise InputError about `key`, or for None about the table itself."""
        key_path = self._key_path if key is None else (*self._key_path, key)
        line = _find_line(self._text, key_path)
        name = ".".join(part for part in key_path if isinstance(part, str))
        location = f"{self.path}, line {line}" if line else self.path
        # repr() escapes control characters, which the terminal would interpret.
        raise InputError(f"{location}: {name!r} {problem}") from None

    @contextmanager
    def report_errors_at(self, key: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.raise_error(key, f"is invalid: {error}")
        except ValueError as error:
            self.raise_error(key, str(error))

    def require_known_keys(self, known_keys: Collection[str]) -> None:
        for key in self.values:
            if key not in known_keys:
                closest = difflib.get_close_matches(key, known_keys, 1)
                hint = f"did you mean {closest[0]!r}?" if closest else ""
                self.raise_error(
                    key, f"is unknown: {hint or f'use {", ".join(sorted(known_keys))}'}"
                )

    def get_value(self, key: str, schema: Any, expected: str, default: Any = None) -> Any:
        """Return the value of `key` converted to `schema`, which `expected` describes."""
        if key not in self.values:
            return default
        try:
            return msgspec.convert(self.values[key], schema)
        except msgspec.ValidationError:
            self.raise_error(key, f"must be {expected}, not {repr(self.values[key])[:60]}")

    def get_table(self, key: str) -> TomlTable:
        values = self.get_value(key, dict[str, Any], f"a table, [{key}]", {})
        return TomlTable(self.path, self._text, values, (*self._key_path, key))

    def get_tables(self, key: str) -> list[TomlTable]:
        tables = self.get_value(key, list[dict[str, Any]], f"an array of tables, [[{key}]]", [])
        return [
            TomlTable(self.path, self._text, values, (*self._key_path, key, index))
            for index, values in enumerate(tables)
        ]


def read_toml(path: Path) -> TomlTable:
    if not path.is_file():
        raise InputError(f"{path}: {'not a file' if path.exists() else 'no such file'}")
    if (size := path.stat().st_size) > MAX_FILE_BYTES:
        raise InputError(f"{path} has {size:,} bytes; the limit is {MAX_FILE_BYTES:,}")
    content = path.read_bytes()
    # Windows PowerShell and Notepad write UTF-16, or UTF-8 with a byte order mark.
    is_utf16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = content.decode("utf-16" if is_utf16 else "utf-8-sig")
        return TomlTable(path, text, tomllib.loads(text), ())
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: the file is not UTF-8: save it as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        key = error.doc.split("\n")[error.lineno - 1].partition("=")[0].strip()[:60]
        hint = " (write paths and patterns in 'single quotes')" if "\\" in error.msg else ""
        raise InputError(f"{path}, line {error.lineno}: {key!r}: {error.msg}{hint}") from None
    except (RecursionError, ValueError) as error:
        raise InputError(f"{path} cannot be parsed: {error}") from None
