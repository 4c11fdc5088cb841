"""Regular expressions from an untrusted file, with limits on compiled size and matching time."""

import math
import re
import time
from itertools import islice
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import regex

    type Match = regex.Match[str]

MAX_PATTERN_CHARACTERS = 10_000
# The limit on `estimate_compiled_size`, summed over a project's patterns.
MAX_COMPILED_SIZE = 1_000_000
TIMEOUT_SECONDS = 1.0
# A pattern's budget of TIMEOUT_SECONDS is refilled by this much for each text.
REFILL_SECONDS = 0.01
MAX_MATCHES = 20
GROUP_REFERENCE = re.compile(r"\\.|@([1-9])", re.DOTALL)
_QUANTIFIER = re.compile(r"(\))?(?:\+|\{([0-9]+))")
_VERBOSE_FLAG = re.compile(r"\(\?[a-zA-Z0-9-]*x")


def estimate_compiled_size(expression: str) -> int:
    """Return an upper bound: `regex` unrolls repeats, so nested ones multiply.

    Raises ValueError for an `expression` that cannot be bounded.
    """
    if len(expression) > MAX_PATTERN_CHARACTERS:
        raise ValueError(
            f"has {len(expression):,} characters; the limit is {MAX_PATTERN_CHARACTERS:,}"
        )
    if _VERBOSE_FLAG.search(expression):
        raise ValueError("uses the verbose flag (?x), which is not supported")
    repeats = [(group, int(n[:20] or 1) + 1) for group, n in _QUANTIFIER.findall(expression)]
    flat_size = len(expression) + sum(count for group, count in repeats if not group)
    return flat_size * math.prod(count for group, count in repeats if group)


class Pattern:
    """With `has_references`, `@1` to `@9` in `expression` stand for another match's groups.

    Raises ValueError for an invalid `expression`.
    """

    def __init__(self, expression: str, *, ignore_case: bool, has_references: bool = False) -> None:
        self.expression, self._ignore_case = expression, ignore_case
        references = GROUP_REFERENCE.findall(expression) if has_references else ()
        self.max_reference = max(map(int, filter(None, references)), default=0)
        self._compiled = self._compile(expression)
        self._budget_seconds = TIMEOUT_SECONDS

    def _compile(self, expression: str) -> regex.Pattern[str]:
        import regex

        flags = regex.IGNORECASE if self._ignore_case else 0
        try:
            return regex.compile(expression, flags, cache_pattern=False)
        except (regex.error, RecursionError, OverflowError, KeyError, ValueError) as error:
            raise ValueError(f"is not a regular expression: {error}") from None

    @property
    def group_count(self) -> int:
        return self._compiled.groups

    def _bind_groups(self, match: Match) -> regex.Pattern[str]:
        import regex

        def quote_group(reference: re.Match[str]) -> str:
            if not reference[1]:
                return reference[0]
            return f"(?:{regex.escape(match[int(reference[1])] or '')})"

        expression = GROUP_REFERENCE.sub(quote_group, self.expression)
        # The expression now holds segment text, which makes every repeat around it larger.
        if len(expression) * estimate_compiled_size(self.expression) > (
            MAX_COMPILED_SIZE * len(self.expression)
        ):
            raise TimeoutError
        return self._compile(expression)

    def find_matches(self, text: str, referenced: Match | None = None) -> list[Match]:
        """Return the first MAX_MATCHES matches in `text`. Raises TimeoutError."""
        start_seconds = time.thread_time()
        compiled = (
            self._bind_groups(referenced) if referenced and self.max_reference else self._compiled
        )
        # The timeout counts every thread's CPU time, so the search must not wait for the GIL.
        matches = list(
            islice(compiled.finditer(text, concurrent=False, timeout=TIMEOUT_SECONDS), MAX_MATCHES)
        )
        budget_seconds = min(self._budget_seconds + REFILL_SECONDS, TIMEOUT_SECONDS)
        self._budget_seconds = budget_seconds - (time.thread_time() - start_seconds)
        if self._budget_seconds < 0:
            self._budget_seconds = 0
            raise TimeoutError
        return matches
