"""The log of active editing time, a line for each visit to a segment (docs/editor.md).

A segment's time is the sum over its lines.
"""

import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from segscore.errors import InputError
from segscore_web.storage import JsonLinesLog, JsonRecord

TIME_LOG_VERSION = 1
_VISIT_FIELDS: dict[str, type] = {
    **dict.fromkeys(("visit", "started", "id", "source_lang", "target_lang"), str),
    **dict.fromkeys(("source", "target", "edited"), str),
    **{"editing_seconds": float, "keystrokes": int, "confirmed": bool},
}


def _is_valid(value: Any, value_type: type) -> bool:
    if value_type is float:
        return type(value) in (int, float) and 0 <= value < math.inf
    return type(value) is value_type


class EditingTimeLog:
    def __init__(self, directory: Path, file: str) -> None:
        self.path, self._file = directory / "times.jsonl", file
        self._log = JsonLinesLog(self.path, TIME_LOG_VERSION)
        # For deduplication: the page resends a visit that was not acknowledged.
        self._logged_visit_ids = {record.get("visit") for record in self._log.read_records()}

    def add_visits(self, visits: Iterable[JsonRecord]) -> None:
        new_visits = {}
        for visit in visits:
            if not all(
                _is_valid(visit.get(name), value_type) for name, value_type in _VISIT_FIELDS.items()
            ):
                raise InputError(f"a visit needs {', '.join(_VISIT_FIELDS)}")
            if visit["visit"] not in self._logged_visit_ids:
                new_visits[visit["visit"]] = {"file": self._file} | {
                    name: visit[name] for name in _VISIT_FIELDS
                }
        self._log.append_records(new_visits.values())
        self._logged_visit_ids.update(new_visits)
