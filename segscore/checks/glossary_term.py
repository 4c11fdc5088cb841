"""The glossary entry, shared by the glossary, its file parsers and its index."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Term:
    """Terms with the same `source` are alternatives. An empty language matches any language."""

    source: str
    target: str
    source_lang: str = ""
    target_lang: str = ""
    forbidden: bool = False


@dataclass(frozen=True, slots=True)
class ReversedTerm(Term):
    """A term that is derived from one in the opposite direction."""
