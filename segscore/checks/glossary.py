"""The glossary: terms that a translation must, or must not, use."""

import hashlib
import json
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from segscore.checks.glossary_term import Term

if TYPE_CHECKING:
    from segscore.checks.term_index import TermIndex

__all__ = ["Glossary", "Term", "read_glossary"]


class Glossary:
    def __init__(self, terms: Iterable[Term]) -> None:
        self.terms = tuple(dict.fromkeys(terms))

    @cached_property
    def signature(self) -> str:
        """A hash of `terms`. It depends on order, as messages name the first alternative."""
        rows = [(t.source, t.target, t.source_lang, t.target_lang, t.forbidden) for t in self.terms]
        return hashlib.sha256(json.dumps(rows).encode()).hexdigest()[:8]

    @cached_property
    def index(self) -> TermIndex:
        # Deferred so that thin clients do not load babel and regex.
        from segscore.checks.glossary_reversal import reverse_terms
        from segscore.checks.term_index import TermIndex

        return TermIndex([*self.terms, *reverse_terms(self.terms)])


def read_glossary(path: Path) -> Glossary:
    """Read the TBX, XLSX, CSV or TSV file at `path`. Raises `InputError` for bad input.

    - TBX 2 and 3 give every direction between an entry's languages; with more than four, only those
      to and from the main language. A table with three or more language columns is read alike.
    - A table has the columns `source` and `target`, or two languages, which apply in either
      direction. Without a header, its columns are source, target and, in OmegaT's TSV, a comment.
    - A term is forbidden by the status deprecated, superseded, not recommended or forbidden (in a
      table, under `status` or `usage`), or by yes, true, x or 1 under `forbidden`.
    - A table without a target column (`en,status`, `Term,Definition`, or only statuses or numbers)
      is refused. If a first term pair is mistaken for such a header, add `source,target`.

    Text files are UTF-8 or UTF-16. `segscore.checks.terminology` states how terms are matched.
    """
    # Deferred so that thin clients do not load lxml.
    from segscore.checks.glossary_parsing import read_terms

    return Glossary(read_terms(path))
