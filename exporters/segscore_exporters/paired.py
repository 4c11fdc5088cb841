"""Matching a stream of results to the segments of the file being written."""

from collections.abc import Iterable

from segscore.errors import InputError
from segscore.results import Result
from segscore.segments import Segment


class PairedResults:
    """Verifies each result's text: a mismatch would annotate or remove the wrong segment."""

    def __init__(self, name: str, results: Iterable[Result]) -> None:
        self._results = iter(results)
        self._mismatch_message = (
            f"{name}: the results are not for this file; did it change meanwhile?"
        )

    def take_result(self, segment: Segment) -> Result:
        result = next(self._results, None)
        if result is None or (
            not result.skipped
            and (result.source, result.target) != (segment.source, segment.target)
        ):
            raise InputError(self._mismatch_message)
        return result

    def check_exhausted(self) -> None:
        if next(self._results, None) is not None:
            raise InputError(self._mismatch_message)
