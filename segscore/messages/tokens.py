"""The spans of a message that are syntax and not text."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

# Overwrites recognized syntax between lexer passes. It is neither a word character nor a space.
FILLER = "\ufffc"

# A "directive" is a placeholder of a syntax that the file declares. An "escape" has no
# counterpart on the other side, like "%%" or the "[" of a Markdown link.
TokenKind = Literal["directive", "placeholder", "markup", "protected", "date", "escape"]


@dataclass(frozen=True, slots=True)
class Token:
    start: int
    end: int
    kind: TokenKind
    # Equal for two spellings of one token, such as "%s" and "%1$s".
    key: str = ""
    # What a user sees in its place. None if that is only known at run time.
    rendering: str | None = None
    is_numeric: bool = False
    # Whether the same characters also occur in prose, like "@name" and "$1".
    is_ambiguous: bool = False
    # A tag's attribute names, each with its value unless that may be translated.
    attributes: frozenset[tuple[str, str]] = frozenset()
    # Why the token is malformed, and the correct spelling if that is known.
    error: str = ""
    suggestion: str | None = None

    @property
    def is_argument(self) -> bool:
        return self.kind in ("directive", "placeholder") and not self.error


def overwrite_tokens(text: str, tokens: Iterable[Token]) -> str:
    """Return `text` with FILLER in place of `tokens`, so that no later pass matches them."""
    characters = list(text)
    for token in tokens:
        characters[token.start : token.end] = FILLER * (token.end - token.start)
    return "".join(characters)
