"""Parsing a JSON file, and finding the line of each of its values."""

import json
import re

from segscore.documents.document_stream import DocumentStream

# The object keys and array indices from the root to a value.
type JsonPath = tuple[str | int, ...]

MAX_DEPTH = 100
_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[{}\[\],\n]')


def parse_json(stream: DocumentStream, text: str, line: int = 1) -> object:
    """Parse `text`, which starts at `line` of `stream`."""
    try:
        return json.loads(text.rstrip())
    except json.JSONDecodeError as error:
        cause = f"not valid JSON ({error.msg.removesuffix(' at')} at column {error.colno})"
        raise stream.make_error(cause, line + error.lineno - 1) from None
    except RecursionError, ValueError:
        cause = "the JSON is nested too deeply or a number is too long"
        raise stream.make_error(cause, line) from None


def index_json_lines(stream: DocumentStream, text: str) -> dict[JsonPath, int]:
    """Map the path of each object member and string in the valid JSON `text` to its line."""
    lines: dict[JsonPath, int] = {}
    path: list[str | int] = []
    line, expects_key = 1, False
    for match in _TOKEN.finditer(text):
        token = match[0]
        if token == "\n":
            line += 1
        elif token in ("{", "["):
            expects_key = token == "{"
            path.append("" if expects_key else 0)
            if len(path) > MAX_DEPTH:
                raise stream.make_error(f"the JSON is nested over {MAX_DEPTH} levels deep", line)
        elif token in ("}", "]"):
            path.pop()
        elif token == ",":
            expects_key = isinstance(path[-1], str)
            if isinstance(path[-1], int):
                path[-1] += 1
        else:
            if expects_key:
                path[-1], expects_key = json.loads(token), False
            lines[tuple(path)] = line
    return lines
